#pragma once
// Monin-Obukhov similarity: Businger-Dyer where unstable, Beljaars and Holtslag (1991) where
// stable. zeta is the height over the Obukhov length.

#include <barocline/physics/constants.hpp>

#include <numbers>

namespace barocline::physics {

/// The dimensionless gradient phi(zeta), and the integrated stability correction psi(zeta).
struct StabilityFunctions {
  double phi, psi;
};

enum class ProfileKind : std::uint8_t { wind, heat };

BAROCLINE_INLINE StabilityFunctions compute_stability_functions(ProfileKind kind, double zeta) {
  if (zeta < 0) {
    const double square = std::sqrt(1 - 16 * zeta);
    if (kind == ProfileKind::heat) return {1 / square, 2 * std::log((1 + square) / 2)};
    const double x = std::sqrt(square);
    return {1 / x, std::log((1 + x) * (1 + x) * (1 + square) / 8) - 2 * std::atan(x) +
                       std::numbers::pi / 2};
  }
  constexpr double b = 2.0 / 3;
  constexpr double c = 5;
  constexpr double d = 0.35;
  const double decay = std::exp(-d * zeta);
  const double exponential_term = b * ((zeta - c / d) * decay + c / d);
  const double exponential_slope = b * (1 + c - d * zeta) * decay;
  if (kind == ProfileKind::wind)
    return {1 + zeta * (1 + exponential_slope), -zeta - exponential_term};
  const double root = std::sqrt(1 + b * zeta);
  return {1 + zeta * (root + exponential_slope), 1 - root * root * root - exponential_term};
}

/// The similarity profile between a roughness length and a reference height.
class SimilarityProfile {
public:
  BAROCLINE_INLINE SimilarityProfile(ProfileKind kind, double roughness_ratio)
      : kind_(kind), roughness_ratio_(roughness_ratio),
        neutral_integral_(-std::log(roughness_ratio_)), integral(neutral_integral_) {}

  BAROCLINE_INLINE void set_stability(double zeta) {
    const StabilityFunctions top = compute_stability_functions(kind_, zeta);
    const StabilityFunctions bottom = compute_stability_functions(kind_, zeta * roughness_ratio_);
    integral = neutral_integral_ - top.psi + bottom.psi;
    gradient = top.phi;
    logarithmic_slope = (top.phi - bottom.phi) / integral;
  }

private:
  ProfileKind kind_;
  double roughness_ratio_, neutral_integral_;

public:
  double integral;     ///< the difference across the layer in units of u*/kappa or theta*/kappa
  double gradient = 1; ///< phi at the reference height
  double logarithmic_slope = 0; ///< d ln(integral) / d ln(zeta)
};

/// The most unstable zeta. For a given temperature the heat flux has its minimum over the wind
/// speed near this limit, and would grow without bound beyond it.
BAROCLINE_INLINE double get_min_stability(bool is_flux_prescribed) {
  return is_flux_prescribed ? -1e4 : -20;
}

/// Solves zeta = bulk_stability * wind^3 for a prescribed heat flux, or zeta = bulk_stability *
/// wind^2 / heat for a prescribed temperature, where `wind` and `heat` are the profile integrals.
/// On return both profiles are evaluated at the solution.
BAROCLINE_INLINE double solve_stability(double bulk_stability, bool is_flux_prescribed,
                                        SimilarityProfile& wind, SimilarityProfile& heat) {
  const double min_zeta = get_min_stability(is_flux_prescribed);
  constexpr double max_zeta = 20;
  constexpr int max_iterations = 40;
  if (bulk_stability == 0) return 0;
  const auto compute_implied_zeta = [&] {
    return bulk_stability * wind.integral * wind.integral *
           (is_flux_prescribed ? wind.integral : 1 / heat.integral);
  };
  const auto clamp_zeta = [&](double zeta) { return max(min_zeta, min(zeta, max_zeta)); };
  // Newton's method on ln(zeta). From the neutral initial guess it converges to the smaller root if
  // a downward flux has two roots, and to the limit if it has none.
  double zeta = clamp_zeta(compute_implied_zeta());
  for (int n = 0;; ++n) {
    wind.set_stability(zeta);
    if (!is_flux_prescribed) heat.set_stability(zeta);
    const double slope = is_flux_prescribed
                             ? 1 - 3 * wind.logarithmic_slope
                             : 1 - 2 * wind.logarithmic_slope + heat.logarithmic_slope;
    const double next_zeta =
        clamp_zeta(zeta * std::pow(compute_implied_zeta() / zeta, 1 / max(slope, 0.1)));
    if (!(abs(next_zeta - zeta) > 1e-6 * abs(zeta)) || n == max_iterations) break;
    zeta = next_zeta;
  }
  if (is_flux_prescribed) heat.set_stability(zeta);
  return zeta;
}

/// The exchange coefficients of an upward-facing surface. They are constant during a step.
template <class Real> struct SurfaceExchange {
  Real momentum, heat; ///< u* / wind speed, and theta* / temperature difference
  Real shear;          ///< vertical wind gradient / wind speed, in m-1
  Real stability;      ///< 1 / Obukhov length, in m-1
  Real min_speed;      ///< for scalar exchange, in m s-1; positive only in free convection

  /// The flux of a scalar over its difference across the layer, in m s-1.
  BAROCLINE_INLINE Real compute_transfer_velocity(Real speed) const {
    return momentum * heat * max(speed, min_speed);
  }
};

/// The state of the air at `height` above a surface. Flux and excess are 0 in a neutral layer.
struct SurfaceLayerState {
  double height, roughness;  ///< m
  double base_roughness;     ///< m; times the law's ratio, it is the roughness length for heat
  double buoyancy_parameter; ///< g / theta
  double speed;              ///< m s-1
  bool is_flux_prescribed = false;
  double heat_flux = 0;    ///< upward, in K m s-1
  double theta_excess = 0; ///< of the air over the surface, in K
};

struct SimilarityLaw {
  double heat_roughness_ratio; ///< roughness length for scalars / base roughness length
  /// Where zeta is at its lower limit, scalars are exchanged at the wind speed for which it would
  /// just reach that limit. In calm air the heat flux is then proportional to the 3/2 power of the
  /// temperature difference, as in free convection.
  bool has_free_convection;

  template <class Real = double>
  BAROCLINE_INLINE SurfaceExchange<Real> compute_exchange(const SurfaceLayerState& state) const {
    const double height = state.height;
    const double speed = max(state.speed, 1e-10);
    SimilarityProfile wind(ProfileKind::wind, state.roughness / height);
    SimilarityProfile heat(ProfileKind::heat, state.base_roughness * heat_roughness_ratio / height);
    const double temperature_scale = state.is_flux_prescribed
                                         ? -state.heat_flux / (von_karman * von_karman * speed)
                                         : state.theta_excess;
    const double bulk_stability =
        state.buoyancy_parameter * height * temperature_scale / (speed * speed);
    const double zeta = solve_stability(bulk_stability, state.is_flux_prescribed, wind, heat);
    double min_speed = 0;
    if (has_free_convection && zeta <= get_min_stability(state.is_flux_prescribed)) {
      const double ratio = bulk_stability * wind.integral * wind.integral / zeta;
      min_speed = speed * (state.is_flux_prescribed ? std::cbrt(ratio * wind.integral)
                                                    : std::sqrt(ratio / heat.integral));
    }
    return {Real(von_karman / wind.integral), Real(von_karman / heat.integral),
            Real(wind.gradient / (wind.integral * height)), Real(zeta / height), Real(min_speed)};
  }
};

} // namespace barocline::physics
