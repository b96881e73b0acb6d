#pragma once

#include <barocline/exec/schedules/over_items/contract.hpp>

namespace barocline::exec {

/// Calls `kernel(item, team)` for every index below `kernel.count`, from a team of adjacent GPU
/// threads. The CPU calls `kernel(item)`, so `team` must default to a `SerialTeam`.
struct InTeams {};
struct SerialTeam {
  static constexpr int size = 1, member = 0;
  /// The batch size for independent operations of one member, which the compiler can vectorise.
  static constexpr int lanes = 8;

  /// Sums `value` over the members in a fixed order. Only member 0 receives the result.
  BAROCLINE_INLINE static double sum(double value) { return value; }
};

template <class Kernel>
concept TeamKernel = ItemKernel<Kernel> && std::invocable<const Kernel&, std::int64_t, SerialTeam>;

} // namespace barocline::exec

#if defined(BAROCLINE_TARGET) && defined(__CUDACC__)
#include <barocline/exec/schedules/in_teams/cuda.cuh>
#elif defined(BAROCLINE_TARGET)
#include <barocline/exec/schedules/in_teams/cpu.hpp>
#endif
