#include <barocline/exec/compile.hpp>
#include <barocline/models/ocean/diagnostics/diagnostic_kernels.hpp>
#include <barocline/models/ocean/mesh/copy_kernels.hpp>
#include <barocline/models/ocean/sources/source_kernels.hpp>

using namespace barocline::ocean;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define OCEAN_KERNELS(Real)                                                                        \
  BAROCLINE_KERNEL(CopyCells<Real>)                                                                \
  BAROCLINE_KERNEL(CopyChunks<Real>)                                                               \
  BAROCLINE_KERNEL(ConvertDenseField<Real>)                                                        \
  BAROCLINE_KERNEL(UpdateRunningMeans<Real>)                                                       \
  BAROCLINE_KERNEL(InterpolateRecords<Real>)                                                       \
  BAROCLINE_KERNEL(ComputeFlowField<Real>)                                                         \
  BAROCLINE_KERNEL(IntegrateColumns<Real>)                                                         \
  BAROCLINE_KERNEL(ApplySourceTerm<AddSource<Real>>)                                               \
  BAROCLINE_KERNEL(ApplySourceTerm<RelaxToTarget<Real>>)                                           \
  BAROCLINE_KERNEL(ApplySourceTerm<AddAge<Real>>)                                                  \
  BAROCLINE_KERNEL(ApplySourceTerm<ApplyOpenBoundaryFlux<Real>>)                                   \
  BAROCLINE_KERNEL(ApplySourceTerm<ApplySinking<Real>>)
// NOLINTEND(bugprone-macro-parentheses)

OCEAN_KERNELS(double)
OCEAN_KERNELS(float)
BAROCLINE_KERNEL(ReduceColumns)
