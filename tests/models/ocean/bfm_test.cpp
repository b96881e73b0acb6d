// BFM's rates in single cells: against the original code, against PyCO2SYS, and their properties.

#include "models/ocean/support.hpp"
#include <barocline/core/text.hpp>
#include <barocline/models/ocean/biogeochemistry/bfm/definition.hpp>
#include <barocline/models/ocean/biogeochemistry/bfm/variables.hpp>

#include <random>

namespace barocline::test::ocean_model {
namespace {

using ocean::CellResults, ocean::NamedArrays, ocean::TracerSpec;

ocean::Ecosystem configure_bfm(const Overrides& overrides = {}) {
  const ocean::EcosystemDefinition definition = ocean::bfm::define_ecosystem();
  io::Schema keys = definition.keys;
  keys.push_back({.name = "model", .type = io::Type::text});
  return definition.configure(
      io::read_case({"test", "model = 'ocean'"}, overrides, {{"ocean", keys}}));
}

/// The 200 cells of bfm_states.nc, and the original's results for each variant of its namelists.
class ReferenceStates {
public:
  static constexpr int cell_count = 200;

  explicit ReferenceStates(const std::filesystem::path& directory)
      : directory_(directory), file_(directory / "bfm_states.nc") {
    for (int index = 0; const TracerSpec& tracer : ocean::bfm::list_tracers())
      tracers[tracer.name] = read_cells("concentration", 0, index++, ocean::bfm::tracer::count);
    for (const std::string& name :
         io::split("temperature salinity density par depth thickness wind co2_air ice day_length "
                   "ph_guess depth_factor surface bottom",
                   " "))
      environment[name] = read_variable(file_, name);
  }

  /// Reads the element `index` of `count` along the last dimension.
  Values read_cells(const std::string& name, int variant, int index = 0, int count = 1) const {
    Values& all = variables_[name];
    if (all.empty()) all = read_variable(file_, name);
    Values values(cell_count);
    for (int cell = 0; cell < cell_count; ++cell)
      values[cell] = all.at((variant * cell_count + cell) * count + index);
    return values;
  }

  std::string format_override(const std::string& variant_name) const {
    return "biology.bfm.namelists=" + (directory_ / "namelists" / variant_name).string();
  }

