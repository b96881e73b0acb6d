#pragma once
// Associated Legendre functions and Gauss nodes, computed without quadruple precision. The
// functions include the Condon-Shortley phase, and P exp(i m phi) has unit norm on the sphere.

#include <barocline/numerics/spherical/double_double.hpp>

#include <vector>

namespace barocline::numerics {

struct Colatitude {
  DoubleDouble cosine, sine;

  static Colatitude from_cosine(DoubleDouble x) {
    return {x, sqrt((DoubleDouble{1} - x) * (DoubleDouble{1} + x))};
  }
  /// The colatitude in radians.
  double compute_angle() const { return std::atan2(sine.high, cosine.high); }
};

/// Coefficients of the recurrence P(l) = a x P(l - 1) - b P(l - 2). For l = m, P = a sin^m(theta).
struct LegendreCoefficients {
  DoubleDouble a, b;
};

/// The recurrence coefficients for l = `order`, ..., `degree`.
std::vector<LegendreCoefficients> compute_recurrence_coefficients(int degree, int order);

/// The coefficient e(l) in x P(l) = e(l + 1) P(l + 1) + e(l) P(l - 1), for l = `degree`.
DoubleDouble compute_legendre_coupling(int degree, int order);

/// Evaluates P(l, m) for increasing l at fixed m. Double-double arithmetic compensates for rounding
/// errors near the poles, and a separate exponent prevents the underflow of sin^m(theta).
class LegendreRecurrence {
public:
  BAROCLINE_INLINE LegendreRecurrence(const Colatitude& colatitude, int order,
                                      const LegendreCoefficients& first)
      : cosine_(colatitude.cosine), current_(first.a) {
    DoubleDouble power = colatitude.sine;
    int power_scale = 0;
    for (int bits = order; bits > 0; bits /= 2) {
      normalise_exponent(power, power_scale);
      if (bits % 2 == 1) {
        current_ = current_ * power;
        scale_ += power_scale;
        normalise_exponent(current_, scale_);
      }
      power = power * power;
      power_scale *= 2;
    }
  }

  /// P at the current degree; values below about 2^-200 are flushed to zero.
  BAROCLINE_INLINE DoubleDouble get_value() const { return current_.scale_by(scale_ == 0 ? 1 : 0); }

  BAROCLINE_INLINE void advance_degree(const LegendreCoefficients& coefficients) {
    const DoubleDouble next = coefficients.a * cosine_ * current_ - coefficients.b * previous_;
    previous_ = current_;
    current_ = next;
    if (scale_ == 0 || exec::abs(next.high) < 1) return;
    previous_ = previous_.scale_by(scale_base);
    current_ = current_.scale_by(scale_base);
    --scale_;
  }

private:
  static constexpr double scale_base = 0x1p-200;

  BAROCLINE_INLINE static void normalise_exponent(DoubleDouble& number, int& scale) {
    for (; number.high != 0 && exec::abs(number.high) < scale_base; ++scale)
      number = number.scale_by(1 / scale_base);
  }

  DoubleDouble cosine_, current_, previous_{};
  int scale_ = 0; ///< the true values are the stored ones times `scale_base` to this power
};

/// P(l, `order`) at `colatitude` for l = 0, ..., `degree`; zero for l < `order`.
std::vector<double> compute_legendre(int degree, int order, const Colatitude& colatitude);
/// The derivatives of `compute_legendre` with respect to colatitude.
std::vector<double> compute_legendre_derivatives(int degree, int order,
                                                 const Colatitude& colatitude);

struct GaussNode {
  Colatitude colatitude;
  double weight; ///< the weights of all nodes sum to 2
};

/// The `count` Gauss-Legendre nodes, ordered from north to south.
std::vector<GaussNode> compute_gauss_nodes(int count);

} // namespace barocline::numerics
