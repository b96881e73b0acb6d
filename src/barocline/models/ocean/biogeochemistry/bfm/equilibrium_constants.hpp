#pragma once
// The stoichiometric constants of the acids in seawater, and the solubility of calcium carbonate.
// Concentrations are in mol/kg, and [H+] is on the total scale.

#include <barocline/models/ocean/biogeochemistry/bfm/kinetics.hpp>

#include <numbers>

namespace barocline::ocean::bfm {

template <class Value> struct AcidConstants {
  Value carbonic_1, carbonic_2, boric, water, phosphoric_1, phosphoric_2, phosphoric_3, silicic,
      hydrofluoric;
  Value bisulphate; ///< on the free scale
  Value total_borate, total_sulphate, total_fluoride;
  Value free_per_total; ///< the ratio of [H+] on the free scale to that on the total scale
};

/// The functions of temperature, salinity and pressure in which the constants are fitted.
template <class Value> class Seawater {
  using Real = ScalarType<Value>;
  static constexpr auto ln10 = std::numbers::ln10_v<Real>;

public:
  /// `temperature` is in degrees Celsius, and the hydrostatic `pressure` in dbar.
  BAROCLINE_INLINE Seawater(const Value& temperature, const Value& salinity, const Value& pressure)
      : celsius_(temperature), kelvin_(temperature + Real(zero_celsius)),
        inverse_kelvin_(reciprocal(kelvin_)), log_kelvin_(fast_log(kelvin_)), salinity_(salinity),
        root_salinity_(sqrt(salinity)), bars_(pressure * Real(0.1)) {}

  /// Unless `has_silicic_constant`, silicic acid takes the third constant of phosphoric acid at
  /// zero pressure, as in BFM.
  BAROCLINE_INLINE AcidConstants<Value> compute_acid_constants(bool has_silicic_constant) const {
    const Value &s = salinity_, &root_s = root_salinity_;
    const Value chlorinity = s * Real(1 / 1.80655);
    const Value sulphate = chlorinity * Real(0.14 / 96.062);
    const Value fluoride = chlorinity * Real(0.000067 / 18.9984);
    const Value water_fraction = Real(1) - Real(0.001005) * s;
    const Value root_ionic = sqrt(Real(0.019924) * s * reciprocal(water_fraction));

    const Value log_bisulphate =
        sum_fit(evaluate_polynomial(root_ionic, 141.328, 324.57, -771.54),
                evaluate_polynomial(root_ionic, -4276.1, -13856, 35474, -2698, 1776),
                evaluate_polynomial(root_ionic, -23.093, -47.986, 114.723));
    const Value surface_bisulphate = water_fraction * fast_exp(log_bisulphate);
    const Value bisulphate =
        surface_bisulphate * fast_exp(compute_pressure_term(-18.03, 0.0466, 0.316, -4.53, 0.09));
    const Value free_per_total = bisulphate * reciprocal(bisulphate + sulphate);
    const Value surface_hydrofluoric =
        fast_exp(Real(874) * inverse_kelvin_ + evaluate_polynomial(root_s, -9.68, 0.111));
    // The pressure correction of HF applies on the free scale.
    const Value hydrofluoric =
        surface_hydrofluoric *
        fast_exp(compute_pressure_term(-9.78, -0.009, -0.942, -3.91, 0.054)) * surface_bisulphate *
        reciprocal((surface_bisulphate + sulphate) * free_per_total);

    // That of the other acids applies on the seawater scale, which includes HF.
    const Value from_seawater_scale = hydrofluoric * reciprocal(hydrofluoric + fluoride);
    const Value from_total_scale =
        from_seawater_scale * (Real(1) + fluoride * reciprocal(surface_hydrofluoric));

    // Lueker et al. (2000)
    const Value log_carbonic_1 =
        ln10 * sum_fit(evaluate_polynomial(s, 61.2172, 0.011555, -0.0001152), Real(-3633.86),
                       Real(-9.6777));
    const Value log_carbonic_2 =
        ln10 *
        sum_fit(evaluate_polynomial(s, -25.929, 0.01781, -0.0001122), Real(-471.78), Real(3.16967));
    // Millero (1995)
    const Value log_boric =
        sum_fit(evaluate_polynomial(root_s, 148.0248, 137.1942, 1.62142) +
                    Real(0.053105) * root_s * kelvin_,
                evaluate_polynomial(root_s, -8966.9, -2890.53, -77.942, 1.728, -0.0996),
                evaluate_polynomial(root_s, -24.4344, -25.085, -0.2474));
    const Value log_water = sum_fit(evaluate_polynomial(root_s, 148.9802, -5.977, -0.01615),
                                    evaluate_polynomial(root_s, -13847.26, 118.67),
                                    evaluate_polynomial(root_s, -23.6521, 1.0495));
    const Value log_phosphoric_1 =
        sum_fit(evaluate_polynomial(root_s, 115.54, 0.69171, -0.01844),
                evaluate_polynomial(root_s, -4576.752, -106.736, -0.65643), Real(-18.453));
    const Value log_phosphoric_2 =
        sum_fit(evaluate_polynomial(root_s, 172.1033, 1.3566, -0.05778),
                evaluate_polynomial(root_s, -8814.715, -160.34, 0.37335), Real(-27.927));
    const Value log_phosphoric_3 =
        fma(evaluate_polynomial(root_s, -3070.75, 17.27039, -44.99486), inverse_kelvin_,
            evaluate_polynomial(root_s, -18.126, 2.81197, -0.09984));
    const Value log_silicic =
        has_silicic_constant
            ? sum_fit(evaluate_polynomial(root_ionic, 117.4, 3.5913, -1.5998, 0, 0.07871),
                      evaluate_polynomial(root_ionic, -8904.2, -458.79, 188.74, 0, -12.1652),
                      Real(-19.334))
            : log_phosphoric_3;

    return {
        .carbonic_1 =
            from_total_scale *
            fast_exp(log_carbonic_1 + compute_pressure_term(-25.5, 0.1271, 0, -3.08, 0.0877)),
        .carbonic_2 =
            from_total_scale *
            fast_exp(log_carbonic_2 + compute_pressure_term(-15.82, -0.0219, 0, 1.13, -0.1475)),
        .boric = from_total_scale *
                 fast_exp(log_boric + compute_pressure_term(-29.48, 0.1622, 2.608, -2.84, 0)),
        .water = from_seawater_scale *
                 fast_exp(log_water + compute_pressure_term(-25.6, 0.2324, -1.409, -5.13, 0.0794)),
        .phosphoric_1 = from_seawater_scale *
                        fast_exp(log_phosphoric_1 +
                                 compute_pressure_term(-14.51, 0.1211, -0.321, -2.67, 0.0427)),
        .phosphoric_2 =
            from_seawater_scale *
            fast_exp(log_phosphoric_2 + compute_pressure_term(-23.12, 0.1758, -2.647, -5.15, 0.09)),
        .phosphoric_3 = from_seawater_scale *
                        fast_exp(log_phosphoric_3 +
                                 compute_pressure_term(-26.57, 0.202, -3.042, -4.08, 0.0714)),
        .silicic =
            (has_silicic_constant ? from_seawater_scale * water_fraction : from_seawater_scale) *
            fast_exp(log_silicic + compute_pressure_term(-29.48, 0.1622, -2.608, -2.84, 0)),
        .hydrofluoric = hydrofluoric,
        .bisulphate = bisulphate,
        .total_borate = chlorinity * Real(0.0002414 / 10.811), // Lee et al. (2010)
        .total_sulphate = sulphate,
        .total_fluoride = fluoride,
        .free_per_total = free_per_total};
  }

  /// The saturation state [Ca] [CO3] / K_sp, with the solubility product of Mucci (1983).
  BAROCLINE_INLINE Value compute_calcite_saturation(const Value& carbonate) const {
    const Value log10_product = sum_fit(
        evaluate_polynomial(root_salinity_, -171.9065, -0.77712, -0.07711, 0.0041249) +
            evaluate_polynomial(root_salinity_, -0.077993, 0.0028426) * kelvin_,
        evaluate_polynomial(root_salinity_, 2839.319, 178.34), Real(71.595 / std::numbers::ln10));
    return compute_saturation_state(carbonate, log10_product, -48.76);
  }
  BAROCLINE_INLINE Value compute_aragonite_saturation(const Value& carbonate) const {
    const Value log10_product = sum_fit(
        evaluate_polynomial(root_salinity_, -171.945, -0.068393, -0.10018, 0.0059415) +
            evaluate_polynomial(root_salinity_, -0.077993, 0.0017276) * kelvin_,
        evaluate_polynomial(root_salinity_, 2903.293, 88.135), Real(71.595 / std::numbers::ln10));
    return compute_saturation_state(carbonate, log10_product, -46);
  }

private:
  /// a + b / T + c ln T
  BAROCLINE_INLINE Value sum_fit(const Value& a, const Value& b, const Value& c) const {
    return fma(c, log_kelvin_, fma(b, inverse_kelvin_, a));
  }

  /// ln(K_P / K_0) = (-dV + dK P / 2) P / (R T) (Millero 1995). The changes of molar volume and of
  /// compressibility are dV = v0 + v1 t + v2 t^2 / 1000 and dK = (k0 + k1 t) / 1000.
  BAROCLINE_INLINE Value compute_pressure_term(double v0, double v1, double v2, double k0,
                                               double k1) const {
    constexpr double gas_constant = 83.14472; // cm3 bar / (mol K)
    return fma(evaluate_polynomial(celsius_, k0 * 0.5e-3, k1 * 0.5e-3), bars_,
               evaluate_polynomial(celsius_, -v0, -v1, -v2 * 1e-3)) *
           (bars_ * inverse_kelvin_ * Real(1 / gas_constant));
  }

  BAROCLINE_INLINE Value compute_saturation_state(const Value& carbonate,
                                                  const Value& log10_product,
                                                  double volume_change) const {
    const Value calcium = salinity_ * Real(0.02128 / 40.078 / 1.80655);
    return calcium * carbonate *
           fast_exp(-(ln10 * log10_product +
                      compute_pressure_term(volume_change, 0.5304, 0, -11.76, 0.3692)));
  }

  Value celsius_, kelvin_, inverse_kelvin_, log_kelvin_, salinity_, root_salinity_, bars_;
};

} // namespace barocline::ocean::bfm
