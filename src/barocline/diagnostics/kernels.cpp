#include <barocline/diagnostics/masked_mean.hpp>
#include <barocline/exec/compile.hpp>

BAROCLINE_KERNEL(barocline::diagnostics::AddMaskedSample<double>)
BAROCLINE_KERNEL(barocline::diagnostics::AddMaskedSample<float>)
