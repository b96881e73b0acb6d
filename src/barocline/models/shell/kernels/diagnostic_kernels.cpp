#include <barocline/exec/compile.hpp>
#include <barocline/models/shell/kernels/diagnostics.hpp>

using namespace barocline::shell;

BAROCLINE_KERNEL(CombineArrays)
BAROCLINE_KERNEL(ContractAxis)
BAROCLINE_KERNEL(ScaleModes)
BAROCLINE_KERNEL(SumModeProducts)
BAROCLINE_KERNEL(ReduceModeProducts)
BAROCLINE_KERNEL(MultiplyComponents)
