// Conservation properties and invariants, on arbitrary grids and obstacle geometries.

#include "models/les/support.hpp"

#include <random>

namespace barocline::test {
namespace {

TEST_ON_BOTH_BACK_ENDS(LesBudgets);
TEST_ON_EVERY_TARGET(LesTargets);

/// Convection in a sheared, rotating wind, with a scalar.
Overrides make_convective_case(exec::Index3 cells) {
  return make_quiescent_box(cells, {300, 240, 200}) + with_deardorff +
         Overrides{"physics.neutral=false",
                   "surface.kind=monin-obukhov",
                   "surface.heat_flux=0.2",
                   "initial.theta=300 + sin(x / 40 + y / 30) * z / 200",
                   "lid.theta=no-flux",
                   "initial.u=2 + sin(y / 20 + z / 30)",
                   "initial.v=cos(x / 25)",
                   "rotation.f=1e-3",
                   "rotation.f_y=1e-3",
                   "closure.initial_energy=0.1",
                   "scalars.s.initial=x < 100",
                   "scalars.one.initial=1",
                   "grid.stretch=z * (0.7 + 0.0015 * z)",
                   "time.steps=12"};
}

const Overrides with_obstacles{
    "obstacles.height=70 * (abs(x - 100) < 45) * (abs(y - 90) < 50) + 30 * (x > 220)",
    "obstacles.mask=hypot(x - 200, y - 200, z - 120) < 45"};

struct RandomIntegers {
  std::mt19937 random{1};
  int draw_integer(int ground_case, int roof_case) {
    return ground_case + static_cast<int>(random() % (roof_case - ground_case + 1));
  }
};

TEST_P(LesBudgets, DivergenceVanishesAndHeatBudgetClosesOnRandomGrids) {
  RandomIntegers generator;
  for (int trial = 0; trial < 40; ++trial) {
    const exec::Index3 cells{generator.draw_integer(1, 37), generator.draw_integer(1, 19),
                             generator.draw_integer(2, 15)};
    SCOPED_TRACE(fmt::format("{} x {} x {}", cells.x, cells.y, cells.z));
    Overrides settings = make_convective_case(cells);
    if (trial % 2 == 0)
      settings = settings + with_smagorinsky + Overrides{"closure.initial_energy="};
    if (trial % 3 == 0) settings.emplace_back("advection.scalars=second");
    if (trial % 5 == 0) settings.emplace_back("advection.momentum=second");
    TestSimulation flow(get_device(), base_case, settings);
    const double initial_heat = flow.get_statistic("theta_total");
    const double scalar = flow.get_statistic("s_total");
    flow.run_to_end();
    EXPECT_LT(flow.get_statistic("divergence"), 1e-14);
    EXPECT_NEAR(flow.get_statistic("theta_total") - initial_heat,
                0.2 * 300 * 240 * flow.get_simulation().get_time(), 1e-15 * initial_heat);
    EXPECT_NEAR(flow.get_statistic("s_total"), scalar, 1e-14 * scalar);
    EXPECT_NEAR(flow.get_statistic("one_min"), 1, 1e-12);
    EXPECT_NEAR(flow.get_statistic("one_max"), 1, 1e-12);
  }
}

TEST_P(LesBudgets, ProjectionConvergesAndScalarsAreConservedWithRandomObstacles) {
  RandomIntegers generator;
  for (int trial = 0; trial < 12; ++trial) {
    SCOPED_TRACE(trial);
    const bool is_single = trial % 3 == 2;
    // Irregular geometry with overhangs, narrow gaps and enclosed cavities.
    TestSimulation flow(
        get_device(), base_case,
        make_convective_case({generator.draw_integer(8, 33), generator.draw_integer(8, 19),
                              generator.draw_integer(8, 15)}) +
            Overrides{fmt::format("obstacles.mask=sin(x / {}) * sin(y / {} + z / {}) > z / 170",
                                  generator.draw_integer(4, 40), generator.draw_integer(4, 40),
                                  generator.draw_integer(9, 60)),
                      fmt::format("obstacles.fill_holes={}", trial % 2 == 0),
                      is_single ? "precision=single" : "precision=double", "time.steps=6"});
    const double scalar = flow.get_statistic("s_total");
    flow.run_to_end();
    EXPECT_LT(flow.get_statistic("divergence"),
              flow.get_statistic("divergence_before") * (is_single ? 1e-3 : 1e-6));
    EXPECT_NEAR(flow.get_statistic("s_total") / scalar, 1, is_single ? 1e-6 : 1e-14);
  }
}

TEST_P(LesBudgets, WallsAreImpermeable) {
  // The walls are one cell thick and extend from the ground to the lid.
  TestSimulation flow(
      get_device(), base_case,
      make_convective_case({30, 12, 10}) +
          Overrides{"obstacles.mask=abs(x - 5) < 1 || abs(x - 105) < 1", "time.steps=30"});
  const Values scalar = flow.run_to_end().get_field("s");
  const Values u = flow.get_field("u");
  for (std::size_t n = 0; n < u.size(); ++n) {
    const std::size_t i = n % 30;
    ASSERT_EQ(std::isnan(scalar[n]), i == 0 || i == 10);
    ASSERT_TRUE(i <= 10 || scalar[n] == 0);
    ASSERT_EQ(u[n] == 0, i == 0 || i == 1 || i == 10 || i == 11);
  }
}

TEST_P(LesBudgets, InitialFieldsAllowMissingValuesInsideObstacles) {
  const TemporaryDirectory directory;
  const Overrides obstacle_case =
      make_convective_case({12, 10, 8}) + Overrides{"obstacles.height=70 * (x < 100) * (y < 90)"};
  run_to_directory(directory / "first", get_resources(), base_case, obstacle_case);
  const std::filesystem::path file = directory / "first/fields.nc";
  Overrides from_file = obstacle_case;
  for (const auto& [key, name] : {std::pair{"initial.u", "u"},
                                  {"initial.v", "v"},
                                  {"initial.w", "w"},
                                  {"initial.theta", "theta"},
                                  {"scalars.s.initial", "s"}})
    from_file.push_back(
        fmt::format(R"({}={{file="{}", variable="{}"}})", key, file.string(), name));
  TestSimulation first(get_device(), base_case, obstacle_case);
  TestSimulation second(get_device(), base_case, from_file);
  first.run_to_end();
  for (const char* name : {"u", "theta", "s"})
    EXPECT_LT(compute_max_difference(replace_missing_with_zero(second.get_field(name)),
                                     replace_missing_with_zero(first.get_field(name))),
              1e-5)
        << name;
  EXPECT_GT(second.get_plan().get_experiment().check(1), 0);
  EXPECT_THAT(capture_input_error([&] {
                TestSimulation(get_device(), base_case, from_file + Overrides{"obstacles.height="});
              }),
              HasSubstr("has no value"));
}

TEST_P(LesBudgets, EachObstacleFaceAppliesItsPrescribedFlux) {
  const Overrides building =
      make_quiescent_box({10, 10, 8}, {100, 200, 40}) +
      Overrides{"obstacles.height=15 * (abs(x - 50) < 20) * (abs(y - 100) < 20)", "time.end=2",
                "time.dt=1", "scalars.s.obstacle_flux=1,2,3,4,5,6", "scalars.s.surface_flux=0.5"};
  TestSimulation flow(get_device(), base_case, building);
  const Values s = flow.run_to_end().get_field("s");
  const auto get_tendency = [&](int i, int j, int k) {
    return s[exec::get_linear_index({10, 10, 8}, {i, j, k})] / 2;
  };
  EXPECT_DOUBLE_EQ(get_tendency(4, 4, 3), 1.0 / 5);
  EXPECT_DOUBLE_EQ(get_tendency(2, 4, 1), 2.0 / 10);
  EXPECT_DOUBLE_EQ(get_tendency(7, 4, 1), 3.0 / 10);
  EXPECT_DOUBLE_EQ(get_tendency(4, 3, 1), 4.0 / 20);
  EXPECT_DOUBLE_EQ(get_tendency(4, 6, 1), 5.0 / 20);
  EXPECT_DOUBLE_EQ(get_tendency(0, 0, 0), 0.5 / 5);
}

TEST_P(LesBudgets, UniformRoofIsEquivalentToGround) {
  const auto make_raised_case = [](int levels) {
    const int roof_height = 10 * levels;
    return make_convective_case({12, 10, 12 + levels}) +
           Overrides{"grid.stretch=",
                     fmt::format("domain.lz={}", 120 + roof_height),
                     "closure.wall_limit=false",
                     "physics.reference_theta=300",
                     "time.dt=1",
                     fmt::format("initial.theta=300 + sin(x / 40 + y / 30) * (z - {}) / 200",
                                 roof_height),
                     fmt::format("initial.u=2 + sin(y / 20 + (z - {}) / 30)", roof_height),
                     fmt::format("obstacles.height={}", roof_height)};
  };
  TestSimulation ground_case(get_device(), base_case, make_raised_case(0));
  TestSimulation roof_case(get_device(), base_case, make_raised_case(3));
  ground_case.run_to_end();
  roof_case.run_to_end();
  for (const char* name : {"u", "w", "theta", "e"}) {
    Values above_roof = roof_case.get_field(name);
    above_roof.erase(above_roof.begin(), above_roof.begin() + std::ptrdiff_t{3} * 12 * 10);
    EXPECT_LT(compute_max_difference(above_roof, ground_case.get_field(name)), 1e-7) << name;
  }
  EXPECT_NEAR(roof_case.get_statistic("ustar"), ground_case.get_statistic("ustar"), 1e-8);
}

TEST_P(LesBudgets, SideWallDragEqualsGroundDrag) {
  const Overrides wind{"surface.kind=monin-obukhov", "initial.u=5", "time.end=10", "time.dt=0.5"};
  TestSimulation ground(get_device(), base_case,
                        make_quiescent_box({4, 4, 8}, {40, 40, 80}) + with_deardorff + wind +
                            Overrides{"closure.initial_energy=0.2"});
  // The same channel rotated by 90 degrees, and tall enough that the ground has no influence.
  TestSimulation side_wall(get_device(), base_case,
                           make_quiescent_box({4, 17, 40}, {40, 170, 400}) + with_deardorff + wind +
                               Overrides{"closure.initial_energy=0.2", "obstacles.mask=y > 160"});
  const Values along_z = ground.run_to_end().get_field("u");
  const Values along_y = side_wall.run_to_end().get_field("u");
  EXPECT_LT(along_z[0], 4.9);
  for (int n = 0; n < 4; ++n)
    for (const int j : {n, 15 - n})
      EXPECT_NEAR(along_y[exec::get_linear_index({4, 17, 40}, {0, j, 20})],
                  along_z[exec::get_linear_index({4, 4, 8}, {0, 0, n})], 1e-6);
}

TEST_P(LesBudgets, FlowControlMaintainsVolumeFlowWithObstacles) {
  TestSimulation flow(get_device(), base_case,
                      make_convective_case({20, 16, 12}) + with_obstacles +
                          Overrides{"grid.stretch=", "forcing.fixed_flow=bulk", "forcing.bulk_u=3",
                                    "forcing.bulk_v=-1"});
  const Values u = flow.run_to_end().get_field("u");
  double sum = 0;
  double open_point_count = 0;
  for (std::size_t n = 0; n < u.size(); n += 20)
    if (std::abs(u[n]) > 0) {
      sum += u[n];
      ++open_point_count;
    }
  EXPECT_NEAR(sum / open_point_count, 3, 1e-6);
  EXPECT_THAT(capture_input_error([&] {
                TestSimulation(get_device(), base_case,
                               make_convective_case({20, 16, 12}) +
                                   Overrides{"forcing.fixed_flow=initial",
                                             "obstacles.mask=abs(x - 100) < 20"});
              }),
              HasSubstr("obstacles block the flow along x"));
}

TEST_P(LesBudgets, HeatFluxDivergenceEqualsThetaTendency) {
  TestSimulation flow(get_device(), base_case,
                      make_convective_case({16, 12, 10}) +
                          Overrides{"grid.stretch=", "time.dt=1e-4", "time.steps=1"});
  const Values before = flow.get_profile("theta");
  Values flux = flow.get_profile("heat_flux");
  flux.push_back(0);
  const Values after = flow.run_to_end().get_profile("theta");
  for (std::size_t k = 0; k < after.size(); ++k)
    EXPECT_NEAR((after[k] - before[k]) / 1e-4, (flux[k] - flux[k + 1]) / 20, 1e-6);
}

TEST_P(LesTargets, MatchPlainTargetInBothPrecisions) {
  const Overrides settings = make_convective_case({37, 13, 20}) + with_obstacles +
                             Overrides{"time.dt=1", "noise.wind=0.5", "sponge.rate=0.01"};
  const auto plain = exec::open_cpu(1, exec::Target::plain);
  for (const Overrides& closure :
       {Overrides{}, with_smagorinsky + Overrides{"closure.initial_energy="}}) {
    TestSimulation expected(*plain, base_case, settings + closure);
    expected.run_to_end();
    for (const auto& [precision, tolerance] :
         {std::pair{"precision=double", 1e-9}, {"precision=single", 3e-3}}) {
      TestSimulation flow(get_device(), base_case, settings + closure + Overrides{precision});
      flow.run_to_end();
      for (const char* name : {"u", "v", "w", "theta", "s", "viscosity"})
        EXPECT_LT(compute_max_difference(replace_missing_with_zero(flow.get_field(name)),
                                         replace_missing_with_zero(expected.get_field(name))),
                  tolerance)
            << name << ' ' << precision;
      EXPECT_LT(compute_max_difference(flow.get_profile("u_flux"), expected.get_profile("u_flux")),
                tolerance);
    }
  }
}

TEST(LesThreads, ResultsAreBitwiseIdentical) {
  const auto compute_statistics = [](exec::Index3 cells, int threads) {
    const auto cpu = exec::open_cpu(threads);
    TestSimulation flow(*cpu, base_case,
                        make_convective_case(cells) + with_obstacles +
                            Overrides{"time.steps=3", "physics.reference=mean"});
    return flow.run_to_end().get_simulation().compute_statistics();
  };
  EXPECT_EQ(compute_statistics({40, 37, 14}, 1), compute_statistics({40, 37, 14}, 3));
  // With fewer levels per thread, the transforms of one level are split between threads.
  EXPECT_EQ(compute_statistics({210, 37, 8}, 1), compute_statistics({210, 37, 8}, 4));
}

TEST(LesMemory, LargeGridNeedsAtMost140BytesPerCell) {
  const run::Plan plan =
      make_plan("les/nieuwstadt", {"grid.nx=1024", "grid.ny=1024", "grid.nz=512"});
  EXPECT_LT(plan.estimate_device_bytes(plan.decompose_grid(1, 0)) /
                plan.get_description().count_cells(),
            140);
}

TEST_P(LesBudgets, UnstableTimeStepIsReported) {
  TestSimulation flow(get_device(), base_case,
                      make_convective_case({16, 16, 8}) +
                          Overrides{"time.dt=200", "time.steps=100"});
  EXPECT_THAT([&] { flow.run_to_end(); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("became unstable at step")));
}

TEST(LesCase, InvalidSettingsAreRejectedWithTheirKey) {
  for (const auto& [settings, message] : std::vector<std::pair<Overrides, std::string>>{
           {{"closure.viscosity=1"}, "closure.viscosity: expected the default"},
           {{"closure.kind=constant"}, "closure.viscosity: expected a value"},
           {{"physics.neutral=true", "initial.theta=300"},
            "surface.heat_flux: expected the default"},
           {{"surface.temperature=301"}, "surface.heat_flux: expected the default"},
           {{"surface.roughness=x / 50"}, "half a cell"},
           {{"grid.centres=", "grid.stretch=2 * z"}, "grid.stretch: expected 0 at z = 0"},
           {{"grid.centres=10,5"}, "grid.centres: expected heights that increase"},
           {{"obstacles.height=1e4"}, "fill the whole domain"},
           {{"obstacles.height=100", "obstacles.heat_flux=1,2"},
            "obstacles.heat_flux: expected 6 numbers"},
           {{"obstacles.driver=nowhere.nc"}, "obstacles.driver: cannot read"},
           {{"scalars.heat.initial=1"}, "another variable has the name heat_flux"},
           {{"noise.top=50"}, "noise.top: expected a height range that contains a cell centre"}}) {
    const Overrides& overrides = settings;
    EXPECT_THAT(capture_input_error([&] { make_plan("les/cbl", overrides); }), HasSubstr(message));
  }
}

} // namespace
} // namespace barocline::test
