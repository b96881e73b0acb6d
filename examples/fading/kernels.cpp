// CMake compiles this file once for each CPU and GPU target.

#include "fading.hpp"

#include <barocline/exec/compile.hpp>

BAROCLINE_KERNEL(barocline::ocean::React<Fading, double>)
BAROCLINE_KERNEL(barocline::ocean::React<Fading, float>)
