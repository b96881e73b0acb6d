#pragma once

#include "support/support.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace barocline::test {

/// The records of a variable in the file `extended` at the times of the file `uninterrupted`. That
/// omits the final records which the extensions of a run have kept.
inline Values read_matching_records(const std::filesystem::path& extended,
                                    const std::filesystem::path& uninterrupted, const char* name) {
  const Values times = read_variable(extended, "time"), values = read_variable(extended, name);
  const Values expected_times = read_variable(uninterrupted, "time");
  const std::ptrdiff_t record_size = std::ssize(values) / std::ssize(times);
  Values selected;
  for (std::ptrdiff_t index = 0; index < std::ssize(times); ++index) {
    const auto is_same_time = [&](double time) {
      return std::abs(time - times[index]) <= 1e-9 * time;
    };
    if (std::ranges::any_of(expected_times, is_same_time))
      std::copy_n(values.begin() + index * record_size, record_size, std::back_inserter(selected));
  }
  return selected;
}

} // namespace barocline::test
