# A host that takes fnavk from a git URL.

cmake_minimum_required(VERSION 3.21)
project(host LANGUAGES C)

include(FetchContent)
FetchContent_Declare(fnavk GIT_REPOSITORY "${URL}" GIT_TAG "${COMMIT}")
FetchContent_MakeAvailable(fnavk)

add_executable(host main.c)
target_link_libraries(host PRIVATE FNA3D::FNA3D)
