#include <barocline/exec/compile.hpp>
#include <barocline/physics/forcing/perturbations/noise_kernels.hpp>

using namespace barocline::physics;

BAROCLINE_KERNEL(AddNoise<double>)
BAROCLINE_KERNEL(AddNoise<float>)
BAROCLINE_KERNEL(AddSmoothed<double>)
BAROCLINE_KERNEL(AddSmoothed<float>)
