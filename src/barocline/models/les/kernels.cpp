#include <barocline/exec/compile.hpp>
#include <barocline/models/les/diagnostics/moment_kernels.hpp>
#include <barocline/models/les/dynamics/extremes_kernel.hpp>
#include <barocline/models/les/dynamics/flux_limiter.hpp>
#include <barocline/models/les/pressure/projection_kernels.hpp>

using namespace barocline::les;

#define LES_STAGE_KERNELS(Real, scheme)                                                            \
  BAROCLINE_KERNEL(AdvanceStage<Real, scheme, EquationGroup::momentum>)                            \
  BAROCLINE_KERNEL(AdvanceStage<Real, scheme, EquationGroup::scalar>)                              \
  BAROCLINE_KERNEL(AdvanceStage<Real, scheme, EquationGroup::both>)

#define LES_KERNELS(Real)                                                                          \
  LES_STAGE_KERNELS(Real, AdvectionScheme::second)                                                 \
  LES_STAGE_KERNELS(Real, AdvectionScheme::fifth)                                                  \
  LES_STAGE_KERNELS(Real, AdvectionScheme::near_walls)                                             \
  BAROCLINE_KERNEL(ComputeOutflowFactors<Real, AdvectionScheme::fifth>)                            \
  BAROCLINE_KERNEL(ComputeOutflowFactors<Real, AdvectionScheme::near_walls>)                       \
  BAROCLINE_KERNEL(AddLimitedFluxes<Real>)                                                         \
  BAROCLINE_KERNEL(ComputePoissonRhs<Real>)                                                        \
  BAROCLINE_KERNEL(ApplyPressureGradient<Real>)                                                    \
  BAROCLINE_KERNEL(TransferCgVectors<Real>)                                                        \
  BAROCLINE_KERNEL(ComputeCgProducts<Real>)                                                        \
  BAROCLINE_KERNEL(UpdateCgScalars<Real>)                                                          \
  BAROCLINE_KERNEL(UpdateCgVectors<Real>)                                                          \
  BAROCLINE_KERNEL(FindLevelExtremes<Real>)                                                        \
  BAROCLINE_KERNEL(SumVelocityMoments<Real>)                                                       \
  BAROCLINE_KERNEL(SumScalarMoments<Real>)

LES_KERNELS(double)
LES_KERNELS(float)
