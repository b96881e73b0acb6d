#pragma once
// Chebyshev polynomials and quadrature rules on the interval [`low`, `high`].

#include <vector>

namespace barocline::numerics {

struct Quadrature {
  std::vector<double> points, weights; ///< ordered by increasing point

  /// Exact for polynomials of degree below 2 `count`.
  static Quadrature make_gauss(int count, double low, double high);
  /// Includes both end points; exact for polynomials of degree below 2 `count` - 2.
  static Quadrature make_lobatto(int count, double low, double high);
};

/// T_n and its first and second derivatives at `point`, indexed (n, derivative), for n < `count`.
std::vector<double> compute_chebyshev_derivatives(int count, double point, double low, double high);

} // namespace barocline::numerics
