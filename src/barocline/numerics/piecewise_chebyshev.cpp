#include <barocline/numerics/piecewise_chebyshev.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <ranges>

namespace barocline::numerics {
namespace {

double get_barycentric_weight(const Quadrature& lobatto, std::size_t index) {
  return (index % 2 == 0 ? 1 : -1) * std::sqrt(lobatto.weights[index]);
}

/// The Lagrange polynomials of the points of `lobatto`, at `point`.
std::vector<double> compute_lagrange_values(const Quadrature& lobatto, double point) {
  std::vector<double> values(lobatto.points.size());
  if (const auto node = std::ranges::find(lobatto.points, point); node != lobatto.points.end()) {
    values[node - lobatto.points.begin()] = 1;
    return values;
  }
  for (std::size_t k = 0; k < values.size(); ++k)
    values[k] = get_barycentric_weight(lobatto, k) / (point - lobatto.points[k]);
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  for (double& value : values) value /= sum;
  return values;
}

/// Multiplies the row vector `weights` by the differentiation matrix of the points of `lobatto`.
std::vector<double> differentiate_weights(const Quadrature& lobatto,
                                          const std::vector<double>& weights) {
  std::vector<double> result(weights.size());
  for (std::size_t i = 0; i < weights.size(); ++i)
    for (std::size_t k = 0; k < weights.size() && weights[i] != 0; ++k) {
      if (k == i) continue;
      const double entry =
          weights[i] * get_barycentric_weight(lobatto, k) /
          (get_barycentric_weight(lobatto, i) * (lobatto.points[i] - lobatto.points[k]));
      result[k] += entry;
      result[i] -= entry;
    }
  return result;
}

} // namespace

PiecewiseChebyshev::PiecewiseChebyshev(std::vector<double> edges, std::vector<int> term_counts)
    : edges_(std::move(edges)), term_counts_(std::move(term_counts)), grid_{{edges_[0]}, {0}} {
  for (int n = 0; n < count_subdomains(); ++n) {
    const Quadrature& rule = subdomain_grids_.emplace_back(
        Quadrature::make_lobatto(term_counts_[n], edges_[n], edges_[n + 1]));
    grid_.weights.back() += rule.weights.front();
    grid_.points.append_range(rule.points | std::views::drop(1));
    grid_.weights.append_range(rule.weights | std::views::drop(1));
  }
}

int PiecewiseChebyshev::count_terms_below(int subdomain) const {
  return std::accumulate(term_counts_.begin(), term_counts_.begin() + subdomain, 0);
}

std::vector<std::pair<int, double>> PiecewiseChebyshev::find_subdomains(double point) const {
  const auto interfaces = std::span(edges_).subspan(1, edges_.size() - 2);
  const int n = static_cast<int>(std::ranges::lower_bound(interfaces, point) - interfaces.begin());
  if (n + 1 == count_subdomains() || point != interfaces[n]) return {{n, 1}};
  const double lower = subdomain_grids_[n].weights.back(),
               upper = subdomain_grids_[n + 1].weights.front();
  return {{n, lower / (lower + upper)}, {n + 1, upper / (lower + upper)}};
}

Quadrature PiecewiseChebyshev::make_product_rule(const PiecewiseChebyshev& other) const {
  std::vector<double> edges;
  std::ranges::set_union(edges_, other.edges_, std::back_inserter(edges));
  Quadrature rule;
  for (const auto [low, high] : edges | std::views::pairwise) {
    const auto count_local_terms = [&](const PiecewiseChebyshev& basis) {
      return basis.term_counts_[basis.find_subdomains(std::midpoint(low, high)).front().first];
    };
    const int count = (count_local_terms(*this) + count_local_terms(other) + 1) / 2;
    const Quadrature part = Quadrature::make_gauss(count + count / 8 + 16, low, high);
    rule.points.append_range(part.points);
    rule.weights.append_range(part.weights);
  }
  return rule;
}

std::vector<double> PiecewiseChebyshev::compute_derivatives(double point) const {
  std::vector<double> derivatives(std::size_t{3} * count_terms());
  for (const auto& [n, weight] : find_subdomains(point))
    for (int index = 3 * count_terms_below(n);
         const double value :
         compute_chebyshev_derivatives(term_counts_[n], point, edges_[n], edges_[n + 1]))
      derivatives[index++] = weight * value;
  return derivatives;
}

std::vector<double> PiecewiseChebyshev::compute_interpolation_weights(double point,
                                                                      int derivative) const {
  std::vector<double> weights(grid_.points.size());
  for (const auto& [n, subdomain_weight] : find_subdomains(point)) {
    std::vector<double> local = compute_lagrange_values(subdomain_grids_[n], point);
    if (derivative > 0) local = differentiate_weights(subdomain_grids_[n], local);
    for (int index = count_terms_below(n) - n; const double weight : local)
      weights[index++] += subdomain_weight * weight;
  }
  return weights;
}

std::vector<double> PiecewiseChebyshev::list_collocation_points() const {
  std::vector<double> points;
  for (int n = 0; n < count_subdomains(); ++n)
    for (int k = 0; k < term_counts_[n]; ++k)
      points.push_back(std::lerp(edges_[n + 1], edges_[n],
                                 (1 - std::cos(std::numbers::pi * k / (term_counts_[n] - 1))) / 2));
  return points;
}

std::vector<double> PiecewiseChebyshev::make_collocation_matrix() const {
  const std::size_t size = count_terms();
  std::vector<double> matrix(size * size);
  for (int n = 0; n < count_subdomains(); ++n) {
    const int first = count_terms_below(n), degree = term_counts_[n] - 1;
    const auto get_end_factor = [&](int index) { return index % degree == 0 ? 0.5 : 1; };
    for (int k = 0; k <= degree; ++k)
      for (int term = 0; term <= degree; ++term)
        matrix[(first + k) * size + first + term] =
            2 * get_end_factor(k) * get_end_factor(term) / degree *
            std::cos(std::numbers::pi * (k * term % (2 * degree)) / degree);
  }
  return matrix;
}

} // namespace barocline::numerics
