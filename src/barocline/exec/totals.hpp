#pragma once

#include <array>

namespace barocline::exec {

/// The summands and the candidates for maxima of one cell, or the results of a reduction.
template <class Value, int Sums, int Maxima> struct Totals {
  std::array<Value, Sums> sums;
  std::array<Value, Maxima> maxima;
};

} // namespace barocline::exec
