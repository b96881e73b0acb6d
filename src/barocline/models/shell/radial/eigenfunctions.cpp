#include <barocline/models/shell/radial/eigenfunctions.hpp>

#include <barocline/models/shell/radial/galerkin_space.hpp>

#include <fmt/format.h>

namespace barocline::shell {
namespace {

/// A rate of the order of the slowest decay of `unknown`.
double estimate_diffusion_rate(const Config& config, const Unknown& unknown) {
  const ReferenceLevel& level = config.levels.back();
  return (unknown.is_scalar() ? level.scalars[unknown.scalar_index].diffusivity
          : unknown.is_flow() ? level.viscosity
                              : level.resistivity) /
         std::pow(config.reference_state.outer_radius - config.reference_state.inner_radius, 2);
}

/// Appends the steady solution with the wall values of each lifting function of `system` to
/// `vectors`, whose first columns are the eigenvectors with the decay rates `rates`.
void add_boundary_functions(const GalerkinSystem& system, const VectorXd& rates, MatrixXd& vectors,
                            Eigenfunctions& functions) {
  const int count = system.free_count;
  for (int wall = 0, index = count; wall < 2; ++wall) {
    if (!system.has_lifting[wall]) continue;
    const VectorXd coefficients =
        (vectors.leftCols(count).transpose() * system.stiffness.col(index)).cwiseQuotient(rates);
    VectorXd solution = -(vectors.leftCols(count) * coefficients);
    solution[index] = 1;
    const VectorXd mass = system.mass * solution,
                   overlaps = vectors.leftCols(count).transpose() * mass;
    functions.boundary_functions[wall] = {index,
                                          {overlaps.begin(), overlaps.end()},
                                          solution.dot(mass),
                                          solution.dot(system.stiffness * solution)};
    vectors.col(index++) = solution;
  }
}

} // namespace

struct RadialSolver::Tables {
  const Config& config;
  RadialQuadrature gauss_rule =
      RadialQuadrature::from_shell_rule(config, config.basis.make_product_rule(config.basis));
  RadialQuadrature grid_rule = RadialQuadrature::from_shell_rule(config, config.radii);
  SampledFunctions gauss_polynomials =
      SampledFunctions::from_shell_basis(config.basis, gauss_rule.radii);
  SampledFunctions grid_polynomials =
      SampledFunctions::from_shell_basis(config.basis, grid_rule.radii);
  RadialQuadrature core_rule{}, core_grid_rule{}; ///< empty unless the core conducts
  std::vector<GalerkinSpace> spaces{};

  ConstMatrixView get_shell_series(const Eigenfunctions& functions) const {
    return {functions.series.data(), config.basis.count_terms(), config.get_coefficient_pitch(),
            config.count_series_terms()};
  }

  SampledFunctions sample_in_core(const Unknown& unknown, int degree,
                                  const Eigenfunctions& functions,
                                  const RadialQuadrature& rule) const {
    return SampledFunctions::from_core_basis(config.core_term_count, degree,
                                             config.reference_state.inner_radius, rule.radii)
        .combine_functions(ConstMatrixView(&functions.series[config.basis.count_terms()],
                                           config.core_term_count, config.get_coefficient_pitch(),
                                           config.count_series_terms()),
                           get_form_order(unknown) - 1);
  }

