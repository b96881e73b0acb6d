// CMake compiles this file once for each target.

#include "kernels.hpp"

#include <barocline/exec/compile.hpp>

BAROCLINE_KERNEL(radon::AddDecay<double>)
BAROCLINE_KERNEL(radon::AddDecay<float>)
BAROCLINE_KERNEL(radon::AccumulateExposure<double>)
BAROCLINE_KERNEL(radon::AccumulateExposure<float>)
