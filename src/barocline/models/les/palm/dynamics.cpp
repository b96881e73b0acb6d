// PALM's numerics, wind, momentum boundary conditions and forcing, with PALM's defaults.

#include <barocline/core/text.hpp>
#include <barocline/models/les/palm/profile.hpp>

#include <algorithm>
#include <fmt/format.h>

namespace barocline::les::palm {
namespace {

void translate_numerics(Conversion& file) {
  for (const auto& [name, key] :
       {std::pair{"momentum_advec", "advection.momentum"}, {"scalar_advec", "advection.scalars"}}) {
    const std::string scheme =
        file.get_choice(name, {"ws-scheme", "pw-scheme", "up-scheme", "bc-scheme"});
    if (scheme == "pw-scheme") file.set_key(key, "second");
    else if (scheme != "ws-scheme") file.missing.insert(name);
  }
  file.set_key("time.end", file.get_number("end_time", 0));
  file.set_key("time.dt_max", file.get_number("dt_max", 20));
  if (const double dt = file.get_number("dt", -1); dt != -1) file.set_key("time.dt", dt);
  if (const double cfl = file.get_number("cfl_factor", -1); cfl != -1)
    file.set_key("time.cfl", cfl);
  if (const double viscosity = file.get_number("km_constant", -1); viscosity != -1) {
    file.set_key("closure.kind", "constant");
    file.set_key("closure.viscosity", viscosity);
    file.set_key("closure.prandtl", file.get_number("prandtl_number", 1));
    return;
  }
  file.set_key("closure.initial_energy", file.get_number("e_init", 0));
  file.set_key("closure.least_energy", file.get_number("e_min", 0));
  file.set_key("closure.wall_limit", file.get_flag("wall_adjustment", true));
}

void check_initializing_actions(Conversion& file) {
  file.get_required<std::string>("initializing_actions");
  if (io::split(file.get_keyword("initializing_actions", ""), " ") !=
      std::vector<std::string>{"set_constant_profiles"})
    file.missing.insert("initializing_actions");
}

bool has_tabulated_wind(Conversion& file) {
  return !file.get_list("u_profile", unset_value).empty() ||
         !file.get_list("v_profile", unset_value).empty();
}

bool has_free_slip_bottom(Conversion& file) {
  return file.get_choice("bc_uv_b", {"dirichlet", "neumann"}) == "neumann";
}

/// 'dirichlet' fixes the wind above the lid at its initial value, and 'dirichlet_0' at 0.
void translate_lid(Conversion& file, const std::array<LinearProfile, 2>& initial) {
  const std::string top = file.get_choice("bc_uv_t", {"dirichlet", "neumann", "dirichlet_0"});
  if (top == "neumann") return file.set_key("lid.kind", "free-slip");
  if (top == "dirichlet" && !has_tabulated_wind(file) && initial[0].is_uniform() &&
      initial[1].is_uniform())
    return file.set_key("lid.kind", "geostrophic");
  file.set_key("lid.kind", "velocity");
  if (top == "dirichlet_0" || !file.has_grid()) return;
  file.set_key("lid.u", initial[0].evaluate_at(file.get_ghost_height()));
  file.set_key("lid.v", initial[1].evaluate_at(file.get_ghost_height()));
}

void translate_wind(Conversion& file) {
  std::array<LinearProfile, 2> initial;
  bool is_calm = true;
  for (const int c : {0, 1}) {
    const std::string component{"uv"[c]};
    initial[c] = read_gradient_profile(file, component + 'g', 0);
    file.set_key("forcing." + component + 'g', initial[c].format_expression());
    if (has_tabulated_wind(file)) {
      initial[c] = read_tabulated_profile(file, component + "_profile");
      file.set_key("initial." + component, initial[c].format_expression());
    }
    is_calm = is_calm && initial[c].is_uniform() && initial[c].surface_value == 0;
  }
  if (!is_calm && !has_free_slip_bottom(file)) file.set_key("initial.zero_wind_at_surfaces", true);
  translate_lid(file, initial);
}

void translate_surface_stress(Conversion& file) {
  const bool is_free_slip = has_free_slip_bottom(file);
  if (file.has_flux_layer()) {
    if (is_free_slip)
      file.reject("bc_uv_b",
                  "expected 'dirichlet' with constant_flux_layer = .TRUE., got 'neumann'");
    file.set_key("surface.roughness", file.get_number("roughness_length", 0.1));
    file.set_key("surface.heat_roughness_ratio", file.get_number("z0h_factor", 1));
    return;
  }
  for (const char* name : {"roughness_length", "z0h_factor", "z0"})
    file.report_ignored(name, "without constant_flux_layer");
  // PALM then uses a prescribed stress, which is always 0.
  if (file.uses_surface_fluxes() && !is_free_slip)
    file.not_needed.insert("bc_uv_b (PALM's surfaces are free-slip with use_surface_fluxes and no "
                           "constant_flux_layer)");
  file.set_key("surface.kind",
               is_free_slip || file.uses_surface_fluxes() ? "free-slip" : "no-slip");
}

void translate_volume_flow(Conversion& file) {
  if (!file.get_flag("conserve_volume_flow", false)) {
    for (const char* name : {"u_bulk", "v_bulk"})
      file.report_ignored(name, "without conserve_volume_flow");
    return;
  }
  if (file.get_choice("conserve_volume_flow_mode",
                      {"initial_profiles", "default", "bulk_velocity"}) == "bulk_velocity") {
    file.set_key("forcing.fixed_flow", "bulk");
    file.set_key("forcing.bulk_u", file.get_number("u_bulk", 0));
    file.set_key("forcing.bulk_v", file.get_number("v_bulk", 0));
  } else {
    // PALM integrates u_profile itself, but otherwise the field with its zeros at surfaces.
    const bool has_zeros = !has_tabulated_wind(file) && !has_free_slip_bottom(file);
    file.set_key("forcing.fixed_flow", has_zeros ? "initial-off-surfaces" : "initial");
  }
  if (!file.has_obstacles || !file.has_grid()) return;
  file.set_key("forcing.plane_x", file.grid.get_face(exec::Axis::x, file.grid.cells.x - 1));
  file.set_key("forcing.plane_y", file.grid.get_face(exec::Axis::y, file.grid.cells.y - 1));
}

void translate_pressure_gradient(Conversion& file) {
  if (!file.get_flag("dp_external", false))
    return file.report_ignored("dpdxy", "without dp_external");
  if (file.get_flag("conserve_volume_flow", false))
    file.reject("dp_external", "expected .FALSE. with conserve_volume_flow, got .TRUE.");
  if (!file.has_grid()) return;
  // The gradient acts above the cell centre nearest to dp_level_b, or above the canyon top.
  const double level = file.get_number("dp_level_b", 0);
  double lower_bound = 0;
  for (const double centre : file.centres)
    if (std::abs(centre - level) < std::abs(lower_bound - level)) lower_bound = centre;
  if (lower_bound > 0)
    lower_bound = *std::ranges::upper_bound(file.faces.begin(), file.faces.end() - 1, lower_bound);
  lower_bound = file.canyon_top.value_or(lower_bound);
  std::vector<double> gradient = file.get_list<double>("dpdxy");
  gradient.resize(2);
  for (const int c : {0, 1})
    file.set_key(c == 0 ? "forcing.u" : "forcing.v",
                 fmt::format("{} * (z > {})", 0 - gradient[c] / file.compute_surface_density(),
                             lower_bound));
}

void translate_sponge(Conversion& file) {
  const double rate = file.get_number("rayleigh_damping_factor", 0);
  if (rate == 0) return;
  file.set_key("sponge.rate", rate);
  file.set_key("sponge.scalars", file.get_flag("scalar_rayleigh_damping", true));
  if (const double height = file.get_number("rayleigh_damping_height", -1); height != -1)
    file.set_key("sponge.bottom", height);
}

void translate_disturbances(Conversion& file) {
  const double limit = file.get_number("disturbance_energy_limit", 0.01);
  const double amplitude = file.get_number("disturbance_amplitude", 0.25);
  if (!file.get_flag("create_disturbances", true) || !file.has_grid() || limit == 0 ||
      amplitude == 0)
    return file.set_key("noise.wind", 0.0);
  // Each limit is the first cell centre at or above the given height.
  const auto find_level_index = [&](const char* name, std::size_t fallback) {
    const auto height = file.find_value<double>(name);
    const std::size_t level =
        height ? std::ranges::lower_bound(file.centres, *height) - file.centres.begin() : fallback;
    return std::min(level, file.centres.size() - 1);
  };
  const std::size_t bottom = find_level_index("disturbance_level_b", 2);
  const std::size_t top = find_level_index("disturbance_level_t",
                                           std::max<std::size_t>(file.centres.size() / 3, 1) - 1);
  if (top < bottom)
    file.reject("disturbance_level_t",
                fmt::format("expected a height >= disturbance_level_b = {} m, got {} m",
                            file.centres[bottom], file.centres[top]));
  file.add_difference("create_disturbances: the random numbers are not PALM's, so the run is "
                      "another member of the ensemble");
  file.set_key("noise.wind", 1.5 * amplitude);
  file.set_key("noise.bottom", file.faces[bottom]);
  file.set_key("noise.top", file.faces[top + 1]);
  file.set_key("noise.seed",
               std::int64_t{file.find_value<int>("ensemble_member_nr").value_or(0)} + 1);
  if (const double interval = file.get_number("dt_disturb", unset_value); interval < unset_value) {
    file.set_key("noise.interval", std::max(interval, every_step_interval));
    file.set_key("noise.energy_limit", limit);
  }
}

} // namespace

void translate_dynamics(Conversion& file) {
  for (const auto step : {translate_numerics, check_initializing_actions, translate_wind,
                          translate_surface_stress, translate_volume_flow,
                          translate_pressure_gradient, translate_sponge, translate_disturbances})
    file.try_step([&] { step(file); });
}

} // namespace barocline::les::palm
