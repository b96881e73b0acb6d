#pragma once
// BFM's parameters as the kernels use them. All rates are per day. parameter_table.cpp gives
// the key, the namelist entry, the unit and the description of each.
//
// Every member is a `Real`, including the options and flags, so that a change of precision is an
// element-wise conversion.

#include <barocline/core/values.hpp>
#include <barocline/models/ocean/biogeochemistry/bfm/tracers.hpp>

#include <array>

namespace barocline::ocean::bfm {

// The options have the numbers of BFM's namelists.
enum class Colimitation : std::uint8_t { geometric_mean, minimum, harmonic_mean };
enum class Exudation : std::uint8_t { all_labile = 1, activity_semilabile, all_semilabile };
enum class SilicateControl : std::uint8_t { external = 1, internal };
enum class ChlorophyllScheme : std::uint8_t {
  light_ratio = 1,
  nutrient_regulated,
  relaxation,
  stress_degradation
};
enum class BacteriaScheme : std::uint8_t { quota_relaxation = 1, nutrient_balance, carbon_release };

/// The switches of OGS's preset. A kernel in which they are constants is small enough for the
/// instruction cache of a GPU.
namespace preset {
inline constexpr bool has_balanced_growth = true, has_lysis = false;
inline constexpr auto colimitation = Colimitation::minimum;
inline constexpr auto exudation_scheme = Exudation::activity_semilabile;
inline constexpr auto chlorophyll_scheme = ChlorophyllScheme::nutrient_regulated;
inline constexpr auto silicate_control = SilicateControl::internal;
inline constexpr auto bacteria_scheme = BacteriaScheme::nutrient_balance;
} // namespace preset

template <class Real, class Option> BAROCLINE_INLINE bool is_selected(Real setting, Option option) {
  return setting == Real(static_cast<int>(option));
}

/// The uptake of one nutrient by a phytoplankton group. Quotas are in mmol/mg C.
template <class Real> struct NutrientParameters {
  Real affinity, min_quota, optimal_quota, storage_factor;
  Real max_quota, inverse_min_quota, inverse_quota_range; ///< derived
};

template <class Real> struct PhytoplanktonParameters {
  Real temperature_coefficient; ///< ln(Q10) / 10 K, as in all groups
  Real temperature_cutoff, max_growth_rate, basal_respiration, activity_respiration, exudation;
  Real max_stress_lysis, stress_half_saturation, crowding_lysis, crowding_half_saturation;
  Real exudation_scheme, has_balanced_growth, colimitation;
  NutrientParameters<Real> nitrogen, phosphorus;
  Real ammonium_inhibition;
  Real chlorophyll_scheme, light_affinity, max_chlorophyll_quota, chlorophyll_degradation,
      optimal_light_ratio, chlorophyll_relaxation;
  Real calcite_ratio, background_sinking, stress_sinking, sinking_threshold;
  Real light_affinity_per_growth_rate, has_lysis; ///< derived
};

template <class Real> struct SiliconParameters {
  Real control, half_saturation, contois_constant;
  NutrientParameters<Real> uptake;
};

template <class Real> struct ZooplanktonParameters {
  Real temperature_coefficient, max_ingestion_rate, basal_respiration, assimilation, egestion;
  Real mortality, hypoxic_mortality, oxygen_half_saturation;
  Real nitrogen_quota, phosphorus_quota, calcite_preservation;
  std::array<Real, group_count> preferences;
  Real search_volume, mortality_exponent;                ///< of mesozooplankton
  Real food_half_saturation, feeding_threshold;          ///< of microzooplankton
  Real inverse_nitrogen_quota, inverse_phosphorus_quota; ///< derived
};

template <class Real> struct BacterialNutrientParameters {
  Real affinity, half_saturation, min_quota, optimal_quota, relaxation;
  Real inverse_min_quota, inverse_optimal_quota; ///< derived
};

template <class Real> struct BacteriaParameters {
  Real scheme, temperature_coefficient, oxygen_half_saturation, mortality, crowding_mortality;
  Real rich_labile_uptake, poor_labile_uptake, semilabile_uptake, semirefractory_uptake,
      detritus_uptake, max_uptake_rate;
  Real activity_respiration, anoxic_respiration, basal_respiration;
  Real carbon_relaxation, capsular_release;
  BacterialNutrientParameters<Real> nitrogen, phosphorus;
};

template <class Real> struct ChemistryParameters {
  Real nitrogen_temperature_coefficient, nitrification_rate, oxygen_half_saturation;
  Real denitrification_rate, reduction_half_saturation, reference_mineralisation, reoxidation_rate;
  Real silica_temperature_coefficient, silica_dissolution_rate;
  Real reduction_per_oxygen, oxygen_per_nitrification, oxygen_per_denitrification;
  Real calcite_dissolution_rate, calcite_dissolution_order, alkalinity_per_nitrogen;
  Real air_pressure, co2_flux_factor;
  /// The fraction of each constituent of lysed or egested matter that is dissolved.
  std::array<Real, 3> dissolved_fractions;
  Real semirefractory_decay_depth;
  Real oxygen_per_reduction, denitrification_per_mineralisation; ///< derived
};

template <class Real> struct SinkingParameters {
  Real detritus_speed, calcite_speed, bottom_phytoplankton_speed, bottom_flux;
  Real first_closed_level; ///< the sea floor retains everything in this level and below
  Real speed_factor;       ///< derived: 1, or that plus the rounding error of OGSTM's 1/86400
};

template <class Real> struct LightParameters {
  Real has_diurnal_cycle;
  Real par_per_shortwave, pi; ///< derived, as OGSTM rounds both to single precision
};

template <class Real> struct Parameters {
  std::array<PhytoplanktonParameters<Real>, phytoplankton_count> phytoplankton;
  SiliconParameters<Real> silicon;
  std::array<ZooplanktonParameters<Real>, zooplankton_count> zooplankton;
  BacteriaParameters<Real> bacteria;
  ChemistryParameters<Real> chemistry;
  SinkingParameters<Real> sinking;
  LightParameters<Real> light;
  Real has_corrections;
};

} // namespace barocline::ocean::bfm
