// Reference type 5: a dimensionless polytrope, with the viscous diffusion time as time unit.

#include <barocline/models/shell/rayleigh/reference.hpp>

#include <fmt/format.h>
#include <numbers>

namespace barocline::shell::rayleigh {
namespace {

/// Sets the Ekman number, and returns the Rayleigh number. With rotation, any two of the Rayleigh,
/// the modified Rayleigh and the Ekman number determine the third.
double read_rayleigh_number(MainInput& file, Reference& reference, double prandtl) {
  if (!reference.is_rotating) return file.get_required("rayleigh_number");
  const double rossby = file.get_value("convective_rossby_number", -1.0),
               rayleigh = file.get_value("rayleigh_number", -1.0),
               modified =
                   rossby > 0 ? rossby * rossby : file.get_value("modified_rayleigh_number", -1.0);
  reference.ekman = file.get_value("ekman_number", -1.0) <= 0 && rayleigh > 0 && modified > 0
                        ? std::sqrt(modified * prandtl / rayleigh)
                        : file.get_required("ekman_number");
  return rayleigh <= 0 && modified > 0 ? modified * prandtl / std::pow(reference.ekman, 2)
                                       : file.get_required("rayleigh_number");
}

/// The squared buoyancy frequency in viscous units.
double read_buoyancy_number(MainInput& file, const Reference& reference, double prandtl) {
  const double sigma = file.get_value("sigma_parameter", -1.0),
               rotational = sigma > 0 ? sigma * sigma / prandtl
                                      : file.get_value("buoyancy_number_rot", -1.0);
  return reference.is_rotating && rotational > 0 ? rotational / std::pow(reference.ekman, 2)
                                                 : file.get_value("buoyancy_number_visc", 0.0);
}

/// Scales the heating so that the mean of the flux that it drives is the unit of a flux Rayleigh
/// number. Rayleigh's partial sums of its weights are part of that definition.
void set_flux_heating(MainInput& file, Reference& reference, const Profile& shape,
                      double flux_unit) {
  const RadialGrid grid = make_radial_grid(file);
  const std::vector<double> weights = grid.compute_volume_weights();
  const double volume_per_solid_angle =
      (std::pow(file.outer_radius, 3) - std::pow(file.inner_radius, 3)) / 3;
  double power = 0, mean_flux = 0;
  for (int k = grid.count_radii() - 1; k >= 0; --k) {
    const double r = grid.get_radii()[k];
    power += volume_per_solid_angle * weights[k] * shape(r);
    mean_flux += weights[k] * power / (r * r);
  }
  reference.heating = shape * (flux_unit / mean_flux);
  reference.heating_constant = 4 * std::numbers::pi * power * flux_unit / mean_flux;
}

} // namespace

double Reference::compute_normalization(const Profile& profile) const {
  if (file_.get_flag("nd_inner_radius")) return 1 / profile(file_.inner_radius);
  if (file_.get_flag("nd_outer_radius")) return 1 / profile(file_.outer_radius);
  if (!file_.get_flag("nd_volume_average", true))
    file_.report_error("nd_volume_average",
                       "expected it, nd_inner_radius or nd_outer_radius to be true, got none");
  return 1 / profile.compute_mean(make_radial_grid(file_));
}

void translate_general_polytrope(MainInput& file, Reference& reference) {
  const double inner = file.inner_radius, outer = file.outer_radius,
               prandtl = file.get_value("prandtl_number", 1.0), index = file.get_required("poly_n"),
               scale_heights = file.get_required("poly_nrho"),
               rayleigh = read_rayleigh_number(file, reference, prandtl);
  for (const auto& [name, value] : {std::pair{"poly_n", index},
                                    {"prandtl_number", prandtl},
                                    {"rayleigh_number", rayleigh},
                                    {"ekman_number", reference.ekman}})
    if (value <= 0)
      return file.report_error(name, fmt::format("expected a value > 0, got {}", value));
  const double length_scale = file.get_value("length_scale", -1.0),
               length = length_scale < 0 ? outer - inner : length_scale,
               adiabatic_index = 1 / (file.get_value("specific_heat_ratio", 5.0 / 3) - 1),
               temperature_drop = -std::expm1(-scale_heights / index);

  // The temperature, divided by its value at the inner wall.
  const std::string zeta = fmt::format("(1 + ({}) * (1 / r - 1 / {}))",
                                       temperature_drop / (1 / inner - 1 / outer), inner);
  const auto make_power = [&](double zeta_power, int radius_power) {
    return Profile(radius_power == 0
                       ? fmt::format("{}^({})", zeta, zeta_power)
                       : fmt::format("{}^({}) * r^({})", zeta, zeta_power, radius_power));
  };
  const auto compute_factor = [&](double zeta_power, int radius_power) {
    return reference.compute_normalization(make_power(zeta_power, radius_power));
  };
  const double density_factor = compute_factor(index, 0), temperature_factor = compute_factor(1, 0),
               gravity_factor = compute_factor(0, -2);
  reference.density = make_power(index, 0) * density_factor;
  reference.temperature = make_power(1, 0) * temperature_factor;
  reference.buoyancy_constant = rayleigh / prandtl;
  reference.buoyancy_function = make_power(index, -2) * (density_factor * gravity_factor);
  reference.buoyancy = reference.buoyancy_function * reference.buoyancy_constant;
  // The squared buoyancy frequency is proportional to g dln(T)/dr, and so to 1 / (zeta r^4).
  if (std::abs(index - adiabatic_index) >= 1e-8)
    reference.stratification =
        make_power(-1, -2) * (read_buoyancy_number(file, reference, prandtl) * prandtl / rayleigh *
                              compute_factor(-1, -4) / gravity_factor);
  if (const int type = file.get_value("heating_type", 0);
      (type == 1 || type == 4) && file.get_flag("assume_flux_ra", true))
    set_flux_heating(file, reference, make_power(type == 1 ? index + 1 : 0, 0), length / prandtl);

  const double dissipation_number = (index + 1) / (adiabatic_index + 1) * outer * inner *
                                    temperature_drop * temperature_factor / gravity_factor *
                                    length / (outer - inner);
  file.is_boussinesq = false;
  file.set_key("physics.equations", "general");
  file.set_key("background.density", reference.density.make_value(file));
  file.set_key("background.temperature", reference.temperature.make_value(file));
  if (reference.is_rotating) file.set_key("coefficients.coriolis", 1 / reference.ekman);
  if (file.is_magnetic) file.set_key("coefficients.lorentz", 1.0);
  file.set_key("coefficients.viscous_heating", prandtl * dissipation_number / rayleigh);
}

} // namespace barocline::shell::rayleigh
