#include <barocline/models/shell/diagnostics/variables.hpp>

#include <barocline/models/shell/diagnostics/formulas/definitions.hpp>
#include <barocline/models/shell/diagnostics/power_budget.hpp>
#include <barocline/models/shell/sphere_sampler.hpp>

#include <fmt/format.h>

namespace barocline::shell {
namespace {

class StatisticDeclarations {
public:
  StatisticDeclarations(const Config& config, diagnostics::DiagnosticRegistry& registry)
      : config_(config), is_magnetic_(config.reference_state.is_magnetic),
        spectra_(registry.add_group(group_name::spectra)),
        grid_means_(registry.add_group(group_name::grid_means)) {}

  void declare_statistics() const {
    declare_energies("kinetic");
    if (is_magnetic_) {
      declare_energies("magnetic");
      add_statistic("axial_dipole", "gauss",
                    "field of the axial dipole at the outer wall's north pole");
      add_spectra("outer_b_r", "gauss2", "mean square of b_r on the outer wall");
    } else {
      add_statistic("magnetic_energy", energy_unit, "mean magnetic energy");
    }
    declare_scalar(0);
    add_statistic("heat_flow_inner", "erg s-1", "heat conducted in through the inner wall");
    add_statistic("heat_flow_outer", "erg s-1", "heat conducted out through the outer wall");
    add_statistic("angular_momentum", "g cm2 s-1", "angular momentum about the axis");
    add_statistic("drift_rate", "s-1", "eastward drift of the poloidal flow");
    declare_transport(0, "heat", flux_unit);
    grid_means_.add_statistic(
        make_metadata("kinetic_flux", flux_unit, "flux of kinetic energy", {"r"}));
    add_statistic("viscous_flux", flux_unit, "viscous energy flux", {"r"});
    if (is_magnetic_) add_statistic("poynting_flux", flux_unit, "Poynting flux", {"r"});
    add_statistic("heating_flux", flux_unit, "internal heating further out, per area", {"r"});
    for (int n = 1; n < config_.unknowns.count_scalars(); ++n) {
      declare_scalar(n);
      declare_transport(n, get_scalar_name(config_, n), "cm s-1");
    }
    declare_numbers();
    declare_power_budget();
  }

private:
  io::Variable make_metadata(const std::string& name, const std::string& cgs_unit,
                             const std::string& long_name,
                             std::vector<std::string> dimensions = {}) const {
    return {name, config_.reference_state.is_cgs ? cgs_unit : "1", long_name, "",
            std::move(dimensions)};
  }
  void add_statistic(const std::string& name, const std::string& cgs_unit,
                     const std::string& long_name, std::vector<std::string> dimensions = {}) const {
    spectra_.add_statistic(make_metadata(name, cgs_unit, long_name, std::move(dimensions)));
  }
  void add_spectra(const std::string& name, const std::string& unit,
                   const std::string& long_name) const {
    add_statistic(name + "_by_degree", unit, long_name + " by degree", {"degree"});
    add_statistic(name + "_by_order", unit, long_name + " by order", {"order"});
  }

  void declare_energies(const std::string& kind) const {
    const std::string name = kind + "_energy", long_name = kind + " energy";
    add_statistic(name, energy_unit, "mean " + long_name);
    add_statistic(name + "_r", energy_unit, "mean radial " + long_name);
    grid_means_
        .add_statistic(make_metadata(name + "_theta", energy_unit, "mean southward " + long_name))
        .add_statistic(make_metadata(name + "_phi", energy_unit, "mean eastward " + long_name));
    for (const auto& [suffix, part] : {std::pair{"_axisymmetric", "axisymmetric part"},
                                       {"_nonaxisymmetric", "non-axisymmetric part"},
                                       {"_zonal", "eastward zonal mean"},
                                       {"_meridional", "axisymmetric meridional components"},
                                       {"_poloidal", "poloidal part"},
                                       {"_toroidal", "toroidal part"}})
      add_statistic(name + suffix, energy_unit, long_name + " of the " + part);
    add_statistic(name + "_profile", energy_unit, long_name, {"r"});
    add_spectra(name, energy_unit, long_name);
  }

  void declare_scalar(int scalar_index) const {
    const std::string name = get_scalar_name(config_, scalar_index);
    add_statistic(name + "_mean", get_scalar_unit(scalar_index), "mean " + name);
    add_statistic(name + "_profile", get_scalar_unit(scalar_index), name, {"r"});
    add_spectra(name, scalar_index == 0 ? "erg2 g-2 K-2" : "1", "mean square of the " + name);
  }

