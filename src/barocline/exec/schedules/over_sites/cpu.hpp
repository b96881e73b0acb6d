#pragma once
// OverSites on the CPU: rows are distributed over threads, with SIMD along x.

#include <barocline/exec/cpu/launch.hpp>
#include <barocline/exec/cpu/row_loop.hpp>
#include <barocline/exec/schedules/over_sites/contract.hpp>

namespace barocline::exec::BAROCLINE_TARGET {

template <class Kernel>
[[gnu::flatten]] void visit_rows(const Kernel& shared_kernel, std::int64_t first,
                                 std::int64_t last) {
  const Kernel kernel = shared_kernel; // a local copy cannot alias the kernel's outputs
  const Box box = get_aligned_box(kernel);
  const int first_level = clip_levels(kernel, kernel.levels).begin;
  for (auto row = first; row < last; ++row)
    for_each_vector<typename Kernel::Real, true>(
        kernel.layout,
        {box.start.x, box.start.y + static_cast<int>(row % box.cells.y),
         first_level + static_cast<int>(row / box.cells.y)},
        box.cells.x, [&](const auto& site, int vector_index) BAROCLINE_LAMBDA {
          kernel(mask_stores(kernel, site, vector_index));
        });
}

template <SiteKernel Kernel>
void run_schedule(OverSites /*schedule*/, LaunchContext context, const Kernel& kernel) {
  const std::int64_t cell_count = count_visited_cells(kernel);
  if (cell_count <= 0) return;
  parallel_for(context.device, cell_count / get_column_box(kernel).cells.x, cell_count,
               [&](auto first, auto last) { visit_rows(kernel, first, last); });
}

} // namespace barocline::exec::BAROCLINE_TARGET
