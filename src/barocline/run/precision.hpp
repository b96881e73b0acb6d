#pragma once

#include <barocline/config/case.hpp>

namespace barocline::run {

/// The values of the key `precision`, in the order of its choices.
enum class Precision : std::uint8_t { float64, float32 };

inline Precision read_precision(const io::Case& settings) {
  return settings.text("precision") == "single" ? Precision::float32 : Precision::float64;
}

/// Calls `function` with a float or a double, whose type is the selected precision.
template <class Function> auto in_precision(Precision precision, const Function& function) {
  return precision == Precision::float32 ? function(float{}) : function(double{});
}

/// The same for the `precision` of a case.
template <class Function> auto in_precision(const io::Case& settings, const Function& function) {
  return in_precision(read_precision(settings), function);
}

} // namespace barocline::run
