#include <barocline/models/shell/reference_state/reference_state.hpp>

#include <barocline/numerics/chebyshev.hpp>

#include <cmath>
#include <fmt/format.h>
#include <numbers>
#include <ranges>

namespace barocline::shell {
namespace {

constexpr double cgs_lorentz = 1 / (4 * std::numbers::pi);

/// Returns the value of `number`, which must be set, or 1 if the equations do not use it.
double get_required_number(const OptionalNumber& number, bool is_used = true) {
  if (!is_used) return 1;
  if (!number.value) number.reject("expected a value, got none");
  return *number.value;
}

bool has_uniform_background(const Parameters& parameters) {
  if (*parameters.physics.equations != Approximation::general)
    return *parameters.physics.equations == Approximation::boussinesq;
  return parameters.background.density.is_constant() &&
         parameters.background.temperature.is_constant();
}

} // namespace

ReferenceState::ReferenceState(const Parameters& parameters,
                               const numerics::PiecewiseChebyshev& basis)
    : inner_radius(*parameters.domain.inner_radius), outer_radius(parameters.domain.outer_radius),
      is_boussinesq(has_uniform_background(parameters)),
      is_cgs(*parameters.physics.equations == Approximation::anelastic_cgs ||
             *parameters.background.is_cgs),
      is_magnetic(*parameters.physics.magnetism), buoyancy_{parameters.background.buoyancy, false},
      stratification_{parameters.physics.stratification, false},
      heating_{parameters.heating.profile, false}, viscosity_{parameters.viscosity.profile, true},
      diffusivity_{parameters.thermal_diffusivity.profile, true},
      resistivity_{parameters.magnetic_diffusivity.profile, true}, edges_(basis.get_edges()) {
  const bool is_general = *parameters.physics.equations == Approximation::general;
  if (!is_boussinesq && !is_general) {
    polytropic_index_ = *parameters.polytrope.index;
    temperature_coefficient_ =
        std::expm1(get_required_number(parameters.polytrope.scale_heights) / polytropic_index_) /
        (1 / inner_radius - 1 / outer_radius);
  }
  if (is_general) set_general_coefficients(parameters, basis);
  else if (is_cgs) set_cgs_coefficients(parameters);
  else set_dimensionless_coefficients(parameters);
  ohmic_dissipation = parameters.coefficients.ohmic_heating->value_or(dissipation * lorentz);
  for (const ScalarParameters& scalar : parameters.scalars) {
    if (is_general && !parameters.viscosity.scale.value && scalar.diffusivity_profile.is_default)
      parameters.viscosity.scale.reject(
          fmt::format("expected a value, which {} divides, got none", scalar.prandtl.key));
    const double diffusivity = viscosity_.factor / *scalar.prandtl;
    scalars_.push_back({.diffusivity = {scalar.diffusivity_profile, true, diffusivity},
                        .buoyancy = {scalar.buoyancy, false},
                        .stratification = {scalar.stratification, false},
                        .source = {scalar.source, false},
                        .outer_buoyancy = *scalar.rayleigh * viscosity_.factor * diffusivity,
                        .is_density_weighted = scalar.is_density_weighted});
  }
  if (!*parameters.physics.rotation) coriolis = 0;
  if (const OptionalNumber& luminosity = parameters.heating.luminosity; luminosity.value) {
    const double unscaled_power = integrate_heating_above(inner_radius);
    heating_.factor = *luminosity.value / unscaled_power;
    if (!std::isfinite(heating_.factor))
      luminosity.reject(
          fmt::format("expected a heating.profile with a nonzero integral, got an integral of {:g}",
                      unscaled_power));
  }
}

void ReferenceState::set_cgs_coefficients(const Parameters& parameters) {
  constexpr double gravitational_constant =
      6.67e-8; // in cgs, rounded as in the benchmarks and Rayleigh
  const PolytropeParameters& polytrope = parameters.polytrope;
  const double mass = get_required_number(polytrope.mass);
  const double gm_over_cp =
      gravitational_constant * mass / get_required_number(polytrope.heat_capacity);
  outer_density_ = get_required_number(polytrope.inner_density) *
                   std::exp(-get_required_number(polytrope.scale_heights));
  outer_temperature_ = gm_over_cp / temperature_coefficient_;
  outer_buoyancy_ = outer_density_ * gm_over_cp / (outer_radius * outer_radius);
  coriolis = 2 * get_required_number(polytrope.angular_velocity, *parameters.physics.rotation);
  lorentz = cgs_lorentz;
  dissipation = 1;
  set_diffusivity_scales(parameters);
}

void ReferenceState::set_general_coefficients(const Parameters& parameters,
                                              const numerics::PiecewiseChebyshev& basis) {
  density_.emplace(parameters.background.density, basis);
  temperature_.emplace(parameters.background.temperature, basis);
  if (buoyancy_.input.is_default) buoyancy_.input.reject("expected a value, got none");
  const CoefficientParameters& coefficients = parameters.coefficients;
  coriolis = get_required_number(coefficients.coriolis, *parameters.physics.rotation);
  lorentz = is_cgs ? coefficients.lorentz->value_or(cgs_lorentz)
                   : get_required_number(coefficients.lorentz, is_magnetic);
  if (is_boussinesq || is_cgs)
    dissipation = coefficients.viscous_heating->value_or(is_boussinesq ? 0 : 1);
  else dissipation = get_required_number(coefficients.viscous_heating);
  set_diffusivity_scales(parameters);
}

void ReferenceState::set_diffusivity_scales(const Parameters& parameters) {
  // In the general equations, a profile may give the diffusivity by itself.
  const auto get_scale = [&](const DiffusivityParameters& diffusivity, bool is_used) {
    return get_required_number(
        diffusivity.scale,
        is_used && (!density_ || diffusivity.profile.is_default || diffusivity.scale.value));
  };
  viscosity_.factor = get_scale(parameters.viscosity, true);
  diffusivity_.factor = get_scale(parameters.thermal_diffusivity, true);
  resistivity_.factor = get_scale(parameters.magnetic_diffusivity, is_magnetic);
}

void ReferenceState::set_dimensionless_coefficients(const Parameters& parameters) {
  const DimensionlessNumbers& numbers = parameters.numbers;
  const double ekman = get_required_number(numbers.ekman, *parameters.physics.rotation ||
                                                              is_magnetic || !is_boussinesq);
  const double prandtl = *numbers.prandtl, magnetic_prandtl = *numbers.magnetic_prandtl;
  // The time unit in viscous diffusion times. The anelastic unit is the inverse angular velocity.
  const double time_unit = is_boussinesq ? 1 : ekman;
  outer_buoyancy_ =
      get_required_number(numbers.rayleigh, !is_boussinesq || buoyancy_.input.is_default) /
      prandtl * time_unit * time_unit;
  coriolis = 2 * time_unit / ekman;
  lorentz = time_unit * time_unit / (ekman * magnetic_prandtl);
  viscosity_.factor = time_unit;
  diffusivity_.factor = time_unit / prandtl;
  resistivity_.factor = time_unit / magnetic_prandtl;
  if (is_boussinesq) gravity_power_ = *parameters.physics.gravity_power;
  else if (outer_buoyancy_ > 0)
    dissipation = temperature_coefficient_ / (outer_radius * outer_radius * outer_buoyancy_);
  else numbers.rayleigh.reject_value("a value > 0 with the anelastic equations");
}

io::FieldInput::Point ReferenceState::make_profile_point(double r) const {
  if (density_ && temperature_)
    return {.r = r,
            .density = std::exp(density_->compute_derivatives(r)[0]),
            .temperature = std::exp(temperature_->compute_derivatives(r)[0])};
  const double temperature = 1 + temperature_coefficient_ * (1 / r - 1 / outer_radius);
  return {.r = r, .density = std::pow(temperature, polytropic_index_), .temperature = temperature};
}

double ReferenceState::evaluate_profile(const ScaledProfile& profile,
                                        const io::FieldInput::Point& point) {
  const double value = profile.input(point);
  if (!std::isfinite(value) || (value <= 0 && profile.must_be_positive))
    profile.input.reject(fmt::format("expected a finite value{}, got {:g} at r = {:g}",
                                     profile.must_be_positive ? " > 0" : "", value, point.r));
  return value * profile.factor;
}

ReferenceLevel ReferenceState::evaluate_level(double r) const {
  const io::FieldInput::Point point = make_profile_point(r);
  const double log_temperature_gradient = -temperature_coefficient_ / (r * r * point.temperature);
  const std::array<double, 3> log_density =
      density_ ? density_->compute_derivatives(r)
               : std::array{0.0, polytropic_index_ * log_temperature_gradient,
                            -polytropic_index_ * log_temperature_gradient *
                                (2 / r + log_temperature_gradient)};
  const double gravity_factor = std::pow(r / outer_radius, gravity_power_);
  const auto evaluate_buoyancy = [&](const ScaledProfile& profile, double outer_buoyancy) {
    return profile.input.is_default ? outer_buoyancy * point.density * gravity_factor
                                    : evaluate_profile(profile, point);
  };
  ReferenceLevel level{.r = r,
                       .density = outer_density_ * point.density,
                       .temperature = outer_temperature_ * point.temperature,
                       .log_density_gradient = log_density[1],
                       .log_density_curvature = log_density[2],
                       .buoyancy = evaluate_buoyancy(buoyancy_, outer_buoyancy_),
                       .stratification = evaluate_profile(stratification_, point),
                       .viscosity = evaluate_profile(viscosity_, point),
                       .diffusivity = evaluate_profile(diffusivity_, point),
                       .resistivity = evaluate_profile(resistivity_, point),
                       .heating = evaluate_profile(heating_, point)};
  level.scalars.push_back({level.density * level.temperature, level.diffusivity, level.buoyancy,
                           level.stratification, level.heating});
  for (const ScalarProfiles& scalar : scalars_) {
    const double capacity = scalar.is_density_weighted ? level.density : 1;
    level.scalars.push_back({capacity, evaluate_profile(scalar.diffusivity, point),
                             evaluate_buoyancy(scalar.buoyancy, scalar.outer_buoyancy),
                             evaluate_profile(scalar.stratification, point),
                             capacity * evaluate_profile(scalar.source, point)});
  }
  return level;
}

double ReferenceState::integrate_heating_above(double r) const {
  static const auto quadrature = numerics::Quadrature::make_gauss(200, 0, 1);
  if (heating_.input.is_zero()) return 0;
  double power = 0;
  for (const auto [bottom, top] : edges_ | std::views::pairwise) {
    const double start = std::max(r, bottom);
    for (std::size_t n = 0; n < quadrature.points.size() && start < top; ++n) {
      const double radius = std::lerp(start, top, quadrature.points[n]);
      power += (top - start) * quadrature.weights[n] * radius * radius *
               evaluate_profile(heating_, make_profile_point(radius));
    }
  }
  return 4 * std::numbers::pi * power;
}

double ReferenceState::compute_volume() const {
  return 4 * std::numbers::pi / 3 * (std::pow(outer_radius, 3) - std::pow(inner_radius, 3));
}

} // namespace barocline::shell
