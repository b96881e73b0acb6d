// Sections and time means, on a scalar with the exact solution: x + 10 y + 100 z + 1000 t.

#include "support/support.hpp"
#include <barocline/numerics/sampling.hpp>
#include <barocline/run/output_directory.hpp>

#include <fstream>

namespace barocline::test {
namespace {

TEST_ON_BOTH_BACK_ENDS(OutputStreams);

const std::string static_case = "les/taylor-green";
const Overrides linear_scalar_settings{"grid.nx=4",
                                       "grid.ny=3",
                                       "grid.nz=2",
                                       "domain.lx=4",
                                       "domain.ly=3",
                                       "domain.lz=2",
                                       "initial.u=0",
                                       "initial.v=0",
                                       "closure.viscosity=0",
                                       "time.dt=0.25",
                                       "time.end=4",
                                       "scalars.s.initial=x + 10 * y + 100 * z",
                                       "scalars.s.source=1000"};

TEST_P(OutputStreams, SectionsAreTakenAtTheNearestPlanesOrAveragedOverTheFluid) {
  const TemporaryDirectory directory;
  run_to_directory(directory.path(), get_resources(), static_case,
                   linear_scalar_settings + Overrides{"sections.variables=s_yz,S_XMEAN,u_yz",
                                                      "sections.x=3.4,0.2", "time.end=0",
                                                      "obstacles.mask=x > 3 && y < 1 && z < 1",
                                                      "obstacles.fill_holes=false"});
  EXPECT_EQ(read_variable(directory / "sections.nc", "x_yz"), (Values{0.5, 3.5}));
  EXPECT_EQ(read_variable(directory / "sections.nc", "xu_yz"), (Values{0, 3}));
  const Values planes = read_variable(directory / "sections.nc", "s_yz");
  EXPECT_EQ(planes[0], 55.5);
  EXPECT_TRUE(std::isnan(planes[1]));
  EXPECT_EQ(planes.back(), 178.5);
  EXPECT_EQ(read_variable(directory / "sections.nc", "s_xmean"),
            (Values{56.5, 67, 77, 157, 167, 177}));
}

TEST_P(OutputStreams, AMeanCoversTheWindowBeforeItsRecord) {
  const TemporaryDirectory directory;
  run_to_directory(directory.path(), get_resources(), static_case,
                   linear_scalar_settings + Overrides{"means.variables=s,s_xy", "means.interval=2",
                                                      "means.window=1", "mean_stats.start=1",
                                                      "mean_stats.interval=3",
                                                      "mean_stats.sample_interval=1"});
  EXPECT_EQ(read_variable(directory / "means.nc", "time"), (Values{2, 4}));
  // The samples are those at the ends of the four steps.
  EXPECT_NEAR(read_variable(directory / "means.nc", "s").front(), 55.5 + 1625, 1e-9);
  EXPECT_NEAR(read_variable(directory / "means.nc", "s_xy").back(), 178.5 + 3625, 1e-9);
  EXPECT_EQ(read_variable(directory / "mean_stats.nc", "time"), Values{4});
  EXPECT_NEAR(read_variable(directory / "mean_stats.nc", "s").back(), 167 + 3000, 1e-9);
}

TEST_P(OutputStreams, RestartWithinAWindowIsBitwiseIdentical) {
  const Overrides settings{"grid.nx=24",
                           "grid.ny=16",
                           "grid.nz=12",
                           "physics.neutral=false",
                           "physics.reference=mean",
                           "surface.temperature=301 + t / 50",
                           "noise.interval=11",
                           "noise.energy_limit=9",
                           "forcing.u=",
                           "forcing.v=",
                           "forcing.fixed_flow=initial",
                           "means.interval=25",
                           "mean_stats.interval=30",
                           "mean_stats.window=20",
                           "time.end=60"};
  const TemporaryDirectory uninterrupted;
  const TemporaryDirectory restarted;
  run_to_directory(uninterrupted.path(), get_resources(), "les/city", settings);
  for (const char* end : {"time.end=17", "time.end=44", "time.end=60"})
    run_to_directory(restarted.path(), get_resources(), "les/city", settings + Overrides{end},
                     true);
  const auto read_bytes = [](const std::filesystem::path& file) {
    return (std::ostringstream() << std::ifstream(file).rdbuf()).str();
  };
  for (const char* name : {"means.nc", "mean_stats.nc"})
    EXPECT_TRUE(read_bytes(uninterrupted / name) == read_bytes(restarted / name)) << name;
  for (const char* name : {"root.u", "root.v", "root.w", "root.p", "root.theta"})
    EXPECT_EQ(read_variable(uninterrupted / "checkpoint.nc", name),
              read_variable(restarted / "checkpoint.nc", name))
        << name;
  EXPECT_EQ(read_variable(uninterrupted / "means.nc", "time").size(), 2);
}

TEST(TimeMean, KeepsASlowTrendOverAMillionSinglePrecisionSamples) {
  constexpr int sample_count = 1'000'000;
  const exec::Index3 cells{1, 1, 1};
  float sample = 0;
  double mean = 0, sum = 0;
  for (int count = 1; count <= sample_count; ++count) {
    sample = static_cast<float>(300 + 1e-7 * count);
    sum += sample; // exact: 24 + 20 bits
    numerics::UpdateMean<float>{cells, exec::Layout::make_dense(cells), &sample, &mean,
                                1.0 / count}({});
  }
  EXPECT_NEAR(mean, sum / sample_count, 1e-9);
  EXPECT_NEAR(mean, 300.05, 1e-6);
}

TEST(OutputDirectory, OverwriteRemovesOnlyFilesOfTheEarlierRun) {
  const TemporaryDirectory directory;
  const parallel::ExecutionResources resources{get_serial_communicator(), exec::open_cpu()};
  run_to_directory(directory.path(), resources, static_case,
                   linear_scalar_settings + Overrides{"sections.variables=s_xy"});
  directory.write_file("means.nc", "mine");
  run::OutputDirectory({.out = directory.path(), .overwrite = true},
                       make_plan(static_case, linear_scalar_settings))
      .create();
  EXPECT_FALSE(exists(directory / "sections.nc"));
  EXPECT_TRUE(exists(directory / "means.nc"));
}

TEST(StreamPlanning, InvalidRequestsAreRejected) {
  for (const auto& [settings, message] : std::vector<std::pair<Overrides, std::string>>{
           {{"sections.variables=u"}, "expected a section such as u_xy"},
           {{"sections.variables=q_xy"}, "sections.variables: expected one of the fields (u, "},
           {{"sections.variables=u_xy", "sections.z=9"}, "sections.z: expected a position within"},
           {{"sections.variables=u_xz", "grid.ny=1"}, "expected a field with a dimension along y"},
           {{"means.variables=u"}, "means.interval: expected the time between"},
           {{"means.interval=1"}, "without means.variables"},
           {{"mean_stats.interval=1", "mean_stats.window=2"}, "expected at most the interval"},
           {{"mean_stats.statistics=u"}, "without mean_stats.interval"},
           {{"output.statistics=q"}, "output.statistics: expected one of the statistics"}}) {
    const Overrides& overrides = settings;
    EXPECT_THAT(capture_input_error([&] { make_plan(static_case, overrides); }),
                HasSubstr(message));
  }
}

TEST(StreamPlanning, InvalidUserStreamsAreRejected) {
  for (const auto& [settings, message] : std::vector<std::pair<Overrides, std::string>>{
           {{"Checkpoint.variables=u"}, "expected a name that no other file of the run has"},
           {{"stats.variables=u"}, "expected a name that no other file of the run has"},
           {{"a.variables=u", "A.variables=u"},
            "expected a name that no other file of the run has"},
           {{"a/b.variables=u"}, "a letter"},
           {{"a.interval=1"}, "a.variables: expected at least one variable or statistic"},
           {{"a.variables=u", "a.statistics=u"}, "a.names: expected a unique name"},
           {{"a.variables=u", "a.names=xu"}, "a.names: expected a name that no coordinate has"},
           {{"a.variables=u", "a.names=u/v"}, "a.names: expected a letter"},
           {{"a.variables=u,v", "a.names=p"}, "a.names: expected 2 entries"},
           {{"a.variables=u", "a.scales=2"}, "a.units: expected the units"},
           {{"a.variables=v", "a.statistics=u", "a.stride=2"}, "a.stride: expected 1"},
           {{"a.variables=u", "a.window=1"}, "a.interval: expected the time between"},
           {{"a.variables=u", "a.interval=1", "a.times=2"}, "a.times: expected either"},
           {{"a.variables=u", "a.sample_interval=1"}, "without output.streams.a.window"},
           {{"a.variables=u_xy", "a.x=1"}, "without a section normal to that axis"}}) {
    Overrides overrides;
    for (const std::string& setting : settings) overrides.push_back("output.streams." + setting);
    EXPECT_THAT(capture_input_error([&] { make_plan(static_case, overrides); }),
                HasSubstr(message));
  }
}

} // namespace
} // namespace barocline::test
