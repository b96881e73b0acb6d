#pragma once
// Radial functions at the points of a quadrature rule, and the integrals of their weak forms.

#include <barocline/models/shell/radial/dense_algebra.hpp>
#include <barocline/models/shell/radial/weak_forms.hpp>

namespace barocline::shell {

/// The values and first two derivatives of a set of functions, each indexed (point, function).
struct SampledFunctions {
  std::array<MatrixXd, 3> derivatives;

  static SampledFunctions from_shell_basis(const numerics::PiecewiseChebyshev& basis,
                                           std::span<const double> radii);
  /// The functions x^(l + 1) P(2 x^2 - 1) of x = r / `core_radius`, for `degree` l and the Jacobi
  /// polynomials P that make them orthogonal. They are regular at the centre, and 1 at x = 1.
  static SampledFunctions from_core_basis(int term_count, int degree, double core_radius,
                                          std::span<const double> radii);

  /// The functions whose coefficients are the columns of `series`, with `order` derivatives.
  SampledFunctions combine_functions(const ConstMatrixRef& series, int order) const;
  /// Applies the differential expression `get_expression(point)` at each point.
  MatrixXd
  apply_expression(const std::function<DerivativeCoefficients(Index)>& get_expression) const;
};

/// A quadrature rule for integrals over r^2 dr, with the reference state at its points.
struct RadialQuadrature {
  std::vector<double> radii, weights;
  std::vector<ReferenceLevel> levels;

  static RadialQuadrature from_shell_rule(const Config& config, const numerics::Quadrature& rule);
  /// A Gauss rule in the inner core, whose levels have only a resistivity.
  static RadialQuadrature make_core_rule(const Config& config, int point_count);
  /// A rule that is exact for products of core functions with up to `term_count` terms.
  static RadialQuadrature make_exact_core_rule(const Config& config, int term_count) {
    return make_core_rule(config, config.sphere.degree + 2 * term_count + 2);
  }

  /// `norm` is l (l + 1).
  std::vector<WeakForms> compute_forms(const Unknown& unknown, double norm) const;
  /// The matrix of integrals of `form` over all pairs of functions from `left` and `right`.
  MatrixXd integrate_form(const std::vector<WeakForms>& point_forms,
                          QuadraticForm WeakForms::* form, const SampledFunctions& left,
                          const SampledFunctions& right) const;
};

} // namespace barocline::shell
