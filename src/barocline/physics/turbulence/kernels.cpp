#include <barocline/exec/compile.hpp>
#include <barocline/physics/turbulence/eddy_viscosity.hpp>

using namespace barocline::physics;

BAROCLINE_KERNEL(ComputeEddyViscosity<double>)
BAROCLINE_KERNEL(ComputeEddyViscosity<float>)
BAROCLINE_KERNEL(ComputeNearWallViscosity<double>)
BAROCLINE_KERNEL(ComputeNearWallViscosity<float>)
