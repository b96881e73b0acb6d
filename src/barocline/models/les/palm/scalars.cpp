// PALM's potential temperature and passive scalar: initial profiles and boundary conditions.

#include <barocline/models/les/palm/driver.hpp>
#include <barocline/models/les/palm/profile.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace barocline::les::palm {
namespace {

struct ScalarNames {
  std::string prefix, flux, flux_map; ///< name parts of PALM's parameters
  double default_surface_value;
  /// The ratio of a dynamic flux to a kinematic flux, divided by the density.
  double flux_conversion_factor;
  std::string initial, surface_flux, surface_value, surface_offset, obstacle_flux, lid,
      lid_gradient;
};

/// PALM sets negative values of the initial profile to 0.
std::string format_clipped_profile(const Conversion& file, const LinearProfile& profile) {
  const bool is_negative = std::ranges::any_of(
      file.grid.heights, [&](double height) { return profile.evaluate_at(height) < 0; });
  return is_negative ? fmt::format("max(0, {})", profile.format_expression())
                     : profile.format_expression();
}

void translate_scalar_lid(Conversion& file, const ScalarNames& names,
                          const LinearProfile& profile) {
  const std::string top =
      file.get_choice("bc_" + names.prefix + "_t", {"initial_gradient", "neumann", "dirichlet"});
  if (top == "neumann") return file.set_key(names.lid, "no-flux");
  file.set_key(names.lid, top == "dirichlet" ? "initial-value" : "initial-gradient");
  if (!file.has_grid()) return;
  // PALM uses the gradient across the lid; Barocline defaults to that between the two top levels.
  const auto compute_gradient = [&](double low, double high) {
    return (std::max(0.0, profile.evaluate_at(high)) - std::max(0.0, profile.evaluate_at(low))) /
           (high - low);
  };
  const double lid_gradient = compute_gradient(file.centres.back(), file.get_ghost_height());
  const double interior_gradient = compute_gradient(file.centres.rbegin()[1], file.centres.back());
  if (std::abs(lid_gradient - interior_gradient) > 1e-9 * std::abs(lid_gradient))
    file.set_key(names.lid_gradient, lid_gradient);
}

/// Each surface keeps the initial value of the solid cell below it, plus the prescribed changes.
void translate_surface_value(Conversion& file, const ScalarNames& names,
                             const LinearProfile& profile) {
  const double surface_value = std::max(0.0, profile.surface_value);
  file.set_key(
      names.surface_value,
      fmt::format("{} + {} * t / 3600",
                  surface_value + file.get_number(names.prefix + "_surface_initial_change", 0),
                  file.get_number(names.prefix + "_surface_heating_rate", 0)));
  if (file.has_obstacles && !profile.is_uniform())
    file.set_key(names.surface_offset,
                 fmt::format("{} - {}", format_clipped_profile(file, profile), surface_value));
}

void translate_surface_fluxes(Conversion& file, const ScalarNames& names, bool has_flux) {
  const double scale = file.has_dynamic_fluxes()
                           ? 1 / file.compute_surface_density() / names.flux_conversion_factor
                           : 1;
  const auto flux = file.find_value<double>("surface_" + names.flux);
  if (flux) file.set_key(names.surface_flux, *flux * scale);
  const std::string name = "wall_" + names.flux;
  if (!file.has_obstacles) return file.report_ignored(name, "without topography");
  std::vector<double> wall_fluxes = file.get_list<double>(name, 0, 0);
  if (wall_fluxes.size() > 6)
    file.reject(name, fmt::format("expected at most 6 values, got {}", wall_fluxes.size()));
  wall_fluxes.resize(6);
  if (!has_flux && wall_fluxes[0] != 0)
    file.reject(
        name,
        fmt::format("expected a first value of 0, which PALM uses only with surface_{}, got {}",
                    names.flux, wall_fluxes[0]));
  if (scale != 1 && std::ranges::count(wall_fluxes.begin() + 1, wall_fluxes.end() - 1, 0) < 4)
    file.add_difference(name + ": flux_input_mode = 'dynamic' applies to vertical walls too, where "
                               "PALM takes the values as kinematic");
  for (double& wall_flux : wall_fluxes) wall_flux *= scale;
  file.set_key(names.obstacle_flux, wall_fluxes);
}

void translate_scalar(Conversion& file, const ScalarNames& names) {
  const LinearProfile profile =
      read_gradient_profile(file, names.prefix, names.default_surface_value);
  file.set_key(names.initial, format_clipped_profile(file, profile));
  translate_scalar_lid(file, names, profile);

  const std::string bottom = "bc_" + names.prefix + "_b";
  const std::string flux = "surface_" + names.flux;
  const std::array changes{names.prefix + "_surface_initial_change",
                           names.prefix + "_surface_heating_rate"};
  const bool is_dirichlet = file.get_choice(bottom, {"dirichlet", "neumann"}) == "dirichlet";
  const bool has_map = file.surface_maps.contains(names.flux_map);
  const bool has_flux = has_map || file.find_value<double>(flux);
  if (is_dirichlet && file.get_number(flux, 0) != 0)
    file.report_error(flux, fmt::format("expected 0 unless {} = 'neumann', got {}", bottom,
                                        file.get_number(flux, 0)));
  else if (is_dirichlet && has_map && !file.has(flux))
    file.report_error(bottom,
                      fmt::format("expected 'neumann' for the static driver's {}, got 'dirichlet'",
                                  names.flux_map));
  for (const std::string& change : changes)
    if (file.get_number(change, 0) != 0 && (!is_dirichlet || has_flux))
      file.report_error(
          change,
          fmt::format(
              "expected 0 unless {} = 'dirichlet' without a prescribed surface flux, got {}",
              bottom, file.get_number(change, 0)));

  if (!file.uses_surface_fluxes()) {
    for (const std::string& name : {flux, "wall_" + names.flux, names.flux_map})
      file.report_ignored(name, "without use_surface_fluxes or constant_flux_layer");
    if (is_dirichlet) translate_surface_value(file, names, profile);
    return;
  }
  translate_surface_fluxes(file, names, has_flux);
  if (!is_dirichlet || has_flux) return;
  if (file.has_flux_layer()) translate_surface_value(file, names, profile);
  else
    file.not_needed.insert(
        bottom +
        " (PALM's surfaces have no flux with use_surface_fluxes and no constant_flux_layer)");
}

void translate_temperature(Conversion& file) {
  if (file.get_flag("neutral", false)) {
    if (file.get_number("surface_heatflux", 0) != 0 || file.surface_maps.contains("shf"))
      file.report_error(
          "neutral", "expected .FALSE. with surface_heatflux or a static driver's shf, got .TRUE.");
    for (const char* name : {"pt_vertical_gradient", "pt_surface_initial_change",
                             "pt_surface_heating_rate", "wall_heatflux"})
      file.report_ignored(name, "in a neutral flow");
    file.set_key("physics.neutral", true);
    file.set_key("initial.theta", file.get_number("pt_surface", 300));
    return;
  }
  const std::string reference =
      file.get_choice("reference_state", {"initial_profile", "horizontal_average", "single_value"});
  if (reference == "horizontal_average") file.set_key("physics.reference", "mean");
  if (reference == "single_value")
    file.set_key("physics.reference_theta",
                 file.get_number("pt_reference", file.get_number("pt_surface", 300)));
  translate_scalar(file, {"pt", "heatflux", "shf", 300, heat_capacity, "initial.theta",
                          "surface.heat_flux", "surface.temperature", "surface.temperature_offset",
                          "obstacles.heat_flux", "lid.theta", "lid.theta_gradient"});
}

void translate_passive_scalar(Conversion& file) {
  if (!file.get_flag("passive_scalar", false))
    return file.report_ignored("ssws", "without passive_scalar");
  if (file.get_flag("allow_negative_scalar_values", false))
    file.set_key("scalars.s.positive", false);
  else
    file.add_difference("passive_scalar: a conservative limiter keeps s non-negative, unless "
                        "allow_negative_scalar_values = .TRUE. is set; PALM lets it go negative, "
                        "or replaces negative values");
  if (file.surface_maps.contains("ssws") && file.uses_surface_fluxes())
    file.set_key("scalars.s.driver_flux", "ssws");
  translate_scalar(file,
                   {"s", "scalarflux", "ssws", 0, 1, "scalars.s.initial", "scalars.s.surface_flux",
                    "scalars.s.surface_value", "scalars.s.surface_value_offset",
                    "scalars.s.obstacle_flux", "scalars.s.lid", "scalars.s.lid_gradient"});
}

} // namespace

void translate_scalars(Conversion& file) {
  file.try_step([&] { translate_temperature(file); });
  translate_passive_scalar(file);
}

} // namespace barocline::les::palm
