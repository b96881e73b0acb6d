#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

namespace barocline::physics {

/// The closed interval between the minimum and maximum of a set of values; empty by default.
struct ValueRange {
  double min = HUGE_VAL, max = -HUGE_VAL;

  bool empty() const { return min > max; }
  /// Extends the range to contain `value`. NaN is ignored.
  void include_value(double value) {
    min = std::min(min, value);
    max = std::max(max, value);
  }
  void include_values(std::span<const double> values) {
    for (const double value : values) include_value(value);
  }
  std::optional<double> get_midpoint() const {
    return empty() ? std::nullopt : std::optional((min + max) / 2);
  }
  /// The maximum of |x - value| over the range; 0 if it is empty.
  double compute_max_distance(double value) const {
    return std::max({0.0, max - value, value - min});
  }
};

inline ValueRange merge_ranges(std::span<const ValueRange> ranges) {
  ValueRange merged;
  for (const ValueRange& range : ranges)
    merged = {std::min(merged.min, range.min), std::max(merged.max, range.max)};
  return merged;
}

} // namespace barocline::physics
