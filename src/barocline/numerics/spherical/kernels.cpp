#include <barocline/numerics/spherical/kernels.hpp>

#include <barocline/exec/compile.hpp>
#include <barocline/exec/schedules/matrix_products/contract.hpp>
#include <barocline/exec/schedules/over_rings/contract.hpp>

using namespace barocline::numerics;
using namespace barocline::exec;

BAROCLINE_KERNEL(Multiply<Fold::none>)
BAROCLINE_KERNEL(Multiply<Fold::spread>)
BAROCLINE_KERNEL(Multiply<Fold::gather>)
BAROCLINE_KERNEL(TabulateLegendre)
BAROCLINE_KERNEL(ConvertToScalars)
BAROCLINE_KERNEL(ConvertFromScalars)
BAROCLINE_KERNEL(TransformRings<TransformTarget::points>)
BAROCLINE_KERNEL(TransformRings<TransformTarget::series>)
BAROCLINE_KERNEL(PackRows)
BAROCLINE_KERNEL(CopyStridedMatrix)
