// The boundary conditions of a main_input.

#include <barocline/models/shell/rayleigh/main_input.hpp>
#include <barocline/models/shell/rayleigh/quantity_codes.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <numbers>

namespace barocline::shell::rayleigh {
namespace {

std::string get_wall_name(const std::string& side) { return side == "top" ? "outer" : "inner"; }

/// Returns whether the wall has no slip.
bool translate_flow_condition(MainInput& file, const std::string& side, const std::string& wall) {
  const bool no_slip = file.get_flag("no_slip_boundaries") || file.get_flag("no_slip_" + side);
  if (!no_slip && !file.get_flag("stress_free_" + side, true))
    file.add_difference(
        fmt::format("stress_free_{0}: false has no effect, as in Rayleigh; the wall "
                    "is stress free unless no_slip_{0} is set",
                    side));
  file.set_key(wall + ".flow", no_slip ? "no-slip" : "stress-free");
  return no_slip;
}

/// Adds an error if element `index` is true in several of the settings `<prefix><side>`.
void require_one_condition(MainInput& file, const std::vector<std::string>& prefixes,
                           const std::string& side, int index) {
  std::vector<std::string> names;
  for (const std::string& prefix : prefixes)
    if (file.get_element(prefix + side, index, false)) names.push_back(prefix + side);
  if (names.size() > 1)
    file.report_error(names.front(), fmt::format("expected one condition on a wall, got {}",
                                                 fmt::join(names, " and ")));
}

/// Sets the coupling of the condition on `quantity`: t, dtdr, chi_a or dchidr_a. `number` is that
/// of its active scalar, or 0.
void translate_coupling(MainInput& file, const std::string& key_prefix, const std::string& quantity,
                        int number, const std::string& side) {
  std::vector<std::string> names;
  std::vector<double> factors;
  for (int other = 0; other <= count_scalars(file, 'a'); ++other)
    for (const bool is_gradient : {false, true}) {
      const char* other_quantity =
          other == 0 ? (is_gradient ? "dtdr" : "t") : (is_gradient ? "dchidr_a" : "chi_a");
      if (other == number && other_quantity == quantity) continue;
      const std::string name = fmt::format("{}_{}_coeff_{}", quantity, other_quantity, side);
      const double factor = number > 0 && other > 0
                                ? file.get_matrix_element(name, number, other)
                                : file.get_element(name, std::max({1, number, other}), 0.0);
      if (factor == 0) continue;
      names.push_back((other == 0
                           ? "temperature"
                           : get_converted_scalar_name({.is_active = true, .number = other})) +
                      (is_gradient ? "_slope" : ""));
      factors.push_back(factor);
    }
  if (names.empty()) return;
  file.set_key(key_prefix + "coupled_to", names);
  file.set_key(key_prefix + "coupling", factors);
}

/// The radial field of the dipole whose poloidal potential on the wall at `r` has the coefficients
/// `axial` of order 0 and `equatorial` of order 1.
std::string format_dipole_field(double r, double axial, std::complex<double> equatorial) {
  const double factor = 2 / (r * r) * std::sqrt(3 / (4 * std::numbers::pi));
  equatorial *= factor / std::numbers::sqrt2;
  if (equatorial == 0.0) return fmt::format("({}) * cos(theta)", factor * axial);
  return fmt::format("({}) * cos(theta) - sin(theta) * (({}) * cos(phi) - ({}) * sin(phi))",
                     factor * axial, equatorial.real(), equatorial.imag());
}

void translate_magnetic_wall(MainInput& file, const std::string& side) {
  if (!has_fixed_field(file, side)) return;
  const std::string wall = get_wall_name(side);
  file.set_key(wall + ".magnetic", "fixed");
  if (translate_generic_input(file, "poloidal_field", wall, "c_" + side + "_file")) return;
  const double r = side == "top" ? file.outer_radius : file.inner_radius;
  double axial = file.get_value("c10_" + side, 0.0);
  std::complex equatorial(file.get_value("c11_" + side, 0.0), file.get_value("c1m1_" + side, 0.0));
  if (file.get_flag("impose_dipole_field") || file.get_flag("dipole_field_bottom")) {
    const double tilt = file.get_value("dipole_tilt_degrees", 0.0) * std::numbers::pi / 180;
    const double amplitude = std::sqrt(std::numbers::pi / 3) * file.get_value("br_bottom", 0.0) *
                             std::pow(file.inner_radius, 3) / r;
    axial = amplitude * std::cos(tilt);
    equatorial = amplitude * std::numbers::sqrt2 * std::sin(tilt);
  }
  file.set_key(wall + ".b_r", format_dipole_field(r, axial, equatorial));
}

} // namespace

void translate_flow_conditions(MainInput& file) {
  const bool inner_no_slip = translate_flow_condition(file, "bottom", "inner");
  const bool outer_no_slip = translate_flow_condition(file, "top", "outer");
  // The constraint on angular momentum replaces the outer boundary condition of degree 1. Since
  // release 1.1, no slip at the outer wall disables it.
  const bool is_constrained =
      file.get_flag("strict_l_conservation") && (!outer_no_slip || file.is_release_0_9);
  if (inner_no_slip || outer_no_slip) {
    if (is_constrained) file.missing.insert("strict_l_conservation");
  } else if (!is_constrained) {
    file.add_difference("strict_l_conservation: Rayleigh lets the angular momentum drift between "
                        "stress-free walls without it; Barocline always conserves it");
  }
}

ThermalWall read_thermal_wall(MainInput& file, const std::string& side) {
  const bool fixes_value = file.get_flag("fix_tvar_" + side);
  if (const bool couples_gradient = file.get_flag("couple_dtdr_" + side);
      couples_gradient || file.get_flag("couple_tvar_" + side)) {
    require_one_condition(file, {"fix_tvar_", "fix_dtdr_", "couple_tvar_", "couple_dtdr_"}, side,
                          1);
    return {couples_gradient, file.get_value((couples_gradient ? "dtdr_" : "t_") + side, 0.0),
            true};
  }
  if (file.get_flag("fix_dtdr_" + side)) {
    if (fixes_value && !file.is_release_0_9)
      file.report_error("fix_dtdr_" + side,
                        fmt::format("expected either it or fix_tvar_{}, got "
                                    "both; until Rayleigh 1.2 it took precedence",
                                    side));
    return {true, file.get_value("dtdr_" + side, 0.0)};
  }
  const double implied_value = side == "top" ? 0 : 1;
  const double value_until_1_2 = file.get_value("t_" + side, implied_value);
  const double value_since_1_3 = fixes_value ? file.get_value("t_" + side, 0.0) : implied_value;
  const double value = file.is_release_0_9 ? value_until_1_2 : value_since_1_3;
  if (value_until_1_2 != value_since_1_3)
    file.add_difference(
        fmt::format("T_{0}: it is {1:g} until Rayleigh 1.2 and {2:g} since 1.3, "
                    "unless both T_{0} and fix_tvar_{0} are set; Barocline uses {3:g}",
                    side, value_until_1_2, value_since_1_3, value));
  return {false, value};
}

void translate_thermal_wall(MainInput& file, const std::string& side,
                            const ThermalWall& condition) {
  const std::string wall = get_wall_name(side), quantity = condition.fixes_gradient ? "dtdr" : "t";
  file.set_key(wall + ".thermal", condition.fixes_gradient ? "gradient" : "value");
  if (!translate_generic_input(file, "thermal", wall, quantity + '_' + side + "_file"))
    file.set_key(wall + ".value", condition.value);
  if (condition.is_coupled) translate_coupling(file, wall + '.', quantity, 0, side);
}

void translate_scalar_wall(MainInput& file, const std::string& side, char kind, int number) {
  const bool is_active = kind == 'a';
  std::vector prefixes{fmt::format("fix_chivar_{}_", kind), fmt::format("fix_dchidr_{}_", kind)};
  if (is_active) prefixes.insert(prefixes.end(), {"couple_chivar_a_", "couple_dchidr_a_"});
  require_one_condition(file, prefixes, side, number);
  const auto is_selected = [&](std::size_t index) {
    return index < prefixes.size() && file.get_element(prefixes[index] + side, number, false);
  };
  const bool is_gradient = is_selected(1) || is_selected(3);
  const std::string name = get_converted_scalar_name({.is_active = is_active, .number = number}),
                    wall = get_wall_name(side),
                    key_prefix = fmt::format("scalars.{}.{}.", name, wall),
                    quantity = fmt::format("{}_{}", is_gradient ? "dchidr" : "chi", kind),
                    setting = quantity + '_' + side;
  file.set_key(key_prefix + "condition", is_gradient ? "gradient" : "value");
  if (!translate_generic_input(file, name, wall, setting + "_file", number))
    file.set_key(key_prefix + "value",
                 file.get_element(setting, number, setting == "chi_p_bottom" ? 1.0 : 0.0));
  if (is_selected(2) || is_selected(3))
    translate_coupling(file, key_prefix, quantity, number, side);
}

bool has_fixed_field(MainInput& file, const std::string& side) {
  return file.get_flag("fix_poloidalfield_" + side) || file.get_flag("impose_dipole_field") ||
         (side == "bottom" && file.get_flag("dipole_field_bottom"));
}

void translate_magnetic_walls(MainInput& file) {
  translate_magnetic_wall(file, "bottom");
  translate_magnetic_wall(file, "top");
}

} // namespace barocline::shell::rayleigh
