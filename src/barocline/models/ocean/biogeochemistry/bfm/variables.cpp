#include <barocline/models/ocean/biogeochemistry/bfm/variables.hpp>

#include <barocline/core/text.hpp>
#include <barocline/models/ocean/biogeochemistry/bfm/sinking.hpp>

#include <fmt/format.h>

namespace barocline::ocean::bfm {
namespace {

/// The tracers <code><letter>, for each letter of `constituents`.
struct Pool {
  std::string_view code, constituents, description;
  double initial; ///< of the first tracer, in the preset
  int sinking_group = -1;
};

constexpr auto pools = std::to_array<Pool>({
    {"O2", "o", "dissolved oxygen", 300},
    {"N1", "p", "phosphate", 1},
    {"N3", "n", "nitrate", 5},
    {"N4", "n", "ammonium", 1},
    {"O4", "n", "dinitrogen from denitrification", 200},
    {"N5", "s", "silicate", 8},
    {"N6", "r", "reduction equivalents", 1},
    {"B1", "cnp", "bacteria", 1},
    {"P1", "cnpls", "diatoms", 1, 0},
    {"P2", "cnpl", "flagellates", 1, 1},
    {"P3", "cnpl", "picophytoplankton", 1, 2},
    {"P4", "cnpl", "large phytoplankton", 1, 3},
    {"Z3", "cnp", "carnivorous mesozooplankton", 1},
    {"Z4", "cnp", "omnivorous mesozooplankton", 1},
    {"Z5", "cnp", "microzooplankton", 1},
    {"Z6", "cnp", "heterotrophic nanoflagellates", 1},
    {"R1", "cnp", "labile dissolved organic matter", 1},
    {"R2", "c", "semi-labile dissolved organic carbon", 0.1},
    {"R3", "c", "semi-refractory dissolved organic carbon", 1},
    {"R6", "cnps", "detritus", 1, detritus_sinking_group},
    {"O3", "c", "dissolved inorganic carbon", 27060},
    {"O3", "h", "total alkalinity", 2660},
    {"O5", "c", "calcite", 0, calcite_sinking_group},
});

const Pool& get_pool(std::string_view code) { return *std::ranges::find(pools, code, &Pool::code); }

TracerSpec make_tracer_spec(const Pool& pool, char letter) {
  const std::map<char, std::string> names{{'c', "carbon"},
                                          {'n', "nitrogen"},
                                          {'p', "phosphorus"},
                                          {'s', "silicon"},
                                          {'l', "chlorophyll"}};
  TracerSpec spec{.name = fmt::format("{}{}", pool.code, letter),
                  .unit = letter == 'c' || letter == 'l' ? "mg m-3" : "mmol m-3",
                  .long_name = pool.constituents.size() == 1
                                   ? std::string(pool.description)
                                   : fmt::format("{} in {}", names.at(letter), pool.description),
                  .sinking_group = pool.sinking_group};
  if (names.contains(letter) && letter != 'l')
    spec.elements[names.at(letter)] = letter == 'c' ? 1 / carbon_molar_mass : 1;
  // biology.bfm.sinking.bottom_flux scales the speed at the sea floor.
  if (pool.sinking_group >= 0) spec.floor = FloorCondition::remove;
  return spec;
}

/// Returns the optimal quotas of N, P, chlorophyll and Si in the pool with the tracer `carbon`.
/// Dead matter has those of the diatoms.
std::map<char, double> list_optimal_quotas(const Parameters<double>& parameters, int carbon) {
  if (carbon == tracer::bacteria)
    return {{'n', parameters.bacteria.nitrogen.optimal_quota},
            {'p', parameters.bacteria.phosphorus.optimal_quota}};
  for (int group = first_zooplankton_group; const auto& p : parameters.zooplankton)
    if (carbon == get_carbon_tracer(group++))
      return {{'n', p.nitrogen_quota}, {'p', p.phosphorus_quota}};
  int index = phytoplankton_count - 1;
  while (index > 0 && carbon != get_carbon_tracer(first_phytoplankton_group + index)) --index;
  const PhytoplanktonParameters<double>& p = parameters.phytoplankton.at(index);
  return {{'n', p.nitrogen.optimal_quota},
          {'p', p.phosphorus.optimal_quota},
          {'l', p.max_chlorophyll_quota},
          {'s', parameters.silicon.uptake.optimal_quota}};
}

} // namespace

std::vector<TracerSpec> list_tracers() {
  std::vector<TracerSpec> tracers;
  for (const Pool& pool : pools)
    for (const char letter : pool.constituents) tracers.push_back(make_tracer_spec(pool, letter));
  tracers[tracer::oxygen].has_surface_flux = true;
  tracers[tracer::inorganic_carbon].has_surface_flux = true;
  return tracers;
}

void set_initial_values(const Config& config, std::vector<TracerSpec>& tracers) {
  int index = 0;
  for (const Pool& pool : pools) {
    const std::map<char, double> quotas = list_optimal_quotas(config.parameters, index);
    std::optional<double> first;
    for (const char letter : pool.constituents) {
      TracerSpec& spec = tracers[index++];
      const auto given =
          config.namelists ? config.namelists->find_initial_value(spec.name) : std::nullopt;
      const double value = given.value_or(first ? *first * quotas.at(letter) : pool.initial);
      if (!first) first = value;
      spec.initial = fmt::format("{}", value);
    }
  }
}

std::vector<DiagnosticSpec> list_diagnostics() {
  constexpr auto surface = DiagnosticLocation::surface;
  std::vector<DiagnosticSpec> diagnostics{
      {"Chla", "mg m-3", "chlorophyll a"},
      {"ruPPYc", "mg m-3 d-1", "gross primary production of carbon"},
      {"resPPYc", "mg m-3 d-1", "carbon respiration of phytoplankton"},
      {"flPTN6r", "mmol m-3 d-1", "production of reduction equivalents"},
      {"flN4N3n", "mmol m-3 d-1", "nitrification"},
      {"flN3O4n", "mmol m-3 d-1", "denitrification"},
      {"cxoO2", "mmol m-3", "saturation concentration of oxygen"},
      {"eO2mO2", "1", "relative oxygen saturation"},
      {"DIC", "umol kg-1", "dissolved inorganic carbon"},
      {"ALK", "umol kg-1", "total alkalinity"},
      {"pH", "1", "pH on the total scale"},
      {"CO2", "umol kg-1", "dissolved CO2"},
      {"HCO3", "umol kg-1", "bicarbonate"},
      {"CO3", "umol kg-1", "carbonate"},
      {"ffCO2", "uatm", "fugacity of CO2"},
      {"pCO2", "uatm", "partial pressure of CO2"},
      {"OCalc", "1", "saturation state of calcite"},
      {"OArag", "1", "saturation state of aragonite"},
      {"EPCO2air", "uatm", "partial pressure of CO2 in the air", surface},
      {"CO2airflux", "mmol m-2 d-1", "flux of CO2 into the sea", surface},
      {"ETW", "degC", "temperature"},
      {"ESW", "1", "salinity"},
      {"ERHO", "kg m-3", "density in situ"},
      {"EIR", "umol m-2 s-1", "photosynthetically active radiation"},
      {"EPR", "dbar", "pressure"},
      {"Depth", "m", "cell thickness"},
      {"EWIND", "m s-1", "wind speed", surface},
      {"EICE", "1", "sea ice fraction", surface},
      {"qscPPY_iiP1", "mmol mg-1", "Si:C ratio of diatoms"},
      {"qscOMT_iiR6", "mmol mg-1", "Si:C ratio of detritus"}};
  const auto add_series = [&](std::string_view name, const std::string& unit,
                              std::string_view quantity, std::string_view codes) {
    for (const std::string& code : io::split(codes, " "))
      diagnostics.push_back({fmt::format("{}_ii{}", name, code), unit,
                             fmt::format("{} of {}", quantity, get_pool(code).description)});
  };
  constexpr std::string_view phytoplankton = "P1 P2 P3 P4";
  add_series("eiPPY", "1", "light limitation factor", phytoplankton);
  add_series("sunPPY", "d-1", "specific net production", phytoplankton);
  add_series("BFM1D_exR2ac", "mg m-3 d-1", "activity exudation", phytoplankton);
  add_series("qccPPY", "1", "ratio of calcite to organic carbon", phytoplankton);
  add_series("sediPPY", "m d-1", "sinking speed", phytoplankton);
  add_series("qlcPPY", "1", "Chl:C ratio", phytoplankton);
  for (const auto& [prefix, quantity] : {std::pair{"qnc", "N:C ratio"}, {"qpc", "P:C ratio"}})
    for (const auto& [suffix, codes] : {std::pair{"PBA", "B1"},
                                        {"PPY", "P1 P2 P3 P4"},
                                        {"MEZ", "Z3 Z4"},
                                        {"MIZ", "Z5 Z6"},
                                        {"OMT", "R1 R6"}})
      add_series(std::string(prefix) + suffix, "mmol mg-1", quantity, codes);
  for (const int index : {diagnostic::chlorophyll, diagnostic::ph, diagnostic::co2_pressure})
    diagnostics[index].is_default = true;
  return diagnostics;
}

} // namespace barocline::ocean::bfm
