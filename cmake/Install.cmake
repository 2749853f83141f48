# The library, its headers, a CMake package and a pkg-config file. The installed tree can be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The package has the version of FNA3D's interface, which is what a host asks for.
file(STRINGS include/FNA3D.h version_lines REGEX "^#define FNA3D_(MAJOR|MINOR)_VERSION")
string(REGEX REPLACE ".*MAJOR_VERSION ([0-9]+).*MINOR_VERSION ([0-9]+)" "\\1.\\2" interface_version "${version_lines}")

if(WIN32)
    set(library_dir "${CMAKE_INSTALL_BINDIR}")
else()
    set(library_dir "${CMAKE_INSTALL_LIBDIR}")
    file(CREATE_LINK "${library_file}" "${PROJECT_BINARY_DIR}/${link_file}" SYMBOLIC)
endif()
install(FILES "${PROJECT_BINARY_DIR}/${link_file}" TYPE LIB)
install(PROGRAMS "${PROJECT_BINARY_DIR}/${library_file}" DESTINATION "${library_dir}")
install(DIRECTORY include/ TYPE INCLUDE)
set(shader_dir "${CMAKE_INSTALL_DATADIR}/fnavk/shaders")
install(DIRECTORY shaders/ DESTINATION "${shader_dir}")
install(FILES LICENSE TYPE DOC)
if(FNAVK_BUILD_COMMAND)
    install(PROGRAMS "${PROJECT_BINARY_DIR}/${command_file}" TYPE BIN)
endif()

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/FNA3D")
configure_package_config_file(cmake/FNA3DConfig.cmake.in package/FNA3DConfig.cmake
    INSTALL_DESTINATION "${package_dir}"
    PATH_VARS library_dir shader_dir CMAKE_INSTALL_BINDIR CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(package/FNA3DConfigVersion.cmake
    VERSION "${interface_version}" COMPATIBILITY AnyNewerVersion)
install(DIRECTORY "${PROJECT_BINARY_DIR}/package/" DESTINATION "${package_dir}")
install(FILES cmake/FNA3DFunctions.cmake DESTINATION "${package_dir}")

file(RELATIVE_PATH headers_from_libraries "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/FNA3D.pc.in FNA3D.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/FNA3D.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
