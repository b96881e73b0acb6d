#pragma once
// InTeams on the CPU, where a team is one thread.

#include <barocline/exec/cpu/launch.hpp>
#include <barocline/exec/schedules/in_teams/contract.hpp>

namespace barocline::exec::BAROCLINE_TARGET {

template <TeamKernel Kernel>
void run_schedule(InTeams /*schedule*/, LaunchContext context, const Kernel& kernel) {
  run_schedule(OverItems{}, context, kernel);
}

} // namespace barocline::exec::BAROCLINE_TARGET
