#pragma once

#include <barocline/exec/device.hpp>

#include <functional>

namespace barocline::exec {

/// Calls `process_range(first, last)` on the device's threads, for disjoint ranges that cover
/// [0, `task_count`). Each thread starts on a fixed partition, for cache and NUMA locality, and
/// then steals work. A small `cell_count`, the total cost, uses fewer threads. The callback must
/// not throw.
void parallel_for(const Device& device, std::int64_t task_count, std::int64_t cell_count,
                  const std::function<void(std::int64_t, std::int64_t)>& process_range);

} // namespace barocline::exec
