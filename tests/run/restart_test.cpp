#include "run/extended_run.hpp"
#include "support/support.hpp"

#include <fstream>

namespace barocline::test {
namespace {

namespace fs = std::filesystem;

TEST_ON_BOTH_BACK_ENDS(Restart);

const Overrides bubble_overrides{"initial.theta=10 * bump(hypot(x - 4000, z - 3000) / 2000)",
                                 "tracers.dye.initial=z / 1000",
                                 "forcing.u=1e-2",
                                 "forcing.u_factor=cos(t / 20)",
                                 "output.interval=20",
                                 "output.stats_interval=7"};

/// `extended` has the records of `uninterrupted`, and the final record of each segment except the
/// last.
void expect_matching_records(const fs::path& uninterrupted, const fs::path& extended,
                             std::size_t extension_count) {
  const std::map<std::string, std::vector<const char*>> variables{
      {"fields.nc", {"time", "dens", "uwnd", "wwnd", "theta", "dye"}},
      {"stats.nc", {"time", "energy", "dye_total"}}};
  for (const auto& [file, names] : variables) {
    const Values times = read_variable(uninterrupted / file, "time");
    EXPECT_LE(read_variable(extended / file, "time").size(), times.size() + extension_count);
    for (const char* name : names)
      EXPECT_EQ(read_matching_records(extended / file, uninterrupted / file, name),
                read_variable(uninterrupted / file, name))
          << name;
  }
}

TEST_P(Restart, RestartIsBitwiseIdentical) {
  for (const char* precision : {"precision=double", "precision=single"}) {
    const TemporaryDirectory out;
    const Overrides common_overrides = bubble_overrides + Overrides{precision};
    run_to_directory(out / "uninterrupted", get_resources(), "",
                     common_overrides + Overrides{"time.end=150"});
    run_to_directory(out / "restarted", get_resources(), "",
                     common_overrides + Overrides{"time.end=33.3"});
    for (const char* end : {"time.steps=40", "time.end=100", "time.end=150", "time.end=150"})
      run_to_directory(out / "restarted", get_resources(), "", common_overrides + Overrides{end},
                       true);
    expect_matching_records(out / "uninterrupted", out / "restarted", 3);
    EXPECT_THAT(read_variable(out / "restarted/fields.nc", "time"),
                testing::IsSupersetOf({33.3, 100.0}));
  }
}

TEST_P(Restart, DropsTheRecordsWrittenAfterTheCheckpoint) {
  const TemporaryDirectory out;
  run_to_directory(out / "uninterrupted", get_resources(), "",
                   bubble_overrides + Overrides{"time.end=70"});
  run_to_directory(out / "restarted", get_resources(), "",
                   bubble_overrides + Overrides{"time.end=30"});
  run_to_directory(out / "restarted", get_resources(), "",
                   bubble_overrides + Overrides{"time.end=150", "checkpoint.enabled=false"}, true);
  run_to_directory(out / "restarted", get_resources(), "",
                   bubble_overrides + Overrides{"time.end=70"}, true);
  expect_matching_records(out / "uninterrupted", out / "restarted", 1);
}

TEST_P(Restart, RejectsAChangedCaseOrADamagedFileAndKeepsTheRecords) {
  const TemporaryDirectory out;
  run_to_directory(out.path(), get_resources(), "", bubble_overrides);
  const Values times = read_variable(out / "fields.nc", "time");
  const auto capture_restart_error = [&](const Overrides& overrides) {
    return capture_input_error([&] {
      run_to_directory(out.path(), get_resources(), "", bubble_overrides + overrides, true);
    });
  };
  EXPECT_THAT(capture_restart_error({"grid.nx=21"}), HasSubstr("grid.nx was 20 and is now 21"));
  EXPECT_THAT(capture_restart_error({"physics.viscosity=3"}), HasSubstr("physics.viscosity was 0"));
  EXPECT_THAT(capture_restart_error({"time.steps=5"}),
              HasSubstr("expected time.end and time.steps at or after"));

  std::fstream(out / "checkpoint.nc", std::ios::in | std::ios::out | std::ios::binary)
          .seekp(-100, std::ios::end)
      << "oops";
  EXPECT_THAT(capture_restart_error({}), HasSubstr("tracer_dye does not match its checksum"));
  fs::resize_file(out / "checkpoint.nc", fs::file_size(out / "checkpoint.nc") - 50);
  EXPECT_THAT(capture_restart_error({}), HasSubstr("truncated"));
  EXPECT_EQ(read_variable(out / "fields.nc", "time"), times);
}

TEST_P(Restart, AcceptsAMovedInputFileAndRejectsAChangedOne) {
  const TemporaryDirectory out;
  const auto run_with_sounding = [&](const char* name, const char* table) {
    run_to_directory(out / "run", get_resources(), "",
                     {"background.sounding=" + out.write_file(name, table)}, true);
  };
  run_with_sounding("here.txt", "z theta\n0 300\n10000 330");
  EXPECT_NO_THROW(run_with_sounding("there.txt", "z theta\n0 300\n10000 330"));
  EXPECT_THAT(
      capture_input_error([&] { run_with_sounding("there.txt", "z theta\n0 300\n10000 331"); }),
      HasSubstr("the file of background.sounding has changed"));
}

/// Continues a run that a release stored, in `old`, and repeats it from the start with the migrated
/// case, in `new`. Never regenerate the stored files.
#define CONTINUE_STORED_RUN(out, stored_directory, end)                                            \
  const TemporaryDirectory out;                                                                    \
  if (!fs::exists(stored_directory)) GTEST_SKIP() << "run this from the root of the source tree";  \
  fs::copy(stored_directory, (out) / "old");                                                       \
  run_to_directory((out) / "old", get_resources(), (out) / "old/case.toml", {end}, true);          \
  run_to_directory((out) / "new", get_resources(), (out) / "old/case.toml", {})

/// The continued run's records at the times of the repeated one, which lacks the stored final
/// record.
Values read_continued_records(const TemporaryDirectory& out, const char* file, const char* name) {
  return read_matching_records(out / "old" / file, out / "new" / file, name);
}

TEST_P(Restart, ContinuesARunStoredInFormat1) {
  CONTINUE_STORED_RUN(out, "tests/run/format-1", "time.steps=60");
  for (const char* name : {"time", "theta", "dye"}) {
    const Values expected = read_variable(out / "new/fields.nc", name);
    EXPECT_LT(compute_max_difference(read_continued_records(out, "fields.nc", name), expected),
              1e-11 * compute_max_abs(expected))
        << name;
  }
}

TEST_P(Restart, ContinuesAnLesRunStoredInFormat1) {
  CONTINUE_STORED_RUN(out, "tests/run/format-1-les", "time.steps=12");
  for (const char* file : {"fields.nc", "means.nc", "mean_stats.nc"})
    for (const char* name : {"time", "u", "theta", "e", "dye"})
      EXPECT_LT(compute_max_difference(read_continued_records(out, file, name),
                                       read_variable(out / "new" / file, name)),
                1e-9)
          << name << " in " << file;
}

TEST_P(Restart, ContinuesAnOceanRunStoredInFormat1) {
  CONTINUE_STORED_RUN(out, "tests/run/format-1-ocean", "time.steps=12");
  for (const auto& [file, name] : {std::pair{"fields.nc", "detritus"},
                                   {"means.nc", "nutrient"},
                                   {"stats.nc", "detritus_sinking"},
                                   {"stats.nc", "nutrient_biology"}}) {
    const Values expected = read_variable(out / "new" / file, name);
    EXPECT_THAT(read_continued_records(out, file, name),
                testing::Pointwise(testing::NanSensitiveDoubleNear(
                                       1e-9 * std::max(1.0, std::abs(expected.back()))),
                                   expected))
        << name;
  }
}

// The expected values are the sums of sin(n) times value n of the last record, from an
// uninterrupted run of version 0.8.0. The initial noise of a new run depends on the signs of its
// radial functions.
TEST_P(Restart, ContinuesAShellRunStoredInFormat1) {
  const fs::path stored = "tests/run/format-1-shell";
  if (!fs::exists(stored)) GTEST_SKIP() << "run this from the root of the source tree";
  const TemporaryDirectory out;
  fs::copy(stored, out / "old");
  run_to_directory(out / "old", get_resources(), out / "old/case.toml", {"time.steps=12"}, true);
  const Values times = read_variable(out / "old/fields.nc", "time");
  EXPECT_NEAR(times.back(), 1.2e-5, 1e-15);
  for (const auto& [name, expected] : {std::pair{"temperature", 1.14062079},
                                       {"u_r", 0.0589637461},
                                       {"u_phi", 0.0105867897},
                                       {"b_r", 2.24778666},
                                       {"b_phi", 1.13154847}}) {
    const Values values = read_variable(out / "old/fields.nc", name);
    double sum = 0;
    for (int n = 1; const double value : std::span(values).last(values.size() / times.size()))
      sum += std::sin(n++) * value;
    EXPECT_NEAR(sum, expected, 1e-7 * expected) << name;
  }
}

} // namespace
} // namespace barocline::test
