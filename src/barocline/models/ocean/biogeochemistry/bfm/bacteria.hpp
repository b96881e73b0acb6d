#pragma once
// Aerobic and anaerobic bacteria, which decompose dissolved organic matter and detritus (Vichi et
// al. 2004). In the equations, C is their carbon, Q a quota and f_T their temperature factor.

#include <barocline/models/ocean/biogeochemistry/bfm/cell.hpp>

namespace barocline::ocean::bfm {

template <class Cell> class Bacteria {
  using Value = typename Cell::Value;
  using Real = typename Cell::Real;
  static constexpr int carbon = tracer::bacteria, nitrogen = carbon + Constituent::nitrogen,
                       phosphorus = carbon + Constituent::phosphorus;

public:
  BAROCLINE_INLINE explicit Bacteria(Cell& cell)
      : cell_(cell), p_(cell.parameters.bacteria), biomass_(cell.read_biomass(bacteria_group)),
        active_carbon_(cell.compute_temperature_factor(p_.temperature_coefficient) *
                       biomass_.carbon) {}

  /// Returns the anaerobic respiration, as the oxygen that it would need, in mmol/m3/d.
  BAROCLINE_INLINE Value add_fluxes() {
    const Value c = biomass_.carbon;
    if (p_.mortality != 0 || p_.crowding_mortality != 0)
      cell_.release_matter(carbon, make_flux(biomass_, p_.mortality * active_carbon_ +
                                                           p_.crowding_mortality * c * c));

    const OrganicFlux<Value> uptake = take_up_substrate();
    const Value aerobic_fraction =
        compute_cubic_saturation(cell_.tracers[tracer::oxygen], p_.oxygen_half_saturation);
    const Value anaerobic_fraction = Real(1) - aerobic_fraction;
    const Value respiration =
        (p_.activity_respiration + p_.anoxic_respiration * anaerobic_fraction) * uptake.carbon +
        p_.basal_respiration * active_carbon_;
    cell_.sink.add_flux(carbon, tracer::inorganic_carbon, respiration);
    const Value oxidant = respiration * Real(1 / carbon_molar_mass);
    cell_.oxygen_demand = fma(aerobic_fraction, oxidant, cell_.oxygen_demand);

    add_nutrient_fluxes(uptake, uptake.carbon - respiration);
    return anaerobic_fraction * oxidant;
  }

  BAROCLINE_INLINE const OrganicMatter<Value>& get_biomass() const { return biomass_; }

private:
  /// min(1, Q_N / Q_N,opt, Q_P / Q_P,opt), with the optimal quotas of the bacteria.
  BAROCLINE_INLINE Value compute_quality(const OrganicMatter<Value>& matter) const {
    return min(Value(1), min(matter.nitrogen_quota * p_.nitrogen.inverse_optimal_quota,
                             matter.phosphorus_quota * p_.phosphorus.inverse_optimal_quota));
  }

  /// Each substrate is available at a rate that depends on its quality. The total uptake is limited
  /// to r_max f_T C times the quality of the bacteria themselves.
  BAROCLINE_INLINE OrganicFlux<Value> take_up_substrate() {
    const OrganicMatter<Value> labile = cell_.read_matter(tracer::labile_matter, group_count);
    const OrganicMatter<Value> detritus = cell_.read_matter(tracer::detritus, group_count + 1);
    cell_.sink.set_diagnostic(diagnostic::detritus_silicon_quota,
                              cell_.tracers[tracer::detritus_silicon] * detritus.inverse_carbon);
    Value capacity = p_.max_uptake_rate * active_carbon_;
    Value labile_quality(1), detritus_quality(1);
    if (!is_selected(Cell::get_switch(p_.scheme, preset::bacteria_scheme),
                     BacteriaScheme::carbon_release)) {
      capacity = capacity * compute_quality(biomass_);
      labile_quality = compute_quality(labile);
      detritus_quality = compute_quality(detritus);
    }
    const Value labile_supply = (p_.rich_labile_uptake * labile_quality +
                                 p_.poor_labile_uptake * (Real(1) - labile_quality)) *
                                labile.carbon;
    const Value detritus_supply = p_.detritus_uptake * detritus_quality * detritus.carbon;
    const Value semilabile_supply = p_.semilabile_uptake * cell_.tracers[tracer::semilabile_carbon];
    const Value semirefractory_supply =
        p_.semirefractory_uptake * cell_.tracers[tracer::semirefractory_carbon];
    const Value supply = labile_supply + semilabile_supply + detritus_supply +
                         semirefractory_supply + Real(small_value);
    const Value total = min(capacity, supply);
    const Value fraction = total * reciprocal(supply);

    const OrganicFlux<Value> from_labile = make_flux(labile, fraction * labile_supply);
    const OrganicFlux<Value> from_detritus = make_flux(detritus, fraction * detritus_supply);
    cell_.transfer_matter(tracer::labile_matter, carbon, from_labile);
    cell_.transfer_matter(tracer::detritus, carbon, from_detritus);
    cell_.sink.add_flux(tracer::semilabile_carbon, carbon, fraction * semilabile_supply);
    cell_.sink.add_flux(tracer::semirefractory_carbon, carbon, fraction * semirefractory_supply);
    return {total, from_labile.nitrogen + from_detritus.nitrogen,
            from_labile.phosphorus + from_detritus.phosphorus};
  }

  /// The release that relaxes Q to Q_opt. If it is negative, the dissolved nutrient limits it.
  BAROCLINE_INLINE Value compute_relaxation(const BacterialNutrientParameters<Real>& nutrient,
                                            const Value& quota, int dissolved_tracer) const {
    const Value release = nutrient.relaxation * (quota - nutrient.optimal_quota) * biomass_.carbon;
    return select(
        release > Value(0), release,
        release * compute_saturation(cell_.tracers[dissolved_tracer], nutrient.half_saturation));
  }

  /// Exchanges inorganic nutrients, and releases carbon. `growth` is uptake less respiration.
  BAROCLINE_INLINE void add_nutrient_fluxes(const OrganicFlux<Value>& uptake, const Value& growth) {
    const auto& tracers = cell_.tracers;
    const Value c = biomass_.carbon;
    Value ammonium_release, phosphate_release;
    Value nitrate_uptake(0), semilabile_release(0), semirefractory_release(0);
    if (is_selected(Cell::get_switch(p_.scheme, preset::bacteria_scheme),
                    BacteriaScheme::nutrient_balance)) {
      // The substrate's nutrients in excess of Q_opt * growth are released. A deficit is taken up,
      // at up to affinity * concentration * C.
      const Value ammonium = tracers[tracer::ammonium];
      const Value max_nitrate =
          p_.nitrogen.affinity * c * tracers[tracer::nitrate] *
          (Real(1) - compute_saturation(ammonium, p_.nitrogen.half_saturation));
      const Value max_ammonium = p_.nitrogen.affinity * c * ammonium;
      const Value max_nitrogen = max_nitrate + max_ammonium;
      const Value nitrogen_excess = uptake.nitrogen - p_.nitrogen.optimal_quota * growth;
      const Value nitrogen_uptake = min(max_nitrogen, get_positive_part(-nitrogen_excess));
      const Value fraction = divide_safely(nitrogen_uptake, max_nitrogen);
      nitrate_uptake = fraction * max_nitrate;
      ammonium_release = get_positive_part(nitrogen_excess) - fraction * max_ammonium;
      phosphate_release = max(-(p_.phosphorus.affinity * c * tracers[tracer::phosphate]),
                              uptake.phosphorus - p_.phosphorus.optimal_quota * growth);
      // The growth that the nutrients cannot support at Q_min is released as carbon.
      semirefractory_release = get_positive_part(
          growth - min((uptake.nitrogen + nitrogen_uptake) * p_.nitrogen.inverse_min_quota,
                       (uptake.phosphorus + get_positive_part(-phosphate_release)) *
                           p_.phosphorus.inverse_min_quota));
    } else {
      ammonium_release = compute_relaxation(p_.nitrogen, biomass_.nitrogen_quota, tracer::ammonium);
      phosphate_release =
          compute_relaxation(p_.phosphorus, biomass_.phosphorus_quota, tracer::phosphate);
      if (is_selected(Cell::get_switch(p_.scheme, preset::bacteria_scheme),
                      BacteriaScheme::carbon_release)) {
        semilabile_release = p_.carbon_relaxation * (Real(1) - compute_quality(biomass_)) * c;
        semirefractory_release = (Real(1) - p_.activity_respiration) * p_.activity_respiration *
                                 p_.capsular_release * uptake.carbon;
      }
    }
    cell_.transfer_nitrogen(tracer::nitrate, nitrogen, nitrate_uptake);
    cell_.transfer_nitrogen(nitrogen, tracer::ammonium, ammonium_release);
    cell_.sink.add_flux(phosphorus, tracer::phosphate, phosphate_release);
    cell_.sink.add_flux(carbon, tracer::semilabile_carbon, semilabile_release);
    cell_.sink.add_flux(carbon, tracer::semirefractory_carbon, semirefractory_release);
  }

  Cell& cell_;
  const BacteriaParameters<Real>& p_;
  OrganicMatter<Value> biomass_;
  Value active_carbon_; ///< f_T C
};

} // namespace barocline::ocean::bfm
