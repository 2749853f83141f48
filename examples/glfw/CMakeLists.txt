cmake_minimum_required(VERSION 3.21)
project(glfw_example LANGUAGES CXX)

find_package(FNA3D REQUIRED)
find_package(glfw3 3.3 REQUIRED)

add_executable(glfw_example main.cpp)
target_compile_features(glfw_example PRIVATE cxx_std_17)
target_link_libraries(glfw_example PRIVATE FNA3D::FNA3D glfw)
fnavk_add_effect(glfw_example "${FNA3D_SHADER_DIR}/sprite.fx")
