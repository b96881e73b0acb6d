#include <barocline/numerics/chebyshev.hpp>

#include <barocline/numerics/spherical/legendre.hpp>

#include <numbers>
#include <utility>

namespace barocline::numerics {

Quadrature Quadrature::make_gauss(int count, double low, double high) {
  Quadrature rule;
  for (const GaussNode& node : compute_gauss_nodes(count)) {
    rule.points.push_back(std::lerp(low, high, (1 - node.colatitude.cosine.high) / 2));
    rule.weights.push_back(node.weight * (high - low) / 2);
  }
  return rule;
}

Quadrature Quadrature::make_lobatto(int count, double low, double high) {
  constexpr int newton_steps = 8;
  const int degree = count - 1;
  Quadrature rule;
  for (int k = 0; k < count; ++k) {
    // The points are the zeros of P(degree - 1) - x P(degree), whose derivative is -count
    // P(degree).
    double x = std::sin(std::numbers::pi * (2 * k - degree) / (2 * degree));
    double current = 0;
    for (int step = 0; step < newton_steps; ++step) {
      double previous = 1;
      current = x;
      for (int n = 2; n <= degree; ++n)
        previous = std::exchange(current, ((2 * n - 1) * x * current - (n - 1) * previous) / n);
      x += (previous - x * current) / (count * current);
    }
    rule.points.push_back(std::lerp(low, high, (1 + x) / 2));
    rule.weights.push_back((high - low) / (degree * count * current * current));
  }
  return rule;
}

std::vector<double> compute_chebyshev_derivatives(int count, double point, double low,
                                                  double high) {
  const double x = ((point - low) - (high - point)) / (high - low), scale = 2 / (high - low);
  std::vector<double> derivatives{1, 0, 0, x, scale, 0};
  for (std::size_t index = derivatives.size(); index < std::size_t{3} * count; ++index)
    derivatives.push_back(2 * x * derivatives[index - 3] - derivatives[index - 6] +
                          2 * scale * (index % 3) * derivatives[index - 4]);
  return derivatives;
}

} // namespace barocline::numerics
