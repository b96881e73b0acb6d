// Keys with a `format_1_value`, on restart.

#include <barocline/config/toml_case.hpp>

#include <gtest/gtest.h>

namespace barocline::test {
namespace {

/// The value of `key` when `toml` and `overrides` continue the case `stored_toml`.
struct RestartedCase {
  std::string stored_toml, toml;
  std::vector<std::string> overrides{};
  bool has_format_1_defaults = true, is_generated = false;

  std::optional<std::string> find_value(const std::string& key) const {
    const io::SchemaByModel schemas{
        {"toy",
         {{.name = "model", .type = io::Type::text},
          {.name = "scheme", .type = io::Type::text, .fallback = "new", .format_1_value = "old"},
          {.name = "limiter", .type = io::Type::text, .format_1_value = "old"},
          {.name = "scalars.*.unit", .type = io::Type::text, .fallback = "1"},
          {.name = "scalars.*.scheme",
           .type = io::Type::text,
           .fallback = "new",
           .format_1_value = "old"}}}};
    const std::string model = "model = 'toy'\n";
    return io::read_continued_case({.toml = model + toml, .is_generated = is_generated}, overrides,
                                   schemas, {{.toml = model + stored_toml}, has_format_1_defaults})
        .find<std::string>(key);
  }
};

TEST(StoredCase, AbsentKeyHasTheFormat1Value) {
  const RestartedCase restarted{"scalars.Dye.unit = 'kg'", "scalars.Dye.unit = 'kg'"};
  for (const char* key : {"scheme", "limiter", "scalars.Dye.scheme"})
    EXPECT_EQ(restarted.find_value(key), "old") << key;
}

TEST(StoredCase, OnlySchemeKeysKeepTheStoredValue) {
  const RestartedCase restarted{"scalars.c = { unit = 'kg', scheme = 'other' }", "[scalars.c]"};
  EXPECT_EQ(restarted.find_value("scalars.c.scheme"), "other");
  EXPECT_EQ(restarted.find_value("scalars.c.unit"), "1");
}

TEST(StoredCase, UnsetKeyOfCurrentFormatStaysUnset) {
  EXPECT_EQ(RestartedCase{.has_format_1_defaults = false}.find_value("limiter"), std::nullopt);
}

TEST(StoredCase, UserValueOverridesStoredValueButGeneratedValueDoesNot) {
  RestartedCase restarted{.toml = "scheme = 'new'"};
  EXPECT_EQ(restarted.find_value("scheme"), "new");
  restarted.is_generated = true;
  EXPECT_EQ(restarted.find_value("scheme"), "old");
  restarted.overrides = {"scheme=new"};
  EXPECT_EQ(restarted.find_value("scheme"), "new");
}

} // namespace
} // namespace barocline::test
