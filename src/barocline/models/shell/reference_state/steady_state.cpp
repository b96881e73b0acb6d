#include <barocline/models/shell/reference_state/steady_state.hpp>

#include <barocline/models/shell/equations/inner_core.hpp>
#include <barocline/models/shell/sphere_sampler.hpp>

#include <fmt/format.h>

namespace barocline::shell {
namespace {

const double inverse_y00 = std::sqrt(4 * std::numbers::pi); // 1 / Y(0, 0)

int get_wall_level(const Config& config, bool is_outer) { return is_outer ? config.nr - 1 : 0; }

/// Null unless harmonic coefficients replace the key of that wall.
const HarmonicField* find_wall_harmonics(const Config& config, const Unknown& unknown,
                                         bool is_outer) {
  const auto& fields = config.harmonic_inputs.walls[is_outer ? 1 : 0];
  const auto found = fields.find(unknown.name);
  return found == fields.end() ? nullptr : &found->second;
}

/// One row of an unknown, given the harmonic's prescribed value at each wall.
struct SteadyRow {
  const Config& config;
  const RadialSolver& solver;
  const Unknown& unknown;
  const Eigenfunctions& functions;
  int degree;
  bool is_mean; ///< whether the row is the real part of degree 0
  std::array<double, 2> wall_values;

  /// The forcing of each eigenfunction by a prescribed gradient and by the source of a scalar.
  std::vector<double> compute_source() const {
    if (!unknown.is_scalar()) return {};
    std::vector<double> source =
        is_mean ? solver.project_source(unknown, functions) : std::vector<double>();
    for (const int wall : {0, 1}) {
      if (functions.boundary_functions[wall] || wall_values[wall] == 0) continue;
      const ReferenceLevel& level = config.levels[get_wall_level(config, wall == 1)];
      const ScalarLevel& scalar = level.scalars[unknown.scalar_index];
      const double inflow = (2 * wall - 1) * level.r * level.r * scalar.capacity *
                            scalar.diffusivity * config.compute_hyperdiffusion_factor(degree) *
                            wall_values[wall];
      source.resize(functions.eigenfunction_count);
      for (int n = 0; n < functions.eigenfunction_count; ++n)
        source[n] += inflow * functions.wall_values[wall][n];
    }
    return source;
  }

