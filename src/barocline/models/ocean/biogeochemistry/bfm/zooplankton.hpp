#pragma once
// Grazing by the four zooplankton groups, and their metabolism (Vichi et al. 2007). In the
// equations, C is the predator's carbon and f_T its temperature factor.

#include <barocline/models/ocean/biogeochemistry/bfm/cell.hpp>

namespace barocline::ocean::bfm {

template <class Cell> class Zooplankton {
  using Value = typename Cell::Value;
  using Real = typename Cell::Real;

  static constexpr bool is_mesozooplankton(int predator) {
    return predator < mesozooplankton_count;
  }
  /// Mesozooplankton eat no bacteria, and microzooplankton no mesozooplankton.
  static constexpr bool can_graze(int predator, int prey) {
    if (is_mesozooplankton(predator)) return prey != bacteria_group;
    return prey < first_zooplankton_group || prey >= first_microzooplankton_group;
  }

public:
  /// The carbon that a prey loses, and the part of it whose calcite survives digestion.
  struct Loss {
    Value carbon, undissolved_carbon;
  };

  BAROCLINE_INLINE explicit Zooplankton(Cell& cell) : cell_(cell) {
    repeat_unrolled<zooplankton_count>(
        [&](auto predator) BAROCLINE_LAMBDA { compute_clearance<decltype(predator)::value>(); });
  }

  /// Transfers the grazed part of the living group `prey` to its predators.
  template <int prey> BAROCLINE_INLINE Loss graze(const OrganicMatter<Value>& biomass) {
    Loss loss{Real(0), Real(0)};
    repeat_unrolled<zooplankton_count>([&](auto constant) BAROCLINE_LAMBDA {
      constexpr int predator = decltype(constant)::value,
                    group = first_zooplankton_group + predator;
      if constexpr (can_graze(predator, prey)) {
        const auto& p = cell_.parameters.zooplankton[predator];
        const OrganicFlux<Value> flux =
            make_flux(biomass, clearance_[predator] * compute_available_food<predator, prey>());
        if constexpr (prey != group)
          cell_.transfer_matter(get_carbon_tracer(prey), get_carbon_tracer(group), flux);
        ingestion_[predator] = ingestion_[predator] + flux;
        loss = {loss.carbon + flux.carbon,
                fma(Value(p.calcite_preservation), flux.carbon, loss.undissolved_carbon)};
      }
    });
    return loss;
  }

  /// Adds the predation on zooplankton, and all their losses. The other groups are grazed first.
  BAROCLINE_INLINE void add_fluxes() {
    std::array<OrganicMatter<Value>, zooplankton_count> biomass;
    repeat_unrolled<zooplankton_count>([&](auto index) BAROCLINE_LAMBDA {
      constexpr int group = first_zooplankton_group + decltype(index)::value;
      biomass[index] = cell_.read_biomass(group);
      graze<group>(biomass[index]);
    });
    repeat_unrolled<zooplankton_count>([&](auto constant) BAROCLINE_LAMBDA {
      constexpr int index = decltype(constant)::value;
      if constexpr (is_mesozooplankton(index)) add_mesozooplankton_losses<index>(biomass[index]);
      else add_microzooplankton_losses<index>(biomass[index]);
    });
  }

private:
  /// The prey's carbon times the preference. Microzooplankton spare a prey that is scarce.
  template <int predator, int prey> BAROCLINE_INLINE Value compute_available_food() const {
    const auto& p = cell_.parameters.zooplankton[predator];
    const Value carbon = cell_.tracers[get_carbon_tracer(prey)];
    const Value food = p.preferences[prey] * carbon;
    if constexpr (is_mesozooplankton(predator)) return food;
    else return food * compute_saturation(carbon, p.feeding_threshold);
  }

  /// The ingestion is the type II response r_max f_T C F / (F + K) to the total food F. For
  /// mesozooplankton, K is r_max divided by the search volume. The clearance is ingestion / F.
  template <int predator> BAROCLINE_INLINE void compute_clearance() {
    const auto& p = cell_.parameters.zooplankton[predator];
    Value food(0);
    repeat_unrolled<group_count>([&](auto constant) BAROCLINE_LAMBDA {
      constexpr int prey = decltype(constant)::value;
      if constexpr (can_graze(predator, prey))
        food = food + compute_available_food<predator, prey>();
    });
    const Value response = is_mesozooplankton(predator)
                               ? compute_saturation(p.search_volume * food, p.max_ingestion_rate)
                               : compute_saturation(food, p.food_half_saturation);
    temperature_factors_[predator] = cell_.compute_temperature_factor(p.temperature_coefficient);
    clearance_[predator] =
        p.max_ingestion_rate * temperature_factors_[predator] *
        cell_.read_reactant(get_carbon_tracer(first_zooplankton_group + predator)) *
        (response * reciprocal(food + Real(small_value)));
    ingestion_[predator] = {Real(0), Real(0), Real(0)};
  }

  BAROCLINE_INLINE void excrete_nutrients(int carbon, const Value& nitrogen,
                                          const Value& phosphorus) {
    cell_.transfer_nitrogen(carbon + Constituent::nitrogen, tracer::ammonium, nitrogen);
    cell_.sink.add_flux(carbon + Constituent::phosphorus, tracer::phosphate, phosphorus);
  }

  /// Mesozooplankton assimilate food at their optimal quotas. The scarcest element relative to
  /// their current composition sets the growth, and the excess of the others is released.
  template <int index>
  BAROCLINE_INLINE void add_mesozooplankton_losses(const OrganicMatter<Value>& biomass) {
    constexpr int carbon = get_carbon_tracer(first_zooplankton_group + index);
    const auto& p = cell_.parameters.zooplankton[index];
    const OrganicFlux<Value>& ingestion = ingestion_[index];
    const Value active_carbon = temperature_factors_[index] * biomass.carbon;
    const Value oxygen_factor =
        compute_cubic_saturation(cell_.tracers[tracer::oxygen], p.oxygen_half_saturation);
    const Value basal_respiration = p.basal_respiration * active_carbon;
    cell_.respire_carbon(carbon, (Real(1) - p.assimilation - p.egestion) * ingestion.carbon +
                                     basal_respiration);

    const Value assimilated = p.assimilation * ingestion.carbon;
    const Value nitrogen = (Real(1) - p.egestion) * ingestion.nitrogen;
    const Value phosphorus = (Real(1) - p.egestion) * ingestion.phosphorus;
    const auto is_p_scarcer =
        phosphorus * biomass.nitrogen_quota <= nitrogen * biomass.phosphorus_quota;
    const Value demand = assimilated + Real(small_value);
    const auto is_p_limited =
        logical_and(is_p_scarcer, phosphorus < biomass.phosphorus_quota * demand);
    const auto is_n_limited =
        logical_and(!is_p_scarcer, nitrogen < biomass.nitrogen_quota * demand);
    const Value growth =
        min(assimilated,
            select(is_p_limited, phosphorus * p.inverse_phosphorus_quota,
                   select(is_n_limited, nitrogen * p.inverse_nitrogen_quota, assimilated)));
    const OrganicFlux<Value> turnover = make_flux(biomass, basal_respiration * oxygen_factor);
    excrete_nutrients(
        carbon,
        turnover.nitrogen +
            select(is_n_limited, Value(0), get_positive_part(nitrogen - p.nitrogen_quota * growth)),
        turnover.phosphorus + select(is_p_limited, Value(0),
                                     get_positive_part(phosphorus - p.phosphorus_quota * growth)));

    // The mortality is m C^n + m_O (1 - f_O) f_T C.
    const Value crowding = p.mortality_exponent == 2
                               ? biomass.carbon * biomass.carbon
                               : fast_pow(biomass.carbon, p.mortality_exponent);
    const Value mortality =
        p.mortality * crowding + p.hypoxic_mortality * (Real(1) - oxygen_factor) * active_carbon;
    OrganicFlux<Value> particulate = ingestion * p.egestion + make_flux(biomass, mortality);
    particulate.carbon = particulate.carbon + (assimilated - growth);
    cell_.transfer_matter(carbon, tracer::detritus, particulate);
  }

  /// Microzooplankton excrete the nutrients that exceed their optimal quotas of the net growth.
  template <int index>
  BAROCLINE_INLINE void add_microzooplankton_losses(const OrganicMatter<Value>& biomass) {
    constexpr int carbon = get_carbon_tracer(first_zooplankton_group + index);
    const auto& p = cell_.parameters.zooplankton[index];
    const OrganicFlux<Value>& ingestion = ingestion_[index];
    const Value basal_respiration =
        p.basal_respiration * temperature_factors_[index] * biomass.carbon;
    cell_.respire_carbon(carbon, (Real(1) - p.assimilation - p.egestion) * ingestion.carbon +
                                     basal_respiration);

    const Value oxygen_factor =
        compute_saturation(cell_.tracers[tracer::oxygen], p.oxygen_half_saturation);
    const Value mortality =
        (p.hypoxic_mortality * (Real(1) - oxygen_factor) + p.mortality) * biomass.carbon;
    OrganicFlux<Value> egested = ingestion * p.egestion;
    egested.carbon = egested.carbon * (Real(1) - p.assimilation);
    cell_.release_matter(carbon, egested + make_flux(biomass, mortality));

    const Value growth = p.assimilation * ingestion.carbon;
    const OrganicFlux<Value> supply =
        ingestion * (Real(1) - p.egestion) + make_flux(biomass, basal_respiration);
    // The weight is 1, except that there is no excretion without growth.
    const Value weight = growth * reciprocal(growth + Real(small_value));
    excrete_nutrients(carbon,
                      get_positive_part(supply.nitrogen * weight - p.nitrogen_quota * growth),
                      get_positive_part(supply.phosphorus * weight - p.phosphorus_quota * growth));
  }

  Cell& cell_;
  std::array<Value, zooplankton_count> temperature_factors_, clearance_;
  std::array<OrganicFlux<Value>, zooplankton_count> ingestion_;
};

} // namespace barocline::ocean::bfm
