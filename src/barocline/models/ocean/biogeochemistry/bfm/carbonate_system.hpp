#pragma once
// The pH and the species of inorganic carbon, and the formation and dissolution of calcite.

#include <barocline/models/ocean/biogeochemistry/bfm/equilibrium_constants.hpp>
#include <barocline/models/ocean/biogeochemistry/bfm/gas_exchange.hpp>

namespace barocline::ocean::bfm {

/// The total concentrations that determine the pH, in mol/kg.
template <class Value> struct AcidTotals {
  Value carbon, alkalinity, phosphate, silicate;
};

/// A function of [H+], and the negative of its derivative.
template <class Value> struct AlkalinityTerm {
  Value value, slope;

  BAROCLINE_INLINE AlkalinityTerm operator+(const AlkalinityTerm& other) const {
    return {value + other.value, slope + other.slope};
  }
};

/// The base of a monoprotic acid, total K / (K + h), or its acid counted negative.
template <bool counts_acid = false, class Value>
BAROCLINE_INLINE AlkalinityTerm<Value>
compute_monoprotic_term(const Value& total, const Value& constant, const Value& h) {
  const Value inverse = reciprocal(constant + h);
  const Value base = total * (constant * inverse);
  return {counts_acid ? -(total * (h * inverse)) : base, base * inverse};
}

/// The alkalinity at [H+] = `h`, minus `totals.alkalinity`.
template <class Value>
BAROCLINE_INLINE AlkalinityTerm<Value> compute_alkalinity_residual(const AcidConstants<Value>& k,
                                                                   const AcidTotals<Value>& totals,
                                                                   const Value& h) {
  using Real = ScalarType<Value>;
  const Value inverse_h = reciprocal(h);
  // For a polyprotic acid, the term is the mean charge of its species, and h times the slope is the
  // variance of the charge. The weights are relative to the fully protonated acid.
  const Value bicarbonate = k.carbonic_1 * inverse_h;
  const Value carbonate = bicarbonate * k.carbonic_2 * inverse_h;
  const Value inverse_carbon_sum = reciprocal(Real(1) + bicarbonate + carbonate);
  const Value carbon_charge = (bicarbonate + Real(2) * carbonate) * inverse_carbon_sum;
  const Value carbon_variance =
      (bicarbonate + Real(4) * carbonate) * inverse_carbon_sum - carbon_charge * carbon_charge;

  const Value first = k.phosphoric_1 * inverse_h, second = first * k.phosphoric_2 * inverse_h,
              third = second * k.phosphoric_3 * inverse_h;
  const Value inverse_phosphate_sum = reciprocal(Real(1) + first + second + third);
  // The zero level of alkalinity is H2PO4.
  const Value phosphate_charge = (second + Real(2) * third - Real(1)) * inverse_phosphate_sum;
  const Value phosphate_variance = (second + Real(4) * third + Real(1)) * inverse_phosphate_sum -
                                   phosphate_charge * phosphate_charge;

  const Value hydroxide = k.water * inverse_h;
  const AlkalinityTerm<Value> sum{
      totals.carbon * carbon_charge - totals.alkalinity + totals.phosphate * phosphate_charge +
          hydroxide - h * k.free_per_total,
      (totals.carbon * carbon_variance + totals.phosphate * phosphate_variance + hydroxide) *
              inverse_h +
          k.free_per_total};
  return sum + compute_monoprotic_term(k.total_borate, k.boric, h) +
         compute_monoprotic_term(totals.silicate, k.silicic, h) +
         compute_monoprotic_term<true>(k.total_sulphate, k.bisulphate, h) +
         compute_monoprotic_term<true>(k.total_fluoride, k.hydrofluoric, h);
}

/// Returns [H+] in mol/kg. The alkalinity is a convex, decreasing function of [H+], so Newton's
/// method converges from any positive guess, provided that the iterates stay positive. Each lane
/// stops after its own first step below the tolerance; its error is the square of that step.
template <class Value>
BAROCLINE_INLINE Value solve_hydrogen_ion(const AcidConstants<Value>& k,
                                          const AcidTotals<Value>& totals, Value h) {
  using Real = ScalarType<Value>;
  constexpr auto tolerance = Real(sizeof(Real) == sizeof(double) ? 1e-6 : 1e-3);
  constexpr int max_iteration_count = 60;
  Mask<Value> is_active = h > Value(0);
  BAROCLINE_NO_UNROLL
  for (int iteration = 0; iteration < max_iteration_count && any(is_active); ++iteration) {
    const AlkalinityTerm<Value> residual = compute_alkalinity_residual(k, totals, h);
    const Value step = residual.value * reciprocal(residual.slope);
    h = select(is_active, max(h + step, Real(0.25) * h), h);
    is_active = logical_and(is_active, abs(step) > tolerance * h);
  }
  return h;
}

/// Returns the concentration of dissolved CO2 in mol/kg.
template <class Value>
BAROCLINE_INLINE Value compute_dissolved_co2(const AcidConstants<Value>& k,
                                             const Value& total_carbon, const Value& h) {
  using Real = ScalarType<Value>;
  // BFM solves for the pH with the bisulphate constant on the free scale, but derives the species
  // from the alkalinity with it on the total scale. That changes them by about 1e-6.
  const Value sum = h + k.bisulphate;
  const Value alkalinity_shift =
      k.total_sulphate * k.total_sulphate * h * reciprocal(sum * (sum + k.total_sulphate));
  return h * (total_carbon * h * reciprocal(fma(h, h + k.carbonic_1, k.carbonic_1 * k.carbonic_2)) +
              alkalinity_shift * reciprocal(Real(2) * h + k.carbonic_1));
}

/// Sets the fugacity and the partial pressure of dissolved CO2, both at the pressure in situ.
template <class Cell, class Value = typename Cell::Value>
BAROCLINE_INLINE void set_co2_pressure_diagnostics(Cell& cell, const Value& co2) {
  using Real = typename Cell::Real;
  constexpr double co2_molar_volume = 32.3; // cm3/mol
  const ScaledTemperature<Value> t(cell.conditions.temperature);
  const Value pressure =
      (cell.parameters.chemistry.air_pressure + Real(100) * cell.conditions.depth) *
      Real(1 / hectopascals_per_atm);
  const Value surface_fugacity =
      co2 * reciprocal(compute_co2_solubility(t, cell.conditions.salinity));
  const Value fugacity =
      Real(1e6) * surface_fugacity *
      fast_exp((pressure - Real(1)) * t.inverse * Real(0.01 * co2_molar_volume / gas_constant_atm));
  cell.sink.set_diagnostic(diagnostic::co2_fugacity, fugacity);
  cell.sink.set_diagnostic(
      diagnostic::co2_pressure,
      fugacity * reciprocal(compute_fugacity_coefficient(t, pressure, surface_fugacity)));
}

/// The alkalinity of 1 mg of carbon in calcite, in mmol.
inline constexpr double alkalinity_per_calcite = 2 / carbon_molar_mass;

/// Calcite dissolves at the rate r max(0, 1 - Omega)^n.
template <class Cell, class Value = typename Cell::Value>
BAROCLINE_INLINE void add_calcite_dissolution(Cell& cell, const Value& saturation_state) {
  using Real = typename Cell::Real;
  const auto& p = cell.parameters.chemistry;
  const Value undersaturation = get_positive_part(Real(1) - saturation_state);
  Value rate = p.calcite_dissolution_rate * undersaturation * cell.read_reactant(tracer::calcite);
  BAROCLINE_NO_UNROLL
  for (int power = 1; Real(power) < p.calcite_dissolution_order; ++power)
    rate = rate * undersaturation;
  // In BFM, dissolution lowers the alkalinity.
  cell.add_flux_with_alkalinity(tracer::calcite, tracer::inorganic_carbon, rate,
                                Real(cell.parameters.has_corrections != 0
                                         ? alkalinity_per_calcite
                                         : -alkalinity_per_calcite));
}

/// Adds the dissolution of calcite and the exchange of CO2. Returns the pH.
template <class Cell, class Value = typename Cell::Value>
BAROCLINE_INLINE Value add_carbonate_fluxes(Cell& cell) {
  using Real = typename Cell::Real;
  const auto& conditions = cell.conditions;
  auto& sink = cell.sink;
  const Value to_molality = reciprocal(conditions.density) * Real(1e-3); // from mmol/m3
  const AcidTotals<Value> totals{
      cell.tracers[tracer::inorganic_carbon] * Real(1 / carbon_molar_mass) * to_molality,
      cell.tracers[tracer::alkalinity] * to_molality, cell.tracers[tracer::phosphate] * to_molality,
      cell.tracers[tracer::silicate] * to_molality};
  const Seawater<Value> seawater(conditions.temperature, conditions.salinity, conditions.depth);
  const AcidConstants<Value> k =
      seawater.compute_acid_constants(cell.parameters.has_corrections != 0);

  const Value ph_guess = max(Value(2), min(Value(12), conditions.ph_guess));
  const Value h = solve_hydrogen_ion(k, totals, fast_exp(-std::numbers::ln10_v<Real> * ph_guess));
  const Value ph = -std::numbers::log10e_v<Real> * fast_log(h);
  const Value inverse_h = reciprocal(h);
  const Value co2 = compute_dissolved_co2(k, totals.carbon, h);
  const Value bicarbonate = co2 * k.carbonic_1 * inverse_h;
  const Value carbonate = bicarbonate * k.carbonic_2 * inverse_h;
  const Value calcite_saturation = seawater.compute_calcite_saturation(carbonate);
  add_calcite_dissolution(cell, calcite_saturation);
  add_co2_exchange(cell, co2);

  constexpr auto to_micromoles = Real(1e6);
  sink.set_diagnostic(diagnostic::inorganic_carbon, totals.carbon * to_micromoles);
  sink.set_diagnostic(diagnostic::alkalinity, totals.alkalinity * to_micromoles);
  sink.set_diagnostic(diagnostic::ph, ph);
  sink.set_diagnostic(diagnostic::co2, co2 * to_micromoles);
  sink.set_diagnostic(diagnostic::bicarbonate, bicarbonate * to_micromoles);
  sink.set_diagnostic(diagnostic::carbonate, carbonate * to_micromoles);
  sink.set_diagnostic(diagnostic::calcite_saturation, calcite_saturation);
  if (sink.is_requested(diagnostic::aragonite_saturation))
    sink.set_diagnostic(diagnostic::aragonite_saturation,
                        seawater.compute_aragonite_saturation(carbonate));
  if (sink.is_requested(diagnostic::co2_fugacity) || sink.is_requested(diagnostic::co2_pressure))
    set_co2_pressure_diagnostics(cell, co2);
  return ph;
}

} // namespace barocline::ocean::bfm
