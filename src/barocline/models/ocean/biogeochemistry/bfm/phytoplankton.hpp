#pragma once
// Phytoplankton with variable quotas of nitrogen, phosphorus, chlorophyll and, in diatoms, silicon
// (Vichi et al. 2007). In the equations, C is the group's carbon and Q a quota.

#include <barocline/models/ocean/biogeochemistry/bfm/sinking.hpp>

namespace barocline::ocean::bfm {

/// The processes of the phytoplankton group `index`, from 0 for P1.
template <int index, class Cell> class Phytoplankton {
  using Value = typename Cell::Value;
  using Real = typename Cell::Real;
  using Nutrient = NutrientParameters<Real>;
  static constexpr int group = first_phytoplankton_group + index, carbon = get_carbon_tracer(group),
                       nitrogen = carbon + Constituent::nitrogen,
                       phosphorus = carbon + Constituent::phosphorus,
                       chlorophyll = carbon + Constituent::chlorophyll;
  static constexpr bool is_diatom = carbon == tracer::diatoms;

public:
  BAROCLINE_INLINE explicit Phytoplankton(Cell& cell)
      : cell_(cell), p_(cell.parameters.phytoplankton[index]), biomass_(cell.read_biomass(group)),
        chlorophyll_quota_(cell.tracers[chlorophyll] * biomass_.inverse_carbon) {
    if constexpr (is_diatom)
      silicon_quota_ = cell.tracers[tracer::diatom_silicon] * biomass_.inverse_carbon;
    compute_limitation();
    compute_specific_rates();
  }

  BAROCLINE_INLINE void add_fluxes() {
    add_growth();
    add_chlorophyll_turnover();
    if constexpr (is_diatom) add_silicate_uptake();
    compute_calcite_ratio();
    if (Cell::get_switch(p_.has_lysis, preset::has_lysis) != 0) add_lysis();
    set_phytoplankton_sinking(cell_, index, total_limitation_);
    cell_.sink.set_diagnostic(diagnostic::chlorophyll_quota + index, chlorophyll_quota_);
    cell_.sink.set_diagnostic(diagnostic::light_limitation + index, light_limitation_);
    if constexpr (is_diatom)
      cell_.sink.set_diagnostic(diagnostic::diatom_silicon_quota, silicon_quota_);
  }

  /// Removes the chlorophyll and silicon that go with a loss of carbon by grazing.
  BAROCLINE_INLINE void add_grazing_loss(const Value& carbon_flux) {
    cell_.sink.add_flux(chlorophyll, external, carbon_flux * chlorophyll_quota_);
    release_silicon(carbon_flux);
  }

  BAROCLINE_INLINE const OrganicMatter<Value>& get_biomass() const { return biomass_; }
  /// The calcite that accompanies a unit of organic carbon; valid after `add_fluxes`.
  BAROCLINE_INLINE const Value& get_calcite_ratio() const { return calcite_ratio_; }

private:
  /// (Q - Q_min) / (Q_opt - Q_min), limited to (0, 1].
  BAROCLINE_INLINE static Value compute_quota_limitation(const Nutrient& nutrient,
                                                         const Value& quota) {
    return min(Value(1), max(Value(Real(small_value)),
                             (quota - nutrient.min_quota) * nutrient.inverse_quota_range));
  }

  BAROCLINE_INLINE Value compute_silicon_limitation() const {
    const auto& silicon = cell_.parameters.silicon;
    if (is_selected(Cell::get_switch(silicon.control, preset::silicate_control),
                    SilicateControl::internal))
      return compute_quota_limitation(silicon.uptake, silicon_quota_);
    const Value silicate = cell_.tracers[tracer::silicate];
    return divide_safely(silicate, silicate + silicon.half_saturation +
                                       silicon.contois_constant * biomass_.carbon * silicon_quota_);
  }

  BAROCLINE_INLINE void compute_limitation() {
    const Value n = compute_quota_limitation(p_.nitrogen, biomass_.nitrogen_quota);
    const Value p = compute_quota_limitation(p_.phosphorus, biomass_.phosphorus_quota);
    if (is_selected(Cell::get_switch(p_.colimitation, preset::colimitation), Colimitation::minimum))
      nutrient_limitation_ = min(n, p);
    else if (is_selected(Cell::get_switch(p_.colimitation, preset::colimitation),
                         Colimitation::geometric_mean))
      nutrient_limitation_ = sqrt(n * p);
    else nutrient_limitation_ = Real(2) * n * (p * reciprocal(n + p));

    temperature_factor_ = get_positive_part(
        cell_.compute_temperature_factor(p_.temperature_coefficient) - p_.temperature_cutoff);
    light_saturated_rate_ = p_.max_growth_rate * temperature_factor_;
    total_limitation_ = nutrient_limitation_;
    if constexpr (is_diatom) {
      const Value silicon_limitation = compute_silicon_limitation();
      light_saturated_rate_ = light_saturated_rate_ * silicon_limitation;
      total_limitation_ = min(total_limitation_, silicon_limitation);
    }
    // f_E = 1 - exp(-E / E_k), where E_k = mu_max / (alpha Q_chl).
    irradiance_ = max(Value(Real(small_value)), cell_.conditions.par) * Real(seconds_per_day);
    light_limitation_ =
        Real(1) - fast_exp(-(chlorophyll_quota_ * p_.light_affinity_per_growth_rate * irradiance_));
  }

  /// Nitrogen and phosphorus do not limit photosynthesis; the carbon in excess of them is exuded.
  BAROCLINE_INLINE void compute_specific_rates() {
    photosynthesis_ = light_saturated_rate_ * light_limitation_;
    activity_exudation_ = p_.exudation * photosynthesis_;
    Value retained = photosynthesis_ - activity_exudation_;
    if (Cell::get_switch(p_.has_balanced_growth, preset::has_balanced_growth) == 0) {
      stress_exudation_ = retained * (Real(1) - nutrient_limitation_);
      retained = retained - stress_exudation_;
    }
    if (Cell::get_switch(p_.has_lysis, preset::has_lysis) != 0)
      lysis_ = divide_safely(Value(p_.max_stress_lysis * p_.stress_half_saturation),
                             nutrient_limitation_ + p_.stress_half_saturation) +
               p_.crowding_lysis * compute_saturation(biomass_.carbon, p_.crowding_half_saturation);
    activity_respiration_ = p_.activity_respiration * retained;
    basal_respiration_ = p_.basal_respiration * temperature_factor_;
    assimilation_ = retained - activity_respiration_;
    net_rate_ = assimilation_ - basal_respiration_ - lysis_;
  }

  /// The carbon growth that a nutrient supports at its minimum quota, from the maximum uptake and
  /// 5% of the reserve: (U_max + 0.05 G max(0, Q - Q_min)) / Q_min, with the gross production G.
  BAROCLINE_INLINE static Value compute_supported_growth(const Nutrient& nutrient,
                                                         const Value& quota,
                                                         const Value& max_uptake,
                                                         const Value& gross_production) {
    return fma(Real(0.05) * gross_production, get_positive_part(quota - nutrient.min_quota),
               max_uptake) *
           nutrient.inverse_min_quota;
  }

  /// The uptake that sustains the growth at Q_max, and relaxes Q to it. It is negative if the quota
  /// is in excess.
  BAROCLINE_INLINE Value compute_uptake(const Nutrient& nutrient, const Value& quota,
                                        const Value& max_uptake) const {
    const Value adaptation_rate =
        Cell::get_switch(p_.has_balanced_growth, preset::has_balanced_growth) != 0
            ? max(Value(Real(0.05)), net_rate_)
            : p_.max_growth_rate * temperature_factor_;
    return min(max_uptake, fma(adaptation_rate * biomass_.carbon, nutrient.max_quota - quota,
                               nutrient.max_quota * growth_));
  }

  BAROCLINE_INLINE void add_growth() {
    auto& sink = cell_.sink;
    const Value c = biomass_.carbon;
    const Value gross_production = photosynthesis_ * c;
    const Value respiration = (activity_respiration_ + basal_respiration_) * c;
    sink.add_reaction(gross_production,
                      std::array<Term<Value>, 3>{{{tracer::inorganic_carbon, Real(-1)},
                                                  {carbon, Real(1)},
                                                  {tracer::oxygen, Real(1 / carbon_molar_mass)}}});
    cell_.respire_carbon(carbon, respiration);
    cell_.gross_production = cell_.gross_production + gross_production;
    cell_.phytoplankton_respiration = cell_.phytoplankton_respiration + respiration;

    // The maximum uptake is affinity * concentration * C, and ammonium inhibits that of nitrate.
    const Value ammonium = cell_.tracers[tracer::ammonium];
    const Value max_nitrate = p_.nitrogen.affinity * c * cell_.tracers[tracer::nitrate] *
                              p_.ammonium_inhibition *
                              reciprocal(ammonium + (p_.ammonium_inhibition + Real(small_value)));
    const Value max_ammonium = p_.nitrogen.affinity * c * ammonium;
    const Value max_nitrogen = max_nitrate + max_ammonium;
    const Value max_phosphate = p_.phosphorus.affinity * c * cell_.tracers[tracer::phosphate];

    const Value net_production = get_positive_part(net_rate_ * c);
    growth_ = net_production;
    if (Cell::get_switch(p_.has_balanced_growth, preset::has_balanced_growth) != 0)
      growth_ = min(growth_, min(compute_supported_growth(p_.nitrogen, biomass_.nitrogen_quota,
                                                          max_nitrogen, gross_production),
                                 compute_supported_growth(p_.phosphorus, biomass_.phosphorus_quota,
                                                          max_phosphate, gross_production)));
    add_exudation(net_production - growth_);
    cell_.sink.set_diagnostic(diagnostic::specific_net_production + index,
                              growth_ * biomass_.inverse_carbon);

    // A negative uptake is released as labile dissolved matter.
    const Value n_uptake = compute_uptake(p_.nitrogen, biomass_.nitrogen_quota, max_nitrogen);
    const Value fraction =
        get_positive_part(n_uptake) * reciprocal(max_nitrogen + Real(small_value));
    cell_.transfer_nitrogen(tracer::nitrate, nitrogen, fraction * max_nitrate);
    cell_.transfer_nitrogen(tracer::ammonium, nitrogen, fraction * max_ammonium);
    sink.add_flux(nitrogen, tracer::labile_matter + Constituent::nitrogen,
                  get_positive_part(-n_uptake));
    const Value p_uptake = compute_uptake(p_.phosphorus, biomass_.phosphorus_quota, max_phosphate);
    sink.add_flux(tracer::phosphate, phosphorus, get_positive_part(p_uptake));
    sink.add_flux(phosphorus, tracer::labile_matter + Constituent::phosphorus,
                  get_positive_part(-p_uptake));
  }

  /// `excess_carbon` is the net production that the nutrients do not support.
  BAROCLINE_INLINE void add_exudation(const Value& excess_carbon) {
    const bool is_activity_only =
        is_selected(Cell::get_switch(p_.exudation_scheme, preset::exudation_scheme),
                    Exudation::activity_semilabile);
    const Value exudation =
        (is_activity_only ? activity_exudation_ : activity_exudation_ + stress_exudation_) *
        biomass_.carbon;
    if (is_selected(Cell::get_switch(p_.exudation_scheme, preset::exudation_scheme),
                    Exudation::all_labile))
      cell_.sink.add_flux(carbon, tracer::labile_matter, exudation);
    else cell_.sink.add_flux(carbon, tracer::semilabile_carbon, exudation + excess_carbon);
    cell_.sink.set_diagnostic(diagnostic::exudation + index,
                              is_activity_only ? exudation : Value(0));
  }

  BAROCLINE_INLINE void add_silicate_uptake() {
    const auto& silicon = cell_.parameters.silicon;
    const Value c = biomass_.carbon;
    const Value uptake =
        is_selected(Cell::get_switch(silicon.control, preset::silicate_control),
                    SilicateControl::internal)
            ? compute_uptake(silicon.uptake, silicon_quota_,
                             silicon.uptake.affinity * c * cell_.tracers[tracer::silicate])
            : silicon.uptake.optimal_quota * c *
                  get_positive_part(photosynthesis_ - basal_respiration_);
    cell_.sink.add_flux(tracer::silicate, tracer::diatom_silicon, uptake);
  }

  BAROCLINE_INLINE void release_silicon(const Value& carbon_flux) {
    if constexpr (is_diatom)
      cell_.sink.add_flux(tracer::diatom_silicon, tracer::detritus_silicon,
                          carbon_flux * silicon_quota_);
  }

  /// Chlorophyll is synthesised in proportion to the ratio of the realised photosynthesis to the
  /// light that the cells absorb, alpha Chl E.
  BAROCLINE_INLINE void add_chlorophyll_turnover() {
    const Value c = biomass_.carbon, chl = c * chlorophyll_quota_;
    const Value light_supply = p_.light_affinity * irradiance_;
    Value synthesis, degradation;
    if (is_selected(Cell::get_switch(p_.chlorophyll_scheme, preset::chlorophyll_scheme),
                    ChlorophyllScheme::nutrient_regulated)) {
      synthesis = nutrient_limitation_ * growth_ *
                  divide_safely(photosynthesis_, light_supply * chlorophyll_quota_);
      // A net loss of carbon also removes the chlorophyll in excess of the maximum quota.
      degradation =
          max(p_.chlorophyll_degradation * (Real(1) - nutrient_limitation_), lysis_) * chl +
          get_positive_part(basal_respiration_ - assimilation_) *
              get_positive_part(chl - p_.max_chlorophyll_quota * c);
    } else {
      const bool relaxes =
          is_selected(Cell::get_switch(p_.chlorophyll_scheme, preset::chlorophyll_scheme),
                      ChlorophyllScheme::relaxation);
      const Value realised = (relaxes ? assimilation_ : p_.max_growth_rate * light_limitation_) * c;
      const Value ratio =
          min(Value(1), divide_safely(realised, light_supply * (chl + Real(small_value))));
      synthesis = ratio * assimilation_ * c;
      degradation = lysis_ * chl;
      if (relaxes) {
        const Value optimum = p_.optimal_light_ratio * p_.max_growth_rate * c *
                              reciprocal(light_supply + Real(small_value));
        degradation = degradation + basal_respiration_ * chl +
                      p_.chlorophyll_relaxation * get_positive_part(chl - optimum);
      } else if (is_selected(Cell::get_switch(p_.chlorophyll_scheme, preset::chlorophyll_scheme),
                             ChlorophyllScheme::stress_degradation)) {
        synthesis = ratio * growth_;
        degradation = chl * (p_.chlorophyll_degradation *
                                 get_positive_part(p_.stress_half_saturation - total_limitation_) +
                             basal_respiration_ * reciprocal(irradiance_ + Real(1)));
      }
    }
    cell_.sink.add_flux(external, chlorophyll, p_.max_chlorophyll_quota * synthesis - degradation);
  }

  /// The ratio of calcite to organic carbon lies between 0.02 and 0.8 in a calcifying group.
  BAROCLINE_INLINE void compute_calcite_ratio() {
    if (p_.calcite_ratio > 0)
      calcite_ratio_ =
          max(Value(Real(0.02)),
              min(Value(Real(0.8)),
                  p_.calcite_ratio * total_limitation_ * temperature_factor_ *
                      compute_saturation(biomass_.carbon, p_.crowding_half_saturation)));
    cell_.sink.set_diagnostic(diagnostic::calcite_ratio + index, calcite_ratio_);
  }

  /// The structural part of the lysed cells, min(Q_min / Q), becomes detritus; the rest dissolves.
  BAROCLINE_INLINE void add_lysis() {
    const Value structural_fraction = min(
        Value(1),
        min(p_.nitrogen.min_quota * reciprocal(biomass_.nitrogen_quota + Real(small_value)),
            p_.phosphorus.min_quota * reciprocal(biomass_.phosphorus_quota + Real(small_value))));
    const OrganicFlux<Value> lysed = make_flux(biomass_, lysis_ * biomass_.carbon);
    const OrganicFlux<Value> particulate = lysed * structural_fraction;
    cell_.transfer_matter(carbon, tracer::detritus, particulate);
    cell_.transfer_matter(carbon, tracer::labile_matter, lysed * (Real(1) - structural_fraction));
    release_silicon(lysed.carbon);
    cell_.calcification = fma(calcite_ratio_, particulate.carbon, cell_.calcification);
  }

  Cell& cell_;
  const PhytoplanktonParameters<Real>& p_;
  OrganicMatter<Value> biomass_;
  Value chlorophyll_quota_, silicon_quota_{}, calcite_ratio_{};
  Value irradiance_{}, temperature_factor_{}, light_limitation_{};
  Value nutrient_limitation_{}; ///< by nitrogen and phosphorus
  Value total_limitation_{};    ///< also by silicon
  /// The rates per unit of carbon. `assimilation_` is the photosynthesis less exudation and
  /// activity respiration; `net_rate_` also subtracts basal respiration and lysis.
  Value light_saturated_rate_{}, photosynthesis_{}, activity_exudation_{}, stress_exudation_{},
      activity_respiration_{}, basal_respiration_{}, lysis_{}, assimilation_{}, net_rate_{};
  Value growth_{}; ///< the net production that is retained, in mg C/m3/d
};

} // namespace barocline::ocean::bfm