  NamedArrays tracers, environment;

private:
  std::filesystem::path directory_, file_;
  mutable NamedArrays variables_; ///< a cache of the file
};

/// Returns the maximum of |actual - expected| / (1e-9 |expected| + absolute_tolerance(cell)).
double compute_scaled_error(const Values& actual, const Values& expected,
                            const std::function<double(std::size_t)>& absolute_tolerance) {
  Values errors(expected.size());
  for (std::size_t cell = 0; cell < expected.size(); ++cell)
    errors[cell] = (actual.at(cell) - expected[cell]) /
                   (1e-9 * std::abs(expected[cell]) + absolute_tolerance(cell));
  return compute_max_difference(errors, Values(errors.size()));
}

void expect_reference_results(const ReferenceStates& states, const CellResults& results,
                              int variant) {
  for (int index = 0; const TracerSpec& tracer : ocean::bfm::list_tracers()) {
    const Values expected =
        states.read_cells("tendency", variant, index++, ocean::bfm::tracer::count);
    const auto get_tolerance = [&](std::size_t cell) {
      return (1e-12 * states.tracers.at(tracer.name)[cell] + 1e-18) / ocean::seconds_per_day;
    };
    EXPECT_LT(compute_scaled_error(results.tendencies.at(tracer.name), expected, get_tolerance), 1)
        << tracer.name;
  }
  const auto expect_diagnostic = [&](const std::string& name, const Values& expected) {
    EXPECT_LT(compute_scaled_error(results.diagnostics.at(name), expected,
                                   [](std::size_t) { return 1e-12; }),
              1)
        << name;
  };
  for (const std::string& name :
       io::split("pH pCO2 ffCO2 CO2 HCO3 CO3 DIC ALK OCalc OArag cxoO2 eO2mO2 Chla ruPPYc resPPYc "
                 "flPTN6r flN3O4n flN4N3n CO2airflux EPCO2air",
                 " "))
    expect_diagnostic(name, states.read_cells(name, variant));
  for (const auto& [name, variable] : {std::pair{"eiPPY", "eiPPY"},
                                       {"sunPPY", "sunPPY"},
                                       {"qccPPY", "qccPPY"},
                                       {"BFM1D_exR2ac", "exPPYR2ac"},
                                       {"sediPPY", "sinking"}})
    for (int group = 0; group < 4; ++group)
      expect_diagnostic(fmt::format("{}_iiP{}", name, group + 1),
                        states.read_cells(variable, variant, group, 4));
}

TEST(BfmValidation, MatchesTheOriginalForEachVariantOfTheNamelists) {
  SKIP_WITHOUT_REFERENCE(directory, "ocean/bfm");
  const ReferenceStates states(directory);
  for (int variant = 0; const char* name : {"ogs", "ogs_perturbed", "ogs_options"}) {
    SCOPED_TRACE(name);
    const auto bfm = configure_bfm({"biology.bfm.corrections=false", states.format_override(name)});
    expect_reference_results(states, bfm.evaluate_cells(states.tracers, states.environment),
                             variant++);
  }
}

TEST(BfmValidation, DefaultParametersAreThoseOfThePreset) {
  SKIP_WITHOUT_REFERENCE(directory, "ocean/bfm");
  const ReferenceStates states(directory);
  const auto evaluate_states = [&](const Overrides& overrides) {
    return configure_bfm(overrides).evaluate_cells(states.tracers, states.environment).tendencies;
  };
  EXPECT_EQ(evaluate_states({}), evaluate_states({states.format_override("ogs")}));
  // A key overrides the namelists, even with the preset's value.
  const std::string perturbed = states.format_override("ogs_perturbed");
  EXPECT_NE(evaluate_states({perturbed}),
            evaluate_states({perturbed, "biology.bfm.bacteria.q10=2.95"}));
}

NamedArrays make_uniform_tracers(double value) {
  NamedArrays tracers;
  for (const TracerSpec& tracer : ocean::bfm::list_tracers()) tracers[tracer.name] = {value};
  return tracers;
}

/// Results of PyCO2SYS 1.8.3, with the constants of Lueker et al. (2000), the boron of Lee et al.
/// (2010) and the HF constant of Perez and Fraga. Concentrations are in umol/kg. Its calcium and
/// its conversion between pH scales differ slightly from BFM's.
struct CarbonateSample {
  double temperature, salinity, carbon, alkalinity, phosphate, silicate;
  double ph, carbonate, calcite_saturation, aragonite_saturation, co2_pressure;
  double equilibrium_air_co2; ///< in ppm of dry air

