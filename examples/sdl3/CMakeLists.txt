cmake_minimum_required(VERSION 3.21)
project(sdl3_example LANGUAGES CXX)

find_package(FNA3D REQUIRED)
find_package(SDL3 REQUIRED)

add_executable(sdl3_example main.cpp)
target_compile_features(sdl3_example PRIVATE cxx_std_17)
target_link_libraries(sdl3_example PRIVATE FNA3D::FNA3D SDL3::SDL3)
fnavk_add_effect(sdl3_example "${FNA3D_SHADER_DIR}/sprite.fx")
