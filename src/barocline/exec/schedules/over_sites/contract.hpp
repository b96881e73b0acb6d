#pragma once

#include <barocline/exec/stencil_kernel.hpp>

namespace barocline::exec {

/// Calls `kernel(site)` with a stencil accessor for every cell of `kernel.levels`. Supports
/// `InBox`.
struct OverSites {};

template <class Kernel>
concept SiteKernel = StencilKernel<Kernel> &&
                     std::invocable<const Kernel&, const StencilAccessor<typename Kernel::Real>&>;

} // namespace barocline::exec

#if defined(BAROCLINE_TARGET) && defined(__CUDACC__)
#include <barocline/exec/schedules/over_sites/cuda.cuh>
#elif defined(BAROCLINE_TARGET)
#include <barocline/exec/schedules/over_sites/cpu.hpp>
#endif
