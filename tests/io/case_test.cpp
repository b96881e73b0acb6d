#include "support/support.hpp"
#include <barocline/cli/model_registry.hpp>
#include <barocline/core/text.hpp>

#include <fmt/format.h>
#include <rapidcheck.h>

namespace barocline::test {
namespace {

constexpr std::string_view minimal_case = R"(model = "weather"
grid = { nx = 8, nz = 4 }
domain = { lx = 800, lz = 400 }
time.end = "2min"
)";

run::Plan make_weather_plan(std::string_view extra_toml, const Overrides& overrides = {}) {
  return {{"a.toml", fmt::format("{}{}", minimal_case, extra_toml), "/cases"},
          overrides,
          cli::get_model_types()};
}

std::string capture_case_error(std::string_view extra_toml, const Overrides& overrides = {}) {
  return capture_input_error([&] { make_weather_plan(extra_toml, overrides); });
}

std::string normalize_case(const std::string& toml) {
  return io::write_case(run::Plan({"b.toml", toml}, {}, cli::get_model_types()).get_settings());
}

TEST(Case, UnknownKeyErrorNamesLineAndClosestKey) {
  EXPECT_EQ(capture_case_error("\n[physics]\nviscocity = 1"),
            "a.toml:7: unknown key physics.viscocity; the nearest is physics.viscosity");
  EXPECT_THAT(capture_case_error("[phisics]\nviscosity = 1"),
              HasSubstr("nearest is physics.viscosity"));
  EXPECT_THAT(capture_case_error("viscosity = 1"), HasSubstr("nearest is physics.viscosity"));
  EXPECT_THAT(capture_case_error("tracers.dye.intial = 1"),
              HasSubstr("nearest is tracers.dye.initial"));
  EXPECT_THAT(capture_case_error("", {"grid.nxx=4"}),
              HasSubstr("--set: unknown key grid.nxx; the nearest is grid.nx"));
}

TEST(Case, InvalidValueErrorNamesKeyAndConstraint) {
  const std::map<std::string, std::string> expected_messages{
      {"grid.nx=0", "from 1 to"},
      {"grid.nx=2.5", "an integer"},
      {"grid.nx=many", "got 'many'"},
      {"time.cfl=nan", "above 0"},
      {"time.cfl=1,5", "a number"},
      {"time.end=5m", "15min"},
      {"time.end=-1", "at least 0"},
      {"precision=half", R"("double" or "single")"},
      {"output.enabled=maybe", "true or false"},
      {"output.variables=theta,rho", "got rho"},
      {"initial.theta=2*", "expression"},
      {"initial.theta={file='a.nc'}", "{ file, variable }"},
      {"initial.v=1", "2-D"},
      {"forcing.w=t", "x, y, z, got t"},
      {"forcing.w_factor=t", "no effect without forcing.w"},
      {"inflow.u=3", "no effect without inflow.where"},
      {"domain.lz=40000", "no air"},
      {"background.sounding=/no/such/file", "cannot read"}};
  for (const auto& [assignment, expected_message] : expected_messages)
    EXPECT_THAT(
        capture_case_error("", {assignment}),
        AllOf(HasSubstr(assignment.substr(0, assignment.find('='))), HasSubstr(expected_message)));
}

TEST(Case, RejectsMissingDuplicateAndMalformedKeys) {
  EXPECT_THAT(capture_case_error("", {"grid.nx="}),
              HasSubstr("grid.nx: expected an integer from 1 to 1000000000, got no value"));
  EXPECT_THAT(capture_case_error("", {"time.end="}), HasSubstr("unless time.steps"));
  EXPECT_THAT(capture_case_error("", {"grid.nx"}), HasSubstr("KEY=VALUE"));
  EXPECT_THAT(capture_case_error("Time.End = 3"),
              HasSubstr("time.end: expected one value, got two"));
  EXPECT_THAT(capture_case_error("x = = 1"), HasSubstr("a.toml:5"));
  EXPECT_THAT(capture_case_error("[tracers.Theta]"), HasSubstr("another variable"));
  EXPECT_THAT(capture_case_error("[tracers.\"a/b\"]"), HasSubstr("expected a name of a letter"));
  EXPECT_THAT(capture_input_error([] { normalize_case("model = 'glacier'"); }),
              HasSubstr(R"(above the first [table], got "glacier")"));
}

TEST(Case, RejectsDeepNesting) {
  std::string dotted_key;
  for (int depth = 0; depth < 100'000; ++depth) dotted_key += "a.";
  EXPECT_THAT(capture_case_error(dotted_key + "a = 1"), HasSubstr("at most"));
  EXPECT_THAT(capture_case_error(dotted_key.substr(0, 19'000) + "a = 1"), HasSubstr("unknown key"));
  EXPECT_THAT(capture_case_error("a = " + std::string(100'000, '[')), HasSubstr("nested"));
}

TEST(Case, DecimalPointsInListsDoNotCountAsNesting) {
  std::string times;
  for (int second = 0; second < 12'000; ++second) times += fmt::format("{}.5, ", second);
  const std::string written =
      io::write_case(make_weather_plan("output.times = [" + times + "]").get_settings());
  EXPECT_THAT(written, HasSubstr("11999.5"));
  EXPECT_EQ(normalize_case(written), written);
}

TEST(Case, RejectsOversizedGridBeforeModelConstruction) {
  const parallel::ExecutionResources resources{get_serial_communicator(), exec::open_cpu()};
  for (const auto& [name, grid] :
       {std::pair{"weather/thermal", Overrides{"grid.nx=1e9", "grid.nz=1e5"}},
        {"les/city", {"grid.nx=30000", "grid.ny=30000", "grid.nz=1e5"}}})
    EXPECT_THAT(capture_input_error([&] {
                  run::Plan(cli::find_case(name).text, grid, cli::get_model_types(), &resources);
                }),
                HasSubstr("it needs at least"));
}

TEST(Case, MinimumMemoryEstimateIsALowerBound) {
  for (const std::string& name : cli::list_built_in_cases()) {
    const run::Plan plan =
        make_plan(name, name.starts_with("shell") ? Overrides{} : Overrides{"precision=single"});
    const auto model = std::ranges::find(cli::get_model_types(), plan.get_settings().text("model"),
                                         &run::ModelType::name);
    if (model->estimate_min_bytes == nullptr) continue;
    EXPECT_LT(model->estimate_min_bytes(plan.get_settings()),
              plan.estimate_device_bytes(plan.decompose_grid(1, 0)))
        << name;
  }
}

TEST(Case, OverrideOfOneStopConditionRemovesTheOther) {
  EXPECT_FALSE(make_weather_plan("", {"time.steps=5"}).get_settings().find<double>("time.end"));
  EXPECT_EQ(make_weather_plan("time.steps = 5").get_settings().number("time.end"), 120);
  EXPECT_FALSE(make_weather_plan("time.steps = 5", {"time.end=1"})
                   .get_settings()
                   .find<std::int64_t>("time.steps"));
  EXPECT_EQ(make_weather_plan("", {"time.end=1", "time.steps=5"}).get_settings().number("time.end"),
            1);
}

TEST(Case, ParsesDurations) {
  EXPECT_EQ(io::parse_duration("90s"), 90);
  EXPECT_EQ(io::parse_duration(" 1.5 Hours "), 5400);
  EXPECT_EQ(io::parse_duration("30d"), 2'592'000);
  EXPECT_EQ(io::parse_duration("1e2"), 100);
}

TEST(Case, AcceptsBomCrlfAndAnyLetterCase) {
  const TemporaryDirectory directory;
  const std::string file = directory.write_file(
      "a.toml", "\xEF\xBB\xBFModel = \"Weather\"\r\n\r\n[GRID]\r\nNX = 8.0\r\nnz = 4\r\n"
                "[domain]\r\nlx = 8e2\r\nlz = 400\r\n[time]\r\nend = \"120 S\"\r\n");
  EXPECT_EQ(normalize_case(cli::find_case(file).text.toml),
            normalize_case(std::string(minimal_case)));
  directory.write_file("a.toml", std::string(io::max_text_file_bytes + 1, '#'));
  EXPECT_THAT(capture_input_error([&] { cli::find_case(file); }), HasSubstr("at most 1 MiB"));
}

TEST(Case, SerializationRoundTrips) {
  for (const std::string& name : cli::list_built_in_cases()) {
    const std::string serialized = io::write_case(make_plan(name, {}).get_settings());
    EXPECT_EQ(normalize_case(serialized), serialized) << name;
  }
  EXPECT_TRUE(rc::check([](double number) {
    const auto text = *rc::gen::container<std::string>(rc::gen::inRange<char>(1, 127)) + "é";
    const run::Plan first =
        make_weather_plan("description = " + io::to_toml(text),
                          {fmt::format("physics.viscosity={}", std::abs(number))});
    const run::Plan second({"b.toml", io::write_case(first.get_settings())}, {},
                           cli::get_model_types());
    RC_ASSERT(second.get_settings().text("description") == text);
    RC_ASSERT(second.get_settings().number("physics.viscosity") == std::abs(number));
  }));
}

TEST(Case, CorruptedCaseParsesOrThrowsInputError) {
  const std::string original = cli::find_case("weather/injection").text.toml;
  EXPECT_TRUE(rc::check([&](const std::vector<std::pair<unsigned, char>>& edits) {
    for (const auto& [position, character] : edits) {
      std::string corrupted = original;
      corrupted[position % original.size()] = character;
      RC_ASSERT(!capture_input_error([&] { normalize_case(corrupted); }).empty());
    }
  }));
}

} // namespace
} // namespace barocline::test
