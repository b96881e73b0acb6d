#pragma once
// What the processes of BFM share while they compute the fluxes of one cell.

#include <barocline/models/ocean/biogeochemistry/bfm/diagnostics.hpp>
#include <barocline/models/ocean/biogeochemistry/bfm/kinetics.hpp>
#include <barocline/models/ocean/biogeochemistry/bfm/parameters.hpp>

namespace barocline::ocean::bfm {

/// The ionic charge of ammonium or nitrate, and 0 for any other tracer.
constexpr int get_charge(int nitrogen_tracer) {
  if (nitrogen_tracer == tracer::ammonium) return 1;
  return nitrogen_tracer == tracer::nitrate ? -1 : 0;
}

/// The physical conditions of a cell.
template <class Value> struct Conditions {
  Value temperature; ///< in degrees Celsius
  Value salinity;
  Value density;      ///< in situ, in kg/m3
  Value par;          ///< instantaneous, at the cell centre, in umol photons/m2/s
  Value depth;        ///< of the cell centre in m, and also the pressure in dbar
  Value thickness;    ///< in m
  Value depth_factor; ///< on the decay of semi-refractory carbon
  Value wind;         ///< in m/s
  Value ice;          ///< area fraction
  Value air_co2;      ///< mole fraction in dry air, in ppm
  Value ph_guess;
  Value activity;    ///< 1, or 0 where the case switches the reactions off
  Value bottom_flux; ///< the fraction of the sinking flux that crosses the sea floor
  /// The upper bound on the gas transfer velocity that keeps a time step stable, in m/d.
  Value max_transfer_velocity;
  Mask<Value> is_surface, is_bottom;
};

/// The carbon of a pool of organic matter in mg/m3, and its quotas in mmol/mg C.
template <class Value> struct OrganicMatter {
  Value carbon, inverse_carbon, nitrogen_quota, phosphorus_quota;
};

/// A flux of organic matter: carbon in mg/m3/d, and the nutrients in mmol/m3/d.
template <class Value> struct OrganicFlux {
  Value carbon, nitrogen, phosphorus;

  BAROCLINE_INLINE OrganicFlux operator+(const OrganicFlux& other) const {
    return {carbon + other.carbon, nitrogen + other.nitrogen, phosphorus + other.phosphorus};
  }
  BAROCLINE_INLINE OrganicFlux operator*(const Value& factor) const {
    return {carbon * factor, nitrogen * factor, phosphorus * factor};
  }
};

/// Returns the flux that has the composition of `matter`.
template <class Value>
BAROCLINE_INLINE OrganicFlux<Value> make_flux(const OrganicMatter<Value>& matter,
                                              const Value& carbon_flux) {
  return {carbon_flux, carbon_flux * matter.nitrogen_quota, carbon_flux * matter.phosphorus_quota};
}

/// With `has_preset_switches`, the switches of `parameters` must equal those of `preset`.
template <bool has_preset_switches, class ValueType, class Tracers, class Sink> struct Cell {
  using Value = ValueType;
  using Real = ScalarType<Value>;

  const Parameters<Real>& parameters;
  const Tracers& tracers;
  const Conditions<Value>& conditions;
  Sink& sink;

  Value diatom_temperature_factor =
      evaluate_q10_law(parameters.phytoplankton[0].temperature_coefficient);
  /// The sums over all processes of oxygen consumption in mmol/m3/d, and of calcite formation in
  /// mg C/m3/d. Each is one flux, so a lack of oxygen limits no flux of carbon or nitrogen.
  Value oxygen_demand = Real(0), calcification = Real(0);
  /// The sums over the phytoplankton, in mg C/m3/d.
  Value gross_production = Real(0), phytoplankton_respiration = Real(0);

  template <class Option>
  BAROCLINE_INLINE static Real get_switch(Real setting, Option preset_value) {
    return has_preset_switches ? Real(static_cast<int>(preset_value)) : setting;
  }

  /// Q10^((T - 10) / 10), where `coefficient` is ln(Q10) / 10.
  BAROCLINE_INLINE Value evaluate_q10_law(Real coefficient) const {
    return fast_exp(coefficient * (conditions.temperature - Real(10)));
  }
  /// As `evaluate_q10_law`. Most groups have the Q10 of the diatoms, and share their factor.
  BAROCLINE_INLINE Value compute_temperature_factor(Real coefficient) const {
    if (coefficient == parameters.phytoplankton[0].temperature_coefficient)
      return diatom_temperature_factor;
    return evaluate_q10_law(coefficient);
  }

  /// Every rate is proportional to one concentration that is read by this function.
  BAROCLINE_INLINE Value read_reactant(int index) const {
    return tracers[index] * conditions.activity;
  }

  /// `pool` is a carbon tracer, and `pool_index` its offset in the series of quota diagnostics.
  BAROCLINE_INLINE OrganicMatter<Value> read_matter(int pool, int pool_index) {
    const Value inverse = reciprocal(tracers[pool] + Real(small_value));
    const OrganicMatter<Value> matter{tracers[pool], inverse,
                                      tracers[pool + Constituent::nitrogen] * inverse,
                                      tracers[pool + Constituent::phosphorus] * inverse};
    sink.set_diagnostic(diagnostic::nitrogen_quota + pool_index, matter.nitrogen_quota);
    sink.set_diagnostic(diagnostic::phosphorus_quota + pool_index, matter.phosphorus_quota);
    return matter;
  }
  BAROCLINE_INLINE OrganicMatter<Value> read_biomass(int group) {
    OrganicMatter<Value> biomass = read_matter(get_carbon_tracer(group), group);
    biomass.carbon = read_reactant(get_carbon_tracer(group));
    return biomass;
  }

  /// `from` and `to` are the carbon tracers of two pools.
  BAROCLINE_INLINE void transfer_matter(int from, int to, const OrganicFlux<Value>& flux) {
    sink.add_flux(from, to, flux.carbon);
    sink.add_flux(from + Constituent::nitrogen, to + Constituent::nitrogen, flux.nitrogen);
    sink.add_flux(from + Constituent::phosphorus, to + Constituent::phosphorus, flux.phosphorus);
  }

  /// Divides dead or egested matter between labile dissolved matter and detritus.
  BAROCLINE_INLINE void release_matter(int from, const OrganicFlux<Value>& flux) {
    const auto& fractions = parameters.chemistry.dissolved_fractions;
    const OrganicFlux<Value> dissolved{flux.carbon * fractions[0], flux.nitrogen * fractions[1],
                                       flux.phosphorus * fractions[2]};
    transfer_matter(from, tracer::labile_matter, dissolved);
    transfer_matter(from, tracer::detritus,
                    {flux.carbon - dissolved.carbon, flux.nitrogen - dissolved.nitrogen,
                     flux.phosphorus - dissolved.phosphorus});
  }

  /// A flux that changes the alkalinity by `alkalinity_yield` times its rate.
  BAROCLINE_INLINE void add_flux_with_alkalinity(int from, int to, const Value& rate,
                                                 Real alkalinity_yield) {
    sink.add_reaction(
        rate, std::array<Term<Value>, 3>{
                  {{from, Real(-1)}, {to, Real(1)}, {tracer::alkalinity, alkalinity_yield}}});
  }

  /// A flux from or to nitrate or ammonium. Alkalinity follows ammonium minus nitrate.
  BAROCLINE_INLINE void transfer_nitrogen(int from, int to, const Value& rate) {
    const int yield = get_charge(to) - get_charge(from);
    add_flux_with_alkalinity(from, to, rate,
                             Real(yield) * parameters.chemistry.alkalinity_per_nitrogen);
  }

  /// Aerobic respiration of the carbon tracer `from`, with one O2 for each C.
  BAROCLINE_INLINE void respire_carbon(int from, const Value& rate) {
    sink.add_flux(from, tracer::inorganic_carbon, rate);
    oxygen_demand = fma(rate, Value(Real(1 / carbon_molar_mass)), oxygen_demand);
  }
};

} // namespace barocline::ocean::bfm
