cmake_minimum_required(VERSION 4.4)
project(radon LANGUAGES CXX)

find_package(barocline REQUIRED)
barocline_add_program(radon SOURCES main.cpp KERNELS kernels.cpp)
