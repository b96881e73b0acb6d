#include <barocline/exec/compile.hpp>
#include <barocline/models/ocean/advection/monotone.hpp>
#include <barocline/models/ocean/advection/smolarkiewicz.hpp>
#include <barocline/models/ocean/advection/vertical_diffusion.hpp>
#include <barocline/models/ocean/advection/volume_loans.hpp>

using namespace barocline::ocean;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define TRANSPORT_KERNELS(Real)                                                                    \
  BAROCLINE_KERNEL(ComputeFaceCoefficients<Real>)                                                  \
  BAROCLINE_KERNEL(Sweep<Real, Axis::x>)                                                           \
  BAROCLINE_KERNEL(Sweep<Real, Axis::y>)                                                           \
  BAROCLINE_KERNEL(ImplicitVerticalDiffusion<MonotoneStage<Real, Axis::z>>)                        \
  BAROCLINE_KERNEL(ImplicitVerticalDiffusion<IdentityStage<Real>>)                                 \
  BAROCLINE_KERNEL(TransferLoans<Real>)                                                            \
  BAROCLINE_KERNEL(UpwindPass<Real>)                                                               \
  BAROCLINE_KERNEL(AntidiffusivePass<Real>)                                                        \
  BAROCLINE_KERNEL(FinalPass<Real>)
// NOLINTEND(bugprone-macro-parentheses)

TRANSPORT_KERNELS(double)
TRANSPORT_KERNELS(float)
BAROCLINE_KERNEL(Sweep<float, Axis::z>)
BAROCLINE_KERNEL(ImplicitVerticalDiffusion<DiffusionDefect>)
BAROCLINE_KERNEL(AddResiduals)
