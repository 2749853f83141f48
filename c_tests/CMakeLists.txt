# Tests that see the library as a host does: through the public headers and the shared library.
# Configured alone, they test an installed library or an unpacked archive in CMAKE_PREFIX_PATH.

if(NOT TARGET FNA3D::FNA3D)
    cmake_minimum_required(VERSION 3.21)
    project(fnavk_c_tests LANGUAGES C)
    find_package(FNA3D REQUIRED)
    enable_testing()
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
if(NOT MSVC)
    add_compile_options(-Wall -Wextra -Wpedantic -Werror)
endif()

find_package(Threads REQUIRED)
add_library(support STATIC support.c)
target_link_libraries(support PUBLIC FNA3D::FNA3D Threads::Threads)
fnavk_add_effect(support "${FNA3D_SHADER_DIR}/sprite.fx")
fnavk_add_effect(support "${FNA3D_SHADER_DIR}/lit.fx")

function(add_host name)
    cmake_parse_arguments(PARSE_ARGV 1 host "" "" "SOURCES;LAUNCHER;ARGUMENTS")
    add_executable(${name} ${host_SOURCES})
    target_link_libraries(${name} PRIVATE support)
    if(WIN32)
        add_custom_command(TARGET ${name} POST_BUILD
            COMMAND "${CMAKE_COMMAND}" -E copy_if_different $<TARGET_RUNTIME_DLLS:${name}> $<TARGET_FILE_DIR:${name}>
            COMMAND_EXPAND_LISTS)
    endif()
    add_test(NAME ${name}
        COMMAND ${host_LAUNCHER} ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:${name}> ${host_ARGUMENTS})
    set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT FNA3D_VULKAN_PIPELINE_CACHE_FILE_NAME=)
endfunction()

function(add_skipped name cause)
    message(STATUS "${cause}, so ${name} will be skipped")
    add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" -E echo "skipped: ${cause}")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endfunction()

foreach(name frame hooks layout no_device reflection)
    add_host(${name} SOURCES ${name}.c)
endforeach()
# With 32-bit MinGW, a C++ exception cannot leave the DLL or program whose unwinder threw it.
if(NOT (MINGW AND CMAKE_SIZEOF_VOID_P EQUAL 4))
    enable_language(CXX)
    add_host(throwing_hooks SOURCES throwing_hooks.cpp)
    # So that a driver or layer from outside the system can bring its own, newer C++ library.
    target_link_options(throwing_hooks PRIVATE $<$<PLATFORM_ID:Linux>:-static-libstdc++> $<$<BOOL:${MINGW}>:-static>)
endif()
set_property(TEST no_device APPEND PROPERTY ENVIRONMENT VK_DRIVER_FILES=none.json VK_ICD_FILENAMES=none.json)

# It does not link the library, or unloading would do nothing.
add_executable(unload unload.c)
target_include_directories(unload PRIVATE $<TARGET_PROPERTY:FNA3D::FNA3D,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(unload PRIVATE ${CMAKE_DL_LIBS})
add_test(NAME unload COMMAND unload $<TARGET_FILE:FNA3D::FNA3D>)
set_tests_properties(unload PROPERTIES TIMEOUT 300 ENVIRONMENT FNA3D_VULKAN_PIPELINE_CACHE_FILE_NAME=)

if(WIN32 AND CMAKE_CROSSCOMPILING_EMULATOR)
    add_host(win32_host SOURCES win32_host.c)
endif()

find_path(VULKAN_HEADERS vulkan/vulkan.h HINTS "$ENV{VULKAN_SDK}/include")
if(VULKAN_HEADERS)
    target_compile_definitions(layout PRIVATE FNA3D_DRIVER_VULKAN=1)
    target_include_directories(layout PRIVATE ${VULKAN_HEADERS})
endif()

# It is given every function of the headers, and fails on one that its table lacks.
file(GLOB headers "${CMAKE_CURRENT_SOURCE_DIR}/../include/*.h")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
foreach(header IN LISTS headers)
    file(READ "${header}" text)
    string(REGEX MATCHALL "FNA(3D|VK)_[A-Za-z0-9_]+\\(" names "${text}")
    list(APPEND functions ${names})
endforeach()
list(TRANSFORM functions REPLACE "\\(" "")
add_host(bad_calls SOURCES bad_calls.c bad_calls_table.c ARGUMENTS ${functions})

find_program(XVFB_RUN xvfb-run)
if(XVFB_RUN AND NOT WIN32)
    set(launcher "${CMAKE_COMMAND}" -E env --unset=WAYLAND_DISPLAY "${XVFB_RUN}" --auto-servernum)
endif()
set(FNAVK_TEST_SDL 2 3 CACHE STRING "The versions of SDL to test with")
foreach(version IN LISTS FNAVK_TEST_SDL)
    set(name sdl${version}_host)
    find_package(SDL${version} CONFIG QUIET)
    if(TARGET SDL${version}::SDL${version})
        add_host(${name} SOURCES sdl_host.c LAUNCHER ${launcher})
        target_compile_definitions(${name} PRIVATE HOST_SDL=${version})
        target_link_libraries(${name} PRIVATE SDL${version}::SDL${version})
        set_tests_properties(${name} PROPERTIES RESOURCE_LOCK display)
    elseif(NOT "$ENV{FNAVK_TEST_NO_SKIPS}" STREQUAL "")
        message(FATAL_ERROR "FNAVK_TEST_NO_SKIPS is set, and ${name} needs SDL${version}")
    else()
        add_skipped(${name} "SDL${version} was not found")
    endif()
endforeach()

# The SDL2 host again, on the SDL2 of recent distributions, which is a layer over SDL3.
if(CMAKE_CROSSCOMPILING OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
    return()
elseif(TARGET sdl2_host AND EXISTS "$ENV{SDL2_COMPAT_LIBRARY}")
    add_test(NAME sdl2_compat_host COMMAND ${launcher} env "LD_PRELOAD=$ENV{SDL2_COMPAT_LIBRARY}" $<TARGET_FILE:sdl2_host>)
    set_tests_properties(sdl2_compat_host PROPERTIES
        TIMEOUT 300 ENVIRONMENT FNA3D_VULKAN_PIPELINE_CACHE_FILE_NAME= RESOURCE_LOCK display)
else()
    add_skipped(sdl2_compat_host "SDL2_COMPAT_LIBRARY does not name sdl2-compat's library")
endif()