  void add_solution(double* solution) const {
    for (std::size_t n = 0; const double source : compute_source()) {
      if (functions.decay[n] > 0) solution[n] += source / functions.decay[n];
      ++n;
    }
    for (const int wall : {0, 1}) {
      // The value of a coupled gradient is no estimate of the scalar at the wall.
      const bool is_value =
          !unknown.is_scalar() ||
          config.get_scalar_wall(unknown.scalar_index, wall == 1).has_fixed_value();
      if (const auto& function = functions.boundary_functions[wall]; function && is_value)
        solution[function->index] += wall_values[wall];
    }
  }
};

/// Calls `visit(row, offset)` for each local row, in parallel.
void for_each_steady_row(const SpectralState& state, const SteadyState& steady_state,
                         const Unknown& unknown,
                         const std::function<void(const SteadyRow&, std::size_t)>& visit) {
  state.radial.for_each_degree([&](int degree) {
    for (std::size_t row = state.get_first_row(degree); row < state.get_first_row(degree + 1);
         ++row)
      visit({state.config,
             state.radial.get_solver(),
             unknown,
             state.radial.get_eigenfunctions(unknown, degree),
             degree,
             degree == 0 && row == 0,
             {steady_state.get_wall_value(unknown, row, false),
              steady_state.get_wall_value(unknown, row, true)}},
            row * state.config.get_coefficient_pitch());
  });
}

/// Rejects a radial field with a net flux through the wall.
void check_zero_flux(const Config& config, const io::FieldInput& field, bool is_outer) {
  const SphereSampler sampler(config);
  const int level = get_wall_level(config, is_outer);
  double max_magnitude = 0;
  sampler.sample_rings(field, level, 0, config.sphere.latitude_count,
                       [&](int, std::span<const double> values) {
                         for (const double value : values)
                           max_magnitude = std::max(max_magnitude, std::abs(value));
                       });
  if (const double mean = sampler.compute_level_mean(field, level);
      std::abs(mean) > 0.01 * max_magnitude)
    field.reject(fmt::format("expected a mean of 0 over the wall, got {:g}", mean));
}

/// The radial gradient of the mean conductive state of the scalar `unknown`, at the grid radii.
std::vector<double> compute_conductive_gradients(const Config& config, const RadialSolver& solver,
                                                 const Unknown& unknown) {
  const SphereSampler sampler(config);
  const auto compute_wall_mean = [&](bool is_outer) {
    const int level = get_wall_level(config, is_outer);
    const HarmonicField* field = find_wall_harmonics(config, unknown, is_outer);
    if (field == nullptr)
      return inverse_y00 * sampler.compute_level_mean(
                               config.get_scalar_wall(unknown.scalar_index, is_outer).value, level);
    const std::vector<std::complex<double>> terms = (*field)(0, {&config.radii.points[level], 1});
    return terms.empty() ? 0 : terms[0].real();
  };
  const Eigenfunctions functions = solver.solve_eigenproblem(unknown, 0);
  std::vector<double> solution(config.get_coefficient_pitch());
  SteadyRow{config,
            solver,
            unknown,
            functions,
            0,
            true,
            {compute_wall_mean(false), compute_wall_mean(true)}}
      .add_solution(solution.data());
  std::vector<double> gradients = solver.compute_gradients(functions, solution.data());
  for (double& gradient : gradients) gradient /= inverse_y00;
  return gradients;
}

} // namespace

SteadyState::SteadyState(SpectralState& state) : state_(state) {
  const Config& config = state.config;
  for (const Unknown& unknown : config.unknowns)
    wall_values_.push_back(
        {compute_wall_values(unknown, false), compute_wall_values(unknown, true)});
  if (config.heating.relaxation_target.is_zero()) return;
  relaxation_source_ = project_harmonics(
      state, config.unknowns.get_scalar(0),
      compute_harmonics(state, {[&](int) { return &config.heating.relaxation_target; }}));
  for (double& value : relaxation_source_) value *= config.heating.relaxation_rate;
}

std::vector<double> SteadyState::analyse_wall(const io::FieldInput& field, bool is_outer) const {
  const int wall_level = get_wall_level(state_.config, is_outer);
  std::vector<double> values(std::size_t{2} * state_.degrees.mode_count);
  if (field.is_constant()) {
    if (state_.degrees.contains(0)) values[0] = inverse_y00 * field({});
    return values;
  }
  const std::vector<double> profiles = compute_harmonics(
      state_, {[&](int level) { return level == wall_level ? &field : nullptr; }});
  for (std::size_t row = 0; row < values.size(); ++row)
    values[row] = profiles[row * state_.config.get_padded_nr() + wall_level];
  return values;
}

std::vector<double> SteadyState::compute_wall_values(const Unknown& unknown, bool is_outer) const {
  const Config& config = state_.config;
  const DegreeRange& degrees = state_.degrees;
  const double r = config.radii.points[get_wall_level(config, is_outer)];
  std::vector<double> values(std::size_t{2} * degrees.mode_count);
  if (const HarmonicField* field = find_wall_harmonics(config, unknown, is_outer)) {
    for (int degree = degrees.begin; degree < degrees.end; ++degree)
      std::ranges::copy(evaluate_harmonic_rows(config.sphere, *field, degree, {&r, 1}),
                        &values[state_.get_first_row(degree)]);
  } else if (unknown.is_scalar()) {
    values = analyse_wall(config.get_scalar_wall(unknown.scalar_index, is_outer).value, is_outer);
  } else if (unknown.kind == UnknownKind::poloidal_field) {
    const io::FieldInput& radial_field = config.get_wall(is_outer).imposed_field;
    if (!radial_field.is_zero()) check_zero_flux(config, radial_field, is_outer);
    values = analyse_wall(radial_field, is_outer);
    for (int degree = std::max(1, degrees.begin); degree < degrees.end; ++degree)
      for (std::size_t row = state_.get_first_row(degree); row < state_.get_first_row(degree + 1);
           ++row)
        values[row] *= r * r / (degree * (degree + 1.0));
  } else if (unknown.kind == UnknownKind::toroidal_flow && !is_outer && degrees.contains(1)) {
    values[state_.get_first_row(1)] =
        *config.core.angular_velocity * config.compute_core_potential();
  }
  return values;
}

std::vector<double> SteadyState::compute_source(const Unknown& unknown) const {
  if (!unknown.is_scalar()) return {};
  std::vector<double> source = unknown.is_thermal() ? relaxation_source_ : std::vector<double>();
  const auto has_gradient = [&](bool is_outer) {
    return !state_.config.get_scalar_wall(unknown.scalar_index, is_outer).has_fixed_value();
  };
  const bool has_production =
      std::ranges::any_of(state_.config.levels, [&](const ReferenceLevel& level) {
        return level.scalars[unknown.scalar_index].source != 0;
      });
  if (!has_gradient(false) && !has_gradient(true) && !has_production) return source;
  source.resize(state_.count_unknown_coefficients());
  for_each_steady_row(state_, *this, unknown, [&](const SteadyRow& row, std::size_t offset) {
    for (const double value : row.compute_source()) source[offset++] += value;
  });
  return source;
}

void SteadyState::add_solution(const Unknown& unknown, std::vector<double>& coefficients) const {
  for_each_steady_row(state_, *this, unknown, [&](const SteadyRow& row, std::size_t offset) {
    row.add_solution(&coefficients[offset]);
  });
}

double compute_base_stability_rate(const Config& config, const RadialSolver& solver) {
  const ReferenceLevel &inner_level = config.levels.front(), &outer_level = config.levels.back();
  const double depth = outer_level.r - inner_level.r;
  // Stable layers oscillate at their local frequency; unstable ones overturn at the depth-mean
  // rate.
  std::vector<double> stable(config.nr);
  double unstable = 0,
         diffusivity = std::max(outer_level.viscosity,
                                config.reference_state.is_magnetic ? outer_level.resistivity : 0);
  for (int n = 0; n < config.unknowns.count_scalars(); ++n) {
    const std::vector<double> gradients =
        compute_conductive_gradients(config, solver, config.unknowns.get_scalar(n));
    for (int k = 0; k < config.nr; ++k) {
      const ScalarLevel& scalar = config.levels[k].scalars[n];
      const double frequency_squared =
          scalar.buoyancy / config.levels[k].density * (gradients[k] + scalar.stratification);
      stable[k] += std::max(0.0, frequency_squared);
      unstable += std::max(0.0, -frequency_squared) * config.radii.weights[k] / depth;
    }
    diffusivity = std::max(diffusivity, outer_level.scalars[n].diffusivity);
  }
  // The torque of the Couette flow, divided by the moment of inertia of the core.
  const double spin_down =
      config.has_free_core() ? 8 * std::numbers::pi * inner_level.density * inner_level.viscosity /
                                   (std::pow(inner_level.r, -3) - std::pow(outer_level.r, -3)) /
                                   compute_core_inertia(config)
                             : 0;
  return std::hypot(
      config.reference_state.coriolis, std::sqrt(std::max(std::ranges::max(stable), unstable)),
      100 * diffusivity / (depth * depth) + 2 * (config.heating.relaxation_rate + spin_down));
}

} // namespace barocline::shell
