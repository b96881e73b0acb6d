#include <barocline/models/ocean/biogeochemistry/bfm/config.hpp>

#include <barocline/io/input/field_input.hpp>
#include <barocline/models/ocean/mesh/expression_variables.hpp>

#include <fmt/format.h>
#include <numbers>
#include <utility>

namespace barocline::ocean::bfm {
namespace {

io::Schema make_general_keys() {
  using enum io::Type;
  return {
      {.name = "biology.bfm.namelists",
       .type = path,
       .help = "Directory of BFM's five namelist files, such as Pelagic_Ecology.nml. Without it, "
               "the parameters are those of the preset OGS_PELAGIC."},
      {.name = "biology.bfm.corrections",
       .type = flag,
       .fallback = "true",
       .help = "Whether the known defects of BFM and OGSTM are corrected. If false, the results "
               "reproduce OGSTM's, with its coupling of the reactions to the transport."},
      {.name = "biology.bfm.diurnal_cycle",
       .type = flag,
       .fallback = "true",
       .help = "Whether forcing.light is a daily mean, which BFM distributes over the hours from "
               "06:00 to 18:00. Set it to false if the forcing resolves day and night."},
      {.name = "biology.bfm.ogstm_floor",
       .type = flag,
       .fallback = "true",
       .help = "Without corrections, whether concentrations <= 0 become 1e-11 after each step; "
               "lsnu in OGSTM."},
      {.name = "biology.bfm.ogstm_level_count",
       .type = integer,
       .range = {1},
       .help = "The number of mesh levels in OGSTM. Without corrections, nothing crosses the sea "
               "floor in the last two of them."}};
}

io::Schema make_input_keys() {
  io::Schema keys{
      {.name = "biology.bfm.extinction",
       .unit = "1/m",
       .fallback = "0.06",
       .help = "Extinction coefficient of PAR, for the whole water column; kextfact in OGSTM."},
      {.name = "biology.bfm.co2_air",
       .unit = "ppm",
       .fallback = "400",
       .help = "Mole fraction of CO2 in dry air."},
      {.name = "biology.bfm.mask",
       .fallback = "1",
       .help = "Where it is 0, there are no reactions, and only detritus and calcite sink."},
      {.name = "biology.bfm.surface_factor",
       .fallback = "1",
       .help = "Factor on the light and the wind speed, as in OGSTM's sponge."}};
  io::Schema schema;
  for (io::Key& key : keys) {
    key.variables = surface_time_variables;
    key.range = io::non_negative;
    io::FieldInput::append_keys(schema, key);
  }
  return schema;
}

/// Returns the values of the parameter's key, if it is set.
std::optional<std::vector<double>> find_key_values(const io::Case& settings,
                                                   const TableEntry& parameter) {
  const io::Value* value = settings.find_value(parameter.key);
  if (value == nullptr) return {};
  if (const auto* flag = std::get_if<bool>(value)) return std::vector{*flag ? 1.0 : 0.0};
  if (const auto* option = std::get_if<std::int64_t>(value))
    return std::vector{static_cast<double>(*option)};
  if (const auto* number = std::get_if<double>(value)) return std::vector{*number};
  const auto& numbers = std::get<std::vector<double>>(*value);
  if (numbers.size() != parameter.targets.size())
    settings.reject(parameter.key, fmt::format("expected {} numbers, got {}",
                                               parameter.targets.size(), numbers.size()));
  for (const double number : numbers)
    if (const auto constraint = parameter.find_violation(number))
      settings.reject(parameter.key, fmt::format("expected {}, got {}", *constraint, number));
  return numbers;
}

/// `key` is that of the optimal quota, below biology.bfm.
void derive_nutrient(const io::Case& settings, std::string_view key,
                     NutrientParameters<double>& nutrient) {
  if (nutrient.optimal_quota <= nutrient.min_quota)
    settings.reject(fmt::format("{}{}", key_prefix, key),
                    fmt::format("expected more than the minimum quota {}, got {}",
                                nutrient.min_quota, nutrient.optimal_quota));
  nutrient.max_quota = nutrient.storage_factor * nutrient.optimal_quota;
  nutrient.inverse_min_quota = 1 / nutrient.min_quota;
  nutrient.inverse_quota_range = 1 / (nutrient.optimal_quota - nutrient.min_quota);
}

void derive_phytoplankton(const io::Case& settings, Parameters<double>& parameters) {
  for (PhytoplanktonParameters<double>& p : parameters.phytoplankton) {
    derive_nutrient(settings, "phytoplankton.optimal_nitrogen_quota", p.nitrogen);
    derive_nutrient(settings, "phytoplankton.optimal_phosphorus_quota", p.phosphorus);
    p.light_affinity_per_growth_rate = p.light_affinity / p.max_growth_rate;
    p.has_lysis = p.max_stress_lysis > 0 || p.crowding_lysis > 0 ? 1 : 0;
    if (p.has_balanced_growth != 0)
      p.exudation_scheme = std::to_underlying(Exudation::activity_semilabile);
  }
  SiliconParameters<double>& silicon = parameters.silicon;
  silicon.uptake.storage_factor = 1;
  if (is_selected(silicon.control, SilicateControl::internal))
    derive_nutrient(settings, "diatoms.optimal_silicon_quota", silicon.uptake);
}

/// Each scheme uses only some substrates.
void derive_bacteria(const io::Case& settings, BacteriaParameters<double>& p) {
  const bool is_balanced = is_selected(p.scheme, BacteriaScheme::nutrient_balance);
  if (!is_balanced) p.poor_labile_uptake = 0;
  if (is_selected(p.scheme, BacteriaScheme::quota_relaxation)) p.semilabile_uptake = 0;
  if (!is_selected(p.scheme, BacteriaScheme::carbon_release)) p.semirefractory_uptake = 0;
  for (const auto& [name, nutrient] :
       {std::pair{"nitrogen", &p.nitrogen}, {"phosphorus", &p.phosphorus}}) {
    if (is_balanced && nutrient->min_quota == 0)
      settings.reject(fmt::format("{}bacteria.min_{}_quota", key_prefix, name),
                      "expected a number > 0 in scheme 2, got 0");
    nutrient->inverse_min_quota = 1 / nutrient->min_quota;
    nutrient->inverse_optimal_quota = 1 / nutrient->optimal_quota;
  }
}

void derive_coupling(const io::Case& settings, Parameters<double>& parameters) {
  const bool has_corrections = settings.get<bool>("biology.bfm.corrections");
  parameters.has_corrections = has_corrections ? 1 : 0;
  // Half of the shortwave radiation is PAR, with 0.217 J per umol of photons.
  parameters.light = {.has_diurnal_cycle =
                          settings.get<bool>("biology.bfm.diurnal_cycle") ? 1.0 : 0.0,
                      .par_per_shortwave = has_corrections ? 0.5 / 0.217 : double{0.5F / 0.217F},
                      .pi = has_corrections ? std::numbers::pi : double{std::numbers::pi_v<float>}};
  parameters.sinking.speed_factor = has_corrections ? 1 : 86400 * double{1.0F / 3600.0F / 24.0F};
  const auto level_count = settings.find<std::int64_t>("biology.bfm.ogstm_level_count");
  parameters.sinking.first_closed_level =
      level_count && !has_corrections ? static_cast<double>(*level_count - 2) : HUGE_VAL;
}

} // namespace

io::Schema make_schema() {
  io::Schema schema = make_general_keys();
  schema.append_range(make_input_keys());
  Parameters<double> parameters{};
  for (const TableEntry& parameter : make_parameter_table(parameters))
    schema.push_back(parameter.make_key());
  return schema;
}

Config parse_config(const io::Case& settings) {
  Config config{.has_floor = settings.get<bool>("biology.bfm.ogstm_floor")};
  if (const auto directory = settings.find<std::string>("biology.bfm.namelists"))
    config.namelists.emplace(*directory);
  Parameters<double>& parameters = config.parameters;
  for (const TableEntry& parameter : make_parameter_table(parameters)) {
    if (const auto values = find_key_values(settings, parameter)) parameter.assign_values(*values);
    else if (config.namelists && !parameter.namelist_entry.empty())
      parameter.assign_values(config.namelists->read_values(parameter));
    else parameter.assign_values(parameter.preset);
  }

  derive_phytoplankton(settings, parameters);
  derive_bacteria(settings, parameters.bacteria);
  for (ZooplanktonParameters<double>& p : parameters.zooplankton) {
    p.inverse_nitrogen_quota = 1 / p.nitrogen_quota;
    p.inverse_phosphorus_quota = 1 / p.phosphorus_quota;
  }
  ChemistryParameters<double>& chemistry = parameters.chemistry;
  chemistry.oxygen_per_reduction = 1 / chemistry.reduction_per_oxygen;
  chemistry.denitrification_per_mineralisation =
      chemistry.denitrification_rate / chemistry.reference_mineralisation;
  derive_coupling(settings, parameters);
  return config;
}

} // namespace barocline::ocean::bfm
