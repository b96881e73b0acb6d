#include <barocline/models/les/boundaries/surface_driver.hpp>

#include <barocline/models/les/boundaries/read_file.hpp>
#include <barocline/models/les/palm/driver.hpp>

#include <fmt/format.h>

namespace barocline::les {
namespace {

bool applies_to_walls(const Config& config, const FlowSetup& setup) {
  return config.conventions == palm::Conventions::palm && setup.obstacles.has_obstacles();
}

/// Reads the variable `name` of surface.driver in `unit`, divided by `divisor`.
numerics::ColumnReader make_map_reader(const Config& config, const numerics::BoxGrid& grid,
                                       std::string name, const char* unit, double divisor = 1) {
  return [&config, &grid, name = std::move(name), unit, divisor](const exec::Box& columns) {
    std::vector<double> values;
    read_optional_file(config.surface_driver, [&](const std::string& path) {
      values = palm::StaticDriver(path, grid).read_map(name, columns, unit);
    });
    for (double& value : values) value /= divisor;
    return values;
  };
}

/// Whether surface.driver is set and has the variable `name`.
bool has_driver_variable(const Config& config, const numerics::BoxGrid& grid,
                         const std::string& name) {
  bool has_variable = false;
  read_optional_file(config.surface_driver, [&](const std::string& path) {
    has_variable = palm::StaticDriver(path, grid).has_variable(name);
  });
  return has_variable;
}

} // namespace

RoughnessOverlay read_driver_roughness(const Config& config, const FlowSetup& setup) {
  if (!has_driver_variable(config, setup.grid, "z0")) return {};
  return {.read_values = make_map_reader(config, setup.grid, "z0", "m"),
          .applies_to_scalars = config.conventions != palm::Conventions::palm,
          .applies_to_walls = applies_to_walls(config, setup)};
}

void apply_driver_fluxes(const Config& config, FlowSetup& setup) {
  const bool has_driver = config.surface_driver->has_value();
  config.driver_density.require_default_unless(has_driver, "without surface.driver");
  for (const Scalar& scalar : setup.scalars)
    scalar.config.driver_flux.require_default_unless(has_driver, "without surface.driver");

  const std::string path = config.surface_driver->value_or("");
  const std::optional<double> density = config.driver_density;
  if (has_driver_variable(config, setup.grid, "shf")) {
    Scalar& theta = setup.scalars.front();
    if (setup.is_neutral || theta.has_surface_value())
      config.surface_driver.reject("expected no shf, which has no effect in a neutral flow or with "
                                   "surface.temperature, got shf in " +
                                   path);
    theta.overlay_fluxes(make_map_reader(config, setup.grid, "shf", density ? "W m-2" : "K m s-1",
                                         density ? *density * palm::heat_capacity : 1),
                         applies_to_walls(config, setup));
  }
  for (Scalar& scalar : setup.scalars)
    if (const std::optional<std::string>& name = *scalar.config.driver_flux) {
      if (!has_driver_variable(config, setup.grid, *name))
        config.surface_driver.reject(fmt::format("expected the variable {} of {}, got none in {}",
                                                 *name, scalar.config.driver_flux.key, path));
      scalar.overlay_fluxes(
          make_map_reader(config, setup.grid, *name, nullptr, density.value_or(1)),
          applies_to_walls(config, setup));
    }
}

} // namespace barocline::les
