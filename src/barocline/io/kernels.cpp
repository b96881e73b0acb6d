#include <barocline/exec/compile.hpp>
#include <barocline/io/gather_kernels.hpp>

BAROCLINE_KERNEL(barocline::io::GatherActiveCells<double, double>)
BAROCLINE_KERNEL(barocline::io::GatherActiveCells<double, float>)
BAROCLINE_KERNEL(barocline::io::GatherActiveCells<float, double>)
BAROCLINE_KERNEL(barocline::io::GatherActiveCells<float, float>)
BAROCLINE_KERNEL(barocline::io::ScatterActiveCells<double>)
BAROCLINE_KERNEL(barocline::io::ScatterActiveCells<float>)
BAROCLINE_KERNEL(barocline::io::ComputeGlobalIndices)
