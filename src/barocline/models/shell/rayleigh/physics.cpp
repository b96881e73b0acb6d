// The heating of a main_input, and the order in which its physics is translated.

#include <barocline/models/shell/config.hpp>
#include <barocline/models/shell/rayleigh/reference.hpp>
#include <barocline/models/shell/schema.hpp>

#include <fmt/format.h>
#include <numbers>

namespace barocline::shell::rayleigh {
namespace {

/// Rayleigh balances the heating against the gradients at the walls, and may change the outer one.
void balance_heating(MainInput& file, ThermalForcing& forcing) {
  const Config config(parse_parameters(read_shell_case(file.source, file.get_toml())));
  const ReferenceState& reference_state = config.reference_state;
  const auto compute_outflow_per_gradient = [&](const ThermalWall& wall, double r) {
    const ReferenceLevel level = reference_state.evaluate_level(r);
    return wall.fixes_gradient && !wall.is_coupled ? -4 * std::numbers::pi * r * r * level.density *
                                                         level.temperature * level.diffusivity
                                                   : 0;
  };
  const double inflow =
      compute_outflow_per_gradient(forcing.inner, file.inner_radius) * forcing.inner.value;
  const double outflow_per_gradient =
      compute_outflow_per_gradient(forcing.outer, file.outer_radius);
  if (outflow_per_gradient == 0 || !file.get_flag("adjust_dtdr_top", !file.is_release_0_9)) {
    if (forcing.luminosity == 0)
      forcing.luminosity = outflow_per_gradient * forcing.outer.value - inflow;
    return;
  }
  const double gradient = (forcing.luminosity + inflow) / outflow_per_gradient;
  if (file.find_file("dtdr_top_file")) return;
  if (std::abs(gradient - forcing.outer.value) > 1e-6 * std::abs(gradient))
    file.add_difference(fmt::format(
        "dTdr_top: changed from {:g} to {:g} to balance a luminosity of {:g}, as Rayleigh does "
        "since 1.1; adjust_dTdr_top = .false. keeps it, as earlier releases did",
        forcing.outer.value, gradient, forcing.luminosity));
  forcing.outer.value = gradient;
}

void translate_heating(MainInput& file, const Reference& reference, ThermalForcing& forcing) {
  const auto try_balance = [&] {
    if (file.errors.empty()) file.try_step([&] { balance_heating(file, forcing); });
  };
  if (reference.heating) {
    forcing.luminosity = reference.heating_constant;
    return try_balance();
  }
  const int type = file.get_type("heating_type", {0, 1, 4});
  if (type == 0) return;
  file.set_key("heating.profile", type == 1 ? "density * temperature" : "1");
  forcing.luminosity = read_luminosity(file);
  try_balance();
  file.set_key("heating.luminosity", forcing.luminosity);
}

} // namespace

double read_luminosity(MainInput& file) {
  const double luminosity = file.get_value("luminosity", 0.0),
               integral = file.get_value("heating_integral", 0.0);
  if (luminosity != 0 && integral != 0)
    file.report_error(
        "heating_integral",
        fmt::format("expected either it or luminosity, got {} and {}", integral, luminosity));
  return luminosity + integral;
}

ThermalForcing translate_physics(MainInput& file) {
  Reference reference = translate_reference(file);
  translate_transport(file, reference);
  translate_flow_conditions(file);
  ThermalForcing forcing{read_thermal_wall(file, "bottom"), read_thermal_wall(file, "top")};
  translate_heating(file, reference, forcing);
  translate_thermal_wall(file, "bottom", forcing.inner);
  translate_thermal_wall(file, "top", forcing.outer);
  translate_scalars(file, reference);
  if (file.is_magnetic) translate_magnetic_walls(file);
  return forcing;
}

} // namespace barocline::shell::rayleigh
