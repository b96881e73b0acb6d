#include <barocline/models/shell/rayleigh/radial_grid.hpp>

#include <barocline/core/errors.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <numbers>
#include <numeric>

namespace barocline::shell::rayleigh {
namespace {

/// The angle whose cosine is zero number `index` of the Chebyshev polynomial of degree `count`.
double compute_zero_angle(int index, int count) { return std::numbers::pi * (index + 0.5) / count; }

/// The ratio of the depth of a domain to the range of the argument of its polynomials.
double compute_domain_scale(std::span<const double> radii) {
  return (radii.front() - radii.back()) /
         (2 * std::cos(compute_zero_angle(0, static_cast<int>(radii.size()))));
}

} // namespace

std::vector<double> compute_domain_radii(double inner_radius, double outer_radius, int count) {
  std::vector<double> radii{inner_radius};
  for (int k = count - 2; k >= 0; --k)
    radii.push_back(std::lerp(
        inner_radius, outer_radius,
        (1 + std::cos(compute_zero_angle(k, count)) / std::cos(compute_zero_angle(0, count))) / 2));
  return radii;
}

RadialGrid::RadialGrid(std::vector<double> radii, GridKind kind, const std::string& source)
    : radii_(std::move(radii)), kind_(kind) {
  const auto reject_radius = [&](std::string_view expected, int index) {
    throw InputError(fmt::format("{}: expected {}, got {} as radius {} of {}", source, expected,
                                 radii_[index], index + 1, radii_.size()));
  };
  if (radii_.size() < 2)
    throw InputError(fmt::format("{}: expected at least 2 radii, got {}", source, radii_.size()));
  const double tolerance = 1e-14 * radii_.front();
  for (int k = 0; k < count_radii(); ++k) {
    if (k > 0 && radii_[k] > radii_[k - 1] + tolerance) reject_radius("monotonic radii", k);
    if (k == 0 || radii_[k] >= radii_[k - 1] - tolerance) domains_.push_back({k, 0});
    ++domains_.back().count;
  }
  for (const Domain domain : domains_) {
    if (domain.count < 2) reject_radius("at least 2 radii in each domain", domain.first);
    if (kind_ != GridKind::chebyshev) continue;
    const std::span<const double> actual = get_domain_radii(domain);
    const std::vector<double> expected =
        compute_domain_radii(actual.back(), actual.front(), domain.count);
    for (int k = 0; k < domain.count; ++k)
      if (std::abs(actual[k] - expected[domain.count - 1 - k]) > 1e-7 * actual.front())
        reject_radius("the radii of a Chebyshev grid", domain.first + k);
  }
}

RadialGrid::Domain RadialGrid::find_domain(double r) const {
  return *std::find_if(domains_.begin(), domains_.end() - 1,
                       [&](Domain domain) { return r >= get_domain_radii(domain).back(); });
}

RadialGrid::Stencil RadialGrid::compute_value_stencil(double r) const {
  const Domain domain = find_domain(r);
  const std::span<const double> nodes = get_domain_radii(domain);
  r = std::clamp(r, nodes.back(), nodes.front());
  const auto next =
      static_cast<int>(std::ranges::lower_bound(nodes, r, std::greater{}) - nodes.begin());
  if (nodes[next] == r) return {domain.first + next, {1}};
  // Barycentric interpolation, through a whole Chebyshev domain or through the nearest nodes.
  const bool is_chebyshev = kind_ == GridKind::chebyshev;
  const int count =
      is_chebyshev ? domain.count : std::min(domain.count, kind_ == GridKind::table ? 4 : 6);
  const int first = std::clamp(next - count / 2, 0, domain.count - count);
  std::vector<double> weights;
  for (int k = first; k < first + count; ++k) {
    double weight = 1 / (r - nodes[k]);
    if (is_chebyshev) weight *= (k % 2 == 0 ? 1 : -1) * std::sin(compute_zero_angle(k, count));
    else
      for (int other = first; other < first + count; ++other)
        if (other != k) weight /= nodes[k] - nodes[other];
    weights.push_back(weight);
  }
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= sum;
  return {domain.first + first, weights};
}

RadialGrid::Stencil RadialGrid::compute_series_stencil(double r) const {
  const Domain domain = find_domain(r);
  const std::span<const double> nodes = get_domain_radii(domain);
  const double angle = std::acos(
      (std::clamp(r, nodes.back(), nodes.front()) - std::midpoint(nodes.front(), nodes.back())) /
      compute_domain_scale(nodes));
  Stencil stencil{domain.first, {0.5}};
  for (int n = 1; n < domain.count; ++n) stencil.weights.push_back(std::cos(n * angle));
  return stencil;
}

double RadialGrid::interpolate_values(std::span<const double> values, double r) const {
  const auto [first, weights] = compute_value_stencil(r);
  return std::inner_product(weights.begin(), weights.end(), values.begin() + first, 0.0);
}

std::vector<double> RadialGrid::compute_volume_weights() const {
  std::vector<double> weights;
  for (const Domain domain : domains_) {
    const std::span<const double> nodes = get_domain_radii(domain);
    for (int k = 0, last = domain.count - 1; k <= last; ++k) {
      const double spacing = kind_ == GridKind::chebyshev
                                 ? std::numbers::pi / domain.count * compute_domain_scale(nodes) *
                                       std::sin(compute_zero_angle(k, domain.count)) *
                                       (k == 0 || k == last ? 0.5 : 1)
                                 : (nodes[std::max(k - 1, 0)] - nodes[std::min(k + 1, last)]) / 2;
      weights.push_back(spacing * nodes[k] * nodes[k]);
    }
  }
  const double total = kind_ == GridKind::chebyshev
                           ? (std::pow(radii_.front(), 3) - std::pow(radii_.back(), 3)) / 3
                           : std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  return weights;
}

HarmonicField RadialGrid::make_harmonic_field(DegreeReader read_degree) const {
  return [grid = *this, read_degree = std::move(read_degree)](int degree,
                                                              std::span<const double> radii) {
    const std::vector<std::complex<double>> stored = read_degree(degree);
    std::vector<std::complex<double>> values(stored.empty() ? 0 : (degree + 1) * radii.size());
    for (std::size_t k = 0; k < radii.size() && !stored.empty(); ++k) {
      const auto [first, weights] = grid.kind_ == GridKind::chebyshev
                                        ? grid.compute_series_stencil(radii[k])
                                        : grid.compute_value_stencil(radii[k]);
      for (int order = 0; order <= degree; ++order)
        values[order * radii.size() + k] =
            std::inner_product(weights.begin(), weights.end(),
                               &stored[order * grid.radii_.size() + first], std::complex<double>());
    }
    return values;
  };
}

} // namespace barocline::shell::rayleigh
