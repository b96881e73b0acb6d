#pragma once
// OverItems on the CPU: ranges of items are distributed over threads.

#include <barocline/exec/cpu/launch.hpp>
#include <barocline/exec/schedules/over_items/contract.hpp>

namespace barocline::exec::BAROCLINE_TARGET {

template <ItemKernel Kernel>
void run_schedule(OverItems /*schedule*/, LaunchContext context, const Kernel& kernel) {
  constexpr std::int64_t cells_per_item = 16;
  if (kernel.count == 0) return;
  parallel_for(context.device, kernel.count, kernel.count * cells_per_item,
               [&](auto first, auto last) {
                 const Kernel local = kernel;
                 for (auto item = first; item < last; ++item) local(item);
               });
}

} // namespace barocline::exec::BAROCLINE_TARGET
