#pragma once
// The redox reactions of nitrogen and sulphur (Vichi et al. 2004), the dissolution of silica, and
// the decay of semi-refractory carbon.

#include <barocline/models/ocean/biogeochemistry/bfm/cell.hpp>

namespace barocline::ocean::bfm {

/// `anaerobic_respiration` is that of the bacteria, as oxygen in mmol/m3/d. It produces reduction
/// equivalents, which denitrification and oxygen consume.
template <class Cell, class Value = typename Cell::Value>
BAROCLINE_INLINE void add_redox_reactions(Cell& cell, const Value& anaerobic_respiration) {
  const auto& p = cell.parameters.chemistry;
  const Value oxygen = cell.tracers[tracer::oxygen];
  const Value reduced = cell.read_reactant(tracer::reduction_equivalents);
  const Value temperature_factor =
      cell.compute_temperature_factor(p.nitrogen_temperature_coefficient);
  const Value oxygen_factor = compute_saturation(oxygen, p.oxygen_half_saturation);

  const Value nitrification = p.nitrification_rate * temperature_factor * oxygen_factor *
                              cell.read_reactant(tracer::ammonium);
  const Value denitrification = p.denitrification_per_mineralisation * temperature_factor *
                                compute_saturation(reduced, p.reduction_half_saturation) *
                                anaerobic_respiration * cell.tracers[tracer::nitrate];
  cell.transfer_nitrogen(tracer::ammonium, tracer::nitrate, nitrification);
  cell.transfer_nitrogen(tracer::nitrate, tracer::dinitrogen, denitrification);

  // Denitrification consumes reduction equivalents only where they exceed the oxygen.
  const Value production = p.reduction_per_oxygen * anaerobic_respiration;
  const Value reoxidation = p.reoxidation_rate * oxygen_factor * reduced;
  const Value nitrate_oxidation =
      select(reduced * p.oxygen_per_reduction > oxygen,
             p.reduction_per_oxygen * p.oxygen_per_denitrification * denitrification, Value(0));
  cell.sink.add_flux(external, tracer::reduction_equivalents,
                     production - reoxidation - nitrate_oxidation);
  cell.oxygen_demand = cell.oxygen_demand + p.oxygen_per_nitrification * nitrification +
                       p.oxygen_per_reduction * reoxidation;

  cell.sink.set_diagnostic(diagnostic::anaerobic_mineralisation, production);
  cell.sink.set_diagnostic(diagnostic::nitrification, nitrification);
  cell.sink.set_diagnostic(diagnostic::denitrification, denitrification);
}

template <class Cell> BAROCLINE_INLINE void add_silica_dissolution(Cell& cell) {
  const auto& p = cell.parameters.chemistry;
  cell.sink.add_flux(tracer::detritus_silicon, tracer::silicate,
                     p.silica_dissolution_rate *
                         cell.compute_temperature_factor(p.silica_temperature_coefficient) *
                         cell.read_reactant(tracer::detritus_silicon));
}

/// The factor f (1 - z / Z) on the decay of semi-refractory carbon at the depth z. f is 1 down to
/// 1000 m, 0.25 below that, and 0 from 2000 m.
template <class Value>
BAROCLINE_INLINE Value compute_depth_factor(const Value& depth, ScalarType<Value> decay_depth) {
  using Real = ScalarType<Value>;
  const Value step = select(depth <= Value(1000), Value(1),
                            select(depth < Value(2000), Value(Real(0.25)), Value(0)));
  return step * get_positive_part(Real(1) - depth * reciprocal(decay_depth));
}

template <class Cell> BAROCLINE_INLINE void add_semirefractory_decay(Cell& cell) {
  constexpr double lifetime = 200 * 365; // days
  cell.respire_carbon(tracer::semirefractory_carbon,
                      typename Cell::Real(1 / lifetime) * cell.conditions.depth_factor *
                          cell.read_reactant(tracer::semirefractory_carbon));
}

} // namespace barocline::ocean::bfm