  /// The weights, indexed (radius, function), with which projection slot `slot` forces `functions`.
  MatrixXd tabulate_projection(const Unknown& unknown, int degree, const Eigenfunctions& functions,
                               const std::vector<WeakForms>& forms, const SampledFunctions& samples,
                               std::size_t slot) const {
    const bool has_surface_term =
        unknown.is_magnetic() && config.has_conducting_core() && config.has_rotating_core();
    const double inner_radius = config.reference_state.inner_radius;
    MatrixXd table = samples.apply_expression([&](Index k) {
      DerivativeCoefficients expression = grid_rule.weights[k] * forms[k].projection[slot];
      if (k == 0 && has_surface_term)
        expression +=
            compute_core_surface_forms(unknown, compute_degree_norm(degree), inner_radius)[slot];
      return expression;
    });
    const int count = functions.eigenfunction_count;
    const VectorXd boundary_column = table.col(std::min<Index>(count, table.cols() - 1));
    table.rightCols(table.cols() - count).setZero();
    if (unknown.kind != UnknownKind::toroidal_flow || degree != 1) return table;
    // The angular momentum is a single coefficient, which is conserved by omitting its forcing.
    if (config.conserves_angular_momentum()) table.col(0).setZero();
    // The magnetic torque on the core is the reaction to the projection of the force onto a rigid
    // rotation. `InnerCore` describes the two columns.
    for (int k = 0; k < config.nr && config.has_rotating_core(); ++k) {
      const double torque = -grid_rule.weights[k] * forms[k].projection[slot][0] *
                            std::pow(grid_rule.radii[k] / inner_radius, 2);
      table(k, count) = torque;
      if (config.has_free_core()) table(k, count + 1) = boundary_column[k] + torque;
    }
    return table;
  }
};

RadialSolver::RadialSolver(const Config& config) : tables_(std::make_unique<Tables>(config)) {
  if (config.has_conducting_core()) {
    tables_->core_rule = RadialQuadrature::make_exact_core_rule(config, config.core_term_count);
    tables_->core_grid_rule = RadialQuadrature::make_core_rule(config, config.nr);
  }
  for (const Unknown& unknown : config.unknowns)
    tables_->spaces.emplace_back(config, unknown, tables_->gauss_rule, tables_->gauss_polynomials,
                                 tables_->core_rule);
}

RadialSolver::~RadialSolver() = default;

Eigenfunctions RadialSolver::solve_eigenproblem(const Unknown& unknown, int degree) const {
  const Config& config = tables_->config;
  const std::size_t pitch = config.get_coefficient_pitch();
  const std::vector<double> zeros(pitch);
  Eigenfunctions functions{0,
                           std::vector<double>(pitch * config.count_series_terms()),
                           zeros,
                           {zeros, zeros},
                           {zeros, zeros}};
  if (degree == 0 && !unknown.is_scalar()) return functions;
  const GalerkinSystem system = tables_->spaces[unknown.index].assemble_system(degree);
  const int count = functions.eigenfunction_count = system.free_count;

  // Shift-invert: solving for 1 / (rate + shift) maximises the accuracy of the smallest decay
  // rates.
  const double shift = estimate_diffusion_rate(config, unknown);
  const MatrixXd mass = system.mass.topLeftCorner(count, count);
  const std::optional<Eigensystem> solution =
      solve_symmetric_pencil(mass, system.stiffness.topLeftCorner(count, count) + shift * mass);
  if (!solution || !(solution->values.minCoeff() > 0))
    config.grid.nr.reject(fmt::format(
        "expected a radial eigenproblem that is solvable in double precision, got a singular "
        "one with {} radii at degree {}; reduce grid.nr or the contrast of the profiles",
        config.nr, degree));
  MatrixXd vectors = MatrixXd::Zero(system.series.cols(), system.series.cols());
  vectors.topLeftCorner(count, count) =
      solution->vectors * solution->values.cwiseSqrt().cwiseInverse().asDiagonal();
  VectorXd rates = solution->values.cwiseInverse().array() - shift;
  // Without essential boundary conditions, rigid rotation and a uniform scalar do not decay.
  if (unknown.is_scalar() ? degree == 0 && count == config.nr
                          : degree == 1 && unknown.kind == UnknownKind::toroidal_flow &&
                                config.conserves_angular_momentum())
    rates[0] = 0;
  add_boundary_functions(system, rates, vectors, functions);

  MatrixView(functions.series.data(), system.series.rows(), vectors.cols(), system.series.rows()) =
      multiply_matrices(system.series, vectors);
  for (int n = 0; n < count; ++n)
    functions.decay[n] = rates[n] * config.compute_hyperdiffusion_factor(degree);
  for (const int wall : {0, 1})
    for (int derivative = 0; std::vector<double>* values :
                             {&functions.wall_values[wall], &functions.wall_gradients[wall]}) {
      const VectorXd terms =
          tables_->grid_polynomials.derivatives[derivative++].row(wall == 0 ? 0 : config.nr - 1);
      for (Index n = 0; n < vectors.cols(); ++n)
        (*values)[n] = terms.dot(tables_->get_shell_series(functions).col(n));
    }
  return functions;
}

void RadialSolver::fill_matrices(const Unknown& unknown, int degree,
                                 const Eigenfunctions& functions, double* synthesis_matrix,
                                 double* projection_matrix) const {
  const Config& config = tables_->config;
  const Index nr = config.nr, padded_nr = config.get_padded_nr(),
              pitch = config.get_coefficient_pitch();
  const SampledFunctions samples = tables_->grid_polynomials.combine_functions(
      tables_->get_shell_series(functions), get_form_order(unknown));
  const std::vector<WeakForms> forms =
      tables_->grid_rule.compute_forms(unknown, compute_degree_norm(degree));
  for (Index n = 0; n < unknown.count_synthesis_slots(); ++n)
    MatrixView(synthesis_matrix + (unknown.synthesis_slot + n) * padded_nr, nr, pitch,
               config.unknowns.count_synthesis_slots() * padded_nr) =
        samples.apply_expression([&](Index k) { return forms[k].synthesis[n]; });
  for (Index n = 0; n < unknown.count_projection_slots(); ++n)
    MatrixView(projection_matrix + (unknown.projection_slot + n) * padded_nr * pitch, pitch, nr,
               pitch) =
        tables_->tabulate_projection(unknown, degree, functions, forms, samples, n).transpose();
}

std::vector<double> RadialSolver::compute_core_mass(const Unknown& unknown, int degree,
                                                    const Eigenfunctions& functions) const {
  const RadialQuadrature& rule = tables_->core_rule;
  const SampledFunctions samples = tables_->sample_in_core(unknown, degree, functions, rule);
  const MatrixXd mass = rule.integrate_form(
      rule.compute_forms(unknown, compute_degree_norm(degree)), &WeakForms::mass, samples, samples);
  return {mass.data(), mass.data() + mass.size()};
}

const std::vector<double>& RadialSolver::list_core_radii() const {
  return tables_->core_grid_rule.radii;
}

void RadialSolver::project_profiles(const Unknown& unknown, int degree,
                                    const Eigenfunctions& functions,
                                    std::span<const double> profiles,
                                    std::span<const double> core_profiles,
                                    std::span<double> coefficients) const {
  const Config& config = tables_->config;
  const Index nr = config.nr, padded_nr = config.get_padded_nr(),
              pitch = config.get_coefficient_pitch();
  const Index row_count = std::ssize(coefficients) / pitch, count = functions.eigenfunction_count;
  MatrixView result(coefficients.data(), count, row_count, pitch);
  result.setZero();
  const auto add_region = [&](const RadialQuadrature& rule, const SampledFunctions& samples,
                              std::span<const double> values, bool has_walls) {
    const std::vector<WeakForms> forms = rule.compute_forms(unknown, compute_degree_norm(degree));
    for (Index n = 0; n < std::ssize(forms[0].field_mass); ++n) {
      if (forms[0].field_mass[n].isZero(0)) continue;
      const MatrixXd table = samples.apply_expression([&](Index k) {
        DerivativeCoefficients expression = rule.weights[k] * forms[k].field_mass[n];
        if (has_walls && n == 0 && k % (nr - 1) == 0)
          expression[0] +=
              std::pow(rule.radii[k], 2) * compute_exterior_factor(config, unknown, degree, k > 0);
        return expression;
      });
      result += multiply_matrices(
          MatrixXd(table.leftCols(count).transpose()),
          ConstMatrixView(&values[n * padded_nr], nr, row_count, std::ssize(values) / row_count));
    }
  };
  add_region(tables_->grid_rule,
             tables_->grid_polynomials.combine_functions(tables_->get_shell_series(functions),
                                                         get_form_order(unknown) - 1),
             profiles, true);
  if (!core_profiles.empty())
    add_region(tables_->core_grid_rule,
               tables_->sample_in_core(unknown, degree, functions, tables_->core_grid_rule),
               core_profiles, false);
}

std::vector<double> RadialSolver::project_source(const Unknown& unknown,
                                                 const Eigenfunctions& functions) const {
  const RadialQuadrature& rule = tables_->gauss_rule;
  const MatrixXd values = multiply_matrices(tables_->gauss_polynomials.derivatives[0],
                                            tables_->get_shell_series(functions));
  std::vector<double> rates(functions.eigenfunction_count);
  for (int n = 0; n < functions.eigenfunction_count; ++n)
    for (Index point = 0; point < values.rows(); ++point)
      rates[n] += std::sqrt(4 * std::numbers::pi) * rule.weights[point] *
                  rule.levels[point].scalars[unknown.scalar_index].source * values(point, n);
  return rates;
}

std::vector<double> RadialSolver::compute_gradients(const Eigenfunctions& functions,
                                                    const double* coefficients) const {
  const Index pitch = tables_->config.get_coefficient_pitch();
  const MatrixXd values =
      multiply_matrices(tables_->grid_polynomials.derivatives[1],
                        multiply_matrices(tables_->get_shell_series(functions),
                                          ConstMatrixView(coefficients, pitch, 1, pitch)));
  return {values.data(), values.data() + values.size()};
}

} // namespace barocline::shell
