#include <barocline/models/shell/config.hpp>

#include <barocline/core/errors.hpp>

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <numeric>
#include <ranges>

namespace barocline::shell {
namespace {

using KeyList = std::initializer_list<const io::KeyOrigin*>;

/// Rejects keys that do not apply to the equation set. It runs before missing keys are reported,
/// because a wrong `physics.equations` is the likelier cause of both.
void validate_equation_keys(const Parameters& parameters) {
  const Approximation equations = parameters.physics.equations;
  constexpr std::array equation_names{"boussinesq", "anelastic", "anelastic-cgs", "general"};
  const std::string condition =
      fmt::format("with physics.equations = {}", equation_names.at(std::to_underlying(equations)));
  const auto require_defaults_unless = [&](bool has_effect, KeyList keys) {
    for (const io::KeyOrigin* key : keys) key->require_default_unless(has_effect, condition);
  };
  const DimensionlessNumbers& numbers = parameters.numbers;
  const PolytropeParameters& polytrope = parameters.polytrope;
  const bool is_cgs = equations == Approximation::anelastic_cgs;
  const bool is_boussinesq = equations == Approximation::boussinesq;
  const bool is_general = equations == Approximation::general;
  require_defaults_unless(!is_cgs && !is_general, {&numbers.ekman, &numbers.rayleigh,
                                                   &numbers.prandtl, &numbers.magnetic_prandtl});
  for (const ScalarParameters& scalar : parameters.scalars) {
    require_defaults_unless(!is_cgs && !is_general, {&scalar.rayleigh});
    scalar.rayleigh.require_default_unless(scalar.buoyancy.is_default,
                                           "with " + scalar.buoyancy.key);
  }
  require_defaults_unless(is_cgs, {&polytrope.mass, &polytrope.inner_density,
                                   &polytrope.heat_capacity, &polytrope.angular_velocity});
  require_defaults_unless(is_cgs || is_general,
                          {&parameters.viscosity.scale, &parameters.thermal_diffusivity.scale,
                           &parameters.magnetic_diffusivity.scale});
  require_defaults_unless(!is_boussinesq && !is_general,
                          {&polytrope.index, &polytrope.scale_heights});
  require_defaults_unless(is_boussinesq, {&parameters.physics.gravity_power});
  const BackgroundParameters& background = parameters.background;
  const CoefficientParameters& coefficients = parameters.coefficients;
  require_defaults_unless(is_general,
                          {&background.density, &background.temperature, &background.is_cgs,
                           &coefficients.coriolis, &coefficients.lorentz,
                           &coefficients.viscous_heating, &coefficients.ohmic_heating});
}

void validate_core_keys(const Parameters& parameters) {
  const CoreParameters& core = parameters.core;
  const WallParameters &inner = parameters.inner_wall, &outer = parameters.outer_wall;
  const bool is_free = *core.rotation == CoreRotation::free,
             is_conducting = *inner.magnetic == MagneticCondition::conducting;
  core.rotation.require_default_unless(inner.is_no_slip(), "with inner.flow = stress-free");
  core.angular_velocity.require_default_unless(inner.is_no_slip(), "with inner.flow = stress-free");
  core.density_ratio.require_default_unless(is_free, "with core.rotation = prescribed");
  core.conductivity_ratio.require_default_unless(is_conducting,
                                                 "unless inner.magnetic is conducting");
  core.nr.require_default_unless(is_conducting, "unless inner.magnetic is conducting");
  inner.imposed_field.require_default_unless(!is_conducting, "with inner.magnetic = conducting");
  // The torque on the core is computed as the reaction to that on the fluid.
  if (is_free && *parameters.physics.magnetism)
    for (const WallParameters* wall : {&inner, &outer})
      if (*wall->magnetic == MagneticCondition::fixed || wall->imposed_field.uses_variable("phi"))
        core.rotation.reject_value(
            "\"prescribed\" with a fixed or non-axisymmetric imposed magnetic field");
}

Parameters validate_parameters(Parameters parameters) {
  if (*parameters.precision != run::Precision::float64)
    parameters.precision.reject_value("\"double\" in the shell model");
  validate_equation_keys(parameters);
  validate_core_keys(parameters);
  parameters.heating.relaxation_target.require_default_unless(
      parameters.heating.relaxation_rate > 0, "without heating.relaxation_rate");
  if (*parameters.domain.inner_radius >= parameters.domain.outer_radius)
    parameters.domain.inner_radius.reject_value(
        fmt::format("less than domain.outer_radius = {:g}", parameters.domain.outer_radius));
  return parameters;
}

numerics::PiecewiseChebyshev make_radial_basis(const GridParameters& grid,
                                               const DomainParameters& domain) {
  constexpr int min_term_count = 6;
  std::vector<double> edges{*domain.inner_radius};
  edges.append_range(*grid.interfaces);
  edges.push_back(domain.outer_radius);
  if (std::ranges::adjacent_find(edges, std::greater_equal<>{}) != edges.end())
    grid.interfaces.reject_value(fmt::format("ascending radii between the walls at {:g} and {:g}",
                                             edges.front(), edges.back()));
  const std::size_t subdomain_count = edges.size() - 1;
  std::vector<double> weights =
      grid.subdomain_weights->empty() ? std::vector(subdomain_count, 1.0) : *grid.subdomain_weights;
  if (weights.size() != subdomain_count)
    grid.subdomain_weights.reject_value(
        fmt::format("{} weights, one more than grid.interfaces has radii", subdomain_count));
  std::partial_sum(weights.begin(), weights.end(), weights.begin());
  // The radius of an interface belongs to two subdomains.
  const int term_count = *grid.nr + static_cast<int>(subdomain_count) - 1;
  std::vector<int> counts;
  for (int previous_end = 0; const double weight : weights) {
    const auto end = static_cast<int>(std::lround(term_count * weight / weights.back()));
    counts.push_back(end - std::exchange(previous_end, end));
  }
  if (std::ranges::min(counts) < min_term_count)
    grid.nr.reject(fmt::format("expected at least {} radii in each subdomain, got {}",
                               min_term_count, fmt::join(counts, ", ")));
  return {edges, counts};
}

int count_core_terms(const Parameters& parameters) {
  if (!*parameters.physics.magnetism ||
      *parameters.inner_wall.magnetic != MagneticCondition::conducting)
    return 0;
  return parameters.core.nr->value_or(std::clamp(*parameters.grid.nr / 3, 8, 48));
}

std::vector<std::string> list_scalar_names(const std::vector<ScalarParameters>& scalars) {
  constexpr std::array reserved_names{
      "temperature",    "entropy", "thermal", "poloidal_flow", "toroidal_flow", "poloidal_field",
      "toroidal_field", "time",    "r",       "lat",           "lon",           "degree",
      "order"};
  std::vector<std::string> names;
  for (const ScalarParameters& scalar : scalars) {
    if (std::ranges::contains(reserved_names, scalar.name) || scalar.name.ends_with("_slope"))
      throw InputError(fmt::format(
          "scalars.{0}: expected a name that the model does not use, got \"{0}\"", scalar.name));
    names.push_back(scalar.name);
  }
  return names;
}

void validate_couplings(const Config& config) {
  for (int n = 0, coupled_count = 0; n < 2 * config.unknowns.count_scalars(); ++n) {
    const ScalarWall& wall = config.get_scalar_wall(n / 2, n % 2 == 1);
    if (!config.list_coupling_terms(wall).empty() &&
        ++coupled_count > Config::max_coupled_wall_count)
      wall.coupled_to.reject(fmt::format("expected at most {} coupled boundary conditions, got {}",
                                         Config::max_coupled_wall_count, coupled_count));
  }
}

/// The latitude count is odd, so that one ring lies on the equator.
numerics::Sphere make_sphere(const GridParameters& grid) {
  auto sphere = numerics::Sphere::dealiased(grid.lmax, grid.symmetry);
  sphere.latitude_count = (3 * grid.lmax + 2) / 2 | 1;
  return sphere;
}

} // namespace

Config::Config(Parameters parameters)
    : Parameters(validate_parameters(std::move(parameters))),
      basis(make_radial_basis(grid, domain)), reference_state(*this, basis), nr(*grid.nr),
      core_term_count(count_core_terms(*this)), sphere(make_sphere(grid)), radii(basis.get_grid()),
      unknowns(reference_state.is_magnetic, list_scalar_names(scalars)),
      has_lorentz_force(reference_state.is_magnetic && physics.lorentz_force),
      has_viscous_heating(reference_state.dissipation != 0 && physics.viscous_heating),
      has_ohmic_heating(reference_state.ohmic_dissipation != 0 && reference_state.is_magnetic &&
                        physics.ohmic_heating) {
  for (const double r : radii.points) levels.push_back(reference_state.evaluate_level(r));
  validate_couplings(*this);
}

const ScalarWall& Config::get_scalar_wall(int scalar_index, bool is_outer) const {
  if (scalar_index == 0) return get_wall(is_outer).thermal;
  const ScalarParameters& scalar = scalars[scalar_index - 1];
  return is_outer ? scalar.outer_wall : scalar.inner_wall;
}

std::vector<CouplingTerm> Config::list_coupling_terms(const ScalarWall& wall) const {
  if (wall.coupling->size() != wall.coupled_to->size())
    wall.coupling.reject_value(fmt::format("{} factors, one for each name in {}",
                                           wall.coupled_to->size(), wall.coupled_to.key));
  constexpr std::string_view gradient_suffix = "_slope";
  std::vector<CouplingTerm> terms;
  for (const auto& [name, factor] : std::views::zip(*wall.coupled_to, *wall.coupling)) {
    const bool is_gradient = name.ends_with(gradient_suffix);
    const std::string scalar_name =
        name.substr(0, name.size() - (is_gradient ? gradient_suffix.size() : 0));
    const auto scalar = std::ranges::find(scalars, scalar_name, &ScalarParameters::name);
    const bool is_thermal = scalar_name == "temperature" || scalar_name == "entropy";
    if (!is_thermal && scalar == scalars.end())
      wall.coupled_to.reject(fmt::format("expected temperature, entropy or the name of a scalar, "
                                         "with or without _slope, got \"{}\"",
                                         name));
    terms.push_back(
        {is_thermal ? 0 : 1 + static_cast<int>(scalar - scalars.begin()), is_gradient, factor});
  }
  return terms;
}

double Config::compute_hyperdiffusion_factor(int degree) const {
  if (degree == 0) return 1;
  const double degree_fraction = (degree - 1.0) / std::max(1, sphere.degree - 1);
  return 1 + hyperdiffusion.factor * std::pow(degree_fraction, hyperdiffusion.power);
}

std::vector<std::string> Config::list_inactive_key_notes() const {
  std::vector<std::string> notes;
  const auto add_note = [&](const io::Setting<bool>& is_enabled, KeyList keys) {
    std::vector<std::string> inactive_keys;
    for (const io::KeyOrigin* key : keys)
      if (!key->is_default) inactive_keys.push_back(key->key);
    if (!*is_enabled && !inactive_keys.empty())
      notes.push_back(fmt::format("without effect, as {} is false: {}", is_enabled.key,
                                  fmt::join(inactive_keys, ", ")));
  };
  const auto& [b_r, b_theta, b_phi] = initial.magnetic_field;
  add_note(physics.magnetism,
           {&numbers.magnetic_prandtl, &magnetic_diffusivity.scale, &magnetic_diffusivity.profile,
            &b_r, &b_theta, &b_phi, &initial.magnetic_noise, &coefficients.lorentz,
            &inner_wall.magnetic, &outer_wall.magnetic, &inner_wall.imposed_field,
            &outer_wall.imposed_field});
  add_note(physics.rotation, {&polytrope.angular_velocity, &coefficients.coriolis});
  if (*physics.equations == Approximation::boussinesq && !background.buoyancy.is_default &&
      !numbers.rayleigh.is_default)
    notes.emplace_back("without effect, as background.buoyancy is set: numbers.rayleigh");
  return notes;
}

} // namespace barocline::shell