  CellResults evaluate_sample(const ocean::Ecosystem& bfm) const {
    NamedArrays tracers = make_uniform_tracers(0);
    tracers["O3c"] = {12 * carbon};
    tracers["O3h"] = {alkalinity};
    tracers["N1p"] = {phosphate};
    tracers["N5s"] = {silicate};
    // At 1000 kg/m3, a value in mmol/m3 equals that in umol/kg.
    return bfm.evaluate_cells(tracers, {{"temperature", {temperature}},
                                        {"salinity", {salinity}},
                                        {"density", {1000}},
                                        {"par", {0}},
                                        {"wind", {10}},
                                        {"co2_air", {equilibrium_air_co2}},
                                        {"surface", {1}}});
  }
};
constexpr std::array<CarbonateSample, 4> carbonate_samples{{
    {25, 35, 2000, 2300, 0, 0, 8.0402253, 210.92454, 5.0774577, 3.3467275, 402.693, 415.42808},
    {13, 38.5, 2320, 2590, 0.4, 8, 8.0889808, 192.59292, 4.4790077, 2.8741109, 394.0185, 399.79952},
    {2, 34.7, 2350, 2430, 3, 160, 7.8732906, 73.745278, 1.7669318, 1.1115959, 635.19746, 639.56494},
    {9, 22, 4000, 4400, 7, 330, 8.3419123, 334.80505, 8.5404453, 5.1790539, 399.52705, 404.04567},
}};

TEST(BfmValidation, CorrectedCarbonateSystemMatchesPyCo2Sys) {
  const auto corrected = configure_bfm();
  for (const CarbonateSample& sample : carbonate_samples) {
    const NamedArrays results = sample.evaluate_sample(corrected).diagnostics;
    EXPECT_NEAR(results.at("pH")[0], sample.ph, 1e-4);
    for (const auto& [name, expected] : {std::pair{"CO3", sample.carbonate},
                                         {"OCalc", sample.calcite_saturation},
                                         {"OArag", sample.aragonite_saturation},
                                         {"pCO2", sample.co2_pressure}})
      EXPECT_NEAR(results.at(name)[0] / expected, 1, 5e-4) << name;
    // A difference of 1 uatm would give about 0.25 mmol/m2/d.
    EXPECT_NEAR(results.at("CO2airflux")[0], 0, 0.02);
  }
  const auto original = configure_bfm({"biology.bfm.corrections=false"});
  const CarbonateSample& silicate_rich = carbonate_samples[2];
  EXPECT_GT(
      std::abs(silicate_rich.evaluate_sample(original).diagnostics.at("pH")[0] - silicate_rich.ph),
      3e-3);
  EXPECT_GT(carbonate_samples[1].evaluate_sample(original).diagnostics.at("CO2airflux")[0], 2);
}

TEST(BfmValidation, CalciteDissolutionReleasesTwoEquivalentsPerCarbon) {
  NamedArrays tracers = make_uniform_tracers(0);
  tracers["O3c"] = {12 * 2500};
  tracers["O3h"] = {2400};
  tracers["O5c"] = {10};
  const NamedArrays rates =
      configure_bfm()
          .evaluate_cells(tracers, {{"temperature", {2}}, {"salinity", {35}}, {"par", {0}}})
          .tendencies;
  EXPECT_LT(rates.at("O5c")[0], 0);
  EXPECT_DOUBLE_EQ(rates.at("O3h")[0], -2 * rates.at("O5c")[0] / 12);
}

/// Concentrations over many orders of magnitude, of which a random fraction is 0.
std::pair<NamedArrays, NamedArrays> draw_cells(int cell_count) {
  std::mt19937 generator(23);
  const auto draw = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(generator);
  };
  const std::vector<TracerSpec> specs = ocean::bfm::list_tracers();
  NamedArrays tracers, environment;
  for (int cell = 0; cell < cell_count; ++cell) {
    const double zero_fraction = draw(0, 1.1);
    for (const TracerSpec& tracer : specs)
      tracers[tracer.name].push_back(draw(0, 1) < zero_fraction      ? 0
                                     : tracer.name.starts_with("O3") ? draw(0, 3e4)
                                                                     : std::pow(10, draw(-12, 3)));
    environment["temperature"].push_back(draw(-2, 35));
    environment["salinity"].push_back(std::max(0.0, draw(-5, 42)));
    environment["par"].push_back(std::max(0.0, draw(-1000, 2000)));
    environment["depth"].push_back(draw(0, 5000));
    environment["ph_guess"].push_back(draw(0, 14));
  }
  return {tracers, environment};
}

const Overrides optional_processes{"biology.bfm.bacteria.scheme=3",
                                   "biology.bfm.bacteria.mortality=0.1",
                                   "biology.bfm.diatoms.silicate_control=1",
                                   "biology.bfm.mesozooplankton.mortality_exponent=[1.5, 1]",
                                   "biology.bfm.phytoplankton.chlorophyll_scheme=[1, 2, 3, 4]",
                                   "biology.bfm.phytoplankton.colimitation=[0, 2, 1, 2]",
                                   "biology.bfm.phytoplankton.balanced_growth=[0, 0, 1, 0]",
                                   "biology.bfm.phytoplankton.crowding_lysis=[0.1, 0.1, 0.1, 0.1]"};

TEST(BfmProperties, RatesAreFiniteAndConserveElementsWithAnyTracersAtZero) {
  constexpr int cell_count = 2000;
  const auto [tracers, environment] = draw_cells(cell_count);
  for (const Overrides& overrides :
       {Overrides{}, optional_processes, Overrides{"biology.bfm.bacteria.scheme=1"}}) {
    const auto bfm = configure_bfm(overrides);
    const CellResults results = bfm.evaluate_cells(tracers, environment);
    for (const NamedArrays* arrays : {&results.tendencies, &results.diagnostics})
      for (const auto& [name, values] : *arrays)
        EXPECT_TRUE(std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))
            << name;
    for (const char* element : {"carbon", "nitrogen", "phosphorus", "silicon"})
      for (int cell = 0; cell < cell_count; ++cell) {
        double sum = 0, scale = 0;
        for (const TracerSpec& tracer : bfm.spec.tracers) {
          if (!tracer.elements.contains(element)) continue;
          const double rate = results.tendencies.at(tracer.name)[cell];
          sum += tracer.elements.at(element) * rate;
          // Gross fluxes of up to about 1/d may cancel in a net rate.
          scale += tracer.elements.at(element) *
                   (std::abs(rate) + tracers.at(tracer.name)[cell] / ocean::seconds_per_day);
        }
        ASSERT_LE(std::abs(sum), 1e-13 * scale) << element << " in cell " << cell;
      }
  }
}

