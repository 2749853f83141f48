# Builds the library with cargo, and gives it to CMake as FNA3D::FNA3D.

cmake_minimum_required(VERSION 3.21)
project(fnavk LANGUAGES C)

option(FNAVK_BUILD_COMMAND "Build the fnavk command" ${PROJECT_IS_TOP_LEVEL})
include(CMakeDependentOption)
cmake_dependent_option(FNAVK_BUILD_TESTS "Build c_tests" ${PROJECT_IS_TOP_LEVEL} FNAVK_BUILD_COMMAND OFF)
set(FNAVK_CARGO_PROFILE release CACHE STRING "The cargo profile: release or dev")
set(FNAVK_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
find_program(FNAVK_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)

string(REGEX REPLACE "^dev$" debug profile_dir "${FNAVK_CARGO_PROFILE}")
set(cargo_output "${FNAVK_CARGO_TARGET_DIR}/${profile_dir}")
set(cargo_library "${CMAKE_SHARED_LIBRARY_PREFIX}FNA3D${CMAKE_SHARED_LIBRARY_SUFFIX}")
set(command_file "fnavk${CMAKE_EXECUTABLE_SUFFIX}")

# Hosts load the library by `library_file`, and linkers find it by `link_file`.
if(WIN32)
    set(cargo_library FNA3D.dll)
    set(library_file FNA3D.dll)
    set(link_file FNA3D.dll.lib)
elseif(APPLE)
    set(library_file libFNA3D.0.dylib)
    set(link_file libFNA3D.dylib)
    set(soname "@rpath/${library_file}")
else()
    set(library_file libFNA3D.so.0)
    set(link_file libFNA3D.so)
    set(soname "${library_file}")
endif()

set(packages --package fnavk)
set(products "${PROJECT_BINARY_DIR}/${library_file}")
if(WIN32)
    list(APPEND products "${cargo_output}/${link_file}")
endif()
if(FNAVK_BUILD_COMMAND)
    list(APPEND packages --package fnavk-tools)
    list(APPEND products "${cargo_output}/${command_file}")
endif()

# It always runs: only cargo knows what is out of date.
add_custom_target(fnavk_cargo ALL
    COMMAND "${FNAVK_CARGO}" build --locked ${packages}
        --profile "${FNAVK_CARGO_PROFILE}" --target-dir "${FNAVK_CARGO_TARGET_DIR}"
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different
        "${cargo_output}/${cargo_library}" "${PROJECT_BINARY_DIR}/${library_file}"
    BYPRODUCTS ${products}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)

include(cmake/FNA3DFunctions.cmake)
add_library(FNA3D::FNA3D SHARED IMPORTED GLOBAL)
add_dependencies(FNA3D::FNA3D fnavk_cargo)
set_target_properties(FNA3D::FNA3D PROPERTIES
    IMPORTED_LOCATION "${PROJECT_BINARY_DIR}/${library_file}"
    IMPORTED_IMPLIB "${cargo_output}/${link_file}"
    IMPORTED_SONAME "${soname}"
    INTERFACE_INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/include")
set(FNA3D_SHADER_DIR "${PROJECT_SOURCE_DIR}/shaders" CACHE INTERNAL "")
if(FNAVK_BUILD_COMMAND)
    add_executable(FNA3D::fnavk IMPORTED GLOBAL)
    add_dependencies(FNA3D::fnavk fnavk_cargo)
    set_target_properties(FNA3D::fnavk PROPERTIES IMPORTED_LOCATION "${cargo_output}/${command_file}")
endif()

include(cmake/Install.cmake)

if(FNAVK_BUILD_TESTS)
    enable_testing()
    add_subdirectory(c_tests)
endif()
