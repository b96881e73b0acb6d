#include <barocline/exec/compile.hpp>
#include <barocline/models/ocean/biogeochemistry/coupling_kernels.hpp>
#include <barocline/models/ocean/biogeochemistry/npzd.hpp>

BAROCLINE_KERNEL(barocline::ocean::React<barocline::ocean::Npzd, double>)
BAROCLINE_KERNEL(barocline::ocean::React<barocline::ocean::Npzd, float>)
BAROCLINE_KERNEL(barocline::ocean::AddIncrements<double>)
BAROCLINE_KERNEL(barocline::ocean::AddIncrements<float>)
BAROCLINE_KERNEL(barocline::ocean::ApplySourceTerm<barocline::ocean::ApplyFloor<double>>)
BAROCLINE_KERNEL(barocline::ocean::ApplySourceTerm<barocline::ocean::ApplyFloor<float>>)
