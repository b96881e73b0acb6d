#pragma once

#include <barocline/exec/cpu/parallel_for.hpp>
#include <barocline/exec/device.hpp>

namespace barocline::exec::BAROCLINE_TARGET {

/// The argument of `run_schedule` by which argument-dependent lookup selects this target.
struct LaunchContext {
  Device& device;

  LaunchContext(Device& cpu, Stream& /*stream*/) : device(cpu) {}
};

} // namespace barocline::exec::BAROCLINE_TARGET
