#include <barocline/models/shell/reference_state/logarithmic_profile.hpp>

#include <barocline/io/input/input_table.hpp>

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace barocline::shell {
namespace {

double evaluate_logarithm(const io::FieldInput& input, double r) {
  const double value = input({.r = r});
  if (!std::isfinite(value) || value <= 0)
    input.reject(fmt::format("expected a finite value > 0, got {:g} at r = {:g}", value, r));
  return std::log(value);
}

/// The logarithm of `input` at `r`. That of a table is interpolated by a cubic through the nearest
/// rows, since the kinks of linear interpolation would dominate the second derivative.
double interpolate_logarithm(const io::FieldInput& input, double r) {
  const double logarithm = evaluate_logarithm(input, r); // rejects a radius outside a table
  if (input.find_expression() != nullptr || !input.uses_variable("r")) return logarithm;
  std::vector<double> nodes = input.get_table().find_axis("r")->nodes;
  std::ranges::sort(nodes);
  const std::ptrdiff_t count = std::min<std::ptrdiff_t>(4, std::ssize(nodes));
  const std::span stencil = std::span(nodes).subspan(
      std::clamp<std::ptrdiff_t>(std::ranges::lower_bound(nodes, r) - nodes.begin() - 2, 0,
                                 std::ssize(nodes) - count),
      count);
  double sum = 0;
  for (const double node : stencil) {
    double term = std::log(input({.r = node}));
    for (const double other : stencil)
      if (other != node) term *= (r - other) / (node - other);
    sum += term;
  }
  // A row outside the shell, such as the surface of a star, may be zero.
  return std::isfinite(sum) ? sum : logarithm;
}

} // namespace

LogarithmicProfile::LogarithmicProfile(const io::FieldInput& input,
                                       const numerics::PiecewiseChebyshev& basis)
    : basis_(basis), offset_(evaluate_logarithm(input, basis.get_edges().back())),
      series_(basis.count_terms()) {
  const std::vector<double> matrix = basis.make_collocation_matrix();
  for (auto entry = matrix.begin(); const double r : basis.list_collocation_points()) {
    const double value = interpolate_logarithm(input, r) - offset_;
    for (double& coefficient : series_) coefficient += *entry++ * value;
  }
}

std::array<double, 3> LogarithmicProfile::compute_derivatives(double r) const {
  std::array<double, 3> derivatives{offset_, 0, 0};
  const std::vector<double> terms = basis_.compute_derivatives(r);
  for (std::size_t n = 0; n < terms.size(); ++n) derivatives[n % 3] += series_[n / 3] * terms[n];
  return derivatives;
}

} // namespace barocline::shell
