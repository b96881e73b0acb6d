# Turns on CUDA, for Barocline and for programs that compile kernels against it.
enable_language(CUDA)
# Kernels keep to C++20, as nvcc before 13.3 knows no later standard.
set(CMAKE_CUDA_STANDARD 20)
