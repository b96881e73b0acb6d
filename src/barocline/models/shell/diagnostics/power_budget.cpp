#include <barocline/models/shell/diagnostics/power_budget.hpp>

#include <numeric>

namespace barocline::shell {

bool has_driven_wall(const Config& config) {
  return config.has_rotating_core() && !config.has_free_core();
}

PowerBudget::PowerBudget(const SpectralState& state, const TimeStepper& stepper)
    : state_(state), stepper_(stepper), summation_(state, state.config.get_coefficient_pitch()),
      unit_weights_(
          summation_.upload_table(std::vector(state.config.get_coefficient_pitch(), 1.0))) {
  for (const Unknown& unknown : state.config.unknowns)
    if (!unknown.is_scalar()) potentials_.push_back(tabulate_factors(unknown));
}

/// The energy omits the steady state that the walls impose, but includes a free core. That state
/// adds its own dissipation, because it is orthogonal to the eigenfunctions in the stiffness form;
/// an imposed field has none.
PowerBudget::Potential PowerBudget::tabulate_factors(const Unknown& unknown) {
  const Config& config = state_.config;
  const double scale = (unknown.is_flow() ? 1 : config.reference_state.lorentz) /
                       config.reference_state.compute_volume();
  const std::int64_t pitch = config.get_coefficient_pitch();
  std::vector<double> energy(pitch * state_.degrees.end), dissipation(energy.size()),
      steady(energy.size());
  for (int degree = state_.degrees.begin; degree < state_.degrees.end; ++degree) {
    const Eigenfunctions& functions = state_.radial.get_eigenfunctions(unknown, degree);
    for (int n = 0; n < functions.eigenfunction_count; ++n) {
      energy[degree * pitch + n] = scale;
      dissipation[degree * pitch + n] = scale * functions.decay[n];
    }
    for (const std::optional<BoundaryFunction>& function : functions.boundary_functions)
      if (function) steady[degree * pitch + function->index] = scale * function->stiffness;
  }
  return {&unknown,
          {summation_.upload_table(energy), {1, pitch}},
          {summation_.upload_table(dissipation), {1, pitch}},
          {summation_.upload_table(steady), {1, pitch}}};
}

void PowerBudget::add_statistics(double buoyancy_power, diagnostics::Statistics& values) {
  using Form = ModeProduct::Form;
  const Config& config = state_.config;
  const BroadcastView unit_factor{unit_weights_, {}};
  ModeSummation::NamedProducts products;
  const auto add_product = [&](const char* name, SlotView left, SlotView right,
                               BroadcastView factors, Form form = Form::scalar) {
    products.emplace_back(name, ModeProduct{left, right, form, factors, unit_weights_, true});
  };
  for (const auto& [unknown, energy_factors, dissipation_factors, steady_factors] : potentials_) {
    const std::size_t offset = unknown->index * state_.count_unknown_coefficients();
    const SlotView a{state_.coefficients.data() + offset, config.get_coefficient_pitch()},
        forcing{stepper_.get_forcing(0) + offset, a.pitch};
    add_product("twice_energy", a, a, energy_factors);
    add_product(unknown->is_flow() ? "flow_source" : "field_source", a, forcing, energy_factors);
    add_product(unknown->is_flow() ? "viscous" : "ohmic", a, a, dissipation_factors);
    if (unknown->kind == UnknownKind::toroidal_flow && config.has_rotating_core())
      add_product("steady_viscous", a, a, steady_factors);
    if (unknown->kind != UnknownKind::poloidal_flow) continue;
    add_product("poloidal", a, a, unit_factor);
    add_product("phase_tendency", a, forcing, unit_factor, Form::phase);
  }
  std::map<std::string, ModeSummation::Sums> sums = summation_.sum_products(products);
  const auto sum_orders = [&](const std::string& name, int order_power = 0) {
    double total = 0;
    for (int n = 0; const double value : sums[name].by_order)
      total += std::pow(config.sphere.symmetry * n++, order_power) * value;
    return total;
  };

  const InnerCore::Statistics core =
      config.has_free_core() ? stepper_.find_core()->compute_statistics() : InnerCore::Statistics{};
  const double volume = config.reference_state.compute_volume();
  const double induction = sum_orders("field_source"), steady = sum_orders("steady_viscous"),
               viscous = sum_orders("viscous"), ohmic = sum_orders("ohmic"),
               tendency = sum_orders("flow_source") + induction - viscous - ohmic +
                          core.kinetic_tendency / volume;
  values["total_energy"] = {sum_orders("twice_energy") / 2 + core.kinetic_energy / volume};
  values["energy_tendency"] = {tendency};
  values["buoyancy_power"] = {buoyancy_power};
  values["induction_power"] = {induction};
  values["viscous_dissipation"] = {viscous + steady};
  values["ohmic_dissipation"] = {ohmic};
  // Without the Lorentz force, the flow does not pay for the induction.
  const double power = buoyancy_power + (config.has_lorentz_force ? 0 : induction);
  values[has_driven_wall(config) ? "wall_power" : "power_residual"] = {
      tendency - (power - viscous - steady - ohmic)};

  // The least-squares fit of the drift rate in da/dt = -i m rate a.
  const double weighted_power = sum_orders("poloidal", 2);
  values["drift_rate"] = {weighted_power > 0 ? -sum_orders("phase_tendency", 1) / weighted_power
                                             : 0};
}

} // namespace barocline::shell
