#pragma once
// The air-sea exchange of O2 and CO2: F = k (1 - ice) (saturation - concentration).

#include <barocline/models/ocean/biogeochemistry/bfm/cell.hpp>
#include <barocline/models/ocean/biogeochemistry/bfm/gas_properties.hpp>

namespace barocline::ocean::bfm {

inline constexpr double hectopascals_per_atm = 1013.25;

/// k (1 - ice), in m/d.
template <class Value>
BAROCLINE_INLINE Value compute_exchange_velocity(const Conditions<Value>& conditions,
                                                 const Value& schmidt_number) {
  return compute_transfer_velocity(conditions.wind, schmidt_number) *
         (ScalarType<Value>(1) - conditions.ice) * conditions.activity;
}

template <class Cell> BAROCLINE_INLINE void add_oxygen_exchange(Cell& cell) {
  using Value = typename Cell::Value;
  const auto& conditions = cell.conditions;
  if (!any(conditions.is_surface) && !cell.sink.is_requested(diagnostic::oxygen_saturation) &&
      !cell.sink.is_requested(diagnostic::relative_oxygen_saturation))
    return;
  const Value oxygen = cell.tracers[tracer::oxygen];
  const Value saturation = compute_oxygen_saturation(conditions.temperature, conditions.salinity);
  const Value velocity = min(
      conditions.max_transfer_velocity,
      compute_exchange_velocity(conditions, compute_oxygen_schmidt_number(conditions.temperature)));
  cell.sink.add_surface_flux(tracer::oxygen, velocity * (saturation - oxygen));
  cell.sink.set_diagnostic(diagnostic::oxygen_saturation, saturation);
  cell.sink.set_diagnostic(diagnostic::relative_oxygen_saturation, oxygen * reciprocal(saturation));
}

/// `co2` is the concentration of dissolved CO2 in mol/kg.
template <class Cell, class Value = typename Cell::Value>
BAROCLINE_INLINE void add_co2_exchange(Cell& cell, const Value& co2) {
  using Real = typename Cell::Real;
  const auto& conditions = cell.conditions;
  Value partial_pressure(0); // in atm
  Value flux(0);             // in mmol/m2/d
  if (any(conditions.is_surface)) {
    const auto& p = cell.parameters.chemistry;
    const ScaledTemperature<Value> t(conditions.temperature);
    const Value air_pressure = p.air_pressure * Real(1 / hectopascals_per_atm);
    partial_pressure = Real(1e-6) * conditions.air_co2 *
                       (air_pressure - compute_vapour_pressure(t, conditions.salinity));
    // BFM compares a saturation per litre with a concentration per kilogram.
    const Value solubility = cell.parameters.has_corrections != 0
                                 ? compute_co2_solubility(t, conditions.salinity)
                                 : compute_co2_solubility_per_litre(t, conditions.salinity);
    const Value saturation = solubility * partial_pressure *
                             compute_fugacity_coefficient(t, air_pressure, partial_pressure);
    flux =
        compute_exchange_velocity(conditions, compute_co2_schmidt_number(conditions.temperature)) *
        (saturation - co2) * conditions.density * Real(1000);
    cell.sink.add_surface_flux(tracer::inorganic_carbon,
                               p.co2_flux_factor * Real(carbon_molar_mass) * flux);
  }
  cell.sink.set_diagnostic(diagnostic::air_co2_pressure,
                           select(conditions.is_surface, partial_pressure * Real(1e6), Value(0)));
  cell.sink.set_diagnostic(diagnostic::co2_flux, select(conditions.is_surface, flux, Value(0)));
}

} // namespace barocline::ocean::bfm
