#pragma once
// The solubility and the transfer velocity of O2 and CO2. Temperatures are in degrees Celsius, and
// pressures in atm.

#include <barocline/models/ocean/biogeochemistry/bfm/kinetics.hpp>

namespace barocline::ocean::bfm {

/// The concentration of O2 in equilibrium with moist air at 1 atm, in mmol/m3 (Garcia and Gordon
/// 1992). The coefficients are single-precision numbers, as in BFM; they have six digits.
template <class Value>
BAROCLINE_INLINE Value compute_oxygen_saturation(const Value& temperature, const Value& salinity) {
  using Real = ScalarType<Value>;
  constexpr double molar_volume = 22.391e-3; // ml/umol
  const Value t =
      fast_log((Real(298.15) - temperature) * reciprocal(temperature + Real(zero_celsius)));
  return Real(1 / molar_volume) *
         fast_exp(evaluate_polynomial(
             salinity,
             evaluate_polynomial(t, 2.00856F, 3.224F, 3.99063F, 4.80299F, 0.978188F, 1.71069F),
             evaluate_polynomial(t, -6.24097e-3F, -6.93498e-3F, -6.90358e-3F, -4.29155e-3F),
             -3.1168e-7F));
}

/// The Schmidt numbers in seawater (Wanninkhof 2014).
template <class Value>
BAROCLINE_INLINE Value compute_oxygen_schmidt_number(const Value& temperature) {
  return evaluate_polynomial(temperature, 1920.4, -135.6, 5.2122, -0.10939, 0.00093777);
}
template <class Value> BAROCLINE_INLINE Value compute_co2_schmidt_number(const Value& temperature) {
  return evaluate_polynomial(temperature, 2116.8, -136.25, 4.7353, -0.092307, 0.0007555);
}

/// k = 0.251 wind^2 (660 / Sc)^(1/2) cm/h (Wanninkhof 2014). `wind` is in m/s, and k in m/d.
template <class Value>
BAROCLINE_INLINE Value compute_transfer_velocity(const Value& wind, const Value& schmidt_number) {
  using Real = ScalarType<Value>;
  return Real(0.251e-2 * 24) * wind * wind * sqrt(Real(660) * reciprocal(schmidt_number));
}

/// The temperature in hundreds of kelvins, its reciprocal and its logarithm.
template <class Value> struct ScaledTemperature {
  Value value, inverse, logarithm;

  BAROCLINE_INLINE explicit ScaledTemperature(const Value& temperature)
      : value((temperature + ScalarType<Value>(zero_celsius)) * ScalarType<Value>(0.01)),
        inverse(reciprocal(value)), logarithm(fast_log(value)) {}

  /// a + b / t + c ln t
  BAROCLINE_INLINE Value sum_fit(double a, double b, double c) const {
    return evaluate_polynomial(logarithm, evaluate_polynomial(inverse, a, b), c);
  }
};

/// The saturation pressure of water vapour over seawater.
template <class Value>
BAROCLINE_INLINE Value compute_vapour_pressure(const ScaledTemperature<Value>& t,
                                               const Value& salinity) {
  return fast_exp(evaluate_polynomial(salinity, t.sum_fit(24.4543, -67.4509, -4.8489), -0.000544));
}

/// The solubility of CO2 in mol/kg/atm (Weiss 1974).
template <class Value>
BAROCLINE_INLINE Value compute_co2_solubility(const ScaledTemperature<Value>& t,
                                              const Value& salinity) {
  return fast_exp(fma(salinity, evaluate_polynomial(t.value, 0.023517, -0.023656, 0.0047036),
                      t.sum_fit(-60.2409, 93.4517, 23.3585)));
}

/// The solubility of CO2 in mol/l/atm (Weiss 1974).
template <class Value>
BAROCLINE_INLINE Value compute_co2_solubility_per_litre(const ScaledTemperature<Value>& t,
                                                        const Value& salinity) {
  return fast_exp(fma(salinity, evaluate_polynomial(t.value, 0.027766, -0.025888, 0.0050578),
                      t.sum_fit(-58.0931, 90.5069, 22.294)));
}

inline constexpr double gas_constant_atm = 82.05736; ///< in cm3 atm / (mol K)

/// The ratio of fugacity to partial pressure of CO2 in air, exp(P (B + 2 (1 - x)^2 d) / (R T)),
/// with the virial coefficients B and d of Weiss (1974) and the mole fraction x.
template <class Value>
BAROCLINE_INLINE Value compute_fugacity_coefficient(const ScaledTemperature<Value>& t,
                                                    const Value& pressure,
                                                    const Value& mole_fraction) {
  using Real = ScalarType<Value>;
  const Value air_fraction = Real(1) - mole_fraction;
  const Value virial =
      evaluate_polynomial(t.value, -1636.75, 1204.08, -327.957, 31.6528) +
      Real(2) * air_fraction * air_fraction * evaluate_polynomial(t.value, 57.7, -11.8);
  return fast_exp(pressure * virial * t.inverse * Real(0.01 / gas_constant_atm));
}

} // namespace barocline::ocean::bfm
