#pragma once
// Double-double arithmetic: about 32 significant digits as the sum of two doubles (Dekker 1971).

#include <barocline/core/values.hpp>

namespace barocline::numerics {

struct DoubleDouble {
  double high = 0, low = 0;

  /// Dekker's Fast2Sum. Requires |`large`| >= |`small`|.
  BAROCLINE_INLINE static DoubleDouble add_ordered(double large, double small) {
    const double sum = large + small;
    return {sum, small - (sum - large)};
  }

  BAROCLINE_INLINE DoubleDouble operator-() const { return {-high, -low}; }
  BAROCLINE_INLINE DoubleDouble operator+(DoubleDouble other) const {
    const double sum = high + other.high;
    const double rounded_other = sum - high;
    return add_ordered(sum, (high - (sum - rounded_other)) + (other.high - rounded_other) +
                                (low + other.low));
  }
  BAROCLINE_INLINE DoubleDouble operator-(DoubleDouble other) const { return *this + -other; }
  BAROCLINE_INLINE DoubleDouble operator*(DoubleDouble other) const {
    const double product = high * other.high;
    // Requires a correctly rounded fma, also on hardware without the instruction.
    return add_ordered(product, std::fma(high, other.high, -product) +
                                    (high * other.low + low * other.high));
  }
  BAROCLINE_INLINE DoubleDouble operator/(DoubleDouble other) const {
    const double quotient = high / other.high;
    return add_ordered(quotient, (*this - other * DoubleDouble{quotient}).high / other.high);
  }
  /// Exact if `factor` is a power of two.
  BAROCLINE_INLINE DoubleDouble scale_by(double factor) const {
    return {high * factor, low * factor};
  }

  BAROCLINE_INLINE friend DoubleDouble sqrt(DoubleDouble x) {
    const DoubleDouble root{std::sqrt(x.high)};
    return root.high == 0 ? root : add_ordered(root.high, (x - root * root).high / (2 * root.high));
  }
};

} // namespace barocline::numerics
