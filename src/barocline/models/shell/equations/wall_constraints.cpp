#include <barocline/models/shell/equations/wall_constraints.hpp>

#include <barocline/models/shell/reference_state/steady_state.hpp>

namespace barocline::shell {

static_assert(Config::max_coupled_wall_count == EnforceWallConstraints::max_count);

WallConstraints::WallConstraints(const SpectralState& state, const Definition& definition)
    : device_(&state.context.device),
      offset_(state.get_offset(*state.config.unknowns.begin(), definition.degrees.begin)) {
  const Config& config = state.config;
  const int pitch = config.get_coefficient_pitch();
  std::vector<EnforceWallConstraints::Constraint> constraints(definition.walls.size());
  std::vector<int> degrees;
  std::vector<double> weights, overlaps;
  const auto append_row = [&](std::vector<double>& table, std::vector<double> row) {
    row.resize(pitch);
    table.append_range(row);
  };
  for (int degree = definition.degrees.begin; degree < definition.degrees.end; ++degree) {
    degrees.insert(degrees.end(), std::size_t{2} * config.sphere.count_orders(degree),
                   degree - definition.degrees.begin);
    for (int index = 0; const auto& [wall_unknown, is_outer] : definition.walls) {
      const BoundaryFunction& function =
          state.radial.get_eigenfunctions(wall_unknown, degree).get_boundary_function(is_outer);
      constraints[index] = {wall_unknown.index, function.index};
      append_row(overlaps, function.overlaps);
      for (const Unknown& unknown : config.unknowns)
        append_row(weights, definition.compute_weights(index, unknown, degree));
      ++index;
    }
  }
  constraints_ = {*device_, constraints};
  degrees_ = {*device_, degrees};
  weights_ = {*device_, weights};
  overlaps_ = {*device_, overlaps};
  values_ = {*device_, definition.values};
  kernel_ = {.count = definition.row_count,
             .constraint_count = static_cast<int>(constraints.size()),
             .unknown_count = config.unknowns.size(),
             .pitch = pitch,
             .unknown_stride = static_cast<std::int64_t>(state.count_unknown_coefficients()),
             .decay_stride = std::int64_t{pitch} * state.degrees.size(),
             .constraints = constraints_.data(),
             .degrees = degrees_.data(),
             .decay = state.radial.get_decay_rates() +
                      std::int64_t{pitch} * (definition.degrees.begin - state.degrees.begin),
             .weights = weights_.data(),
             .overlaps = overlaps_.data()};
}

void WallConstraints::launch_kernel(double* coefficients, const double* values, double dt) const {
  EnforceWallConstraints kernel = kernel_;
  kernel.coefficients = coefficients + offset_;
  kernel.values = values;
  kernel.dt = dt;
  device_->run(kernel);
}

std::optional<WallConstraints> make_coupled_walls(const SpectralState& state,
                                                  const SteadyState& steady_state) {
  const Config& config = state.config;
  WallConstraints::Definition definition{.degrees = state.degrees,
                                         .row_count = 2 * state.degrees.mode_count};
  for (const Unknown& unknown : config.unknowns)
    for (const bool is_outer : {false, true})
      if (unknown.is_scalar() &&
          config.get_scalar_wall(unknown.scalar_index, is_outer).is_coupled())
        definition.walls.emplace_back(unknown, is_outer);
  if (definition.walls.empty() || definition.row_count == 0) return std::nullopt;

  for (int row = 0; row < definition.row_count; ++row)
    for (const auto& [unknown, is_outer] : definition.walls)
      definition.values.push_back(steady_state.get_wall_value(unknown, row, is_outer));
  definition.compute_weights = [&](int index, const Unknown& unknown, int degree) {
    const auto& [wall_unknown, is_outer] = definition.walls[index];
    const ScalarWall& wall = config.get_scalar_wall(wall_unknown.scalar_index, is_outer);
    // The terms of the right-hand side, minus the scalar or gradient that the condition prescribes.
    std::vector<CouplingTerm> terms = config.list_coupling_terms(wall);
    terms.push_back({wall_unknown.scalar_index, !wall.has_fixed_value(), -1});
    const Eigenfunctions& functions = state.radial.get_eigenfunctions(unknown, degree);
    std::vector<double> weights(config.get_coefficient_pitch());
    for (const CouplingTerm& term : terms)
      for (std::size_t n = 0; n < weights.size() && term.scalar_index == unknown.scalar_index; ++n)
        weights[n] -= term.factor * (term.is_gradient ? functions.wall_gradients
                                                      : functions.wall_values)[is_outer ? 1 : 0][n];
    return weights;
  };
  return WallConstraints(state, definition);
}

} // namespace barocline::shell
