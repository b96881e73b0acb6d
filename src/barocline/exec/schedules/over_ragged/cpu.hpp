#pragma once
// OverRagged on the CPU: SIMD down each column, with an inner loop over the tracers.

#include <barocline/exec/cpu/launch.hpp>
#include <barocline/exec/cpu/ragged_accessor.hpp>
#include <barocline/exec/schedules/over_ragged/contract.hpp>

namespace barocline::exec::BAROCLINE_TARGET {

template <class Kernel>
[[gnu::flatten]] void visit_slots(const Kernel& shared_kernel, int first, int last) {
  using Accessor = RaggedAccessor<typename Kernel::Real>;
  const Kernel kernel = shared_kernel; // a local copy cannot alias the kernel's outputs
  for (int slot = first; slot < last; ++slot) {
    const Accessor site{kernel.ragged_grid, kernel.ragged_grid.cells.first + slot * Accessor::width,
                        true};
    kernel(site, [&](const auto& compute_values) BAROCLINE_LAMBDA {
      auto* destination = site.get_address(kernel.to, 0);
      for (int tracer = 0; tracer < kernel.count; ++tracer)
        for (const auto& value : compute_values(tracer)) {
          value.store_typed(destination);
          destination += Accessor::width;
        }
    });
  }
}

template <class Kernel>
  requires RaggedKernel<Kernel, RaggedAccessor<typename Kernel::Real>>
void run_schedule(OverRagged /*schedule*/, LaunchContext context, const Kernel& kernel) {
  const int cells = kernel.ragged_grid.cells.count;
  if (cells == 0) return;
  parallel_for(context.device, cells / SimdVector<typename Kernel::Real>::width,
               std::int64_t{cells} * std::max(1, kernel.count), [&](auto first, auto last) {
                 visit_slots(kernel, static_cast<int>(first), static_cast<int>(last));
               });
}

} // namespace barocline::exec::BAROCLINE_TARGET
