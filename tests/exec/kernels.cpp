#include "kernels.hpp"

#include <barocline/exec/compile.hpp>

using namespace barocline::test;
using namespace barocline::exec;

BAROCLINE_KERNEL(AsymmetricSweep<double, Axis::x>)
BAROCLINE_KERNEL(AsymmetricSweep<double, Axis::y>)
BAROCLINE_KERNEL(AsymmetricSweep<double, Axis::z>)
BAROCLINE_KERNEL(AsymmetricSweep<float, Axis::x>)
BAROCLINE_KERNEL(AsymmetricSweep<float, Axis::z>)
BAROCLINE_KERNEL(StoreCellIndices)
BAROCLINE_KERNEL(SumAndExtremes)
