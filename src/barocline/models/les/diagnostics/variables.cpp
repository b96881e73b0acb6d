#include <barocline/models/les/diagnostics/variables.hpp>

#include <barocline/core/text.hpp>

namespace barocline::les {
namespace {

using diagnostics::DiagnosticGroup, diagnostics::DiagnosticRegistry;

std::string multiply_units(const std::string& unit, const std::string& other) {
  return unit == "1" ? other : unit + ' ' + other;
}

std::string square_unit(const std::string& unit) {
  if (unit == "1") return unit;
  const bool is_one_symbol =
      std::ranges::all_of(unit, [](unsigned char c) { return std::isalpha(c) != 0; });
  return is_one_symbol ? unit + '2' : '(' + unit + ")2";
}

void declare_flux(const DiagnosticGroup& group, const std::string& name, const std::string& unit,
                  const std::string& quantity) {
  group.add_profile(name, unit, "upward flux of " + quantity, "zw")
      .add_profile(name + "_resolved", unit, "resolved upward flux of " + quantity, "zw")
      .add_profile(name + "_subgrid", unit, "subgrid upward flux of " + quantity, "zw");
}

void declare_velocity(const FlowSetup& setup, DiagnosticRegistry& registry) {
  const DiagnosticGroup volumes = registry.add_group("velocity_fields");
  const DiagnosticGroup moments = registry.add_group("velocity_moments");
  const DiagnosticGroup fluxes = registry.add_group("momentum_fluxes", {"velocity_moments"});
  fluxes.add_scalar("stress_height", "m", "height of the boundary layer, from the stress");
  moments.add_scalar("kinetic_energy", "m2 s-2", "resolved kinetic energy")
      .add_scalar("perturbation_energy", "m2 s-2",
                  "resolved kinetic energy about the mean profiles")
      .add_scalar("divergence", "s-1", "largest divergence");
  if (setup.obstacles.has_obstacles())
    registry.add_group("pressure_solver")
        .add_scalar("divergence_before", "s-1",
                    "largest divergence beside obstacles before the last solve")
        .add_scalar("pressure_iterations", "1", "iterations of the last solve");
  const std::array<io::Variable, 3> winds{{{"u", "m s-1", "wind along x", "x_wind"},
                                           {"v", "m s-1", "wind along y", "y_wind"},
                                           {"w", "m s-1", "upward wind", "upward_air_velocity"}}};
  for (int c = 0; c < 3; ++c) {
    const io::Variable& wind = winds[c];
    setup.declare_output_field(volumes, wind, c);
    moments.add_scalar(wind.name + "_max", wind.unit, "maximum magnitude of the " + wind.long_name)
        .add_profile(wind.name + "_variance", "m2 s-2",
                     "resolved variance of the " + wind.long_name, c == vertical ? "zw" : "z");
    if (c == vertical) continue;
    moments.add_scalar(wind.name + "_bulk", wind.unit, "volume mean of the " + wind.long_name)
        .add_profile(wind.name, wind.unit, "mean " + wind.long_name, "z");
    declare_flux(fluxes, wind.name + "_flux", "m2 s-2", wind.long_name);
  }
  moments.add_profile("w_third_moment", "m3 s-3", "third moment of the upward wind", "zw");
}

void declare_scalar(const FlowSetup& setup, std::size_t scalar_index,
                    DiagnosticRegistry& registry) {
  const ScalarConfig& config = setup.scalars[scalar_index].config;
  const io::Variable variable{config.name, config.unit, config.long_name, config.standard_name};
  const std::string flux_name = get_flux_name(setup, scalar_index);
  const std::string flux_unit = multiply_units(config.unit, "m s-1");
  const DiagnosticGroup means = registry.add_group(config.name + ".means");
  const DiagnosticGroup moments =
      registry.add_group(config.name + ".moments", {config.name + ".means"});
  setup.declare_output_field(registry.add_group(config.name + ".field"), variable);
  means.add_profile(config.name, config.unit, "mean " + config.long_name, "z");
  moments.add_profile(config.name + "_variance", square_unit(config.unit),
                      "variance of " + config.long_name, "z");
  declare_flux(moments, flux_name, flux_unit, config.long_name);
  moments.add_scalar(flux_name + "_surface", flux_unit, "mean surface flux of " + config.long_name);
  means
      .add_scalar(config.name + "_total", multiply_units(config.unit, "m3"),
                  "volume integral of " + config.long_name)
      .add_extremes(variable);
}

/// Rejects a scalar if the name of one of its diagnostics is in `registry` or is reserved.
void check_scalar_names(const FlowSetup& setup, std::size_t scalar_index,
                        const DiagnosticRegistry& registry) {
  const Scalar& scalar = setup.scalars[scalar_index];
  const std::set<std::string> reserved_names{"time", "x", "y", "z", "xu", "yv", "zw", "e"};
  if (reserved_names.contains(io::to_lower_case(scalar.config.name)))
    reject_scalar_name(scalar, scalar.config.name);
  DiagnosticRegistry scalar_registry;
  declare_scalar(setup, scalar_index, scalar_registry);
  for (const diagnostics::Kind kind : {diagnostics::Kind::statistic, diagnostics::Kind::field})
    for (const diagnostics::DiagnosticSpec& spec : scalar_registry.list_diagnostics(kind))
      if (registry.find_diagnostic(kind, spec.metadata.name) != nullptr)
        reject_scalar_name(scalar, spec.metadata.name);
}

} // namespace

void declare_flow_diagnostics(const Setup& setup, DiagnosticRegistry& registry) {
  declare_velocity(setup, registry);
  declare_scalar(setup, 0, registry);
  registry.add_group("convective_scales", {"theta.moments"})
      .add_scalar("zi", "m", "height of the inversion, where the heat flux has its minimum")
      .add_scalar("wstar", "m s-1", "convective velocity scale");
  setup.declare_output_field(registry.add_group("pressure_field"),
                             {"p", "m2 s-2", "kinematic pressure perturbation"});
  for (const auto& process : setup.processes) process->declare_diagnostics(registry);
  for (std::size_t n = 1; n < setup.scalars.size(); ++n) {
    check_scalar_names(setup, n, registry);
    declare_scalar(setup, n, registry);
  }
}

std::string get_flux_name(const FlowSetup& setup, std::size_t scalar_index) {
  return scalar_index == 0 ? "heat_flux" : setup.scalars[scalar_index].config.name + "_flux";
}

std::vector<io::Coordinate> make_staggered_coordinates(const numerics::BoxGrid& grid, int stride) {
  std::vector<io::Coordinate> coordinates;
  for (const Axis axis : grid.get_axes())
    for (const bool is_face : {false, true}) {
      io::Coordinate coordinate = io::make_box_coordinate(axis);
      coordinate.variable.name = FlowSetup::get_coordinate_name(axis, is_face);
      for (int index = 0; index < grid.cells[axis]; index += stride)
        coordinate.values.push_back(is_face ? grid.get_face(axis, index)
                                            : grid.get_centre(axis, index));
      coordinates.push_back(coordinate);
    }
  return coordinates;
}

} // namespace barocline::les