TEST(BfmProperties, PhDoesNotDependOnItsFirstGuess) {
  auto [tracers, environment] = draw_cells(500);
  const auto bfm = configure_bfm();
  const Values ph = bfm.evaluate_cells(tracers, environment).diagnostics.at("pH");
  environment["ph_guess"] = {8};
  EXPECT_LT(
      compute_max_difference(ph, bfm.evaluate_cells(tracers, environment).diagnostics.at("pH")),
      1e-11);
}

TEST(BfmInput, RejectsNamelistEntriesByName) {
  SKIP_WITHOUT_REFERENCE(namelists, "ocean/bfm/namelists");
  const auto capture_error = [&](const std::string& file, const std::string& old_text,
                                 const std::string& new_text) {
    const TemporaryDirectory directory;
    for (const auto& entry : std::filesystem::directory_iterator(namelists / "ogs")) {
      std::string text = io::read_text_file(entry.path());
      if (entry.path().filename() == file)
        text.replace(text.rfind(old_text), old_text.size(), new_text);
      directory.write_file(entry.path().filename(), text);
    }
    return capture_input_error(
        [&] { configure_bfm({"biology.bfm.namelists=" + directory.path().string()}); });
  };
  EXPECT_THAT(capture_error("Pelagic_Ecology.nml", "p_vum", "p_vun"),
              HasSubstr("the nearest is p_vum"));
  EXPECT_THAT(capture_error("Pelagic_Ecology.nml", "p_paMEZ(2,:)", "p_paMEZ(3,:)"),
              HasSubstr("p_pamez: expected subscripts within (1:2, 1:2), got (3,:)"));
  EXPECT_THAT(capture_error("Pelagic_Environment.nml", "p_q10N4N3", "p_rOS"),
              HasSubstr("p_q10n4n3: expected a number above 0 as value 1, got none"));
  EXPECT_THAT(capture_error("BFM_General.nml", "AssignPelBenFluxesInBFMFlag", "CalcPelChemistry"),
              HasSubstr("calcpelchemistry: expected true, got false"));
  EXPECT_THAT(capture_input_error([&] {
                configure_bfm({"biology.bfm.namelists=" + (namelists / "v5_3").string()});
              }),
              HasSubstr("BFM 5.3"));
}

TEST(BfmInput, RejectsInvalidKeys) {
  const auto capture_error = [](const std::string& setting) {
    return capture_input_error([&] { configure_bfm({"biology.bfm.phytoplankton." + setting}); });
  };
  EXPECT_THAT(capture_error("q10=[2, 2]"), HasSubstr("q10: expected 4 numbers, got 2"));
  EXPECT_THAT(capture_error("colimitation=[1, 1, 0.5, 1]"),
              HasSubstr("expected an integer from 0 to 2, got 0.5"));
  EXPECT_THAT(capture_error("min_nitrogen_quota=[1, 1, 1, 1]"),
              HasSubstr("optimal_nitrogen_quota: expected more than the minimum quota 1"));
}

} // namespace
} // namespace barocline::test::ocean_model
