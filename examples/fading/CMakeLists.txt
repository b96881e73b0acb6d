cmake_minimum_required(VERSION 4.4)
project(fading LANGUAGES CXX)

find_package(barocline REQUIRED)
barocline_add_program(fading SOURCES main.cpp KERNELS kernels.cpp)
