// The initial condition of a main_input.

#include <barocline/models/shell/config.hpp>
#include <barocline/models/shell/rayleigh/main_input.hpp>
#include <barocline/models/shell/rayleigh/quantity_codes.hpp>
#include <barocline/models/shell/schema.hpp>
#include <barocline/numerics/spherical/legendre.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <numbers>
#include <numeric>

namespace barocline::shell::rayleigh {
namespace {

/// Re Y(m, m), as an expression.
std::string format_sectoral_harmonic(int order) {
  return fmt::format(
      "({1}) * sin(theta)^{0} * cos({0} * phi)", order,
      numerics::compute_legendre(order, order, numerics::Colatitude::from_cosine({})).back());
}

/// The root mean square of Rayleigh's random fields, for an amplitude of 1.
double estimate_noise_rms(const MainInput& file) { return 0.0186 * file.degree; }

/// Type 1 is the dimensionless initial condition of Christensen's benchmark, whose amplitude grows
/// with the depth of the shell. It replaces a dropped type only in that benchmark's units.
bool is_type_1_usable(MainInput& file, const std::string& name) {
  constexpr double max_depth = 10;
  const double depth = file.outer_radius - file.inner_radius;
  if (file.get_value(name, 1) == 1) return depth <= max_depth;
  return std::abs(depth - 1) < 1e-6 && file.get_value("reference_type", 1) != 2;
}

/// Sets `key` to `compute_amplitude(reference_state, its state level mid depth)`, if the draft is
/// valid.
void set_scaled_noise(
    MainInput& file, const std::string& key,
    const std::function<double(const ReferenceState&, const ReferenceLevel&)>& compute_amplitude) {
  if (!file.errors.empty()) return;
  file.try_step([&] {
    const Config config(parse_parameters(read_shell_case(file.source, file.get_toml())));
    const ReferenceState& reference_state = config.reference_state;
    file.set_key(key,
                 compute_amplitude(reference_state, reference_state.evaluate_level(std::midpoint(
                                                        file.inner_radius, file.outer_radius))));
  });
}

/// Conduction, plus noise of a thousandth of the thermal contrast that the forcing implies.
void set_scaled_thermal_state(MainInput& file, const ThermalForcing& forcing) {
  const auto& [inner, outer, luminosity] = forcing;
  const double depth = file.outer_radius - file.inner_radius;
  double contrast = std::abs(inner.value - outer.value);
  if (inner.fixes_gradient) contrast = std::abs(inner.value) * depth;
  else if (outer.fixes_gradient) contrast = std::abs(outer.value) * depth;
  file.set_key("initial.conduction", true);
  set_scaled_noise(
      file, "initial.thermal_noise", [&](const ReferenceState&, const ReferenceLevel& level) {
        const double conductance = 4 * std::numbers::pi * level.r * level.r * level.density *
                                   level.temperature * level.diffusivity / depth;
        return 1e-3 * std::max(contrast, std::abs(luminosity) / conductance);
      });
  file.add_difference(
      "init_type: Rayleigh's default, type 1, assumes a shell of depth 1; Barocline "
      "starts from conduction plus initial.thermal_noise in the units of the case");
}

void describe_conductive_profile(MainInput& file, const ThermalForcing& forcing) {
  const bool has_gradient_wall = forcing.inner.fixes_gradient || forcing.outer.fixes_gradient;
  if (file.is_boussinesq && file.get_value("heating_type", 0) == 0) {
    if (has_gradient_wall || forcing.outer.value != 0)
      file.add_difference("conductive_profile: Rayleigh's runs from T_bottom to 0 whatever the "
                          "boundary conditions are; Barocline's satisfies them");
  } else if (forcing.inner.fixes_gradient && forcing.outer.fixes_gradient) {
    file.add_difference("conductive_profile: between two fixed gradients, Rayleigh's is 0 at the "
                        "outer wall; Barocline's differs from it by a constant");
  }
}

void translate_initial_thermal(MainInput& file, int type, const ThermalForcing& forcing) {
  const double inner = file.inner_radius, outer = file.outer_radius,
               amplitude = file.get_value("temp_amp", 1.0);
  if (type == 1 && !is_type_1_usable(file, "init_type"))
    return set_scaled_thermal_state(file, forcing);
  const bool is_conductive = type == 7 && file.get_flag("conductive_profile");
  file.set_key("initial.conduction", is_conductive);
  if (is_conductive) describe_conductive_profile(file, forcing);
  if (type == 1)
    file.set_key("initial.thermal",
                 fmt::format("{} / r - {} + 0.2 * (1 - (2 * r - {})^2)^3 * {}", inner * outer,
                             inner, inner + outer,
                             file.degree < 4 ? "0" : format_sectoral_harmonic(4)));
  if (type == 6) { // conduction in the benchmark's polytrope, whatever the file's is
    const double contrast = forcing.inner.fixes_gradient
                                ? file.get_value("t_bottom", file.is_release_0_9 ? 1.0 : 0.0)
                                : forcing.inner.value;
    file.set_key(
        "initial.thermal",
        fmt::format("({}) * (1 - (1 + {} * (1 / r - 1 / {}))^(-2)) + ({}) * (1 - cos(2 * pi * "
                    "(r - {}) / {})) * ({} + 0.1 * {})",
                    contrast / -std::expm1(-5), std::expm1(2.5) / (1 / inner - 1 / outer), outer,
                    amplitude, inner, outer - inner,
                    file.degree < 19 ? "0" : format_sectoral_harmonic(19),
                    format_sectoral_harmonic(1)));
  }
  if (type == 7) {
    file.set_key("initial.thermal_noise", amplitude * amplitude * estimate_noise_rms(file));
    describe_random_initial_state(file, "init_type");
  }
}

void translate_flow_files(MainInput& file, int type) {
  if (type == -2) translate_generic_input(file, "thermal", "perturbation", "t_init_file");
  if (type != 8) return;
  translate_generic_input(file, "thermal", "initial", "t_init_file");
  translate_generic_input(file, "poloidal_flow", "initial", "w_init_file");
  translate_generic_input(file, "toroidal_flow", "initial", "z_init_file");
  if (file.find_file("p_init_file")) file.not_needed.insert("p_init_file");
  for (const char kind : {'a', 'p'})
    for (int number = 1; number <= count_scalars(file, kind); ++number)
      translate_generic_input(
          file, get_converted_scalar_name({.is_active = kind == 'a', .number = number}), "initial",
          fmt::format("chi_{}_init_file", kind), number);
}

void translate_magnetic_files(MainInput& file, int type) {
  bool replaces_poloidal_field = type < 0;
  if (type == 8 || type == -2) {
    const std::string role = type == 8 ? "initial" : "perturbation";
    replaces_poloidal_field |= translate_generic_input(file, "poloidal_field", role, "c_init_file");
    translate_generic_input(file, "toroidal_field", role, "a_init_file");
  }
  const bool is_dipole = type == 10 && file.get_flag("impose_dipole_field");
  if (!replaces_poloidal_field && !is_dipole &&
      (has_fixed_field(file, "bottom") || has_fixed_field(file, "top")))
    file.add_difference("magnetic_init_type: Barocline's initial field includes the potential "
                        "field that has the fixed values at the walls");
}

void translate_initial_magnetic_field(MainInput& file, int type) {
  const double depth = file.outer_radius - file.inner_radius;
  if (type == 1 && !is_type_1_usable(file, "magnetic_init_type")) {
    // A seed field with a Lundquist number of 1.
    set_scaled_noise(file, "initial.magnetic_noise",
                     [&](const ReferenceState& reference_state, const ReferenceLevel& level) {
                       return std::sqrt(level.density / reference_state.lorentz) *
                              level.resistivity / depth;
                     });
    file.add_difference(
        "magnetic_init_type: Rayleigh's default, type 1, assumes a shell of depth 1; "
        "Barocline starts from initial.magnetic_noise in the units of the case");
  } else if (type == 1) {
    const double outer_term = 8 * file.outer_radius, inner_term = std::pow(file.inner_radius, 4);
    file.set_key("initial.b_r", fmt::format("5 / 8 * ({} - 6 * r - 2 * {} / r^3) * cos(theta)",
                                            outer_term, inner_term));
    file.set_key("initial.b_theta", fmt::format("5 / 8 * (9 * r - {} - {} / r^3) * sin(theta)",
                                                outer_term, inner_term));
    file.set_key("initial.b_phi",
                 fmt::format("5 * sin(pi * (r - {})) * sin(2 * theta)", file.inner_radius));
  } else if (type == 7) {
    // Its potentials are scaled by the mean spacing of the radii, and peak at half of l_max.
    const double scaled_wavenumber =
        depth / file.nr * file.degree / (file.inner_radius + file.outer_radius);
    file.set_key("initial.magnetic_noise",
                 std::abs(file.get_value("temp_amp", 1.0) * file.get_value("mag_amp", 1.0)) *
                     estimate_noise_rms(file) * scaled_wavenumber *
                     std::hypot(1, scaled_wavenumber));
    describe_random_initial_state(file, "magnetic_init_type");
  }
}

} // namespace

void describe_random_initial_state(MainInput& file, const std::string& name) {
  file.add_difference(name +
                      ": Rayleigh's random field peaks at degree l_max / 2 and is new in each "
                      "run; Barocline's is at large scales and depends on initial.seed");
}

void translate_initial_state(MainInput& file, const ThermalForcing& forcing) {
  const int type = file.get_type("init_type", {1, 0, 6, 7, 8, -1, -2});
  translate_initial_thermal(file, type, forcing);
  translate_flow_files(file, type);
  int magnetic_type = 0;
  if (file.is_magnetic) {
    // Type 10 is the potential field of the inner wall, with which every initial field starts.
    magnetic_type = has_fixed_field(file, "bottom")
                        ? file.get_type("magnetic_init_type", {1, 0, 7, 8, -1, -2, 10})
                        : file.get_type("magnetic_init_type", {1, 0, 7, 8, -1, -2});
    translate_initial_magnetic_field(file, magnetic_type);
    translate_magnetic_files(file, magnetic_type);
  }
  translate_restart(file, type < 0, magnetic_type < 0);
}

} // namespace barocline::shell::rayleigh
