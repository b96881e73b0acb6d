#include <barocline/exec/compile.hpp>
#include <barocline/numerics/broadcast_profile.hpp>
#include <barocline/numerics/combine_totals.hpp>
#include <barocline/numerics/poisson/slab_kernels.hpp>
#include <barocline/numerics/sampling.hpp>

using namespace barocline::numerics;

#define NUMERICS_KERNELS(Real)                                                                     \
  BAROCLINE_KERNEL(FactorModes<Real>)                                                              \
  BAROCLINE_KERNEL(SolveColumns<Real>)                                                             \
  BAROCLINE_KERNEL(ComputeUpperFactors<Real>)                                                      \
  BAROCLINE_KERNEL(SolveColumnsOutOfPlace<Real>)                                                   \
  BAROCLINE_KERNEL(ComputeEdgeValues<Real>)                                                        \
  BAROCLINE_KERNEL(StoreEdgeSources<Real>)                                                         \
  BAROCLINE_KERNEL(AddUpperSources<Real>)                                                          \
  BAROCLINE_KERNEL(SolveColumnsWithSources<Real>)                                                  \
  BAROCLINE_KERNEL(StoreSlabMeans<Real>)                                                           \
  BAROCLINE_KERNEL(ExtendSolution<Real>)                                                           \
  BAROCLINE_KERNEL(Gather<Real>)                                                                   \
  BAROCLINE_KERNEL(MeasureAlong<Real>)                                                             \
  BAROCLINE_KERNEL(SumAlong<Real>)                                                                 \
  BAROCLINE_KERNEL(UpdateMean<Real>)

NUMERICS_KERNELS(double)
NUMERICS_KERNELS(float)
BAROCLINE_KERNEL(BroadcastProfile<float>)
BAROCLINE_KERNEL(BroadcastProfile<double>)
BAROCLINE_KERNEL(PackAmplitudes)
BAROCLINE_KERNEL(AddAmplitudes)
BAROCLINE_KERNEL(ComputeEdgeSources)
BAROCLINE_KERNEL(CombineTotals)
