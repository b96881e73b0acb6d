#include <barocline/models/shell/initial_state.hpp>

#include <barocline/exec/run_in_parallel.hpp>
#include <barocline/models/shell/sphere_sampler.hpp>
#include <barocline/numerics/random.hpp>

#include <algorithm>
#include <numeric>
#include <ranges>

#include <fmt/format.h>

namespace barocline::shell {
namespace {

/// Returns an empty vector if all `components` are zero.
std::vector<double> compute_initial_harmonics(SpectralState& state,
                                              std::span<const io::FieldInput> components,
                                              std::span<const double> radii = {}) {
  if (std::ranges::all_of(components, &io::FieldInput::is_zero)) return {};
  std::vector<InputSelector> selectors;
  for (const io::FieldInput& component : components)
    selectors.emplace_back(
        [&component](int) { return component.is_zero() ? nullptr : &component; });
  return compute_harmonics(state, selectors, radii);
}

void add_coefficients(std::vector<double>& sum, const std::vector<double>& terms) {
  std::ranges::transform(sum, terms, sum.begin(), std::plus<>{});
}

/// Whether the wall value of a row belongs to the state, instead of being prescribed.
bool is_wall_value_free(const Config& config, const Unknown& unknown, bool is_outer,
                        bool is_first_row) {
  if (unknown.is_scalar())
    return config.get_scalar_wall(unknown.scalar_index, is_outer).is_coupled();
  return unknown.is_flow() && config.has_free_core() && is_first_row;
}

/// Completes `coefficients`, the projection of a field onto the eigenfunctions, with the boundary
/// functions. `get_field_value(row, wall)` is the field's own value on a wall. The prescribed
/// values are those of `steady_state`, or zero if that is null.
void set_wall_values(const SpectralState& state, const SteadyState* steady_state,
                     const Unknown& unknown,
                     const std::function<double(std::size_t, int)>& get_field_value,
                     std::vector<double>& coefficients) {
  state.radial.for_each_degree([&](int degree) {
    for (const int wall : {0, 1}) {
      const auto& function =
          state.radial.get_eigenfunctions(unknown, degree).boundary_functions[wall];
      if (!function) continue;
      for (std::size_t first = state.get_first_row(degree), row = first;
           row < state.get_first_row(degree + 1); ++row) {
        double* row_coefficients = &coefficients[row * state.config.get_coefficient_pitch()];
        double& value = row_coefficients[function->index];
        if (is_wall_value_free(state.config, unknown, wall == 1, row == first))
          value = get_field_value(row, wall);
        else
          value =
              steady_state == nullptr ? 0 : steady_state->get_wall_value(unknown, row, wall == 1);
        for (std::size_t n = 0; n < function->overlaps.size() && value != 0; ++n)
          row_coefficients[n] -= value * function->overlaps[n];
      }
    }
  });
}

/// The coefficients of the field `profiles`, with wall values as in `set_wall_values`. The wall
/// values of a vector are zero.
std::vector<double> project_field(const SpectralState& state, const SteadyState* steady_state,
                                  const Unknown& unknown, const std::vector<double>& profiles,
                                  const std::vector<double>& core_profiles = {}) {
  std::vector<double> coefficients = project_harmonics(state, unknown, profiles, core_profiles);
  const auto get_wall_value = [&](std::size_t row, int wall) {
    return profiles.empty() ? 0
                            : profiles[row * state.config.get_padded_nr() +
                                       (wall == 0 ? 0 : state.config.nr - 1)];
  };
  if (unknown.is_scalar())
    set_wall_values(state, steady_state, unknown, get_wall_value, coefficients);
  return coefficients;
}

std::vector<double> project_harmonic_field(const SpectralState& state,
                                           const SteadyState* steady_state, const Unknown& unknown,
                                           const HarmonicField& field) {
  const Config& config = state.config;
  const std::vector<double> radii = config.basis.list_collocation_points();
  std::vector<double> functions = config.basis.make_collocation_matrix();
  for (std::size_t k = 0; k < radii.size() && unknown.is_flow(); ++k) {
    const double density = config.reference_state.evaluate_level(radii[k]).density;
    for (double& term : std::span(functions).subspan(k * radii.size(), radii.size()))
      term /= density;
  }
  std::vector<double> coefficients;
  state.context.ranks.together([&] {
    coefficients = project_expansions(
        state, steady_state, unknown, SeriesProjector(config, config.basis, 0), [&](int degree) {
          return RadialExpansion{evaluate_harmonic_rows(config.sphere, field, degree, radii),
                                 functions};
        });
  });
  return coefficients;
}

/// Adds random coefficients with total squared norm `squared_norm` to the two most slowly decaying
/// functions of each low degree. The result is independent of any grid that resolves those degrees.
void add_noise(const SpectralState& state, const Unknown& unknown, double squared_norm,
               std::vector<double>& coefficients) {
  constexpr int function_count = 2, max_degree = 64;
  const numerics::Sphere& sphere = state.config.sphere;
  const auto seed = static_cast<std::uint32_t>(state.config.initial.seed);
  std::vector<std::pair<double*, double>> additions;
  double squared_sum = 0;
  for (int degree = 1; degree <= std::min(sphere.degree, std::max(max_degree, 2 * sphere.symmetry));
       ++degree)
    for (int row = 0; row < 2 * sphere.count_orders(degree); ++row)
      for (int n = 0; n < function_count && row != 1; ++n) { // order 0 has no imaginary part
        const double value = numerics::generate_uniform_noise(
                                 seed, unknown.index, degree,
                                 (row / 2 * sphere.symmetry * 2 + row % 2) * function_count + n) /
                             degree;
        squared_sum += value * value * (row == 0 ? 1 : 0.5);
        if (state.degrees.contains(degree))
          additions.emplace_back(
              &state.get_degree_rows(degree,
                                     coefficients)[row * state.config.get_coefficient_pitch() + n],
              value);
      }
  for (const auto& [coefficient, value] : additions)
    *coefficient += value * std::sqrt(squared_norm / squared_sum);
}

/// Angular momentum is held constant, so an equatorial component would not precess as it must.
void validate_angular_momentum(SpectralState& state, std::vector<double>& toroidal,
                               double local_squared_norm) {
  const Config& config = state.config;
  if (!config.conserves_angular_momentum() || config.reference_state.coriolis == 0 ||
      config.sphere.symmetry > 1)
    return;
  const double scale =
      state.context.ranks.all_reduce_value(local_squared_norm, parallel::ReduceOp::sum);
  state.context.ranks.together([&] {
    if (!state.degrees.contains(1)) return;
    const auto rows =
        state.get_degree_rows(1, toroidal).subspan(std::size_t{2} * config.get_coefficient_pitch());
    if (std::hypot(rows[0], rows[config.get_coefficient_pitch()]) > 1e-6 * std::sqrt(scale))
      config.initial.velocity[1].reject(
          fmt::format("expected angular momentum along the rotation axis only, as both walls are "
                      "stress-free, got an equatorial coefficient of {:g}",
                      std::hypot(rows[0], rows[config.get_coefficient_pitch()])));
  });
}

/// The squared norm, in the mass form, of the initial noise of `unknown`.
double compute_noise_norm(const Config& config, const Unknown& unknown) {
  if (unknown.is_flow()) return 0;
  if (unknown.is_magnetic())
    return config.reference_state.compute_volume() * std::pow(*config.initial.magnetic_noise, 2) /
           2;
  double capacity = 0;
  for (int k = 0; const ReferenceLevel& level : config.levels)
    capacity += 4 * std::numbers::pi * config.radii.weights[k++] * level.r * level.r *
                level.scalars[unknown.scalar_index].capacity;
  return capacity * std::pow(config.get_initial_scalar(unknown.scalar_index).noise, 2);
}

std::span<const io::FieldInput> get_initial_components(const Config& config,
                                                       const Unknown& unknown) {
  if (unknown.is_scalar()) return {&config.get_initial_scalar(unknown.scalar_index).field, 1};
  return unknown.is_flow() ? config.initial.velocity : config.initial.magnetic_field;
}

double compute_squared_norm(const std::vector<double>& coefficients) {
  return std::inner_product(coefficients.begin(), coefficients.end(), coefficients.begin(), 0.0);
}

} // namespace

std::vector<double>
project_expansions(const SpectralState& state, const SteadyState* steady_state,
                   const Unknown& unknown, const SeriesProjector& projector,
                   const std::function<RadialExpansion(int degree)>& get_expansion) {
  std::vector<double> coefficients(state.count_unknown_coefficients());
  std::vector<std::array<double, 2>> wall_values(std::size_t{2} * state.degrees.mode_count);
  state.radial.for_each_degree([&](int degree) {
    const RadialExpansion expansion = get_expansion(degree);
    std::ranges::copy(projector.project_expansion(unknown, degree,
                                                  state.radial.get_eigenfunctions(unknown, degree),
                                                  {expansion.rows, expansion.functions},
                                                  state.get_degree_rows(degree, coefficients)),
                      &wall_values[state.get_first_row(degree)]);
  });
  set_wall_values(
      state, steady_state, unknown,
      [&](std::size_t row, int wall) { return wall_values[row][wall]; }, coefficients);
  return coefficients;
}

void add_to_state(SpectralState& state, const std::vector<Unknown>& unknowns,
                  const std::vector<double>& profiles) {
  std::vector<std::vector<double>> sums;
  for (const Unknown& unknown : unknowns) {
    sums.push_back(project_field(state, nullptr, unknown, profiles));
    add_coefficients(sums.back(), state.download_unknown(unknown));
  }
  if (unknowns.back().kind == UnknownKind::toroidal_flow)
    validate_angular_momentum(
        state, sums.back(), compute_squared_norm(sums.front()) + compute_squared_norm(sums.back()));
  for (const auto& [unknown, sum] : std::views::zip(unknowns, sums))
    state.upload_unknown(unknown, sum);
}

void initialize_unknowns(SpectralState& state, const SteadyState& steady_state,
                         const std::function<bool(const Unknown&)>& is_required) {
  const Config& config = state.config;
  const HarmonicInputs& inputs = config.harmonic_inputs;
  // The two potentials of a vector share its profiles; the poloidal one comes first.
  std::vector<double> profiles, core_profiles;
  double flow_norm = 0;
  for (const Unknown& unknown : config.unknowns) {
    if (!is_required(unknown)) continue;
    if (unknown.is_scalar() || unknown.is_poloidal()) {
      const std::span<const io::FieldInput> components = get_initial_components(config, unknown);
      profiles = compute_initial_harmonics(state, components);
      core_profiles = unknown.is_magnetic() && config.has_conducting_core()
                          ? compute_initial_harmonics(state, components,
                                                      state.radial.get_solver().list_core_radii())
                          : std::vector<double>();
    }
    std::vector<double> coefficients;
    if (const auto field = inputs.initial.find(unknown.name); field != inputs.initial.end()) {
      coefficients = project_harmonic_field(state, &steady_state, unknown, field->second);
    } else {
      const bool adds_steady_state =
          !unknown.is_scalar() || config.get_initial_scalar(unknown.scalar_index).conduction;
      coefficients = project_field(state, adds_steady_state ? nullptr : &steady_state, unknown,
                                   profiles, core_profiles);
      if (adds_steady_state) steady_state.add_solution(unknown, coefficients);
      add_noise(state, unknown, compute_noise_norm(config, unknown), coefficients);
      if (unknown.is_flow() && !profiles.empty()) flow_norm += compute_squared_norm(coefficients);
      if (unknown.kind == UnknownKind::toroidal_flow)
        validate_angular_momentum(state, coefficients, flow_norm);
    }
    if (const auto field = inputs.perturbations.find(unknown.name);
        field != inputs.perturbations.end())
      add_coefficients(coefficients,
                       project_harmonic_field(state, nullptr, unknown, field->second));
    state.upload_unknown(unknown, coefficients);
  }
}

bool starts_from_conduction(const Config& config) {
  return !config.initial.checkpoint.value &&
         std::ranges::all_of(config.unknowns, [&](const Unknown& unknown) {
           return !unknown.is_scalar() ||
                  (config.get_initial_scalar(unknown.scalar_index).conduction &&
                   !config.harmonic_inputs.initial.contains(unknown.name));
         });
}

void check_initial_state(const Config& config, int thread_count) {
  const SphereSampler sampler(config);
  const auto check_field = [&](const io::FieldInput& field) {
    if (field.is_zero()) return;
    exec::run_in_parallel(thread_count, config.nr, [&](int level) {
      sampler.sample_rings(field, level, 0, config.sphere.latitude_count,
                           [](int, std::span<const double>) {});
    });
  };
  for (int n = 0; n < config.unknowns.count_scalars(); ++n)
    check_field(config.get_initial_scalar(n).field);
  check_field(config.heating.relaxation_target);
  std::ranges::for_each(config.initial.velocity, check_field);
  std::ranges::for_each(config.initial.magnetic_field, check_field);
}

} // namespace barocline::shell
