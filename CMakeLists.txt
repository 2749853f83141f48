# Builds the library with cargo, and gives it to CMake as FNA3D::FNA3D.

cmake_minimum_required(VERSION 3.21)
project(fnavk LANGUAGES C)

option(FNAVK_BUILD_COMMAND "Build the fnavk command" ${PROJECT_IS_TOP_LEVEL})
include(CMakeDependentOption)
cmake_dependent_option(FNAVK_BUILD_TESTS "Build c_tests" ${PROJECT_IS_TOP_LEVEL} FNAVK_BUILD_COMMAND OFF)
set(FNAVK_CARGO_PROFILE release CACHE STRING "The cargo profile: release or dev")
set(FNAVK_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
find_program(FNAVK_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)

include(cmake/CargoTargets.cmake)
set(cargo_outputs)
set(cargo_options)
string(REGEX REPLACE "^dev$" debug profile_dir "${FNAVK_CARGO_PROFILE}")
if(cargo_targets STREQUAL cargo_host AND NOT CMAKE_CROSSCOMPILING)
    set(cargo_outputs "${FNAVK_CARGO_TARGET_DIR}/${profile_dir}")
else()
    foreach(target IN LISTS cargo_targets)
        list(APPEND cargo_outputs "${FNAVK_CARGO_TARGET_DIR}/${target}/${profile_dir}")
        list(APPEND cargo_options --target ${target})
        # Cargo links with the toolchain's C compiler. With MSVC it finds the linker itself.
        if(NOT MSVC)
            list(APPEND cargo_options --config "target.${target}.linker='${CMAKE_C_COMPILER}'"
                --config "env.CC_${target}='${CMAKE_C_COMPILER}'")
        endif()
        if(CMAKE_SYSROOT)
            list(APPEND cargo_options --config "target.${target}.rustflags=['-Clink-arg=--sysroot=${CMAKE_SYSROOT}']"
                --config "env.CFLAGS_${target}='--sysroot=${CMAKE_SYSROOT}'")
        endif()
    endforeach()
endif()

set(cargo_library "${CMAKE_SHARED_LIBRARY_PREFIX}FNA3D${CMAKE_SHARED_LIBRARY_SUFFIX}")
set(command_file "fnavk${CMAKE_EXECUTABLE_SUFFIX}")

# Hosts load the library by `library_file`, and linkers find it by `link_file`.
if(WIN32)
    set(cargo_library FNA3D.dll)
    set(library_file FNA3D.dll)
    set(link_file "${CMAKE_IMPORT_LIBRARY_PREFIX}FNA3D.dll${CMAKE_STATIC_LIBRARY_SUFFIX}")
elseif(APPLE)
    set(library_file libFNA3D.0.dylib)
    set(link_file libFNA3D.dylib)
    set(soname "@rpath/${library_file}")
else()
    set(library_file libFNA3D.so.0)
    set(link_file libFNA3D.so)
    set(soname "${library_file}")
endif()

# Adds the command that brings a file of cargo's to the build folder, joining the halves of a universal one.
function(fnavk_collect file name)
    list(TRANSFORM cargo_outputs APPEND "/${file}" OUTPUT_VARIABLE parts)
    if(parts MATCHES ";")
        find_program(FNAVK_LIPO NAMES lipo llvm-lipo REQUIRED)
        set(command "${FNAVK_LIPO}" -create ${parts} -output)
    else()
        set(command "${CMAKE_COMMAND}" -E copy_if_different ${parts})
    endif()
    set(collect ${collect} COMMAND ${command} "${PROJECT_BINARY_DIR}/${name}" PARENT_SCOPE)
    set(products ${products} "${PROJECT_BINARY_DIR}/${name}" PARENT_SCOPE)
endfunction()

set(packages --package fnavk)
set(products)
set(collect)
fnavk_collect(${cargo_library} ${library_file})
if(WIN32)
    fnavk_collect(${link_file} ${link_file})
endif()
if(FNAVK_BUILD_COMMAND)
    list(APPEND packages --package fnavk-tools)
    fnavk_collect(${command_file} ${command_file})
endif()

# It always runs: only cargo knows what is out of date.
add_custom_target(fnavk_cargo ALL
    COMMAND "${FNAVK_CARGO}" build --locked ${packages} ${cargo_options}
        --profile "${FNAVK_CARGO_PROFILE}" --target-dir "${FNAVK_CARGO_TARGET_DIR}"
    ${collect}
    BYPRODUCTS ${products}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)

include(cmake/FNA3DFunctions.cmake)
add_library(FNA3D::FNA3D SHARED IMPORTED GLOBAL)
add_dependencies(FNA3D::FNA3D fnavk_cargo)
set_target_properties(FNA3D::FNA3D PROPERTIES
    IMPORTED_LOCATION "${PROJECT_BINARY_DIR}/${library_file}"
    IMPORTED_IMPLIB "${PROJECT_BINARY_DIR}/${link_file}"
    IMPORTED_SONAME "${soname}"
    INTERFACE_INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/include")
set(FNA3D_SHADER_DIR "${PROJECT_SOURCE_DIR}/shaders" CACHE INTERNAL "")
if(FNAVK_BUILD_COMMAND)
    add_executable(FNA3D::fnavk IMPORTED GLOBAL)
    add_dependencies(FNA3D::fnavk fnavk_cargo)
    set_target_properties(FNA3D::fnavk PROPERTIES IMPORTED_LOCATION "${PROJECT_BINARY_DIR}/${command_file}")
endif()

include(cmake/Install.cmake)

if(FNAVK_BUILD_TESTS)
    enable_testing()
    add_subdirectory(c_tests)
endif()
