#include "support/support.hpp"

#include <fmt/format.h>

namespace barocline::test {
namespace {

TEST_ON_BOTH_BACK_ENDS(TimeStep);

double get_time_step(TestSimulation& flow) { return flow.get_simulation().get_clock().dt(); }

TEST_P(TimeStep, FollowsSoundAndWindByDefault) {
  const double sound = std::sqrt(1004.0 / 717 * 287 * (300 - 9.8 / 1004 * 250));
  TestSimulation at_rest(get_device(), "", {});
  EXPECT_NEAR(get_time_step(at_rest), 1.2 * 500 / sound, 1e-12);
  EXPECT_NEAR(at_rest.get_plan().get_experiment().check(2), get_time_step(at_rest), 1e-12);

  TestSimulation accelerating(get_device(), "", {"forcing.u=1", "time.steps=200"});
  const double wind = accelerating.run_to_end().get_statistic("uwnd_min");
  EXPECT_GT(wind, 200);
  EXPECT_NEAR(get_time_step(accelerating) * (sound + wind) / 500, 1.2, 0.02);
}

TEST_P(TimeStep, AllowsForAJetAndForViscosity) {
  TestSimulation jet(
      get_device(), "",
      {"inflow.where=z < 2000", "inflow.u=150", "inflow.theta=300", "time.steps=100"});
  EXPECT_LT(get_time_step(jet), 1.2 * 500 / 490);
  TestSimulation viscous(get_device(), "",
                         {"physics.viscosity=1e6", "initial.w=sin(x * z)", "time.steps=200"});
  EXPECT_DOUBLE_EQ(get_time_step(viscous), 0.05);
  EXPECT_LT(compute_max_abs(viscous.run_to_end().get_field("wwnd")), 0.1);
}

TEST_P(TimeStep, TheLimitOfStabilityIsNear135) {
  const auto run_at_courant_number = [&](double courant) {
    // Shallow, so that the speed of sound is the same everywhere.
    return compute_max_abs(
        TestSimulation(get_device(), "",
                       {"domain.lx=32", "domain.lz=32", "grid.nx=32", "grid.nz=32",
                        "initial.u=1e-3 * sin(1e3 * x * x)", "time.steps=3000",
                        fmt::format("time.cfl={}", courant), "time.signal_speed=347.2"})
            .run_to_end()
            .get_field("uwnd"));
  };
  EXPECT_LT(run_at_courant_number(1.34), 1e-3);
  EXPECT_THAT(capture_input_error([&] { run_at_courant_number(1.4); }),
              HasSubstr("time.cfl: expected at most 1.3"));
}

TEST_P(TimeStep, AShortenedStepDampsInProportion) {
  const Overrides grid_scale_wave{"grid.ny=2", "initial.v=sin(pi * x / 500)", "time.dt=1"};
  const auto compute_relative_loss = [&](double end) {
    TestSimulation flow(get_device(), "",
                        grid_scale_wave + Overrides{fmt::format("time.end={}", end)});
    const double before = flow.get_statistic("vwnd_max");
    return 1 - flow.run_to_end().get_statistic("vwnd_max") / before;
  };
  // The shortest wave is damped by 0.05 in the time that 300 m/s takes to cross 500 m.
  EXPECT_NEAR(compute_relative_loss(1e-3), 1e-3 * 0.05 * 300 / 500, 1e-7);
  EXPECT_NEAR(compute_relative_loss(0.5) / compute_relative_loss(1), 0.5, 0.01);
}

TEST_P(TimeStep, RoundingAddsNoStepWhereMiniWeatherHasOne) {
  for (const int end : {200, 300, 700, 1000}) {
    TestSimulation flow(get_device(), "weather/thermal",
                        {"grid.nx=4", "grid.nz=50", fmt::format("time.end={}", end)});
    EXPECT_EQ(flow.run_to_end().get_simulation().get_clock().get_step(), end * 3 / 2);
    EXPECT_EQ(flow.get_simulation().get_time(), end);
  }
}

} // namespace
} // namespace barocline::test
