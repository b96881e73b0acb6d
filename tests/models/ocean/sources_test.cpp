// Sources, sinking, boundaries and biology: exact solutions and closed budgets.

#include "../../../examples/fading/fading.hpp"
#include "models/ocean/support.hpp"
#include <barocline/models/ocean/ocean.hpp>

namespace barocline::test::ocean_model {
namespace {

TEST_ON_BOTH_BACK_ENDS(OceanSources);

constexpr double box_area = 1e10;

void expect_uniform_value(CompletedRun& run, const std::string& name, double value,
                          double tolerance = 1e-13) {
  EXPECT_NEAR(run.get_statistic(name + "_min"), value, tolerance) << name;
  EXPECT_NEAR(run.get_statistic(name + "_max"), value, tolerance) << name;
}

TEST_P(OceanSources, DecayNudgingAndSourcesMatchExactSolutions) {
  CompletedRun run(get_device(), box_case,
                   {"tracers.c.initial=-2", "tracers.c.decay_time=10h", "tracers.n.nudge_to=3",
                    "tracers.n.nudge_rate=2e-5", "tracers.n.copies=2", "tracers.s.source=1e-5",
                    "tracers.s.source_factor=t / 86400", "tracers.sponge.nudge_to=1",
                    "tracers.sponge.nudge_rate=x < 25e3 ? 1 : 0"});
  expect_uniform_value(run, "c", -2 * std::exp(-2.4));
  expect_uniform_value(run, "n_2", 3 - 3 * std::exp(-1.728));
  expect_uniform_value(run, "s", 0.432);
  EXPECT_NEAR(run.get_statistic("sponge_nudging"), box_area * 25, 1e-3);
  EXPECT_NEAR(run.get_statistic("c_decay"), 200 * box_area * (1 - std::exp(-2.4)), 1e-2);
}

TEST_P(OceanSources, AgeReachesItsSteadyProfile) {
  CompletedRun run(get_device(), box_case,
                   {"tracers.c.kind=age", "forcing.diffusivity=0.1", "time.dt=60", "time.end=6d",
                    "grid.nx=1", "grid.ny=1"});
  // K a'' = -1, with a = 0 at the centre of the top cell and no flux through the sea floor.
  const Values age = run.get_wet_values();
  EXPECT_EQ(age[0], 0);
  for (int k = 1; k < 10; ++k)
    EXPECT_NEAR(age[k], (95 * 95 - std::pow(95 - 10 * k, 2)) / 0.2 / 86400, 0.01);
}

TEST_P(OceanSources, FluxesRiversAndReleasesAddTheSpecifiedContent) {
  const TemporaryDirectory directory;
  Values river_flux(16, 1e20);
  river_flux[5] = 1e-3;
  write_fields(directory / "river.nc", {4, 4, 1}, {{"load", river_flux}});
  CompletedRun run(get_device(), box_case,
                   {"tracers.c.surface_flux=1e-6 * x / 5e4",
                    format_file_override("tracers.c.rivers", directory / "river.nc", "load"),
                    "tracers.spill.initial=0", "releases.a.tracer=spill", "releases.a.lon=6e4",
                    "releases.a.lat=1e4", "releases.a.depth=34", "releases.a.amount=5e9",
                    "releases.a.start=6h", "releases.b.tracer=spill", "releases.b.lon=6e4",
                    "releases.b.lat=1e4", "releases.b.depth=31", "releases.b.rate=1e5",
                    "releases.b.start=100", "releases.b.end=25100"});
  EXPECT_NEAR(run.get_statistic("c_surface"), 0.0864 * box_area, 1e-5);
  EXPECT_NEAR(run.get_statistic("c_rivers"), 86.4 * box_area / 16, 1e-4);
  EXPECT_NEAR(run.get_field("c")[5], 8.64 + 0.00864 * 0.75, 1e-13);
  EXPECT_NEAR(run.get_statistic("spill_releases"), 7.5e9, 1e-5);
  EXPECT_NEAR(run.get_field("spill")[3 * 16 + 2], 1.2, 1e-14);
  EXPECT_THAT(capture_run_error(get_device(), box_case,
                                {"releases.a.tracer=c", "releases.a.lon=3e5", "releases.a.lat=0",
                                 "releases.a.rate=1"}),
              HasSubstr("213 km from the nearest"));
}

TEST_P(OceanSources, SinkingShiftsAProfileAtAnyCourantNumber) {
  const Overrides column{"grid.nx=1", "grid.ny=1", "grid.nz=200", "domain.stretch=3",
                         "tracers.c.sinking=40"};
  const Values exact = compute_initial_values(
      get_device(), box_case, column + Overrides{"tracers.c.initial=bump((depth - 60) / 15)"});
  for (const char* step : {"time.dt=1d", "time.dt=3h", "time.dt=5min"}) {
    CompletedRun run(get_device(), box_case,
                     column + Overrides{step, "tracers.c.initial=bump((depth - 20) / 15)"});
    EXPECT_LT(compute_max_difference(run.get_wet_values(), exact), 0.04) << step;
    EXPECT_GE(run.get_statistic("c_min"), 0);
    EXPECT_LT(std::abs(run.get_statistic("c_residual")), 1e-13 * run.get_statistic("c_total"));
  }
  CompletedRun removed(get_device(), box_case,
                       column + Overrides{"tracers.c.initial=1", "tracers.c.floor=removes"});
  EXPECT_NEAR(removed.get_statistic("c_sinking"), -40 * box_area, 0.1);
  CompletedRun retained(get_device(), box_case, {"tracers.c.initial=1", "tracers.c.sinking=1e6"});
  EXPECT_NEAR(retained.get_field("c").back(), 10, 1e-13);
}

TEST_P(OceanSources, OpenChannelTakesTheInflowConcentration) {
  CompletedRun run(get_device(), box_case,
                   {"grid.nx=50", "mesh.open=i == 0 || i == 49", "forcing.u=0.5",
                    "tracers.c.initial=1", "tracers.c.boundary=3"});
  EXPECT_NEAR(run.get_statistic("c_boundary"), (3 - 1) * 0.5 * 1e7 * 86400, 1);
  EXPECT_NEAR(run.get_field("c")[2], 3, 1e-6);
  EXPECT_EQ(run.get_field("c")[49], 1);
  EXPECT_LT(std::abs(run.get_statistic("c_residual")), 1e-14 * run.get_statistic("c_total"));
}

const Overrides npzd_overrides{
    "biology.model=npzd", "forcing.temperature=10",        "forcing.light=200",         "grid.nx=1",
    "grid.ny=1",          "tracers.zooplankton.initial=0", "tracers.detritus.initial=0"};

TEST_P(OceanSources, PhytoplanktonGrowthMatchesMonodKinetics) {
  // With saturating light and no losses, (k + S) / S log(P / P0) - k / S log(N / N0) = growth t.
  CompletedRun run(get_device(), box_case,
                   npzd_overrides + Overrides{"forcing.light=1e9", "biology.npzd.plant_mortality=0",
                                              "tracers.nutrient.initial=2",
                                              "tracers.phytoplankton.initial=0.5",
                                              "biology.max_dt=5min"});
  const double phytoplankton = run.get_field("phytoplankton")[0];
  EXPECT_NEAR(3 / 2.5 * std::log(phytoplankton / 0.5) -
                  0.5 / 2.5 * std::log((2.5 - phytoplankton) / 2),
              0.6 * std::exp(0.639), 1e-5);
}

TEST_P(OceanSources, NpzdStaysPositiveAndConservesNitrogenEvenWhenStiff) {
  const Overrides stiff{"biology.npzd.growth=500", "biology.npzd.light_slope=50",
                        "biology.npzd.half_saturation=0.01"};
  for (const Overrides& parameters : {Overrides{}, stiff}) {
    const Overrides small_grid = parameters + Overrides{"grid.nx=10", "grid.ny=8", "grid.nz=12"};
    TestSimulation start(get_device(), "ocean/bloom", small_grid);
    TestSimulation end(get_device(), "ocean/bloom", small_grid + Overrides{"time.end=140d"});
    end.run_to_end();
    double content_change = 0;
    for (const std::string name : {"nutrient", "phytoplankton", "zooplankton", "detritus"}) {
      EXPECT_GE(end.get_statistic(name + "_min"), 0);
      EXPECT_LT(std::abs(end.get_statistic(name + "_residual")),
                1e-13 * start.get_statistic("nutrient_total"));
      content_change += end.get_statistic(name + "_total") - start.get_statistic(name + "_total");
    }
    EXPECT_LT(std::abs(content_change), 1e-13 * start.get_statistic("nutrient_total"));
    EXPECT_GT(end.get_statistic("phytoplankton_max"), 5 * start.get_statistic("phytoplankton_max"));
  }
}

TEST_P(OceanSources, UserDefinedEcosystemMatchesExactSolution) {
  TestSimulation flow(get_device(), {"box", box_case},
                      {"biology.model=fading", "biology.fading.yield=2e-7", "forcing.light=100",
                       "tracers.c.initial=1"},
                      {ocean::model_type({ocean::biology_of<Fading>()})});
  const Values ash = flow.run_to_end().get_field("ash");
  for (std::size_t k = 0; k < 10; ++k)
    EXPECT_NEAR(ash[16 * k], 1 - std::exp(-1.728 * std::exp(-0.25 - 0.5 * static_cast<double>(k))),
                3e-4);
}

TEST_P(OceanSources, InvalidAndIneffectiveSettingsAreRejected) {
  for (const char* setting :
       {"tracers.c.boundary=1", "tracers.c.nudge_rate=1", "tracers.c.floor=removes",
        "tracers.c.source_factor=2", "advection.corrections=2", "mixing.coefficient=1",
        "biology.npzd.growth=1", "biology.max_dt=60", "forcing.light=1", "forcing.w=1e-5",
        "mesh.floor=closed"})
    EXPECT_THAT(capture_run_error(get_device(), box_case, {setting}), HasSubstr("no effect"))
        << setting;
  EXPECT_THAT(
      capture_run_error(get_device(), box_case, npzd_overrides + Overrides{"forcing.wind=5"}),
      HasSubstr("no effect on an ecosystem that does not read it"));
  EXPECT_THAT(capture_run_error(get_device(), box_case, {"forcing.u=t"}),
              HasSubstr("forcing.interval"));
  EXPECT_THAT(capture_run_error(get_device(), box_case, {"forcing.correct=false"}),
              HasSubstr("expected true with the monotone scheme"));
  EXPECT_THAT(capture_run_error(get_device(), box_case, {"tracers.C.initial=1"}),
              HasSubstr("expected a unique tracer name"));
  EXPECT_THAT(capture_run_error(get_device(), box_case, {"forcing.diffusivity=-1"}),
              HasSubstr("is negative"));
  EXPECT_THAT(capture_run_error(get_device(), box_case, {"tracers.c.initial=log(50 - depth)"}),
              HasSubstr("k = 5"));
}

} // namespace
} // namespace barocline::test::ocean_model
