#include <barocline/exec/compile.hpp>
#include <barocline/parallel/pack.hpp>
#include <barocline/parallel/periodic_halo_fill.hpp>

using namespace barocline::parallel;

#define PARALLEL_KERNELS(Real)                                                                     \
  BAROCLINE_KERNEL(PackBox<Real>)                                                                  \
  BAROCLINE_KERNEL(PeriodicHaloFill<Real, barocline::exec::Axis::y>)                               \
  BAROCLINE_KERNEL(PeriodicHaloFill<Real, barocline::exec::Axis::z>)

PARALLEL_KERNELS(double)
PARALLEL_KERNELS(float)
