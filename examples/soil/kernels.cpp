// CMake compiles this file once for each CPU and GPU target.

#include "kernels.hpp"

#include <barocline/exec/compile.hpp>

BAROCLINE_KERNEL(soil::Conduct)
BAROCLINE_KERNEL(soil::ComputeTotals)
