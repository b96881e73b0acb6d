#pragma once

#include <barocline/core/layout.hpp>
#include <barocline/run/precision.hpp>

namespace barocline::run {

/// The settings that the engine itself uses, read once from a case.
struct RunConfig {
  std::string model;
  Precision precision = Precision::float64;

  double end_time = 0;        ///< `time.end` in seconds; infinite if it is not set
  std::int64_t last_step = 0; ///< `time.steps`; the maximum value if it is not set
  double wall_limit = 0;      ///< `time.wall_limit` in seconds; infinite if it is not set
  bool writes_checkpoints = false;
  double checkpoint_wall_interval = 0; ///< in seconds

  exec::Index3 requested_rank_counts; ///< 0 along the axes that the engine may choose
  bool uses_self_messages = false;
  std::string transport; ///< `parallel.transport`
};

RunConfig parse_run_config(const io::Case& settings);

} // namespace barocline::run
