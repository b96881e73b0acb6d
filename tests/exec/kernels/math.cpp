#include "../math_kernels.hpp"

#include <barocline/exec/compile.hpp>

using namespace barocline::test;
using namespace barocline::exec;

BAROCLINE_KERNEL(EvaluateMath<float, OverItems>)
BAROCLINE_KERNEL(EvaluateMath<float, OverSites>)
BAROCLINE_KERNEL(EvaluateMath<double, OverItems>)
BAROCLINE_KERNEL(EvaluateMath<double, OverSites>)
