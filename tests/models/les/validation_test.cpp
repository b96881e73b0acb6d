// Coarse-grid versions of the runs in docs/validation.md, with wider tolerances.

#include "models/les/support.hpp"
#include <barocline/core/text.hpp>

#include <fstream>
#include <numeric>

namespace barocline::test {
namespace {

TEST_ON_BOTH_BACK_ENDS(LesValidation);

/// The last record of a profile of time means.
Values read_last_mean(const TemporaryDirectory& directory, const std::string& name) {
  const Values records = read_variable(directory / "mean_stats.nc", name);
  const auto size = records.size() / read_variable(directory / "mean_stats.nc", "time").size();
  return {records.end() - static_cast<std::ptrdiff_t>(size), records.end()};
}

/// The columns of the last line of PALM's run-control file.
std::vector<std::string> read_last_control_line(const std::filesystem::path& file) {
  std::vector<std::string> last;
  for (const std::string& line : io::split(io::read_text_file(file), "\n"))
    if (line.starts_with("  0 ")) last = io::split(line, " ");
  return last;
}

/// The kinetic energy as PALM averages it: unweighted, over all points and two boundary levels.
double compute_unweighted_energy(TestSimulation& flow) {
  double sum = 0;
  for (const char* name : {"u", "v", "w"})
    for (const double value : replace_missing_with_zero(flow.get_field(name)))
      sum += value * value / 2;
  return sum / (40 * 40 * 42);
}

enum Column : std::uint8_t {
  step_column = 1,
  ustar_column = 7,
  zi_column = 10,
  energy_column = 11
};

TEST_P(LesValidation, ConvectiveExampleMatchesPalm) {
  SKIP_WITHOUT_REFERENCE(directory, "les/palm/example_cbl");
  const auto palm = read_last_control_line(directory / "example_cbl_rc.000");
  for (const std::string& name :
       {(directory / "example_cbl_p3d").string(), std::string("les/cbl")}) {
    TestSimulation flow(get_device(), name, {"time.end=1810.57"});
    flow.run_to_end();
    EXPECT_NEAR(flow.get_statistic("zi"), std::stod(palm[zi_column]), 100);
    EXPECT_NEAR(flow.get_statistic("ustar") / std::stod(palm[ustar_column]), 1, 0.08);
    EXPECT_NEAR(compute_unweighted_energy(flow) / std::stod(palm[energy_column]), 1, 0.15);
  }
}

TEST_P(LesValidation, DispersionExampleMatchesPalm) {
  SKIP_WITHOUT_REFERENCE(directory, "les/palm/dispersion_eulerian_and_lpm");
  const auto palm = read_last_control_line(directory / "dispersion_eulerian_and_lpm_rc.000");
  TestSimulation flow(get_device(), directory / "dispersion_eulerian_and_lpm_p3d",
                      {"palm.drop=particle_parameters"});
  const double initial_total = flow.get_statistic("s_total");
  flow.run_to_end();
  EXPECT_NEAR(flow.get_statistic("ustar") / std::stod(palm[ustar_column]), 1, 0.1);
  EXPECT_NEAR(compute_unweighted_energy(flow) / std::stod(palm[energy_column]), 1, 0.1);
  // The scalar flux applies to the streets, which cover 3/4 of the ground, and not to the roofs.
  EXPECT_NEAR(flow.get_statistic("s_total") - initial_total, 0.02 * 120 * 80 * 80 * 0.75, 1e-8);
}

TEST_P(LesValidation, VarianceAndEntrainmentMatchNieuwstadt) {
  const TemporaryDirectory output_directory;
  run_to_directory(output_directory.path(), get_resources(), "les/nieuwstadt",
                   {"grid.nx=32", "grid.ny=32", "grid.nz=40", "mean_stats.sample_interval=100"});
  const Values resolved = read_last_mean(output_directory, "w_variance");
  const Values energy = read_last_mean(output_directory, "e");
  double max_variance = 0;
  for (std::size_t k = 1; k < energy.size(); ++k)
    max_variance = std::max(max_variance, resolved[k] + (energy[k - 1] + energy[k]) / 3);
  const double scale =
      std::pow(9.81 / 300 * 0.06 * read_last_mean(output_directory, "zi")[0], 2.0 / 3);
  EXPECT_THAT(max_variance / scale, AllOf(testing::Gt(0.37), testing::Lt(0.57)));
  EXPECT_THAT(std::ranges::min(read_last_mean(output_directory, "heat_flux")) / 0.06,
              AllOf(testing::Gt(-0.25), testing::Lt(-0.05)));
}

TEST_P(LesValidation, LowLevelJetAndFluxesMatchGabls1) {
  const TemporaryDirectory output_directory;
  run_to_directory(output_directory.path(), get_resources(), "les/gabls1",
                   {"grid.nx=8", "grid.ny=8", "grid.nz=32", "domain.lx=200", "domain.ly=200",
                    "precision=single", "mean_stats.sample_interval=120"});
  const Values u = read_last_mean(output_directory, "u");
  const Values v = read_last_mean(output_directory, "v");
  double max_speed = 0;
  for (std::size_t k = 0; k < u.size(); ++k)
    max_speed = std::max(max_speed, std::hypot(u[k], v[k]));
  EXPECT_NEAR(max_speed, 9.6, 1);
  EXPECT_NEAR(read_last_mean(output_directory, "ustar")[0], 0.28, 0.07);
  EXPECT_NEAR(read_last_mean(output_directory, "heat_flux_surface")[0], -0.0113, 0.005);
  EXPECT_NEAR(read_last_mean(output_directory, "stress_height")[0], 178, 60);
}

TEST_P(LesValidation, MinimalChannelMatchesMoserKimMansour) {
  const TemporaryDirectory output_directory;
  run_to_directory(output_directory.path(), get_resources(), "les/channel",
                   {"grid.nx=16", "grid.ny=24", "grid.nz=40", "domain.lx=3.141592653589793",
                    "domain.ly=1.5707963267948966", "precision=single", "time.end=16",
                    "mean_stats.start=6", "mean_stats.interval=10",
                    "mean_stats.sample_interval=0.1"});
  EXPECT_NEAR(read_last_mean(output_directory, "u_bulk")[0] / 15.68, 1, 0.1);
  EXPECT_NEAR(std::sqrt(std::ranges::max(read_last_mean(output_directory, "u_variance"))) / 2.658,
              1, 0.2);
  EXPECT_NEAR(read_last_mean(output_directory, "ustar")[0], 1, 0.1);
}

TEST_P(LesValidation, CityPlumeIsAdvectedDownwindAndConserved) {
  TestSimulation flow(get_device(), "les/city",
                      {"grid.nx=48", "grid.ny=32", "grid.nz=16", "time.end=30"});
  const double rate = [&] {
    TestSimulation first_step(get_device(), "les/city",
                              {"grid.nx=48", "grid.ny=32", "grid.nz=16", "time.end=0.01"});
    return first_step.run_to_end().get_statistic("plume_total") / 0.01;
  }();
  const Values plume = replace_missing_with_zero(flow.run_to_end().get_field("plume"));
  EXPECT_NEAR(flow.get_statistic("plume_total") / (30 * rate), 1, 1e-12);
  double moment = 0;
  for (std::size_t n = 0; n < plume.size(); ++n)
    moment += plume[n] * 8 * (static_cast<double>(n % 48) + 0.5);
  EXPECT_GT(moment / std::accumulate(plume.begin(), plume.end(), 0.0), 75);
}

} // namespace
} // namespace barocline::test
