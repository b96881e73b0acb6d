#include <barocline/exec/compile.hpp>
#include <barocline/models/weather/diagnostic_kernels.hpp>
#include <barocline/models/weather/sweep.hpp>
#include <barocline/models/weather/tracer_sweep.hpp>

using namespace barocline::weather;

#define SWEEPS(Real, optional_terms)                                                               \
  BAROCLINE_KERNEL(Sweep<Real, 2, Axis::x, optional_terms>)                                        \
  BAROCLINE_KERNEL(Sweep<Real, 2, Axis::z, optional_terms>)                                        \
  BAROCLINE_KERNEL(Sweep<Real, 3, Axis::x, optional_terms>)                                        \
  BAROCLINE_KERNEL(Sweep<Real, 3, Axis::y, optional_terms>)                                        \
  BAROCLINE_KERNEL(Sweep<Real, 3, Axis::z, optional_terms>)

#define KERNELS(Real)                                                                              \
  SWEEPS(Real, false)                                                                              \
  SWEEPS(Real, true)                                                                               \
  BAROCLINE_KERNEL(TracerSweep<Real, Axis::x>)                                                     \
  BAROCLINE_KERNEL(TracerSweep<Real, Axis::y>)                                                     \
  BAROCLINE_KERNEL(TracerSweep<Real, Axis::z>)                                                     \
  BAROCLINE_KERNEL(ComputeOutputField<Real>)                                                       \
  BAROCLINE_KERNEL(ComputeTotals<Real>)                                                            \
  BAROCLINE_KERNEL(ComputeTracerTotals<Real>)                                                      \
  BAROCLINE_KERNEL(FindMaxSignalRate<Real>)

KERNELS(double)
KERNELS(float)
