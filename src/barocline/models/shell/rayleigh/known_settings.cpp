// Classifies every setting of a main_input, for all releases since 0.9.

#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>
#include <barocline/models/shell/rayleigh/main_input.hpp>

#include <algorithm>
#include <fmt/format.h>

namespace barocline::shell::rayleigh {
namespace {

enum class Handling : std::uint8_t {
  translated, ///< translated, or relevant only to unsupported physics
  not_needed,
  missing_if_on, ///< true, a positive count, or the name of a file
  missing_if_off,
  missing_if_set,
  droppable, ///< translated, unless `rayleigh.drop` names it
};

struct KnownSettings {
  const char* group;
  Handling handling;
  const char* names; ///< @ stands for top and for bottom, and # for a and for p
  bool is_removed_in_1_0 = false;
};

using enum Handling;
constexpr auto known_settings = std::to_array<KnownSettings>({
    {"problemsize", translated,
     "n_r n_theta l_max n_l rmin rmax aspect_ratio shell_depth ncheby domain_bounds "
     "n_uniform_domains uniform_bounds nr_count dr_weights rescale_radial_grid"},
    {"problemsize", not_needed, "nprow npcol npout dealias_by precise_bounds grid_type"},
    {"problemsize", missing_if_on, "radial_grid_file"},
    {"numerical_controls", translated, "chebyshev"},
    {"numerical_controls", not_needed,
     "deriv_cluge bandsolve sparsesolve static_transpose static_config use_parity "
     "pad_alltoall m_balance_contiguous"},
    {"physical_controls", translated,
     "magnetism rotation lorentz_forces viscous_heating ohmic_heating advect_reference_state "
     "benchmark_mode newtonian_cooling_type newtonian_cooling_time newtonian_cooling_tvar_amp "
     "newtonian_cooling_profile_file chi_#_advect_reference_state "
     "coriolis centrifugal gravity remove_reference r_gas pulse_freq pulse_sharpness"},
    {"physical_controls", not_needed, "benchmark_integration_interval benchmark_report_interval"},
    {"physical_controls", missing_if_on, "compressible pseudo_incompressible newtonian_cooling"},
    {"physical_controls", droppable, "n_active_scalars n_passive_scalars"},
    {"physical_controls", missing_if_off, "nonlinear momentum_advection inertia"},
    {"temporal_controls", translated,
     "cflmax max_time_step min_time_step max_iterations max_simulated_time max_time_minutes "
     "checkpoint_interval check_frequency checkpoint_minutes quicksave_interval quicksave_minutes "
     "new_iteration"},
    {"temporal_controls", not_needed,
     "alpha_implicit cflmin num_quicksaves save_last_timestep save_on_sigterm "
     "diagnostic_reboot_interval"},
    {"io_controls", translated, "integer_input_digits"},
    {"io_controls", not_needed,
     "stdout_flush_interval terminate_check_interval statusline_interval stdout_file jobinfo_file "
     "terminate_file integer_output_digits decimal_places outputs_per_row"},
    {"output", translated,
     "globalavg_values globalavg_frequency shellavg_values shellavg_frequency azavg_values "
     "azavg_frequency full3d_values full3d_frequency "
     "shellslice_values shellslice_frequency shellslice_levels shellslice_levels_nrm "
     "equatorial_values equatorial_frequency "
     "meridional_values meridional_frequency meridional_indices meridional_indices_nrm "
     "shellspectra_values shellspectra_frequency shellspectra_levels shellspectra_levels_nrm "
     "sph_mode_values sph_mode_frequency sph_mode_levels sph_mode_levels_nrm sph_mode_ell "
     "point_probe_values point_probe_frequency point_probe_r point_probe_theta point_probe_phi "
     "point_probe_r_nrm point_probe_theta_nrm point_probe_phi_nrm "
     "globalavg_nrec shellavg_nrec azavg_nrec shellslice_nrec shellspectra_nrec equatorial_nrec "
     "meridional_nrec sph_mode_nrec point_probe_nrec"},
    {"output", not_needed,
     "mem_friendly point_probe_cache_size globalavg_cache_size shellavg_cache_size "
     "temp_io_values temp_io_frequency temp_io_nrec temp_io_cache_size temp_io_ell temp_io_r "
     "temp_io_theta temp_io_phi temp_io_r_nrm temp_io_theta_nrm temp_io_phi_nrm"},
    {"boundary_conditions", translated,
     "fix_tvar_@ t_@ fix_dtdr_@ dtdr_@ adjust_dtdr_top no_slip_boundaries no_slip_@ stress_free_@ "
     "strict_l_conservation c10_@ c11_@ c1m1_@ c_@_file br_bottom dipole_tilt_degrees "
     "t_dtdr_coeff_@ dtdr_t_coeff_@"},
    {"boundary_conditions", translated,
     "fix_chivar_#_@ chi_#_@ chi_#_@_file fix_dchidr_#_@ dchidr_#_@ dchidr_#_@_file "
     "couple_chivar_a_@ couple_dchidr_a_@ t_chi_a_coeff_@ t_dchidr_a_coeff_@ dtdr_chi_a_coeff_@ "
     "dtdr_dchidr_a_coeff_@ chi_a_t_coeff_@ chi_a_dtdr_coeff_@ chi_a_chi_a_coeff_@ "
     "chi_a_dchidr_a_coeff_@ dchidr_a_t_coeff_@ dchidr_a_dtdr_coeff_@ dchidr_a_chi_a_coeff_@ "
     "dchidr_a_dchidr_a_coeff_@"},
    {"boundary_conditions", missing_if_on,
     "fix_divrt_top fix_divt_top fix_divrfc_top fix_divfc_top"},
    {"boundary_conditions", droppable,
     "t_@_file dtdr_@_file "
     "fix_poloidalfield_@ impose_dipole_field dipole_field_bottom couple_tvar_@ couple_dtdr_@"},
    {"initial_conditions", translated,
     "init_type magnetic_init_type temp_amp mag_amp conductive_profile restart_iter mdelta "
     "t_init_file w_init_file p_init_file z_init_file c_init_file a_init_file "
     "rescale_velocity rescale_bfield rescale_tvar rescale_pressure velocity_scale bfield_scale "
     "tvar_scale pressure_scale temp_w temp_add alt_check chi_#_init_file"},
    {"initial_conditions", missing_if_on, "custom_thermal_file"},
    {"test", not_needed,
     "test_legendre test_full_sht test_chebyshev ntest_transform_loops ntest_legendre"},
    {"test", missing_if_on, "test_mode"},
    {"reference", translated,
     "reference_type rayleigh_number ekman_number prandtl_number magnetic_prandtl_number "
     "modified_rayleigh_number gravity_power dissipation_number "
     "poly_n poly_nrho poly_mass poly_rho_i pressure_specific_heat angular_velocity "
     "specific_heat_ratio heating_type luminosity heating_integral "
     "custom_reference_file with_custom_constants with_custom_functions override_constant "
     "ra_constants convective_rossby_number nd_volume_average "
     "nd_inner_radius nd_outer_radius assume_flux_ra buoyancy_number_visc buoyancy_number_rot "
     "sigma_parameter length_scale gas_gamma bigz"},
    {"reference", translated,
     "chi_a_rayleigh_number chi_a_modified_rayleigh_number chi_a_convective_rossby_number "
     "chi_#_prandtl_number chi_#_custom_reference_file chi_#_constants "
     "with_custom_chi_#_constants with_custom_chi_#_functions"},
    {"reference", droppable, "with_custom_reference override_constants"},
    {"reference", missing_if_set, "override_chi_#_constant"},
    {"transport", translated,
     "nu_type nu_top nu_power kappa_type kappa_top kappa_power eta_type eta_top eta_power"},
    {"transport", translated,
     "hyperdiffusion hyperdiffusion_alpha hyperdiffusion_beta "
     "kappa_chi_#_type kappa_chi_#_top kappa_chi_#_power"},

    {"physical_controls", missing_if_on, "stable_flag", true},
    {"temporal_controls", not_needed, "chk_type read_chk_type", true},
    {"boundary_conditions", missing_if_on, "fix_tdt_bottom", true},
    {"reference", translated,
     "heating_factor heating_r0 cooling_factor cooling_r0 custom_reference_type", true},
    {"reference", not_needed, "dimensional nondimensional_anelastic", true},
    {"reference", missing_if_on, "cooling_type", true},
    {"transport", translated, "custom_nu_file custom_kappa_file custom_eta_file", true},
    {"transport", not_needed, "eta_amp", true},
});

std::string format_group_name(const KnownSettings& settings) {
  return std::string(settings.group) + "_namelist";
}

std::string substitute_placeholder(std::string name, char placeholder, const char* replacement) {
  return name.contains(placeholder) ? name.replace(name.find(placeholder), 1, replacement) : name;
}

const std::map<std::string, const KnownSettings*>& get_settings_by_name() {
  static const auto names = [] {
    std::map<std::string, const KnownSettings*> found;
    for (const KnownSettings& settings : known_settings)
      for (const std::string& name : io::split(settings.names, " "))
        for (const char* wall : {"top", "bottom"})
          for (const char* kind : {"a", "p"})
            found[substitute_placeholder(substitute_placeholder(name, '@', wall), '#', kind)] =
                &settings;
    return found;
  }();
  return names;
}

template <class Map> std::string find_closest_key(const std::string& name, const Map& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.push_back(entry.first);
  return io::find_closest_match(name, keys);
}

bool is_enabled(const io::NamelistGroup& group, const std::string& name, bool fallback) {
  if (name.ends_with("_file"))
    return group.find_scalar<std::string>(name).value_or("__nothing__") != "__nothing__";
  if (name.starts_with("n_") || name.ends_with("_type"))
    return group.find_scalar<int>(name).value_or(0) > 0;
  return group.find_scalar<bool>(name).value_or(fallback);
}

} // namespace

MainInput::MainInput(std::string path, const std::string& text,
                     std::set<std::string> dropped_features)
    : source(std::move(path)),
      directory(std::filesystem::weakly_canonical(std::filesystem::absolute(source).parent_path())),
      dropped_features_(std::move(dropped_features)) {
  constexpr std::size_t max_error_count = 100; // the search for a nearest name is slow
  for (const KnownSettings& settings : known_settings)
    groups_.try_emplace(format_group_name(settings), source, format_group_name(settings));
  std::set<std::string> known_groups, unknown_groups;
  for (const io::NamelistGroup& group : io::read_namelist(text, source)) {
    if (!groups_.contains(group.get_name())) {
      unknown_groups.insert(group.get_name());
    } else if (!known_groups.insert(group.get_name()).second) {
      add_error(
          fmt::format("{}: expected each group once, got &{} twice", source, group.get_name()));
    } else {
      groups_.at(group.get_name()) = group;
      for (const std::string& name : group.list_variables())
        if (errors.size() < max_error_count) try_step([&] { classify_setting(group, name); });
    }
  }
  // Rayleigh skips a group that was disabled by renaming it, but needs the one that it replaces.
  // Release 0.9 declares &stable_namelist, and never reads it.
  for (const std::string& name : unknown_groups) {
    if (errors.size() >= max_error_count) break;
    const std::string nearest = find_closest_key(name, groups_);
    if (known_groups.contains(nearest) || name == "stable_namelist") not_needed.insert(name);
    else
      add_error(
          fmt::format("{}: unknown Rayleigh group &{}; the nearest is &{}", source, name, nearest));
  }
}

void MainInput::classify_setting(const io::NamelistGroup& group, const std::string& name) {
  const auto found = get_settings_by_name().find(name);
  if (found == get_settings_by_name().end())
    group.reject(name, "unknown Rayleigh setting; the nearest is " +
                           find_closest_key(name, get_settings_by_name()));
  const KnownSettings& settings = *found->second;
  if (format_group_name(settings) != group.get_name())
    group.reject(name, fmt::format("expected it in &{}, got &{}", format_group_name(settings),
                                   group.get_name()));
  is_release_0_9 = is_release_0_9 || settings.is_removed_in_1_0;
  if (settings.handling == Handling::not_needed) not_needed.insert(name);
  if ((settings.handling == missing_if_on && is_enabled(group, name, false)) ||
      (settings.handling == missing_if_off && !is_enabled(group, name, true)) ||
      settings.handling == missing_if_set)
    missing.insert(name);
  if (settings.handling == droppable && dropped_features_.contains(name)) {
    missing.insert(name);
    ignored_settings_.insert(name);
  }
}

void MainInput::ignore_settings(const std::string& names) {
  ignored_settings_.insert_range(io::split(names, " "));
}

const io::NamelistGroup& MainInput::get_group(const std::string& name) const {
  static const io::NamelistGroup empty_group("", "");
  if (ignored_settings_.contains(name)) return empty_group;
  return groups_.at(format_group_name(*get_settings_by_name().at(name)));
}

double MainInput::get_required(const std::string& name) {
  if (has(name)) return get_value(name, 1.0);
  report_error(name, "expected a value, got none");
  return 1;
}

double MainInput::get_matrix_element(const std::string& name, int row, int column,
                                     int column_count) {
  double value = 0;
  try_step([&] {
    if (!has(name)) return;
    const auto elements = get_group(name).get_matrix(name, max_scalar_count, column_count);
    value = elements[(row - 1) * column_count + column - 1].value_or(0);
  });
  return value;
}

std::optional<std::string> MainInput::find_file(const std::string& name, int index) {
  const std::string path(io::trim(get_element<std::string>(name, index, "")));
  if (path.empty() || path == "nothing" || path == "__nothing__") return {};
  return (directory / path).string();
}

int MainInput::get_type(const std::string& name, std::initializer_list<int> supported, int index) {
  const int requested = get_element(name, index, *supported.begin());
  const bool is_restart = requested < 0 && name.ends_with("init_type");
  const std::string feature =
      is_restart ? name + "_restart" : fmt::format("{}_{}", name, requested);
  if (std::ranges::contains(supported, requested) && !dropped_features_.contains(feature))
    return requested;
  missing.insert(feature);
  return *supported.begin();
}

} // namespace barocline::shell::rayleigh
