// Runs that are driven by measured profiles and time series.

#include "models/les/support.hpp"

namespace barocline::test {
namespace {

TEST_ON_BOTH_BACK_ENDS(LesInput);

std::string make_column_override(const std::string& key, const std::string& file,
                                 const std::string& column) {
  return fmt::format(R"({}={{file="{}", variable="{}"}})", key, file, column);
}

/// Four levels with centres at 50, 150, 250 and 350 m, and 4e4 m2 of ground.
const Overrides stratified_column =
    make_quiescent_box({2, 2, 4}, {200, 200, 400}) +
    Overrides{"physics.neutral=false", "noise.theta=0", "time.end=100"};

TEST_P(LesInput, SoundingAndTowerFluxesDriveRun) {
  const TemporaryDirectory directory;
  const std::string sounding =
      directory.write_file("sounding.csv", "z,theta,u\n0,300,0\n200,300,4\n400,302,6\n");
  const std::string tower =
      directory.write_file("tower.csv", "t,wtheta,wq\n0,0,2\n30,0.3,2\n100,0.1,0\n");
  TestSimulation flow(get_device(), base_case,
                      stratified_column +
                          Overrides{make_column_override("initial.theta", sounding, "theta"),
                                    make_column_override("initial.u", sounding, "u"),
                                    make_column_override("forcing.ug", sounding, "u"),
                                    "rotation.f=1e-2",
                                    make_column_override("surface.heat_flux", tower, "wtheta"),
                                    make_column_override("scalars.q.surface_flux", tower, "wq")});
  EXPECT_LT(compute_max_difference(flow.get_profile("theta"), {300, 300, 300.5, 301.5}), 1e-12);
  const double initial_heat = flow.get_statistic("theta_total");
  flow.run_to_end();
  // The wind remains in geostrophic balance, and the totals are the integrals of the series.
  EXPECT_LT(compute_max_difference(flow.get_profile("u"), {1, 3, 4.5, 5.5}), 1e-12);
  EXPECT_NEAR((flow.get_statistic("theta_total") - initial_heat) / 4e4, 4.5 + 14, 1e-9);
  EXPECT_NEAR(flow.get_statistic("q_total") / 4e4, 60 + 70, 1e-9);
  EXPECT_NEAR(flow.get_statistic("heat_flux_surface"), 0.1, 1e-12);
}

TEST_P(LesInput, TimeHeightSourceAddsItsIntegralOnEachLevel) {
  const TemporaryDirectory directory;
  const std::string table = directory.write_file(
      "heating.csv", "t,z,rate\n0,0,0\n0,400,0\n50,0,0\n50,400,0.04\n100,0,0.02\n100,400,0.02\n");
  TestSimulation flow(get_device(), base_case,
                      stratified_column +
                          Overrides{make_column_override("forcing.theta", table, "rate"),
                                    make_column_override("scalars.c.source", table, "rate"),
                                    "scalars.c.source_factor=2"});
  flow.run_to_end();
  const auto integrate_rate = [](double z) { return 0.5 + 0.005 * z; };
  EXPECT_LT(compute_max_error(flow, "theta",
                              [&](double, double, double z) { return 300 + integrate_rate(z); }),
            1e-10);
  EXPECT_LT(
      compute_max_error(flow, "c", [&](double, double, double z) { return 2 * integrate_rate(z); }),
      1e-10);
}

TEST_P(LesInput, SurfaceTemperatureIsInterpolatedInTime) {
  const TemporaryDirectory directory;
  const std::string tower = directory.write_file("tower.csv", "t,surface\n0,300\n200,296\n");
  const Overrides rough =
      stratified_column + Overrides{"surface.kind=monin-obukhov", "initial.u=8"};
  const auto compute_flux = [&](const std::string& temperature) {
    return TestSimulation(get_device(), base_case, rough + Overrides{temperature})
        .run_to_end()
        .get_statistic("heat_flux_surface");
  };
  const double expected = compute_flux("surface.temperature=300 - 0.02 * t");
  EXPECT_LT(expected, -0.01);
  EXPECT_NEAR(compute_flux(make_column_override("surface.temperature", tower, "surface")), expected,
              1e-10);
}

} // namespace
} // namespace barocline::test
