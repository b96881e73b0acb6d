#pragma once
// The keys under output, sections, means and mean_stats, as typed configuration.

#include <barocline/config/case.hpp>
#include <barocline/config/key_origin.hpp>
#include <barocline/diagnostics/output_stream.hpp>

namespace barocline::run {

/// The settings of one stream. A default stream has keys for only some of them. Times are in
/// seconds.
struct StreamConfig {
  using Names = std::vector<std::string>;
  template <class T> using Optional = io::Setting<std::optional<T>>;

  std::string name;
  Optional<Names> variables, statistics;
  /// Each is empty, or has one entry for each of `variables` and then each of `statistics`.
  io::Setting<Names> output_names, units;
  io::Setting<std::vector<double>> scales;

  Optional<double> interval;
  Optional<std::int64_t> steps;
  io::Setting<std::int64_t> step_offset;
  io::Setting<std::vector<double>> times;
  io::Setting<double> start;
  Optional<double> window, sample_interval;

  io::Setting<std::vector<double>> x_planes, y_planes, z_planes; ///< in the units of the grid
  io::Setting<int> stride{{}, 1};
  std::optional<std::string> precision;
};

struct OutputConfig {
  std::string model, run_precision;
  std::optional<std::string> description;
  bool writes_fields = true;
  StreamConfig fields, stats, sections, means, mean_stats;
  std::vector<StreamConfig> user_streams;
  diagnostics::OutputSchedule checkpoint_schedule;

  /// The names of the streams whose files a run of this case can write or replace.
  std::vector<std::string> list_stream_names() const;
};

/// The default streams, in the order in which `compress` reports them.
inline constexpr std::array default_stream_names{"fields", "stats", "sections", "means",
                                                 "mean_stats"};

io::Schema make_output_schema();
OutputConfig parse_output_config(const io::Case& settings);

} // namespace barocline::run
