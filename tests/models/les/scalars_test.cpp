// Positivity and conservation of passive scalars, and the time integrals of sources.

#include "models/les/support.hpp"

#include <random>

namespace barocline::test {
namespace {

TEST_ON_EVERY_TARGET(LesPositivity);
TEST_ON_BOTH_BACK_ENDS(LesScalars);

const Overrides uniform_wind =
    make_quiescent_box({24, 12, 12}, {240, 120, 120}) + Overrides{"initial.u=4", "time.end=30"};
const std::string point_source_mask = "abs(x - 55) < 5 && abs(y - 65) < 5 && abs(z - 55) < 5";

TEST_P(LesPositivity, PointSourceStaysNonNegativeAndConserved) {
  const Overrides plume = uniform_wind + Overrides{"scalars.c.source=" + point_source_mask};
  TestSimulation limited(get_device(), base_case, plume);
  EXPECT_GE(limited.run_to_end().get_statistic("c_min"), 0);
  EXPECT_NEAR(limited.get_statistic("c_total"), 30e3, 1e-8);

  TestSimulation unlimited(get_device(), base_case, plume + Overrides{"scalars.c.positive=false"});
  EXPECT_LT(unlimited.run_to_end().get_statistic("c_min"), -0.1 * unlimited.get_statistic("c_max"));
}

TEST_P(LesPositivity, IsPreservedInRandomFlowsWithObstacles) {
  std::mt19937 random(3);
  const auto draw_integer = [&](int low, int high) {
    return low + static_cast<int>(random() % (high - low + 1));
  };
  for (int trial = 0; trial < 8; ++trial) {
    const bool is_single = trial % 2 == 1;
    const Overrides settings =
        make_quiescent_box({draw_integer(3, 37), draw_integer(1, 11), draw_integer(4, 14)},
                           {300, 240, 200}) +
        (trial < 4 ? with_deardorff : with_smagorinsky) +
        Overrides{fmt::format("precision={}", is_single ? "single" : "double"),
                  fmt::format("advection.scalars={}", trial % 3 == 2 ? "second" : "fifth"),
                  fmt::format("noise.seed={}", trial),
                  "noise.wind=8",
                  "noise.top=200",
                  "initial.u=2",
                  "time.cfl=1",
                  "surface.kind=monin-obukhov",
                  "grid.stretch=z * (0.7 + 0.0015 * z)",
                  fmt::format("obstacles.height={} * (x < 90)", draw_integer(0, 2) * 40),
                  "scalars.blocks.initial=1e-9 * (sin(x * y + z * z) > 0.3)",
                  "scalars.uniform.initial=3",
                  "scalars.deposited.initial=x > 150",
                  "scalars.deposited.surface_value=0",
                  "scalars.vented.initial=z < 170",
                  "scalars.vented.lid=initial-gradient",
                  "sponge.rate=0.3",
                  fmt::format("sponge.scalars={}", trial >= 6),
                  "time.end=",
                  "time.steps=15"};
    SCOPED_TRACE(fmt::format("trial {}", trial));
    TestSimulation flow(get_device(), base_case, settings);
    const double initial_total = flow.get_statistic("blocks_total");
    const diagnostics::Statistics values = flow.run_to_end().get_simulation().compute_statistics();
    for (const std::string name : {"blocks", "deposited", "vented"})
      EXPECT_GE(values.at(name + "_min")[0], 0) << name;
    if (trial < 6) {
      EXPECT_NEAR(values.at("blocks_total")[0] / initial_total, 1, is_single ? 1e-6 : 1e-13);
    }
    EXPECT_NEAR(values.at("uniform_min")[0], 3, is_single ? 5e-3 : 1e-5);
  }
}

TEST_P(LesScalars, SmoothAndSignedScalarsAreNotLimited) {
  for (const std::string setting :
       {"initial=1.2 + sin(pi * (x + 2 * y) / 120)", "initial=sin(pi * x / 120)",
        "source=sin(pi * x / 120)", "surface_flux=-(x < 100)", "surface_value=-1"}) {
    const Overrides settings =
        uniform_wind + Overrides{"closure.viscosity=1", "scalars.c." + setting};
    const Values unlimited =
        TestSimulation(get_device(), base_case, settings + Overrides{"scalars.c.positive=false"})
            .run_to_end()
            .get_field("c");
    EXPECT_LT(compute_max_difference(
                  TestSimulation(get_device(), base_case, settings).run_to_end().get_field("c"),
                  unlimited),
              1e-13 * compute_max_abs(unlimited))
        << setting;
  }
}

TEST_P(LesScalars, GaussianPuffConvergesAtHighOrder) {
  const auto compute_error = [&](int cell_count) {
    TestSimulation flow(get_device(), base_case,
                        make_quiescent_box({cell_count, 1, 2}, {2, 1, 1}) +
                            Overrides{"initial.u=1", "time.dt=0.001", "time.end=0.25",
                                      "scalars.c.initial=exp(-((x - 0.75) / 0.12)^2)"});
    EXPECT_GE(flow.run_to_end().get_statistic("c_min"), 0);
    return compute_max_error(
        flow, "c", [](double x, double, double) { return std::exp(-std::pow((x - 1) / 0.12, 2)); });
  };
  EXPECT_GT(std::log2(compute_error(64) / compute_error(128)), 4.7);
}

TEST_P(LesScalars, WeakSinkDoesNotDisableLimiter) {
  TestSimulation flow(get_device(), base_case,
                      uniform_wind +
                          Overrides{"scalars.c.source=(" + point_source_mask + ") - 1e-6"});
  // The exact minimum is -30e-6, and the unlimited one -0.7. The sink continues to act on a cell
  // that transport has reduced to the bound, so the minimum can decrease at twice the exact rate.
  EXPECT_THAT(flow.run_to_end().get_statistic("c_min"),
              AllOf(testing::Gt(-60e-6), testing::Lt(-29.9e-6)));
  EXPECT_NEAR(flow.get_statistic("c_total"), 30e3 - 30e-6 * 240 * 120 * 120, 1e-8);
}

TEST_P(LesScalars, ShortPulsesReleaseTheirTimeIntegral) {
  // The step is 20 s, and each factor has an integral of 0.02 s.
  for (const std::string pulse : {"t < 0.02", "t > 27 && t < 27.02", "abs(t - 40) < 0.01",
                                  "exp(-pi * ((t - 43.5) / 0.02)^2)"}) {
    TestSimulation flow(get_device(), base_case,
                        make_quiescent_box({2, 2, 2}, {200, 200, 200}) +
                            Overrides{"physics.neutral=false", "time.end=60", "forcing.theta=1",
                                      "forcing.theta_factor=" + pulse, "surface.heat_flux=100",
                                      "surface.heat_flux_factor=" + pulse, "scalars.a.source=1",
                                      "scalars.a.source_factor=" + pulse,
                                      "scalars.b.surface_flux=1",
                                      "scalars.b.surface_flux_factor=" + pulse});
    const double volume = 8e6;
    EXPECT_NEAR(flow.run_to_end().get_statistic("a_total") / volume, 0.02, 1e-9) << pulse;
    EXPECT_NEAR(flow.get_statistic("b_total") / 4e4, 0.02, 1e-9) << pulse;
    EXPECT_NEAR(flow.get_statistic("theta_total") / volume, 300.03, 1e-9) << pulse;
  }
}

TEST_P(LesScalars, InstantSamplingUsesStageTimes) {
  TestSimulation flow(get_device(), base_case,
                      make_quiescent_box({2, 2, 2}, {200, 200, 200}) +
                          Overrides{"time.dt=1", "time.end=1", "forcing.time_sampling=instant",
                                    "scalars.c.source=1", "scalars.c.source_factor=t^3"});
  EXPECT_NEAR(flow.run_to_end().get_statistic("c_max"), 0.3 / 27 + 8.0 / 15 * 27 / 64, 1e-14);
}

TEST_P(LesScalars, SinglePrecisionAccumulatesIncrementsBelowOneUlp) {
  // A step adds about a tenth of a unit in the last place to each field.
  TestSimulation flow(get_device(), base_case,
                      make_quiescent_box({2, 2, 2}, {200, 200, 200}) +
                          Overrides{"precision=single", "time.dt=1", "time.end=3000",
                                    "initial.u=10", "forcing.u=1e-7", "scalars.a.initial=400",
                                    "scalars.a.source=3e-6", "scalars.b.initial=400",
                                    "scalars.b.surface_flux=3e-4"});
  EXPECT_NEAR(flow.run_to_end().get_statistic("u_max") - 10, 3e-4, 3e-5);
  EXPECT_NEAR(flow.get_statistic("a_max") - 400, 9e-3, 9e-4);
  EXPECT_NEAR(flow.get_statistic("b_max") - 400, 9e-3, 9e-4);
}

} // namespace
} // namespace barocline::test
