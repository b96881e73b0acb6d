#pragma once

#include <barocline/exec/stencil_kernel.hpp>

namespace barocline::exec {

/// Two first-order linear recurrences in each column of `kernel.values`, in place: downward, then
/// upward. Each computes `x[k] = value[k] + link[k] * x[previous k]`. The kernel provides:
///   load_weight(site)                       a per-cell coefficient for the next two functions
///   scale_value(value, weight)              the value for the downward sweep, from the stored one
///   compute_link<direction>(level, weight)  the factor of the previous cell's result
///   input                                   optional: the downward sweep reads it, not `values`
///   load_source(site, y)                    optional: a term that is added to what it reads
struct DownAndUp {};
enum class SweepDirection : std::uint8_t { down, up };

template <class Kernel>
BAROCLINE_INLINE const typename Kernel::Real*
get_sweep_input(const Kernel& kernel, [[maybe_unused]] SweepDirection direction) {
  if constexpr (requires { kernel.input; })
    if (direction == SweepDirection::down) return kernel.input;
  return kernel.values;
}

template <class Kernel>
concept HasSweepSource =
    requires(const Kernel& kernel, StencilAccessor<typename Kernel::Real> site) {
      kernel.load_source(site, 0);
    };

template <class Kernel>
concept RecurrenceKernel =
    StencilKernel<Kernel> &&
    requires(const Kernel& kernel, StencilAccessor<typename Kernel::Real> site,
             typename Kernel::Real value) {
      { kernel.values } -> std::convertible_to<typename Kernel::Real*>;
      kernel.scale_value(value, kernel.load_weight(site));
      kernel.template compute_link<SweepDirection::down>(0, value);
    };

} // namespace barocline::exec

#if defined(BAROCLINE_TARGET) && defined(__CUDACC__)
#include <barocline/exec/schedules/down_and_up/cuda.cuh>
#elif defined(BAROCLINE_TARGET)
#include <barocline/exec/schedules/down_and_up/cpu.hpp>
#endif
