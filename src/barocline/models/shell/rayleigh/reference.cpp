#include <barocline/models/shell/rayleigh/reference.hpp>

#include <algorithm>
#include <fmt/format.h>

namespace barocline::shell::rayleigh {
namespace {

void translate_numbers(MainInput& file, Reference& reference) {
  const double prandtl = file.get_value("prandtl_number", 1.0);
  file.set_key("numbers.prandtl", prandtl);
  if (file.is_magnetic)
    file.set_key("numbers.magnetic_prandtl", file.get_value("magnetic_prandtl_number", 1.0));
  if (reference.is_rotating || file.is_magnetic || !file.is_boussinesq) {
    reference.ekman = file.get_required("ekman_number");
    file.set_key("numbers.ekman", reference.ekman);
  }
  const double rayleigh =
      file.get_required(file.is_boussinesq ? "rayleigh_number" : "modified_rayleigh_number");
  file.set_key("numbers.rayleigh",
               file.is_boussinesq ? rayleigh : rayleigh * prandtl / std::pow(reference.ekman, 2));
  reference.buoyancy_constant = file.is_boussinesq ? rayleigh / prandtl : rayleigh;
  if (!file.is_boussinesq) reference.viscosity = reference.ekman;
}

void translate_cgs(MainInput& file, Reference& reference) {
  const double heat_capacity = file.get_value("pressure_specific_heat", 1.0),
               index = file.get_required("poly_n");
  file.set_key("polytrope.mass", file.get_required("poly_mass"));
  file.set_key("polytrope.inner_density", file.get_required("poly_rho_i"));
  file.set_key("polytrope.heat_capacity", heat_capacity);
  if (reference.is_rotating)
    file.set_key("polytrope.angular_velocity", file.get_required("angular_velocity"));
  constexpr double gravitational_constant = 6.67e-8;
  reference.buoyancy_function =
      Profile("density / r^2") *
      (gravitational_constant * file.get_required("poly_mass") * file.get_required("poly_rho_i") *
       std::exp(-file.get_required("poly_nrho")) / heat_capacity);
  // The polytrope is adiabatic only if its index equals 1 / (gamma - 1).
  const double gamma = file.get_value("specific_heat_ratio", 5.0 / 3),
               excess = 1 - (gamma - 1) * index;
  if (std::abs(excess) <= 1e-14) return;
  if (!file.has("advect_reference_state"))
    file.add_difference(fmt::format(
        "advect_reference_state: the polytrope is not adiabatic, and the default is false in "
        "Rayleigh 0.9 and true since 1.0; Barocline uses {}",
        !file.is_release_0_9));
  reference.stratification = Profile(fmt::format(
      "({}) / (r^2 * temperature)", -heat_capacity / gamma * excess *
                                        std::expm1(file.get_required("poly_nrho") / index) /
                                        (1 / file.inner_radius - 1 / file.outer_radius)));
}

/// Reference types 1 to 3, which are equation sets of their own.
void translate_builtin_reference(MainInput& file, Reference& reference) {
  const int type = reference.type;
  file.is_boussinesq = type == 1;
  file.set_key("physics.equations",
               std::array{"boussinesq", "anelastic-cgs", "anelastic"}.at(type - 1));
  if (type == 2) translate_cgs(file, reference);
  else translate_numbers(file, reference);
  if (file.is_boussinesq) {
    file.set_key("physics.gravity_power", file.get_value("gravity_power", 0.0));
    if (file.is_release_0_9 && file.is_magnetic && file.get_flag("ohmic_heating", true))
      file.add_difference("ohmic_heating: Rayleigh 0.9 applies it to a Boussinesq fluid; Barocline "
                          "does not, like later releases");
    return;
  }
  file.set_key("polytrope.index", file.get_required("poly_n"));
  file.set_key("polytrope.scale_heights", file.get_required("poly_nrho"));
  if (type == 2) return;
  if (std::abs(file.outer_radius - file.inner_radius - 1) > 1e-6)
    file.report_error("reference_type",
                      fmt::format("expected a shell of depth 1 for type 3, got {:g}",
                                  file.outer_radius - file.inner_radius));
  if (file.is_magnetic && file.get_flag("ohmic_heating", true))
    file.add_difference("ohmic_heating: in reference type 3, Rayleigh returns E/Pm times the "
                        "energy that the field loses; Barocline returns that energy");
}

/// `luminosity` or `heating_integral` if one is set, and otherwise `fallback`.
double read_heating_constant(MainInput& file, double fallback) {
  const double luminosity = read_luminosity(file);
  return luminosity != 0 ? luminosity : fallback;
}

void augment_reference(MainInput& file, Reference& reference) {
  CustomCoefficients custom = reference.get_custom_coefficients();
  if (custom.functions.empty()) return;
  // Rayleigh's own reference state has by now overwritten these two entries of ra_constants.
  const auto is_overridden = [&](int number) {
    return reference.type != 4 && (file.get_flag("override_constants") ||
                                   file.get_element("override_constant", number, false));
  };
  if (is_overridden(2)) {
    custom.constants[2].value = reference.buoyancy_constant;
    file.add_difference(fmt::format("ra_constants(2): with_custom_reference replaces it by the "
                                    "value of the reference type, {:g}, as in Rayleigh",
                                    reference.buoyancy_constant));
  }
  if (is_overridden(10))
    custom.constants[10].value = read_heating_constant(file, custom.constants[10].value);

  const std::vector<int> constants = file.get_list<int>("with_custom_constants"),
                         functions = file.get_list<int>("with_custom_functions");
  const auto replace_term = [&](std::optional<Profile>& term, TermNumbers numbers) {
    const std::optional<Profile> selected =
        select_custom_term(file, "with_custom_functions", custom, numbers, constants, functions,
                           numbers.constant == 11);
    if (selected) term = selected;
    return selected.has_value();
  };
  replace_term(reference.buoyancy, {2, 2});
  replace_term(reference.stratification, {11, 14});
  if (replace_term(reference.heating, {10, 6}))
    reference.heating_constant = custom.get_constant(10).value;
  for (const int number : functions)
    if (number > 0 && number != 2 && number != 6 && number != 14)
      file.add_difference(fmt::format(
          "with_custom_functions: {} has no effect, as in Rayleigh; only 2, 6 and 14 do", number));
}

} // namespace

const CustomCoefficients& Reference::get_custom_coefficients() {
  if (!custom_coefficients_) custom_coefficients_ = read_custom_reference(file_);
  return *custom_coefficients_;
}

std::optional<Profile> select_custom_term(MainInput& file, const std::string& name,
                                          const CustomCoefficients& coefficients,
                                          TermNumbers numbers, const std::vector<int>& constants,
                                          const std::vector<int>& functions,
                                          bool is_constant_optional) {
  if (!std::ranges::contains(functions, numbers.function)) return {};
  const CustomCoefficients::Function function = coefficients.get_function(numbers.function);
  if (!function.is_set)
    file.report_error(name, fmt::format("expected functions that the custom reference file sets, "
                                        "got {}",
                                        numbers.function));
  if (std::ranges::contains(constants, numbers.constant) &&
      coefficients.get_constant(numbers.constant).is_set)
    return coefficients.multiply_terms(numbers.constant, numbers.function);
  if (is_constant_optional) return function.profile;
  file.add_difference(fmt::format("{}: {} has no effect, as in Rayleigh, unless constant {} is "
                                  "set and selected too",
                                  name, numbers.function, numbers.constant));
  return {};
}

void translate_custom_reference(MainInput& file, Reference& reference) {
  const CustomCoefficients& custom = reference.get_custom_coefficients();
  if (custom.functions.empty()) return;
  const auto get_constant = [&](int number) { return custom.get_constant(number).value; };
  for (const int number : {1, 4})
    if (!custom.get_function(number).is_set)
      file.report_error("custom_reference_file",
                        fmt::format("expected a file that sets f_{}, got one without it", number));
  reference.density = custom.get_function(1).profile;
  reference.temperature = custom.get_function(4).profile;
  reference.buoyancy = custom.multiply_terms(2, 2);
  reference.stratification = custom.multiply_terms(11, 14);
  reference.heating_constant = read_heating_constant(file, get_constant(10));
  reference.heating = custom.get_function(6).profile * reference.heating_constant;

  const io::Value density = reference.density.make_value(file),
                  temperature = reference.temperature.make_value(file);
  file.is_boussinesq = std::holds_alternative<std::string>(density) &&
                       std::holds_alternative<std::string>(temperature);
  file.set_key("physics.equations", "general");
  file.set_key("background.density", density);
  file.set_key("background.temperature", temperature);
  const double angular_velocity = file.get_value("angular_velocity", -1.0);
  if (reference.is_rotating)
    file.set_key("coefficients.coriolis",
                 angular_velocity > 0 ? 2 * angular_velocity : get_constant(1));
  if (get_constant(3) != 0) file.set_key("rayleigh.pressure_coefficient", get_constant(3));
  file.set_key("coefficients.viscous_heating", get_constant(8));
  if (!file.is_magnetic) return;
  // The diagnostics need a positive factor, even if the force is off.
  file.has_lorentz_force = file.has_lorentz_force && get_constant(4) != 0;
  file.set_key("coefficients.lorentz", get_constant(4) != 0 ? get_constant(4) : 1);
  file.set_key("coefficients.ohmic_heating", get_constant(9));
}

void complete_reference(MainInput& file, Reference& reference) {
  if (file.get_flag("with_custom_reference")) augment_reference(file, reference);
  if (reference.buoyancy) file.set_key("background.buoyancy", reference.buoyancy->make_value(file));
  if (reference.stratification && file.get_flag("advect_reference_state", !file.is_release_0_9))
    file.set_key("physics.stratification", reference.stratification->make_value(file));
  if (reference.heating && file.get_value("heating_type", 0) <= 0) {
    if (reference.heating->make_value(file) != io::Value("0"))
      file.add_difference("heating_type: the heating of custom_reference_file has no effect, as in "
                          "Rayleigh, unless heating_type is positive");
    reference.heating.reset();
  }
  if (reference.heating) file.set_key("heating.profile", reference.heating->make_value(file));
}

Reference translate_reference(MainInput& file) {
  Reference reference(file);
  reference.type = file.get_type("reference_type", {1, 2, 3, 4, 5});
  reference.is_rotating = file.get_flag("rotation");
  file.is_magnetic = file.get_flag("magnetism");
  file.has_lorentz_force = file.get_flag("lorentz_forces", true);
  if (reference.type == 4) translate_custom_reference(file, reference);
  else if (reference.type == 5) translate_general_polytrope(file, reference);
  else translate_builtin_reference(file, reference);
  file.set_key("physics.rotation", reference.is_rotating);
  file.set_key("physics.magnetism", file.is_magnetic);
  file.set_key("physics.lorentz_force", file.has_lorentz_force);
  if (reference.type != 1) {
    file.set_key("physics.viscous_heating", file.get_flag("viscous_heating", true));
    file.set_key("physics.ohmic_heating", file.get_flag("ohmic_heating", true));
  }
  complete_reference(file, reference);
  return reference;
}

} // namespace barocline::shell::rayleigh
