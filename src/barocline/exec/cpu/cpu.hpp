#pragma once

#include <barocline/exec/device.hpp>

#include <memory>

namespace barocline::exec {

/// The CPU of a host on which `process_count` ranks run. Its `get_free_memory` is what they can
/// allocate in total, so a per-process limit counts once for each.
std::unique_ptr<Device> open_shared_cpu(int thread_count, int process_count);

} // namespace barocline::exec
