#include <barocline/models/shell/radial/galerkin_space.hpp>

#include <Eigen/LU>

namespace barocline::shell {
namespace {

/// The values of l (l + 1) at which the matrices are integrated. Their wide spacing limits the
/// amplification of rounding errors at any degree.
constexpr std::array sample_norms{2.0, 0x1p10, 0x1p20};

/// A basis of Chebyshev polynomials integrated `order` times, which keeps the stiffness matrix of a
/// second- or fourth-order operator well conditioned. Column n has degree n.
MatrixXd make_integrated_basis(int count, Index order) {
  MatrixXd series = MatrixXd::Identity(count, count);
  for (int pass = 0; pass < order; ++pass) {
    MatrixXd integrals = MatrixXd::Zero(count, count);
    integrals(0, 0) = 1;
    for (int n = 0; n + 1 < count; ++n) {
      integrals.row(n + 1).tail(count - 1) +=
          series.row(n).head(count - 1) / (n == 0 ? 1 : 2 * n + 2);
      if (n > 1)
        integrals.row(n - 1).tail(count - 1) -= series.row(n).head(count - 1) / (2 * n - 2);
    }
    series = integrals;
  }
  return series;
}

/// Recombines `basis` so that its first functions are dual to the rows of `functionals`, which are
/// given for that basis, and all others are annihilated by them.
MatrixXd make_dual_basis(const MatrixXd& basis, const MatrixXd& functionals) {
  const Index count = functionals.rows(), bubble_count = basis.cols() - count;
  const MatrixXd duals =
      multiply_matrices(basis.leftCols(count),
                        MatrixXd(MatrixXd(functionals.leftCols(count)).partialPivLu().inverse()));
  MatrixXd result(basis.rows(), basis.cols());
  result << duals,
      basis.rightCols(bubble_count) - multiply_matrices(duals, functionals.rightCols(bubble_count));
  return result;
}

/// The first `order` derivatives, from the zeroth, of the functions of `samples` at each point.
MatrixXd list_end_values(const SampledFunctions& samples, Index order) {
  MatrixXd values(order * samples.derivatives[0].rows(), samples.derivatives[0].cols());
  for (Index row = 0; row < values.rows(); ++row)
    values.row(row) = samples.derivatives[row % order].row(row / order);
  return values;
}

/// A basis of the piecewise polynomials with `order` - 1 continuous derivatives.
MatrixXd make_continuous_basis(const numerics::PiecewiseChebyshev& polynomials, Index order) {
  const int subdomain_count = polynomials.count_subdomains();
  MatrixXd basis = MatrixXd::Zero(polynomials.count_terms(),
                                  polynomials.count_terms() - order * (subdomain_count - 1));
  const auto find_edge_column = [&](int edge) {
    return order * (edge == 0 ? 0 : edge == subdomain_count ? 1 : edge + 1);
  };
  Index next_column = order * (subdomain_count + 1);
  for (int n = 0; n < subdomain_count; ++n) {
    const int count = polynomials.get_term_counts()[n];
    const std::vector edges{polynomials.get_edges()[n], polynomials.get_edges()[n + 1]};
    const MatrixXd integrals = make_integrated_basis(count, order);
    const MatrixXd local = make_dual_basis(
        integrals,
        multiply_matrices(
            list_end_values(SampledFunctions::from_shell_basis({edges, {count}}, edges), order),
            integrals));
    auto rows = basis.middleRows(polynomials.count_terms_below(n), count);
    rows.middleCols(find_edge_column(n), order) = local.leftCols(order);
    rows.middleCols(find_edge_column(n + 1), order) = local.middleCols(order, order);
    rows.middleCols(next_column, count - 2 * order) = local.rightCols(count - 2 * order);
    next_column += count - 2 * order;
  }
  return basis;
}

MatrixXd interpolate_samples(const std::array<MatrixXd, 3>& samples, const Unknown& unknown,
                             double norm) {
  std::array<double, 3> weights{};
  for (int n = 0; n < 3; ++n) {
    // The forms of a potential are cubic, without a constant term.
    weights[n] = unknown.is_scalar() ? 1 : norm / sample_norms[n];
    for (const double other : sample_norms)
      if (other != sample_norms[n]) weights[n] *= (norm - other) / (sample_norms[n] - other);
  }
  return weights[0] * samples[0] + weights[1] * samples[1] + weights[2] * samples[2];
}

} // namespace

GalerkinSpace::GalerkinSpace(const Config& config, const Unknown& unknown,
                             const RadialQuadrature& quadrature,
                             const SampledFunctions& polynomials,
                             const RadialQuadrature& core_quadrature)
    : config_(config), unknown_(unknown), core_quadrature_(core_quadrature),
      basis_(make_continuous_basis(config.basis, get_form_order(unknown))) {
  const SampledFunctions samples = polynomials.combine_functions(basis_, get_form_order(unknown));
  for (int n = 0; n < 3; ++n) {
    const std::vector<WeakForms> forms = quadrature.compute_forms(unknown, sample_norms[n]);
    mass_samples_[n] = quadrature.integrate_form(forms, &WeakForms::mass, samples, samples);
    stiffness_samples_[n] =
        quadrature.integrate_form(forms, &WeakForms::stiffness, samples, samples);
  }
}

void GalerkinSpace::add_core_functions(int degree, GalerkinSystem& system) const {
  const int order = get_form_order(unknown_), count = config_.core_term_count;
  const double radius = config_.reference_state.inner_radius;
  const MatrixXd local = make_dual_basis(
      MatrixXd::Identity(count, count),
      list_end_values(SampledFunctions::from_core_basis(count, degree, radius, {&radius, 1}),
                      order));
  MatrixXd series = MatrixXd::Zero(count, basis_.cols() + count - order);
  series.leftCols(order) = local.leftCols(order);
  series.rightCols(count - order) = local.rightCols(count - order);
  system.series.conservativeResizeLike(MatrixXd::Zero(system.series.rows(), series.cols()));
  system.series.bottomRows(count) = series;

  const SampledFunctions samples =
      SampledFunctions::from_core_basis(count, degree, radius, core_quadrature_.radii);
  const std::vector<WeakForms> forms =
      core_quadrature_.compute_forms(unknown_, compute_degree_norm(degree));
  for (const auto& [matrix, form] :
       {std::pair{&system.mass, &WeakForms::mass}, {&system.stiffness, &WeakForms::stiffness}}) {
    matrix->conservativeResizeLike(MatrixXd::Zero(series.cols(), series.cols()));
    *matrix += multiply_matrices(
        MatrixXd(series.transpose()),
        multiply_matrices(core_quadrature_.integrate_form(forms, form, samples, samples), series));
  }
}

GalerkinSystem GalerkinSpace::assemble_system(int degree) const {
  const double norm = compute_degree_norm(degree);
  const Index order = get_form_order(unknown_);
  GalerkinSystem system{MatrixXd::Zero(config_.count_series_terms(), basis_.cols()),
                        interpolate_samples(mass_samples_, unknown_, norm),
                        interpolate_samples(stiffness_samples_, unknown_, norm)};
  system.series.topRows(basis_.rows()) = basis_;
  if (unknown_.is_magnetic() && config_.has_conducting_core()) add_core_functions(degree, system);

  // The admissible combinations of the functions that are nonzero on a wall.
  MatrixXd free_combinations(2 * order, 0), lifting_combinations(2 * order, 0);
  for (const int wall : {0, 1}) {
    const auto append_combination = [&](MatrixXd& combinations,
                                        const DerivativeCoefficients& wall_values) {
      combinations.conservativeResizeLike(MatrixXd::Zero(2 * order, combinations.cols() + 1));
      combinations.rightCols(1).middleRows(wall * order, order) = wall_values.head(order);
    };
    const WallSpace space = get_wall_space(config_, unknown_, degree, wall == 1);
    for (const DerivativeCoefficients& wall_values : space.free)
      append_combination(free_combinations, wall_values);
    if (space.lifting) append_combination(lifting_combinations, *space.lifting);
    system.has_lifting[wall] = space.lifting.has_value();
    system.mass(wall * order, wall * order) +=
        norm * compute_exterior_factor(config_, unknown_, degree, wall == 1);
  }
  const Index interior_count = system.series.cols() - 2 * order;
  system.free_count = static_cast<int>(free_combinations.cols() + interior_count);
  const auto restrict_columns = [&](const MatrixXd& matrix) {
    MatrixXd result(matrix.rows(), system.free_count + lifting_combinations.cols());
    result << multiply_matrices(matrix.leftCols(2 * order), free_combinations),
        matrix.rightCols(interior_count),
        multiply_matrices(matrix.leftCols(2 * order), lifting_combinations);
    return result;
  };
  system.series = restrict_columns(system.series);
  for (MatrixXd* matrix : {&system.mass, &system.stiffness})
    *matrix = restrict_columns(restrict_columns(*matrix).transpose());
  return system;
}

} // namespace barocline::shell
