#include <barocline/exec/compile.hpp>
#include <barocline/physics/field_kernels.hpp>

using namespace barocline::physics;

BAROCLINE_KERNEL(SumFields<double>)
BAROCLINE_KERNEL(SumFields<float>)
BAROCLINE_KERNEL(SummarizeField<double>)
BAROCLINE_KERNEL(SummarizeField<float>)
BAROCLINE_KERNEL(MaskOutputField<double>)
BAROCLINE_KERNEL(MaskOutputField<float>)
BAROCLINE_KERNEL(ZeroSolidPoints<double>)
BAROCLINE_KERNEL(ZeroSolidPoints<float>)
