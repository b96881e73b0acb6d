#include <barocline/models/shell/radial/sampled_functions.hpp>

namespace barocline::shell {
namespace {

/// `compute_terms(r)` returns the derivatives at `r`, indexed (term, derivative).
SampledFunctions sample_terms(int term_count, std::span<const double> radii,
                              const std::function<std::vector<double>(double)>& compute_terms) {
  SampledFunctions samples;
  for (MatrixXd& values : samples.derivatives) values.resize(std::ssize(radii), term_count);
  for (Index point = 0; point < std::ssize(radii); ++point)
    for (int n = 0; const double value : compute_terms(radii[point])) {
      samples.derivatives[n % 3](point, n / 3) = value;
      ++n;
    }
  return samples;
}

} // namespace

SampledFunctions SampledFunctions::from_shell_basis(const numerics::PiecewiseChebyshev& basis,
                                                    std::span<const double> radii) {
  return sample_terms(basis.count_terms(), radii,
                      [&](double r) { return basis.compute_derivatives(r); });
}

SampledFunctions SampledFunctions::from_core_basis(int term_count, int degree, double core_radius,
                                                   std::span<const double> radii) {
  return sample_terms(term_count, radii, [&](double r) {
    const double power = std::pow(r / core_radius, degree + 1), beta = degree + 0.5;
    // The argument of the polynomials, and its derivatives by r.
    const double d2y = 4 / (core_radius * core_radius), dy = d2y * r, y = dy * r / 2 - 1;
    std::array<double, 3> previous{},
        current{power, (degree + 1) * power / r, (degree + 1.0) * degree * power / (r * r)};
    std::vector<double> terms;
    for (int n = 1; n <= term_count; ++n) {
      terms.append_range(current);
      // The three-term recurrence of the Jacobi polynomials with alpha = 0.
      const double sum = 2 * n + beta, divisor = 2 * n * (n + beta) * (sum - 2);
      const double slope = (sum - 1) * sum * (sum - 2) / divisor,
                   factor = slope * y - (sum - 1) * beta * beta / divisor,
                   previous_factor = 2 * (n - 1) * (n + beta - 1) * sum / divisor;
      previous = std::exchange(
          current, {factor * current[0] - previous_factor * previous[0],
                    factor * current[1] + slope * dy * current[0] - previous_factor * previous[1],
                    factor * current[2] + slope * (2 * dy * current[1] + d2y * current[0]) -
                        previous_factor * previous[2]});
    }
    return terms;
  });
}

SampledFunctions SampledFunctions::combine_functions(const ConstMatrixRef& series,
                                                     int order) const {
  SampledFunctions combined;
  for (int n = 0; n <= order; ++n)
    combined.derivatives[n] = multiply_matrices(derivatives[n], series);
  return combined;
}

MatrixXd SampledFunctions::apply_expression(
    const std::function<DerivativeCoefficients(Index)>& get_expression) const {
  Eigen::MatrixX3d factors(derivatives[0].rows(), 3);
  for (Index point = 0; point < factors.rows(); ++point) factors.row(point) = get_expression(point);
  MatrixXd result = factors.col(0).asDiagonal() * derivatives[0];
  for (const int n : {1, 2})
    if (!factors.col(n).isZero(0)) result += factors.col(n).asDiagonal() * derivatives[n];
  return result;
}

RadialQuadrature RadialQuadrature::from_shell_rule(const Config& config,
                                                   const numerics::Quadrature& rule) {
  RadialQuadrature quadrature{rule.points, rule.weights};
  for (std::size_t n = 0; const double r : rule.points) {
    quadrature.weights[n++] *= r * r;
    quadrature.levels.push_back(config.reference_state.evaluate_level(r));
  }
  return quadrature;
}

RadialQuadrature RadialQuadrature::make_core_rule(const Config& config, int point_count) {
  const auto rule =
      numerics::Quadrature::make_gauss(point_count, 0, config.reference_state.inner_radius);
  RadialQuadrature quadrature{rule.points, rule.weights};
  for (std::size_t n = 0; const double r : rule.points) {
    quadrature.weights[n++] *= r * r;
    quadrature.levels.push_back(
        {.r = r,
         .resistivity = config.levels.front().resistivity / *config.core.conductivity_ratio});
  }
  return quadrature;
}

std::vector<WeakForms> RadialQuadrature::compute_forms(const Unknown& unknown, double norm) const {
  std::vector<WeakForms> point_forms;
  point_forms.reserve(levels.size());
  for (const ReferenceLevel& level : levels)
    point_forms.push_back(compute_weak_forms(unknown, norm, level));
  return point_forms;
}

MatrixXd RadialQuadrature::integrate_form(const std::vector<WeakForms>& point_forms,
                                          QuadraticForm WeakForms::* form,
                                          const SampledFunctions& left,
                                          const SampledFunctions& right) const {
  MatrixXd sum = MatrixXd::Zero(left.derivatives[0].cols(), right.derivatives[0].cols());
  for (int n = 0; n < 3; ++n)
    if ((point_forms[0].*form)(n, n) != 0)
      sum += multiply_matrices(MatrixXd(left.derivatives[n].transpose()),
                               right.apply_expression([&](Index point) -> DerivativeCoefficients {
                                 return weights[point] * (point_forms[point].*form).col(n);
                               }));
  return sum;
}

} // namespace barocline::shell
