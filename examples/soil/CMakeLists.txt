cmake_minimum_required(VERSION 4.4)
project(soil LANGUAGES CXX)

find_package(barocline REQUIRED)
barocline_add_program(soil SOURCES soil.cpp KERNELS kernels.cpp)
