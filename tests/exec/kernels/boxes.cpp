#include "../box_kernels.hpp"

#include <barocline/exec/compile.hpp>

using namespace barocline::test;

#define KERNEL_WITH_BOX(Kernel)                                                                    \
  BAROCLINE_KERNEL(Kernel)                                                                         \
  BAROCLINE_KERNEL(barocline::exec::InBox<Kernel>)

KERNEL_WITH_BOX(AddCellStencil)
KERNEL_WITH_BOX(AddSiteStencil<float>)
KERNEL_WITH_BOX(AddSiteStencil<double>)
KERNEL_WITH_BOX(AddFluxDivergence<float>)
KERNEL_WITH_BOX(AddFluxDivergence<double>)
