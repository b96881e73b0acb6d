#include <barocline/models/ocean/biogeochemistry/bfm/parameter_table.hpp>

#include <span>

namespace barocline::ocean::bfm {
namespace {

using enum ParameterKind;
constexpr io::Range fraction{0, 1};

void add_phytoplankton(TableBuilder& table, PhytoplanktonParameters<double>& p) {
  table.begin_section("phytoplankton", "phyto_parameters", phytoplankton_count);
  table.add_parameter(p.temperature_coefficient, "q10", "p_q10", "", io::positive, {2, 2, 2, 2},
                      "Q10 of growth and respiration.", q10);
  table.add_parameter(p.temperature_cutoff, "temperature_cutoff", "p_temp", "", io::non_negative,
                      {0, 0, 0.75, 0}, "Amount subtracted from the temperature factor.");
  table.add_parameter(p.max_growth_rate, "max_growth_rate", "p_sum", "1/d", io::positive,
                      {2.5, 3, 3.5, 1.5}, "Maximum photosynthetic rate at 10 degrees Celsius.");
  table.add_parameter(p.basal_respiration, "basal_respiration", "p_srs", "1/d", io::non_negative,
                      {0.1, 0.05, 0.1, 0.1}, "Basal respiration rate at 10 degrees Celsius.");
  table.add_parameter(p.activity_respiration, "activity_respiration", "p_pu_ra", "", fraction,
                      {0.1, 0.1, 0.2, 0.1},
                      "Respired fraction of the photosynthesis that is not exuded.");
  table.add_parameter(p.exudation, "exudation", "p_pu_ea", "", fraction, {0.05, 0.1, 0.1, 0.15},
                      "Exuded fraction of the photosynthesis.");
  table.add_parameter(p.exudation_scheme, "exudation_scheme", "p_switchDOC", "", {1, 3},
                      {2, 2, 2, 2},
                      "Destination of exudates: R1c (1), R2c without stress exudation (2), or R2c "
                      "(3). Balanced growth implies 2.",
                      option);
  table.add_parameter(
      p.has_balanced_growth, "balanced_growth", "p_netgrowth", "", fraction, {1, 1, 1, 1},
      "Whether the nutrient supply limits net growth, and the excess carbon goes to R2c.", flag);
  table.add_parameter(
      p.colimitation, "colimitation", "p_limnut", "", {0, 2}, {1, 1, 1, 1},
      "Combination of N and P limitation: geometric mean (0), minimum (1) or harmonic mean (2).",
      option);
  table.add_parameter(p.max_stress_lysis, "max_stress_lysis", "p_sdmo", "1/d", io::non_negative,
                      {0, 0, 0, 0}, "Maximum lysis rate under nutrient stress.");
  table.add_parameter(p.stress_half_saturation, "stress_half_saturation", "p_thdo", "",
                      io::non_negative, {0, 0, 0, 0},
                      "Nutrient limitation factor at which stress lysis is half its maximum.");
  table.add_parameter(p.crowding_lysis, "crowding_lysis", "p_seo", "1/d", io::non_negative,
                      {0, 0, 0, 0}, "Maximum lysis rate at high biomass.");
  table.add_parameter(p.crowding_half_saturation, "crowding_half_saturation", "p_sheo", "mg C/m3",
                      io::non_negative, {0, 0, 0, 100},
                      "Half-saturation biomass of that lysis and of calcification.");
  table.add_parameter(p.nitrogen.affinity, "nitrogen_affinity", "p_qun", "m3/mg C/d",
                      io::non_negative, {0.025, 0.025, 0.25, 0.025},
                      "Affinity for nitrate and ammonium.");
  table.add_parameter(p.nitrogen.min_quota, "min_nitrogen_quota", "p_qnlc", "mmol/mg C",
                      io::positive, {0.00687, 0.00687, 0.00687, 0.00687}, "Minimum N:C ratio.");
  table.add_parameter(p.nitrogen.optimal_quota, "optimal_nitrogen_quota", "p_qncPPY", "mmol/mg C",
                      io::positive, {0.0126, 0.0126, 0.0126, 0.0126},
                      "N:C ratio above which nitrogen is not limiting.");
  table.add_parameter(p.nitrogen.storage_factor, "nitrogen_storage", "p_xqn", "", io::positive,
                      {2, 2, 2, 2}, "Maximum N:C ratio divided by the optimal one.");
  table.add_parameter(p.ammonium_inhibition, "ammonium_inhibition", "p_lN4", "mmol/m3",
                      io::non_negative, {1, 0.5, 0.1, 1},
                      "Ammonium concentration that halves the nitrate uptake.");
  table.add_parameter(p.phosphorus.affinity, "phosphorus_affinity", "p_qup", "m3/mg C/d",
                      io::non_negative, {0.0025, 0.0025, 0.0025, 0.0025},
                      "Affinity for phosphate.");
  table.add_parameter(p.phosphorus.min_quota, "min_phosphorus_quota", "p_qplc", "mmol/mg C",
                      io::positive, {4.288e-4, 4.288e-4, 4.288e-4, 4.288e-4}, "Minimum P:C ratio.");
  table.add_parameter(p.phosphorus.optimal_quota, "optimal_phosphorus_quota", "p_qpcPPY",
                      "mmol/mg C", io::positive, {7.86e-4, 7.86e-4, 7.86e-4, 7.86e-4},
                      "P:C ratio above which phosphorus is not limiting.");
  table.add_parameter(p.phosphorus.storage_factor, "phosphorus_storage", "p_xqp", "", io::positive,
                      {2, 2, 2, 2}, "Maximum P:C ratio divided by the optimal one.");
  table.add_parameter(p.chlorophyll_scheme, "chlorophyll_scheme", "p_switchChl", "", {1, 4},
                      {2, 2, 2, 2},
                      "Chlorophyll turnover: regulated by light (1), also by nutrients (2), "
                      "relaxed to an optimum (3), or degraded under stress (4).",
                      option);
  table.add_parameter(p.light_affinity, "light_affinity", "p_alpha_chl", "mg C m2/mg Chl/umol",
                      io::non_negative, {1.38e-5, 4.6e-6, 1.52e-5, 6.8e-6},
                      "Initial slope of the photosynthesis-irradiance curve.");
  table.add_parameter(p.max_chlorophyll_quota, "max_chlorophyll_quota", "p_qlcPPY", "mg/mg C",
                      io::non_negative, {0.02, 0.02, 0.02, 0.02}, "Maximum Chl:C ratio.");
  table.add_parameter(p.chlorophyll_degradation, "chlorophyll_degradation", "p_sdchl", "1/d",
                      io::non_negative, {0.2, 0.2, 0.2, 0.2},
                      "Chlorophyll degradation rate under nutrient stress.");
  table.add_parameter(p.optimal_light_ratio, "optimal_light_ratio", "p_EpEk_or", "",
                      io::non_negative, {0, 0, 0, 0},
                      "Optimal ratio of PAR to its saturation value, in chlorophyll scheme 3.");
  table.add_parameter(p.chlorophyll_relaxation, "chlorophyll_relaxation", "p_tochl_relt", "1/d",
                      io::non_negative, {0, 0, 0, 0},
                      "Relaxation rate of excess chlorophyll, in chlorophyll scheme 3.");
  table.add_parameter(p.calcite_ratio, "calcite_ratio", "p_caco3r", "", io::non_negative,
                      {0, 0.3, 0, 0},
                      "Reference ratio of calcite to organic carbon; 0 for no calcification.");
  table.add_parameter(p.background_sinking, "background_sinking", "p_rPIm", "m/d", io::non_negative,
                      {0, 0, 0, 0}, "Sinking speed without nutrient stress.");
  table.add_parameter(p.stress_sinking, "stress_sinking", "p_res", "m/d", io::non_negative,
                      {5, 0, 0, 2.5}, "Increase of the sinking speed per unit of nutrient stress.");
  table.add_parameter(p.sinking_threshold, "sinking_threshold", "p_esNI", "", io::non_negative,
                      {0.7, 0.75, 0.75, 0.75},
                      "Nutrient limitation factor below which the sinking speed increases.");
}

void add_silicon(TableBuilder& table, SiliconParameters<double>& p) {
  table.begin_section("diatoms", "phyto_parameters", phytoplankton_count);
  table.add_parameter(p.control, "silicate_control", "p_switchSi", "", {1, 2}, {2},
                      "Limitation by dissolved silicate (1) or by the Si:C ratio (2).", option);
  table.add_parameter(p.half_saturation, "silicate_half_saturation", "p_chPs", "mmol/m3",
                      io::non_negative, {0.3}, "Half-saturation constant of control 1.");
  table.add_parameter(p.contois_constant, "contois_constant", "p_Contois", "", io::non_negative,
                      {0}, "Increase of that constant per unit of diatom silicon.");
  table.add_parameter(p.uptake.affinity, "silicon_affinity", "p_qus", "m3/mg C/d", io::non_negative,
                      {0.0025}, "Affinity for silicate in control 2.");
  table.add_parameter(p.uptake.min_quota, "min_silicon_quota", "p_qslc", "mmol/mg C",
                      io::non_negative, {0.007}, "Minimum Si:C ratio.");
  table.add_parameter(p.uptake.optimal_quota, "optimal_silicon_quota", "p_qscPPY", "mmol/mg C",
                      io::positive, {0.01}, "Optimal Si:C ratio.");
}

void add_mesozooplankton(TableBuilder& table, ZooplanktonParameters<double>& p) {
  table.begin_section("mesozooplankton", "mesozoo_parameters", mesozooplankton_count);
  table.add_parameter(p.temperature_coefficient, "q10", "p_q10", "", io::positive, {2, 2},
                      "Q10 of ingestion, respiration and hypoxic mortality.", q10);
  table.add_parameter(p.max_ingestion_rate, "max_ingestion_rate", "p_sum", "1/d", io::non_negative,
                      {2, 2}, "Maximum ingestion rate at 10 degrees Celsius.");
  table.add_parameter(p.search_volume, "search_volume", "p_vum", "m3/mg C/d", io::non_negative,
                      {0.008, 0.02}, "Specific search volume.");
  table.add_parameter(p.basal_respiration, "basal_respiration", "p_srs", "1/d", io::non_negative,
                      {0.01, 0.02}, "Basal respiration rate at 10 degrees Celsius.");
  table.add_parameter(p.assimilation, "assimilation", "p_puI", "", fraction, {0.6, 0.6},
                      "Assimilated fraction of the ingested carbon.");
  table.add_parameter(p.egestion, "egestion", "p_peI", "", fraction, {0.3, 0.35},
                      "Egested fraction of the ingestion.");
  table.add_parameter(p.mortality, "mortality", "p_sd", "1/d", io::non_negative, {0.02, 0.02},
                      "Specific mortality at a biomass of 1 mg C/m3.");
  table.add_parameter(p.mortality_exponent, "mortality_exponent", "p_sds", "", io::positive, {2, 2},
                      "Exponent of the biomass in the mortality.");
  table.add_parameter(p.hypoxic_mortality, "hypoxic_mortality", "p_sdo", "1/d", io::non_negative,
                      {0.01, 0.01}, "Additional mortality without oxygen.");
  table.add_parameter(p.oxygen_half_saturation, "oxygen_half_saturation", "p_clO2o", "mmol/m3",
                      io::non_negative, {30, 30},
                      "Oxygen concentration that halves that mortality.");
  table.add_parameter(p.nitrogen_quota, "nitrogen_quota", "p_qncMEZ", "mmol/mg C", io::positive,
                      {0.015, 0.015}, "Optimal N:C ratio.");
  table.add_parameter(p.phosphorus_quota, "phosphorus_quota", "p_qpcMEZ", "mmol/mg C", io::positive,
                      {0.00167, 0.00167}, "Optimal P:C ratio.");
  table.add_parameter(p.calcite_preservation, "calcite_preservation", "p_pecaco3", "", fraction,
                      {0.75, 0.75}, "Fraction of the ingested calcite that does not dissolve.");
  table.add_preferences(p, first_phytoplankton_group, phytoplankton_count,
                        "phytoplankton_preference", "p_paPPY", {0, 0, 0, 1, 1, 0.75, 0, 1});
  table.add_preferences(p, first_microzooplankton_group, microzooplankton_count,
                        "microzooplankton_preference", "p_paMIZ", {0, 0, 1, 0});
  table.add_preferences(p, first_zooplankton_group, mesozooplankton_count,
                        "mesozooplankton_preference", "p_paMEZ", {1, 1, 0, 1});
}

void add_microzooplankton(TableBuilder& table, ZooplanktonParameters<double>& p) {
  table.begin_section("microzooplankton", "microzoo_parameters", microzooplankton_count);
  table.add_parameter(p.temperature_coefficient, "q10", "p_q10", "", io::positive, {2, 2},
                      "Q10 of ingestion and respiration.", q10);
  table.add_parameter(p.max_ingestion_rate, "max_ingestion_rate", "p_sum", "1/d", io::non_negative,
                      {2, 5}, "Maximum ingestion rate at 10 degrees Celsius.");
  table.add_parameter(p.food_half_saturation, "food_half_saturation", "p_chuc", "mg C/m3",
                      io::non_negative, {30, 100}, "Half-saturation constant of the total food.");
  table.add_parameter(p.feeding_threshold, "feeding_threshold", "p_minfood", "mg C/m3",
                      io::non_negative, {50, 50}, "Biomass at which half of a prey is available.");
  table.add_parameter(p.basal_respiration, "basal_respiration", "p_srs", "1/d", io::non_negative,
                      {0.02, 0.02}, "Basal respiration rate at 10 degrees Celsius.");
  table.add_parameter(p.assimilation, "assimilation", "p_pu", "", fraction, {0.5, 0.3},
                      "Assimilated fraction of the ingested carbon.");
  table.add_parameter(
      p.egestion, "egestion", "p_pu_ea", "", fraction, {0.5, 0.5},
      "Egested fraction of the ingested nutrients, and of the unassimilated carbon.");
  table.add_parameter(p.mortality, "mortality", "p_sd", "1/d", io::non_negative, {0, 0},
                      "Specific mortality.");
  table.add_parameter(p.hypoxic_mortality, "hypoxic_mortality", "p_sdo", "1/d", io::non_negative,
                      {0.05, 0.05}, "Additional mortality without oxygen.");
  table.add_parameter(p.oxygen_half_saturation, "oxygen_half_saturation", "p_chro", "mmol/m3",
                      io::non_negative, {8, 8}, "Oxygen concentration that halves that mortality.");
  table.add_parameter(p.nitrogen_quota, "nitrogen_quota", "p_qncMIZ", "mmol/mg C", io::positive,
                      {0.0167, 0.0167}, "Optimal N:C ratio.");
  table.add_parameter(p.phosphorus_quota, "phosphorus_quota", "p_qpcMIZ", "mmol/mg C", io::positive,
                      {0.00185, 0.00185}, "Optimal P:C ratio.");
  table.add_parameter(p.calcite_preservation, "calcite_preservation", "p_pecaco3", "", fraction,
                      {0.5, 0.5}, "Fraction of the ingested calcite that does not dissolve.");
  table.add_preferences(p, bacteria_group, 1, "bacteria_preference", "p_paPBA", {0.1, 1});
  table.add_preferences(p, first_phytoplankton_group, phytoplankton_count,
                        "phytoplankton_preference", "p_paPPY", {0.7, 1, 0.1, 0.1, 0, 0.2, 1, 0});
  table.add_preferences(p, first_microzooplankton_group, microzooplankton_count,
                        "microzooplankton_preference", "p_paMIZ", {1, 1, 0, 0.2});
}

void add_bacteria(TableBuilder& table, BacteriaParameters<double>& p) {
  table.begin_section("bacteria", "pelbacteria_parameters");
  table.add_parameter(p.scheme, "scheme", "p_version", "", {1, 3}, {2},
                      "Nutrient exchange: quota relaxation (1), balance with growth (2), or "
                      "relaxation with carbon release (3).",
                      option);
  table.add_parameter(p.temperature_coefficient, "q10", "p_q10", "", io::positive, {2.95},
                      "Q10 of uptake, respiration and mortality.", q10);
  table.add_parameter(p.oxygen_half_saturation, "oxygen_half_saturation", "p_chdo", "mmol/m3",
                      io::non_negative, {30},
                      "Oxygen concentration at which half of the respiration is anaerobic.");
  table.add_parameter(p.mortality, "mortality", "p_sd", "1/d", io::non_negative, {0},
                      "Specific mortality at 10 degrees Celsius.");
  table.add_parameter(p.crowding_mortality, "crowding_mortality", "p_sd2", "m3/mg C/d",
                      io::non_negative, {0}, "Quadratic mortality coefficient.");
  table.add_parameter(p.max_uptake_rate, "max_uptake_rate", "p_sum", "1/d", io::non_negative,
                      {8.38}, "Maximum specific uptake at 10 degrees Celsius.");
  table.add_parameter(p.rich_labile_uptake, "rich_labile_uptake", "p_suhR1", "1/d",
                      io::non_negative, {0.5}, "Availability of nutrient-rich labile matter.");
  table.add_parameter(p.poor_labile_uptake, "poor_labile_uptake", "p_sulR1", "1/d",
                      io::non_negative, {0},
                      "Availability of nutrient-poor labile matter, in scheme 2.");
  table.add_parameter(p.semilabile_uptake, "semilabile_uptake", "p_suR2", "1/d", io::non_negative,
                      {0.25}, "Availability of semi-labile carbon, in schemes 2 and 3.");
  table.add_parameter(p.semirefractory_uptake, "semirefractory_uptake", "p_suR3", "1/d",
                      io::non_negative, {0},
                      "Availability of semi-refractory carbon, in scheme 3.");
  table.add_parameter(p.detritus_uptake, "detritus_uptake", "p_suR6", "1/d", io::non_negative,
                      {0.1}, "Availability of detritus.");
  table.add_parameter(p.activity_respiration, "activity_respiration", "p_pu_ra", "", fraction,
                      {0.6}, "Respired fraction of the uptake.");
  table.add_parameter(p.anoxic_respiration, "anoxic_respiration", "p_pu_ra_o", "", fraction, {0.2},
                      "Additional respired fraction without oxygen.");
  table.add_parameter(p.basal_respiration, "basal_respiration", "p_srs", "1/d", io::non_negative,
                      {0.01}, "Basal respiration rate at 10 degrees Celsius.");
  table.add_parameter(p.nitrogen.optimal_quota, "optimal_nitrogen_quota", "p_qncPBA", "mmol/mg C",
                      io::positive, {0.017}, "Optimal N:C ratio.");
  table.add_parameter(p.nitrogen.min_quota, "min_nitrogen_quota", "p_qlnc", "mmol/mg C",
                      io::non_negative, {0.0085}, "Minimum N:C ratio, in scheme 2.");
  table.add_parameter(p.nitrogen.affinity, "nitrogen_affinity", "p_qun", "m3/mg C/d",
                      io::non_negative, {0.05}, "Affinity for nitrate and ammonium, in scheme 2.");
  table.add_parameter(p.nitrogen.half_saturation, "ammonium_half_saturation", "p_chn", "mmol/m3",
                      io::non_negative, {0.05}, "Half-saturation constant of ammonium.");
  table.add_parameter(p.nitrogen.relaxation, "nitrogen_relaxation", "p_ruen", "1/d",
                      io::non_negative, {1},
                      "Relaxation rate of the N:C ratio, in schemes 1 and 3.");
  table.add_parameter(p.phosphorus.optimal_quota, "optimal_phosphorus_quota", "p_qpcPBA",
                      "mmol/mg C", io::positive, {0.0019}, "Optimal P:C ratio.");
  table.add_parameter(p.phosphorus.min_quota, "min_phosphorus_quota", "p_qlpc", "mmol/mg C",
                      io::non_negative, {9.5e-4}, "Minimum P:C ratio, in scheme 2.");
  table.add_parameter(p.phosphorus.affinity, "phosphorus_affinity", "p_qup", "m3/mg C/d",
                      io::non_negative, {0.005}, "Affinity for phosphate, in scheme 2.");
  table.add_parameter(p.phosphorus.half_saturation, "phosphate_half_saturation", "p_chp", "mmol/m3",
                      io::non_negative, {1},
                      "Half-saturation constant of phosphate, in schemes 1 and 3.");
  table.add_parameter(p.phosphorus.relaxation, "phosphorus_relaxation", "p_ruep", "1/d",
                      io::non_negative, {1},
                      "Relaxation rate of the P:C ratio, in schemes 1 and 3.");
  table.add_parameter(p.carbon_relaxation, "carbon_relaxation", "p_rec", "1/d", io::non_negative,
                      {1}, "Release rate of excess carbon, in scheme 3.");
  table.add_parameter(p.capsular_release, "capsular_release", "p_pu_ea_R3", "", fraction, {0},
                      "Factor on the release of semi-refractory carbon, in scheme 3.");
}

void add_chemistry(TableBuilder& table, ChemistryParameters<double>& p) {
  table.begin_section("chemistry", "pelchem_parameters");
  table.add_parameter(p.nitrogen_temperature_coefficient, "nitrogen_q10", "p_q10N4N3", "",
                      io::positive, {2.367}, "Q10 of nitrification and denitrification.", q10);
  table.add_parameter(p.nitrification_rate, "nitrification_rate", "p_sN4N3", "1/d",
                      io::non_negative, {0.01}, "Nitrification rate at 10 degrees Celsius.");
  table.add_parameter(p.oxygen_half_saturation, "oxygen_half_saturation", "p_clO2o", "mmol/m3",
                      io::non_negative, {10},
                      "Half-saturation constant of oxygen in nitrification and reoxidation.");
  table.add_parameter(
      p.denitrification_rate, "denitrification_rate", "p_sN3O4n", "1/d", io::non_negative, {0.35},
      "Denitrification rate at 10 degrees Celsius and the reference mineralisation.");
  table.add_parameter(p.reference_mineralisation, "reference_mineralisation", "p_rPAo",
                      "mmol O2/m3/d", io::positive, {1},
                      "Reference rate of anaerobic mineralisation.");
  table.add_parameter(p.reduction_half_saturation, "reduction_half_saturation", "p_clN6r",
                      "mmol/m3", io::non_negative, {1},
                      "Half-saturation constant of reduction equivalents in denitrification.");
  table.add_parameter(p.reoxidation_rate, "reoxidation_rate", "p_rOS", "1/d", io::non_negative,
                      {0.05}, "Reoxidation rate of reduction equivalents.");
  table.add_parameter(p.silica_temperature_coefficient, "silica_q10", "p_q10R6N5", "", io::positive,
                      {1.49}, "Q10 of silica dissolution.", q10);
  table.add_parameter(p.silica_dissolution_rate, "silica_dissolution_rate", "p_sR6N5", "1/d",
                      io::non_negative, {0.1},
                      "Dissolution rate of biogenic silica at 10 degrees Celsius.");
  table.add_parameter(p.semirefractory_decay_depth, "semirefractory_decay_depth", "", "m",
                      io::positive, {5000},
                      "Depth at which the linear depth factor on the decay of R3c would reach 0.");
  table.begin_section("chemistry", "param_parameters");
  table.add_parameter(p.reduction_per_oxygen, "reduction_per_oxygen", "p_qro", "", io::positive,
                      {0.5}, "Reduction equivalents per O2.", number, 0.5);
  table.add_parameter(p.oxygen_per_nitrification, "oxygen_per_nitrification", "p_qon_nitri", "",
                      io::non_negative, {2}, "O2 consumed per N that is nitrified.", number, 1.5);
  table.add_parameter(p.oxygen_per_denitrification, "oxygen_per_denitrification", "p_qon_dentri",
                      "", io::non_negative, {1.25}, "O2 equivalent of each N that is denitrified.",
                      number, 1.25);
  table.add_parameter(
      p.dissolved_fractions[0], "dissolved_carbon_fraction", "p_pe_R1c", "", fraction, {0.6},
      "Dissolved fraction of the carbon that bacteria and microzooplankton lose.", number, 0.6);
  table.add_parameter(p.dissolved_fractions[1], "dissolved_nitrogen_fraction", "p_pe_R1n", "",
                      fraction, {0.72}, "Dissolved fraction of the nitrogen that they lose.",
                      number, 0.72);
  table.add_parameter(p.dissolved_fractions[2], "dissolved_phosphorus_fraction", "p_pe_R1p", "",
                      fraction, {0.832}, "Dissolved fraction of the phosphorus that they lose.",
                      number, 0.832);
  table.begin_section("carbonate", "param_parameters");
  table.add_parameter(p.air_pressure, "air_pressure", "p_atm0", "hPa", {500, 1500}, {1013.25},
                      "Atmospheric pressure in the exchange of CO2.", number, 1013.25);
  table.begin_section("carbonate", "csys_parameters");
  table.add_parameter(p.calcite_dissolution_rate, "calcite_dissolution_rate", "p_kdca", "1/d",
                      io::non_negative, {10.9},
                      "Dissolution rate of calcite at a saturation state of 0.");
  table.add_parameter(p.calcite_dissolution_order, "calcite_dissolution_order", "p_nomega", "",
                      {1, 10}, {1}, "Exponent of the undersaturation in that rate.", option);
  table.add_parameter(p.alkalinity_per_nitrogen, "nitrogen_alkalinity", "CalcBioAlk", "", fraction,
                      {1}, "Whether the fluxes of nitrate and ammonium change the alkalinity.",
                      flag);
  table.add_parameter(p.co2_flux_factor, "co2_flux_factor", "Co2fluxfac", "", io::non_negative, {1},
                      "Factor on the air-sea flux of CO2.", number, 1);
}

void add_sinking(TableBuilder& table, SinkingParameters<double>& p) {
  table.begin_section("sinking", "settling_parameters");
  table.add_parameter(p.detritus_speed, "detritus", "", "m/d", io::non_negative, {3},
                      "Sinking speed of detritus; vsed in OGSTM.");
  table.add_parameter(p.calcite_speed, "calcite", "", "m/d", io::non_negative, {30},
                      "Sinking speed of calcite; vsedO5c in OGSTM.");
  table.add_parameter(p.bottom_flux, "bottom_flux", "", "", fraction, {0},
                      "Fraction of the sinking flux onto the sea floor that is removed. The rest "
                      "stays in the bottom cell.");
  table.add_parameter(p.bottom_phytoplankton_speed, "bottom_phytoplankton", "p_burvel_PI", "m/d",
                      io::non_negative, {0},
                      "Background sinking speed of phytoplankton in the bottom cell.");
}

} // namespace

std::vector<TableEntry> make_parameter_table(Parameters<double>& parameters) {
  TableBuilder table;
  for (auto& group : parameters.phytoplankton) add_phytoplankton(table, group);
  add_silicon(table, parameters.silicon);
  const std::span zooplankton(parameters.zooplankton);
  for (auto& group : zooplankton.first(mesozooplankton_count)) add_mesozooplankton(table, group);
  for (auto& group : zooplankton.last(microzooplankton_count)) add_microzooplankton(table, group);
  add_bacteria(table, parameters.bacteria);
  add_chemistry(table, parameters.chemistry);
  add_sinking(table, parameters.sinking);
  return std::move(table.entries);
}

} // namespace barocline::ocean::bfm
