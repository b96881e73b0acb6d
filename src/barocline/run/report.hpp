#pragma once
// The console reports of a run, and its summary.json.

#include <barocline/exec/timers.hpp>
#include <barocline/run/plan.hpp>

#include <map>

namespace barocline::run {

inline constexpr std::string_view stepping_phase = "stepping";

struct RunResult {
  enum class Status : std::uint8_t { finished, stopped, failed };

  Status status = Status::finished;
  std::string cause;            ///< the reason for a stop or a failure
  std::int64_t steps = 0;       ///< the total, including the steps before a restart
  std::int64_t steps_taken = 0; ///< since the start or the restart
  /// The final model time, in seconds.
  double time = 0;
  std::vector<exec::Timers::Phase> phases; ///< seconds on the root rank; bytes of all ranks
  std::vector<std::string> remarks{};
  std::uint64_t message_bytes = 0;
  std::map<std::string, std::uint64_t> message_bytes_by_path; ///< between GPUs
  bool has_checkpoint = false;
};

std::string describe_device(const exec::Device& device);

/// The header that `run` and `check` print.
std::string describe_start(const Plan& plan, const parallel::ExecutionResources& resources,
                           const parallel::Context& context, const FirstStep& first_step);

/// The timing table and the summary that a run prints at its end.
std::string describe_end(const Plan& plan, const RunResult& result);

std::string format_summary_json(const Plan& plan, const parallel::ExecutionResources& resources,
                                const parallel::Context& context, const RunResult& result);

} // namespace barocline::run
