#include <barocline/models/shell/radial/series_projector.hpp>

#include <barocline/models/shell/radial/sampled_functions.hpp>

namespace barocline::shell {

struct SeriesProjector::Tables {
  const Config& config;
  int core_term_count;
  RadialQuadrature rule, core_rule;
  SampledFunctions source_walls;
  SampledFunctions source_polynomials, polynomials;
};

SeriesProjector::SeriesProjector(const Config& config, const numerics::PiecewiseChebyshev& basis,
                                 int core_term_count)
    : tables_(std::make_unique<Tables>(config, core_term_count)) {
  tables_->rule = RadialQuadrature::from_shell_rule(config, config.basis.make_product_rule(basis));
  if (config.has_conducting_core())
    tables_->core_rule = RadialQuadrature::make_exact_core_rule(
        config, std::max(core_term_count, config.core_term_count));
  tables_->source_walls = SampledFunctions::from_shell_basis(
      basis, std::array{config.radii.points.front(), config.radii.points.back()});
  tables_->source_polynomials = SampledFunctions::from_shell_basis(basis, tables_->rule.radii);
  tables_->polynomials = SampledFunctions::from_shell_basis(config.basis, tables_->rule.radii);
}

SeriesProjector::~SeriesProjector() = default;

std::vector<std::array<double, 2>>
SeriesProjector::project_expansion(const Unknown& unknown, int degree,
                                   const Eigenfunctions& functions, Expansion field,
                                   std::span<double> coefficients) const {
  const Config& config = tables_->config;
  const Index pitch = config.get_coefficient_pitch(), row_count = std::ssize(coefficients) / pitch,
              count = functions.eigenfunction_count;
  const Index shell_count = tables_->source_walls.derivatives[0].cols(),
              term_count = shell_count + tables_->core_term_count;
  const Index source_count = std::ssize(field.functions) / term_count;
  const ConstMatrixView source(field.functions.data(), term_count, source_count, term_count);
  const ConstMatrixView target(functions.series.data(), config.count_series_terms(), count,
                               config.count_series_terms());
  const double norm = compute_degree_norm(degree);

  // The mass form of each eigenfunction with each function of the field.
  const auto integrate_mass = [&](const RadialQuadrature& rule, const SampledFunctions& polynomials,
                                  const ConstMatrixRef& series,
                                  const SampledFunctions& source_polynomials,
                                  const ConstMatrixRef& source_series) {
    const int order = get_form_order(unknown) - 1;
    return rule.integrate_form(rule.compute_forms(unknown, norm), &WeakForms::mass,
                               polynomials.combine_functions(series, order),
                               source_polynomials.combine_functions(source_series, order));
  };
  MatrixXd mass = integrate_mass(tables_->rule, tables_->polynomials,
                                 target.topRows(config.basis.count_terms()),
                                 tables_->source_polynomials, source.topRows(shell_count));
  const MatrixXd source_walls =
      multiply_matrices(tables_->source_walls.derivatives[0], source.topRows(shell_count));
  for (const int wall : {0, 1})
    for (Index n = 0; n < count; ++n)
      mass.row(n) += norm * compute_exterior_factor(config, unknown, degree, wall == 1) *
                     functions.wall_values[wall][n] * source_walls.row(wall);
  if (unknown.is_magnetic() && config.has_conducting_core()) {
    const auto sample_core = [&](int core_term_count) {
      return SampledFunctions::from_core_basis(
          core_term_count, degree, config.reference_state.inner_radius, tables_->core_rule.radii);
    };
    // The first function of the core is a potential field.
    const MatrixXd core_series = tables_->core_term_count > 0
                                     ? MatrixXd(source.bottomRows(tables_->core_term_count))
                                     : MatrixXd(source_walls.topRows(1));
    mass += integrate_mass(tables_->core_rule, sample_core(config.core_term_count),
                           target.bottomRows(config.core_term_count),
                           sample_core(static_cast<int>(core_series.rows())), core_series);
  }

  const ConstMatrixView rows(field.rows.data(), source_count, row_count, source_count);
  MatrixView(coefficients.data(), count, row_count, pitch) = multiply_matrices(mass, rows);
  const MatrixXd walls = multiply_matrices(source_walls, rows);
  std::vector<std::array<double, 2>> wall_values(row_count);
  for (Index row = 0; row < row_count; ++row) wall_values[row] = {walls(0, row), walls(1, row)};
  return wall_values;
}

} // namespace barocline::shell
