#include "support/support.hpp"
#include <barocline/core/text.hpp>

#include <nlohmann/json.hpp>

namespace barocline::test {
namespace {

namespace fs = std::filesystem;
using testing::DoubleNear, testing::ElementsAre;

TEST_ON_BOTH_BACK_ENDS(CompleteRun);

const Overrides coarse_grid{"grid.nx=100", "grid.nz=50"}; // dt = 2/3 s
constexpr std::size_t cell_count = 5000;

nlohmann::json read_summary_json(const fs::path& directory) {
  return nlohmann::json::parse(io::read_text_file(directory / "summary.json"));
}

Values read_last_record(const fs::path& directory, const std::string& name) {
  const Values records = read_variable(directory / "fields.nc", name);
  return {records.end() - cell_count, records.end()};
}

TEST_P(CompleteRun, WritesEachRecordAtTheFirstStepThatReachesIt) {
  const TemporaryDirectory out;
  const std::string console_output = run_to_directory(
      out.path(), get_resources(), "weather/thermal",
      coarse_grid + Overrides{"time.end=10.5", "output.interval=5", "output.stats_interval=4"});
  EXPECT_THAT(read_variable(out / "fields.nc", "time"),
              ElementsAre(0, DoubleNear(16.0 / 3, 1e-14), 10, 10.5));
  EXPECT_THAT(read_variable(out / "stats.nc", "time"), ElementsAre(0, 4, 8, 10.5));
  const auto summary = read_summary_json(out.path());
  EXPECT_EQ(summary["steps"], 16);
  EXPECT_EQ(summary["time"], 10.5);
  EXPECT_EQ(summary["cells"], cell_count);
  EXPECT_EQ(summary["device"], GetParam());
  for (const char* key :
       {"version", "model", "ranks", "threads", "cell_steps_per_second", "timers", "transfers"})
    EXPECT_TRUE(summary.contains(key)) << key;
  EXPECT_THAT(console_output, AllOf(HasSubstr(get_device().get_name()), HasSubstr("stepping"),
                                    HasSubstr("device to host")));
}

TEST_P(CompleteRun, ResultDoesNotDependOnTheOutputInterval) {
  const TemporaryDirectory out;
  const Overrides forced_case =
      coarse_grid + Overrides{"time.end=47",
                              "time.signal_speed=", "time.cfl=", "forcing.theta=0.01",
                              "forcing.theta_factor=sin(t)"};
  run_to_directory(out / "long_interval", get_resources(), "weather/collision", forced_case);
  run_to_directory(out / "short_interval", get_resources(), "weather/collision",
                   forced_case + Overrides{"output.stats_interval=0.1", "output.interval=7",
                                           "checkpoint.interval=9"});
  EXPECT_EQ(compute_max_difference(read_last_record(out / "long_interval", "theta"),
                                   read_last_record(out / "short_interval", "theta")),
            0);
}

TEST_P(CompleteRun, WrittenCaseFileReproducesTheRun) {
  const TemporaryDirectory out;
  run_to_directory(out / "a", get_resources(), "weather/injection",
                   coarse_grid + Overrides{"time.steps=30"});
  run_to_directory(out / "b", get_resources(), out / "a/case.toml", {});
  EXPECT_EQ(compute_max_difference(read_last_record(out / "a", "uwnd"),
                                   read_last_record(out / "b", "uwnd")),
            0);
}

TEST_P(CompleteRun, WritesTheChosenVariablesStrideAndPrecision) {
  const TemporaryDirectory out;
  const Overrides short_run = coarse_grid + Overrides{"time.steps=9"};
  run_to_directory(out / "all", get_resources(), "weather/thermal", short_run);
  run_to_directory(out / "some", get_resources(), "weather/thermal",
                   short_run + Overrides{"output.variables=theta,pres", "output.stride=3",
                                         "output.precision=single"});
  const Values full_field = read_last_record(out / "all", "theta");
  const Values strided_field = read_variable(out / "some/fields.nc", "theta");
  ASSERT_EQ(strided_field.size(), 2 * 17 * 34);
  for (std::size_t k = 0; k < 17; ++k)
    for (std::size_t i = 0; i < 34; ++i)
      ASSERT_EQ(strided_field[(17 + k) * 34 + i],
                static_cast<float>(full_field[3 * (k * 100 + i)]));
  EXPECT_EQ(read_variable(out / "some/fields.nc", "x")[1], 700);
  EXPECT_FALSE(
      io::NetcdfFile(out / "some/fields.nc", io::NetcdfFile::Mode::read).find_variable("dens"));

  run_to_directory(out / "none", get_resources(), "weather/thermal",
                   short_run + Overrides{"output.enabled=false", "checkpoint.enabled=false"});
  EXPECT_FALSE(fs::exists(out / "none/fields.nc"));
  EXPECT_FALSE(fs::exists(out / "none/checkpoint.nc"));
  EXPECT_EQ(read_variable(out / "none/stats.nc", "mass").size(), 2);
}

TEST_P(CompleteRun, ReportsTheStepAndPositionOfAnInstability) {
  const TemporaryDirectory out;
  // A local heat sink makes ρθ negative.
  const Overrides unstable_case{"time.steps=5000",
                                "time.dt=0.25",
                                "output.interval=1",
                                "grid.nx=100",
                                "grid.nz=100",
                                "forcing.theta=-1e5 * bump(hypot(x - 7050, z - 3050) / 60)",
                                "forcing.theta_factor=t > 10"};
  EXPECT_THAT([&] { run_to_directory(out.path(), get_resources(), "", unstable_case); },
              testing::ThrowsMessage<std::runtime_error>(testing::ContainsRegex(
                  "step 41, t = 10.25 s.* x = [67][0-9]{3} m, z = [23][0-9]{3} m")));
  EXPECT_EQ(read_variable(out / "fields.nc", "time").back(), 10);
  EXPECT_EQ(compute_max_abs(read_variable(out / "fields.nc", "theta")), 0);
  EXPECT_EQ(read_summary_json(out.path())["status"], "failed");
}

TEST_ON(TransferCounts, "gpu");

TEST_P(TransferCounts, NoFieldIsTransferredBetweenOutputs) {
  const TemporaryDirectory out;
  const Overrides all_terms{"grid.nx=512",
                            "grid.nz=256",
                            "time.steps=400",
                            "output.stats_interval=1",
                            "initial.theta=sin(x / 500)",
                            "physics.viscosity=1",
                            "sponge.rate=1e-3",
                            "forcing.w=1e-3",
                            "forcing.w_factor=cos(t)",
                            "tracers.dye.initial=z"};
  run_to_directory(out.path(), get_resources(), "", all_terms);
  const auto phases = read_summary_json(out.path())["transfers_by_phase"];
  constexpr int field_bytes = 512 * 256 * 8;
  EXPECT_EQ(phases["stepping"]["host_to_device"], 0);
  EXPECT_GT(phases["stepping"]["device_to_host"], 0);
  EXPECT_LT(phases["stepping"]["device_to_host"], 8 * 400);
  EXPECT_LT(phases["statistics"]["device_to_host"],
            512 * read_variable(out / "stats.nc", "time").size());
  EXPECT_EQ(phases["fields"]["device_to_host"], 2 * 5 * field_bytes);
}

TEST_P(TransferCounts, MemoryEstimateMatchesTheGpuAllocation) {
  const Overrides large_grid{"grid.nx=4096", "grid.nz=2048", "sponge.rate=1e-3",
                             "tracers.dye.source=1"};
  TestSimulation(get_device(), "", large_grid).run_to_end(); // loads the kernels
  const auto before = static_cast<double>(get_device().get_free_memory());
  const TestSimulation simulation(get_device(), "", large_grid);
  EXPECT_NEAR(before - static_cast<double>(get_device().get_free_memory()),
              simulation.estimate_memory_bytes(), 0.05 * simulation.estimate_memory_bytes());
}

} // namespace
} // namespace barocline::test
