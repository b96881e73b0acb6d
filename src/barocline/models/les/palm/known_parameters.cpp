// Classifies PALM's namelist groups and the parameters of the two main groups, for releases 5.0
// to 25.10.

#include <barocline/core/text.hpp>
#include <barocline/models/les/palm/conversion.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <ranges>

namespace barocline::les::palm {
namespace {

/// Parameters that the converter translates.
constexpr std::string_view translated_parameters =
    "allow_negative_scalar_values averaging_interval averaging_interval_pr bc_pt_b bc_pt_t bc_s_b "
    "bc_s_t bc_uv_b bc_uv_t "
    "building_height building_length_x building_length_y building_wall_left building_wall_south "
    "canyon_height canyon_wall_left canyon_wall_south canyon_width_x canyon_width_y cfl_factor "
    "conserve_volume_flow conserve_volume_flow_mode constant_flux_layer create_disturbances "
    "data_output data_output_pr disturbance_amplitude disturbance_energy_limit disturbance_level_b "
    "disturbance_level_t dp_external dp_level_b dpdxy dt dt_averaging_input dt_averaging_input_pr "
    "dt_data_output dt_data_output_av dt_disturb dt_do2d_xy dt_do2d_xz dt_do2d_yz dt_do3d dt_dopr "
    "dt_dots dt_max dt_restart dt_run_control dx dy dz dz_max dz_stretch_factor dz_stretch_level "
    "dz_stretch_level_end dz_stretch_level_start e_init e_min end_time ensemble_member_nr "
    "flux_input_mode initializing_actions km_constant latitude momentum_advec neutral nx ny nz "
    "omega passive_scalar prandtl_number pt_reference pt_surface pt_surface_heating_rate "
    "pt_surface_initial_change pt_vertical_gradient pt_vertical_gradient_level "
    "rayleigh_damping_factor rayleigh_damping_height reference_state rotation_angle "
    "roughness_length s_surface s_surface_initial_change s_vertical_gradient "
    "s_vertical_gradient_level scalar_advec scalar_rayleigh_damping section_xy section_xy_m "
    "section_xz section_xz_m section_yz section_yz_m skip_time_data_output "
    "skip_time_data_output_av "
    "skip_time_do2d_xy skip_time_do2d_xz skip_time_do2d_yz skip_time_do3d skip_time_dopr "
    "surface_heatflux surface_pressure surface_scalarflux topography topography_grid_convention "
    "u_bulk u_profile ug_surface ug_vertical_gradient ug_vertical_gradient_level uv_heights v_bulk "
    "v_profile vg_surface vg_vertical_gradient vg_vertical_gradient_level wall_adjustment "
    "wall_heatflux wall_scalarflux z0h_factor origin_date_time use_surface_fluxes tunnel_height "
    "tunnel_length tunnel_wall_depth tunnel_width_x tunnel_width_y";

/// Parameters without effect: solvers, file formats, ranks, logs, and details of unsupported
/// physics.
constexpr std::string_view ignored_parameters =
    "advanced_div_correction call_psolver_at_all_substeps collective_wait cpu_log_barrierwait "
    "cross_profiles cycle_mg data_output_2d_on_each_pe data_output_raw debug_output "
    "debug_output_timestep do2d_at_begin do3d_at_begin dt_dopr_listing enable_openacc fft_method "
    "flux_output_mode force_print_header galilei_transformation longitude loop_optimization "
    "masking_method max_mg_grid_levels mg_cycles mg_switch_to_pe0_level netcdf_compression_level "
    "netcdf_compression_method netcdf_compression_nsd netcdf_data_format netcdf_precision ngsrb "
    "ngsrb_initial ngsrb_initial_timesteps normalizing_region npex npey nsor nsor_ini nz_do3d "
    "omega_sor open_debug_files profile_columns profile_rows psolver "
    "random_generator residual_limit restart_data_format restart_data_format_input "
    "restart_data_format_output restart_time synchronous_exchange termination_time_needed "
    "use_contiguous_buffer use_fixed_date use_fixed_time use_ug_for_galilei_tr "
    "vdi_checks zeta_max zeta_min "
    "bc_q_b bc_q_t calc_soil_moisture_during_spinup check_realistic_q coupling_start_time "
    "damp_level_1d data_output_during_spinup dissipation_1d dt_coupling dt_pr_1d dt_run_control_1d "
    "dt_run_control_spinup dt_spinup end_time_1d implicit_diffusion_1d implicit_timestep_factor "
    "inflow_disturbance_begin inflow_disturbance_end lsf_exception mixing_length_1d "
    "outflow_damping_width outflow_source_plane pt_damping_width q_surface "
    "q_surface_initial_change "
    "q_vertical_gradient q_vertical_gradient_level rans_const_c rans_const_sigma "
    "spinup_pt_amplitude "
    "spinup_pt_mean subs_vertical_gradient subs_vertical_gradient_level surface_waterflux "
    "use_subsidence_tendencies wall_humidityflux allow_roughness_limitation";

/// Parameters without effect that only releases before 25.10 have.
constexpr std::string_view legacy_ignored_parameters =
    "day_of_year_init enable_lsm_openacc enable_multigrid_openacc most_method netcdf_deflate "
    "time_utc_init transpose_compute_overlap use_cmax "
    "aerosol_bulk bc_sa_t bottom_salinityflux c_sedimentation call_microphysics_at_all_substeps "
    "cloud_scheme cloud_water_sedimentation collision_turbulence curvature_solution_effects_bulk "
    "dry_aerosol_radius inflow_damping_height inflow_damping_width limiter_sedimentation na_init "
    "nc_const precipitation_amount_interval recycling_method_for_thermodynamic_quantities "
    "recycling_width recycling_yshift sa_surface sa_vertical_gradient sa_vertical_gradient_level "
    "sigma_bulk top_salinityflux ventilation_effect vnest_start_time wall_salinityflux";

/// Flags of earlier releases that enable unsupported physics. Each defaults to false.
constexpr std::string_view legacy_physics_flags =
    "cloud_physics cloud_top_radiation complex_terrain forcing ocean ocean_mode precipitation "
    "rans_mode turbulent_inflow";

/// Groups of unsupported physics. Names that end in "par" are those of release 5.0.
constexpr std::string_view physics_groups =
    "agent_parameters biometeorology_parameters bulk_cloud_parameters chemistry_parameters "
    "damping_parameters dcep_parameters det_parameters fastv8_coupler_parameters "
    "flow_control_parameters indoor_parameters land_surface_parameters nesting_offl_parameters "
    "nesting_parameters ocean_parameters particle_parameters plant_canopy_parameters "
    "radiation_parameters salsa_parameters slurb_parameters stg_par traffic_parameters "
    "turbulent_inflow_parameters urban_surface_parameters user_parameters uv_radiation_parameters "
    "uvexposure_parameters wind_turbine_parameters canopy_par lsm_par nestpar particles_par "
    "radiation_par urban_surface_par userpar wind_turbine_par";
constexpr std::string_view output_groups =
    "spectra_parameters surface_data_output_parameters virtual_flight_parameters "
    "virtual_measurement_parameters dvrp_graphics_par flight_par spectra_par";

constexpr std::string_view unsupported_output_parameters =
    "data_output_masks dt_domask interpolate_to_grid_center mask_k_over_surface mask_scale_x "
    "mask_scale_y mask_scale_z mask_x mask_x_loop mask_y mask_y_loop mask_z mask_z_loop "
    "skip_time_domask statistic_regions";

using Setting = std::variant<bool, double, std::string>;

/// The parameters that enable unsupported physics, each with the value that disables it.
const std::map<std::string, Setting>& get_physics_switches() {
  using namespace std::string_literals;
  static const std::map<std::string, Setting> table{{"alpha_surface", 0.0},
                                                    {"approximation", "boussinesq"s},
                                                    {"bc_e_b", "neumann"s},
                                                    {"bc_lr", "cyclic"s},
                                                    {"bc_ns", "cyclic"s},
                                                    {"bc_p_b", "neumann"s},
                                                    {"bc_p_t", "neumann"s},
                                                    {"cloud_droplets", false},
                                                    {"cut_cell_topography", false},
                                                    {"dp_smooth", false},
                                                    {"homogenize_surface_temperature", false},
                                                    {"humidity", false},
                                                    {"large_scale_forcing", false},
                                                    {"large_scale_subsidence", false},
                                                    {"monotonic_limiter_z", false},
                                                    {"nudging", false},
                                                    {"outflow_damping_factor", 0.0},
                                                    {"pt_damping_factor", 0.0},
                                                    {"random_heatflux", false},
                                                    {"spinup_time", 0.0},
                                                    {"terrain_following_mapping", false},
                                                    {"timestep_scheme", "runge-kutta-3"s},
                                                    {"top_heatflux", 0.0},
                                                    {"top_momentumflux_u", 0.0},
                                                    {"top_momentumflux_v", 0.0},
                                                    {"top_scalarflux", 0.0},
                                                    {"turbulence_closure", "1.5-order"s},
                                                    {"turbulent_outflow", false},
                                                    {"use_free_convection_scaling", false},
                                                    {"use_top_fluxes", false},
                                                    {"use_upstream_for_tke", false},
                                                    {"y_shift", 0.0}};
  return table;
}

bool has_other_value(Conversion& file, const std::string& name, const Setting& supported_value) {
  // Earlier releases name the default closure after its authors.
  if (name == "turbulence_closure" && file.get_keyword(name, "") == "moeng_wyngaard") return false;
  if (const auto* text = std::get_if<std::string>(&supported_value))
    return file.get_keyword(name, *text) != *text;
  if (const auto* flag = std::get_if<bool>(&supported_value))
    return file.get_flag(name, *flag) != *flag;
  return file.get_number(name, std::get<double>(supported_value)) !=
         std::get<double>(supported_value);
}

bool contains_name(std::string_view names, const std::string& name) {
  return std::ranges::contains(io::split(names, " "), name);
}

std::vector<std::string> list_current_parameters() {
  std::vector<std::string> names;
  for (const std::string_view list :
       {translated_parameters, ignored_parameters, unsupported_output_parameters})
    names.append_range(io::split(list, " "));
  names.append_range(std::views::keys(get_physics_switches()));
  return names;
}

void classify_parameter(Conversion& file, const std::string& name) {
  if (const auto found = get_physics_switches().find(name); found != get_physics_switches().end()) {
    if (has_other_value(file, name, found->second)) file.missing.insert(name);
  } else if (contains_name(legacy_physics_flags, name)) {
    if (file.get_flag(name, false)) file.missing.insert(name);
  } else if (contains_name(ignored_parameters, name) ||
             contains_name(legacy_ignored_parameters, name)) {
    file.not_needed.insert(name);
  } else if (contains_name(unsupported_output_parameters, name)) {
    file.not_written.insert(name);
  } else if (!contains_name(translated_parameters, name)) {
    file.report_error(name, "unknown PALM parameter; the nearest is " +
                                io::find_closest_match(name, list_current_parameters()));
  }
}

} // namespace

bool classify_groups(const std::vector<io::NamelistGroup>& groups, Conversion& file) {
  const std::map<std::string, std::string> current_names{{"inipar", "initialization_parameters"},
                                                         {"d3par", "runtime_parameters"}};
  bool is_readable = true;
  std::set<std::string> seen;
  for (const io::NamelistGroup& group : groups) {
    const std::string& name = group.get_name();
    const auto renamed = current_names.find(name);
    const std::string current_name = renamed != current_names.end() ? renamed->second : name;
    const bool is_physics = contains_name(physics_groups, name);
    if (!seen.insert(current_name).second) {
      file.not_needed.insert(fmt::format("&{} (PALM reads only the first of that name)", name));
    } else if (current_name == "initialization_parameters" ||
               current_name == "runtime_parameters") {
      (current_name == "runtime_parameters" ? file.runtime : file.initialization) = group;
      is_readable = file.try_step([&] { group.list_variables(); }) && is_readable;
    } else if (is_physics || contains_name(output_groups, name)) {
      bool is_off = false;
      file.try_step([&] { is_off = group.find_scalar<bool>("switch_off_module").value_or(false); });
      if (!is_off) (is_physics ? file.missing : file.not_written).insert(name);
    } else {
      // PALM does not read it, or it is one of PALM's empty modules.
      file.not_needed.insert(name);
    }
  }
  return is_readable;
}

void classify_parameters(Conversion& file) {
  // Limits the cost of the closest-match search.
  constexpr std::size_t max_names = 1000;
  for (const io::NamelistGroup* group : {&file.initialization, &file.runtime})
    for (const std::string& name : group->list_variables() | std::views::take(max_names))
      classify_parameter(file, name);
}

} // namespace barocline::les::palm
