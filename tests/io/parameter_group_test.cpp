#include "support/support.hpp"
#include <barocline/config/parameter_group.hpp>
#include <barocline/config/toml_case.hpp>

namespace barocline::test {
namespace {

enum class Limiter : std::uint8_t { none, minmod, superbee };

struct SpeciesConfig {
  std::string name;
  double mass = 0;
  bool is_active = false;
};

struct SampleConfig {
  std::string model;
  int cell_count = 0;
  Limiter limiter = Limiter::none;
  io::Setting<double> length;
  std::optional<double> timeout;
  std::array<double, 2> origin{-1, -1};
  std::array<int, 3> tile{};
  std::vector<std::string> labels;
  SpeciesConfig carrier;
  std::vector<SpeciesConfig> species;
};

io::ParameterGroup<SampleConfig> make_sample_parameters() {
  using Config = SampleConfig;
  const io::ParameterGroup<SpeciesConfig> species{
      {&SpeciesConfig::name, io::member_name},
      {&SpeciesConfig::mass, {.name = "mass", .fallback = "2", .range = io::positive}}};
  return {{io::Schema{{.name = "model", .type = io::Type::text}}},
          {&Config::model, "model"},
          {&Config::cell_count, {.name = "cell_count", .required = true}},
          {&Config::species, species, "species"},
          {&Config::limiter,
           {.name = "limiter", .fallback = "minmod", .choices = {"none", "minmod", "superbee"}}},
          {&Config::length, {.name = "length", .fallback = "10"}},
          {&Config::timeout, {.name = "timeout", .type = io::Type::duration}},
          {&Config::origin, {.name = "origin"}},
          {&Config::tile, {.name = "tile", .fallback = "1, 2, 3"}},
          {&Config::labels, {.name = "labels"}},
          {&Config::carrier, species, "carrier."},
          {[](Config& config) -> bool& { return config.carrier.is_active; },
           {.name = "carrier.active", .fallback = "true"}},
          {&Config::species,
           io::ParameterGroup<SpeciesConfig>{{&SpeciesConfig::is_active, {.name = "active"}}},
           "species"}};
}

io::Case read_sample_case(const std::string& toml) {
  return io::read_case({"a.toml", "model = 'sample'\n" + toml}, {},
                       {{"sample", make_sample_parameters().make_schema()}});
}

SampleConfig parse_sample_config(const std::string& toml) {
  return make_sample_parameters().parse_config(read_sample_case(toml));
}

TEST(ParameterGroup, SchemaHasTheDeclarationOrderAndDeducedTypes) {
  std::vector<std::pair<std::string, io::Type>> keys;
  for (const io::Key& key : make_sample_parameters().make_schema())
    keys.emplace_back(key.name, key.type);
  using enum io::Type;
  const decltype(keys) expected{
      {"model", text},          {"cell_count", integer},  {"species.*.mass", number},
      {"limiter", choice},      {"length", number},       {"timeout", duration},
      {"origin", numbers},      {"tile", counts},         {"labels", names},
      {"carrier.mass", number}, {"carrier.active", flag}, {"species.*.active", flag}};
  EXPECT_EQ(keys, expected);
}

TEST(ParameterGroup, UnsetKeysHaveTheirDefaults) {
  const SampleConfig config = parse_sample_config("cell_count = 4");
  EXPECT_EQ(config.model, "sample");
  EXPECT_EQ(config.limiter, Limiter::minmod);
  EXPECT_EQ(*config.length, 10);
  EXPECT_TRUE(config.length.is_default);
  EXPECT_FALSE(config.timeout);
  EXPECT_EQ(config.origin, (std::array{-1.0, -1.0}));
  EXPECT_EQ(config.tile, (std::array{1, 2, 3}));
  EXPECT_TRUE(config.carrier.is_active);
  EXPECT_TRUE(config.species.empty());
}

TEST(ParameterGroup, ParsesNestedAndRepeatedGroups) {
  const SampleConfig config = parse_sample_config(
      "cell_count = 4\nlimiter = 'Superbee'\ntimeout = '2min'\norigin = [3, 4]\nlabels = ['a']\n"
      "carrier.mass = 29\nspecies.NO2.mass = 46\nspecies.CO.active = true");
  EXPECT_EQ(config.cell_count, 4);
  EXPECT_EQ(config.limiter, Limiter::superbee);
  EXPECT_EQ(config.timeout, 120);
  EXPECT_EQ(config.origin, (std::array{3.0, 4.0}));
  EXPECT_EQ(config.labels, std::vector<std::string>{"a"});
  EXPECT_EQ(config.carrier.mass, 29);
  ASSERT_EQ(config.species.size(), 2);
  const auto to_tuple = [](const SpeciesConfig& species) {
    return std::tuple(species.name, species.mass, species.is_active);
  };
  EXPECT_EQ(to_tuple(config.species[0]), std::tuple("CO", 2, true));
  EXPECT_EQ(to_tuple(config.species[1]), std::tuple("NO2", 46, false));
}

TEST(ParameterGroup, ErrorsNameTheKeyAndOriginAfterTheCaseIsDestroyed) {
  const SampleConfig config = parse_sample_config("cell_count = 4\nlength = 3");
  EXPECT_EQ(capture_input_error([&] { config.length.reject_value("a length > 5 m"); }),
            "a.toml:3: length: expected a length > 5 m, got 3");
  EXPECT_EQ(capture_input_error([&] { config.length.require_default_unless(false, "in 0-D"); }),
            "a.toml:3: length: expected the default, got 3; it has no effect in 0-D");
}

TEST(ParameterGroup, ReadingAnUndeclaredKeyThrows) {
  const io::Case settings = read_sample_case("cell_count = 4");
  EXPECT_FALSE(settings.find<double>("timeout"));
  EXPECT_THROW(settings.find<double>("timeuot"), std::logic_error);
  EXPECT_THROW(settings.is_default("species.CO.mass"), std::logic_error);
}

TEST(ParameterGroup, RejectsValuesThatDoNotFitTheMember) {
  EXPECT_EQ(capture_input_error([] { parse_sample_config("cell_count = 3000000000"); }),
            "a.toml:2: cell_count: expected an integer of at most 32 bits, got 3000000000");
  EXPECT_EQ(capture_input_error([] { parse_sample_config("cell_count = 1\norigin = [1]"); }),
            "a.toml:3: origin: expected 2 numbers, got 1");
  EXPECT_THROW((io::ParameterGroup<SampleConfig>{
                   {&SampleConfig::cell_count, {.name = "count", .type = io::Type::path}}}),
               std::logic_error);
}

} // namespace
} // namespace barocline::test
