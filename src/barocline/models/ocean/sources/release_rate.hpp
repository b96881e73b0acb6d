#pragma once

#include <barocline/io/input/timeline.hpp>
#include <barocline/models/ocean/sources/release_config.hpp>

namespace barocline::ocean {

/// The rate of a point source as a function of time, in tracer units times m3/s.
class ReleaseRate {
public:
  /// Reads the series of `config`, in the unit of the table `tracers.<tracer_table>`. They must
  /// cover the part of the run in which the source acts. Throws InputError.
  ReleaseRate(const io::Case& settings, const ReleaseConfig& config,
              const std::string& tracer_table, const io::TimeReference& time_reference);

  /// Returns the integral from `start` to `end`, in s. It is exact for series.
  double integrate_rate(double start, double end) const;
  /// The time after which a series lacks data that the source needs.
  const io::Timeline::Coverage& get_coverage() const { return coverage_; }

private:
  double start_, end_; ///< between which the source acts, in s
  /// The rate is `function_` times `series_`. An expression is never the second factor.
  io::FieldInput function_;
  std::optional<io::FieldInput> series_;
  io::Timeline::Coverage coverage_;
};

} // namespace barocline::ocean
