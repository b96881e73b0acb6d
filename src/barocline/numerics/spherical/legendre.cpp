#include <barocline/numerics/spherical/legendre.hpp>

#include <numbers>

namespace barocline::numerics {
namespace {

constexpr DoubleDouble four_pi = DoubleDouble{4 * std::numbers::pi, 4 * 1.2246467991473532e-16};

DoubleDouble compute_ratio(double numerator, double denominator) {
  return DoubleDouble{numerator} / DoubleDouble{denominator};
}

} // namespace

DoubleDouble compute_legendre_coupling(int degree, int order) {
  const double l = degree, m = order;
  return degree == order ? DoubleDouble{} : sqrt(compute_ratio(l * l - m * m, 4 * l * l - 1));
}

std::vector<LegendreCoefficients> compute_recurrence_coefficients(int degree, int order) {
  DoubleDouble square = DoubleDouble{1} / four_pi;
  for (int m = 1; m <= order; ++m) square = square * compute_ratio(2 * m + 1, 2 * m);
  std::vector<LegendreCoefficients> coefficients{{order % 2 == 0 ? sqrt(square) : -sqrt(square)}};
  DoubleDouble lower{};
  for (int l = order + 1; l <= degree; ++l) {
    const DoubleDouble coupling = compute_legendre_coupling(l, order);
    coefficients.push_back({DoubleDouble{1} / coupling, lower / coupling});
    lower = coupling;
  }
  return coefficients;
}

std::vector<double> compute_legendre(int degree, int order, const Colatitude& colatitude) {
  std::vector<double> values(degree + 1);
  const std::vector<LegendreCoefficients> coefficients =
      compute_recurrence_coefficients(degree, order);
  LegendreRecurrence recurrence(colatitude, order, coefficients[0]);
  for (int l = order; l <= degree; ++l) {
    if (l > order) recurrence.advance_degree(coefficients[l - order]);
    values[l] = recurrence.get_value().high;
  }
  return values;
}

/// Uses the orders m - 1 and m + 1, which avoids a division by sin(theta).
std::vector<double> compute_legendre_derivatives(int degree, int order,
                                                 const Colatitude& colatitude) {
  const std::vector<double> higher = compute_legendre(degree, order + 1, colatitude);
  const std::vector<double> lower = compute_legendre(degree, std::abs(order - 1), colatitude);
  const double m = order, sign = order == 0 ? -1 : 1;
  std::vector<double> derivatives(degree + 1);
  for (int l = order; l <= degree; ++l)
    derivatives[l] = (std::sqrt((l - m) * (l + m + 1)) * higher[l] -
                      sign * std::sqrt((l + m) * (l - m + 1)) * lower[l]) /
                     2;
  return derivatives;
}

std::vector<GaussNode> compute_gauss_nodes(int count) {
  const std::vector<LegendreCoefficients> coefficients = compute_recurrence_coefficients(count, 0);
  const DoubleDouble coupling = compute_legendre_coupling(count, 0);
  const double n = count;
  std::vector<GaussNode> nodes(count);
  for (int k = 0; 2 * k < count; ++k) {
    // Tricomi's estimate, then Newton's method. At a zero, sin^2 P'(n) = (2n + 1) e(n) P(n - 1).
    const double angle = std::numbers::pi * (k + 0.75) / (n + 0.5);
    DoubleDouble x{2 * k + 1 == count ? 0 : (1 - (n - 1) / (8 * n * n * n)) * std::cos(angle)};
    for (bool has_converged = false; !has_converged;) {
      const Colatitude colatitude = Colatitude::from_cosine(x);
      LegendreRecurrence recurrence(colatitude, 0, coefficients[0]);
      for (int l = 1; l < count; ++l) recurrence.advance_degree(coefficients[l]);
      const DoubleDouble lower = coupling * recurrence.get_value() * DoubleDouble{2 * n + 1};
      recurrence.advance_degree(coefficients[count]);
      const DoubleDouble square = colatitude.sine * colatitude.sine;
      const DoubleDouble derivative =
          (lower - DoubleDouble{n} * x * recurrence.get_value()) / square;
      const DoubleDouble correction = recurrence.get_value() / derivative;
      x = x - correction;
      has_converged = std::abs(correction.high) < 1e-17 * square.high;
      nodes[k] = {Colatitude::from_cosine(x),
                  (DoubleDouble{4 * n + 2} / (four_pi * square * derivative * derivative)).high};
    }
    if (2 * k + 1 < count) nodes[count - 1 - k] = {{-x, nodes[k].colatitude.sine}, nodes[k].weight};
  }
  return nodes;
}

} // namespace barocline::numerics
