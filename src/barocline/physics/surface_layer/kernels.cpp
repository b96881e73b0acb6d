#include <barocline/exec/compile.hpp>
#include <barocline/physics/surface_layer/wall_kernels.hpp>

using namespace barocline::physics;

BAROCLINE_KERNEL(SolveSurfaceLayer<double>)
BAROCLINE_KERNEL(SolveSurfaceLayer<float>)
BAROCLINE_KERNEL(AddWallDrag<double>)
BAROCLINE_KERNEL(AddWallDrag<float>)
BAROCLINE_KERNEL(AddWallScalarFlux<double>)
BAROCLINE_KERNEL(AddWallScalarFlux<float>)
BAROCLINE_KERNEL(StoreSurfaceFluxes<double>)
BAROCLINE_KERNEL(StoreSurfaceFluxes<float>)
