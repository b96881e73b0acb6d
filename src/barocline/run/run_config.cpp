#include <barocline/run/run_config.hpp>

#include <limits>

namespace barocline::run {

RunConfig parse_run_config(const io::Case& settings) {
  const auto& counts = settings.get<std::vector<std::int64_t>>("parallel.ranks");
  return {.model = settings.text("model"),
          .precision = read_precision(settings),
          .end_time = settings.find<double>("time.end").value_or(INFINITY),
          .last_step = settings.find<std::int64_t>("time.steps")
                           .value_or(std::numeric_limits<std::int64_t>::max()),
          .wall_limit = settings.find<double>("time.wall_limit").value_or(INFINITY),
          .writes_checkpoints = settings.get<bool>("checkpoint.enabled"),
          .checkpoint_wall_interval = settings.number("checkpoint.wall_interval"),
          .requested_rank_counts = {static_cast<int>(counts[0]), static_cast<int>(counts[1]),
                                    static_cast<int>(counts[2])},
          .uses_self_messages = settings.get<bool>("parallel.self_messages"),
          .transport = settings.text("parallel.transport")};
}

} // namespace barocline::run
