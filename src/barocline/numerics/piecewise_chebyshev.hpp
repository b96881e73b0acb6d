#pragma once

#include <barocline/numerics/chebyshev.hpp>

#include <span>

namespace barocline::numerics {

/// A Chebyshev series on each of several adjacent subdomains. The terms of a function are those of
/// all subdomains in ascending order. Its grid has the Gauss-Lobatto points of every subdomain, so
/// two neighbours share the point on their interface. A derivative on an interface is the mean of
/// the two one-sided ones, with the weights of the grid's quadrature.
class PiecewiseChebyshev {
public:
  /// `edges` are the ascending bounds of the subdomains; `term_counts` has one entry fewer.
  PiecewiseChebyshev(std::vector<double> edges, std::vector<int> term_counts);

  const std::vector<double>& get_edges() const { return edges_; }
  const std::vector<int>& get_term_counts() const { return term_counts_; }
  int count_subdomains() const { return static_cast<int>(term_counts_.size()); }
  int count_terms() const { return count_terms_below(count_subdomains()); }
  int count_terms_below(int subdomain) const;
  const Quadrature& get_grid() const { return grid_; }

  /// A Gauss rule for products of a function of this basis, one of `other`, and a smooth weight.
  Quadrature make_product_rule(const PiecewiseChebyshev& other) const;

  /// Each term and its first and second derivatives at `point`, indexed (term, derivative).
  std::vector<double> compute_derivatives(double point) const;
  /// The weights of the grid values in the value (`derivative` 0) or first derivative at `point`.
  std::vector<double> compute_interpolation_weights(double point, int derivative = 0) const;

  /// The Chebyshev extrema of all subdomains: one point for each term.
  std::vector<double> list_collocation_points() const;
  /// The matrix, indexed (collocation point, term), that converts values to the series.
  std::vector<double> make_collocation_matrix() const;

private:
  /// The one or two subdomains that contain `point`, each with its weight.
  std::vector<std::pair<int, double>> find_subdomains(double point) const;

  std::vector<double> edges_;
  std::vector<int> term_counts_;
  std::vector<Quadrature> subdomain_grids_;
  Quadrature grid_;
};

} // namespace barocline::numerics