  void declare_transport(int scalar_index, const std::string& transported, const char* unit) const {
    const std::string prefix = get_flux_prefix(config_, scalar_index);
    for (const std::string kind : {"conductive", "convective"})
      add_statistic(fmt::format("{}{}_flux", prefix, kind), unit,
                    fmt::format("{} {} flux", kind, transported), {"r"});
    for (const std::string wall : {"inner", "outer"})
      spectra_.add_statistic(
          {.name = fmt::format("{}nusselt_{}", prefix, wall),
           .unit = "1",
           .long_name = fmt::format("Nusselt number of {} at the {} wall", transported, wall),
           .allows_missing_values = true});
  }

  void declare_numbers() const {
    const bool is_rotating = config_.reference_state.coriolis != 0;
    add_statistic("reynolds", "1", "Reynolds number");
    if (is_rotating) {
      add_statistic("rossby", "1", "Rossby number");
      add_statistic("local_rossby", "1", "local Rossby number");
    }
    if (!is_magnetic_) return;
    add_statistic("magnetic_reynolds", "1", "magnetic Reynolds number");
    if (is_rotating) add_statistic("elsasser", "1", "Elsasser number");
    add_statistic("dipolarity", "1", "relative strength of the dipole on the outer wall");
    add_statistic("axial_dipolarity", "1",
                  "relative strength of the axial dipole on the outer wall");
    spectra_.add_scalar("dipole_tilt", "degree", "angle between the dipole moment and the axis");
    add_statistic("gauss_g", "gauss", "Gauss coefficient g", {"gauss_degree", "gauss_order"});
    add_statistic("gauss_h", "gauss", "Gauss coefficient h", {"gauss_degree", "gauss_order"});
  }

  void declare_power_budget() const {
    add_statistic("total_energy", energy_unit, "total energy per volume of the shell");
    add_statistic("energy_tendency", power_unit, "rate of change of the total energy");
    add_statistic("buoyancy_power", power_unit, "mean power of the buoyancy force");
    add_statistic("viscous_dissipation", power_unit, "mean viscous dissipation");
    if (is_magnetic_) {
      add_statistic("induction_power", power_unit, "mean conversion of kinetic to magnetic energy");
      add_statistic("ohmic_dissipation", power_unit, "mean ohmic dissipation");
    }
    if (has_driven_wall(config_))
      add_statistic("wall_power", power_unit, "power of the rotating inner wall");
    else
      spectra_.add_statistic(
          make_metadata("power_residual", power_unit, "residual of the power budget"),
          diagnostics::on_request);
  }

  const Config& config_;
  bool is_magnetic_;
  diagnostics::DiagnosticGroup spectra_, grid_means_;
};

} // namespace

void declare_default_statistics(const Config& config, diagnostics::DiagnosticRegistry& registry) {
  StatisticDeclarations(config, registry).declare_statistics();
}

std::vector<io::Coordinate> make_coordinates(const Config& config, int stride, int gauss_degree) {
  using exec::Axis;
  constexpr double degrees_per_radian = 180 / std::numbers::pi;
  const numerics::Sphere& sphere = config.sphere;
  const auto tabulate_coordinate = [](int step, int end,
                                      const std::function<double(int)>& compute_value) {
    std::vector<double> values;
    for (int n = 0; n < end; n += step) values.push_back(compute_value(n));
    return values;
  };
  const std::vector<double> latitudes = compute_latitudes(sphere);
  return {{Axis::z,
           {"r", config.reference_state.is_cgs ? "cm" : "1", "radius"},
           tabulate_coordinate(stride, config.nr, [&](int k) { return config.levels[k].r; })},
          {Axis::y,
           {"lat", "degrees_north", "latitude", "latitude"},
           tabulate_coordinate(stride, sphere.latitude_count,
                               [&](int j) { return degrees_per_radian * latitudes[j]; })},
          {Axis::x,
           {"lon", "degrees_east", "longitude", "longitude"},
           tabulate_coordinate(
               stride, sphere.longitude_count,
               [&](int i) { return degrees_per_radian * compute_longitude(sphere, i); })},
          {Axis::y,
           {"degree", "1", "spherical harmonic degree"},
           tabulate_coordinate(1, sphere.degree + 1, std::identity{})},
          {Axis::x,
           {"order", "1", "spherical harmonic order"},
           tabulate_coordinate(sphere.symmetry, sphere.degree + 1, std::identity{})},
          {Axis::y,
           {"gauss_degree", "1", "degree of the Gauss coefficients"},
           tabulate_coordinate(1, gauss_degree, [](int n) { return n + 1; })},
          {Axis::x,
           {"gauss_order", "1", "order of the Gauss coefficients"},
           tabulate_coordinate(sphere.symmetry, gauss_degree + 1, std::identity{})}};
}

} // namespace barocline::shell
