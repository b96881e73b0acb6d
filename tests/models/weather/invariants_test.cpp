// Conservation and symmetry.

#include "support/draw_integer.hpp"
#include "support/support.hpp"

#include <fmt/format.h>

namespace barocline::test {
namespace {

TEST_ON_BOTH_BACK_ENDS(Invariants);

const Overrides perturbed_state{"initial.theta=15 * bump(hypot(x - 3000, z - 1500) / 2500)",
                                "initial.u=10 * sin(z / 2000)",
                                "tracers.dye.initial=x < 4000 && z < 5000",
                                "background.buoyancy_frequency=0.01", "time.steps=60"};

TEST_P(Invariants, AnyClosedBoxConservesMassHeatAndTracers) {
  EXPECT_TRUE(rc::check([&] {
    const auto draw_boundary = [] { return *rc::gen::element("wall", "periodic"); };
    TestSimulation flow(get_device(), "",
                        perturbed_state +
                            Overrides{fmt::format("grid.nx={}", draw_integer(4, 30)),
                                      fmt::format("grid.ny={}", *rc::gen::element(1, 4, 7)),
                                      fmt::format("grid.nz={}", draw_integer(6, 30)),
                                      fmt::format("boundary.x={}", draw_boundary()),
                                      fmt::format("boundary.y={}", draw_boundary()),
                                      fmt::format("physics.viscosity={}", 500 * draw_integer(0, 1)),
                                      "initial.w=5 * cos(y / 2000 + x / 3000)",
                                      "tracers.one.initial=1", "time.steps=25"});
    const auto before = flow.get_simulation().compute_statistics();
    const auto after = flow.run_to_end().get_simulation().compute_statistics();
    for (const char* total : {"mass", "rho_theta", "dye_total", "one_total"})
      RC_ASSERT(std::abs(after.at(total)[0] / before.at(total)[0] - 1) < 1e-14);
    RC_ASSERT(after.at("one_min")[0] == 1);
    RC_ASSERT(after.at("one_max")[0] == 1);
    RC_ASSERT(after.at("dye_min")[0] > -1e-15);
    RC_ASSERT(after.at("dye_max")[0] < 1 + 1e-15);
  }));
}

TEST_P(Invariants, TheLeakingWallLeaksHeatButNotMass) {
  TestSimulation flow(get_device(), "", perturbed_state + Overrides{"boundary.z=leaking-wall"});
  const double mass = flow.get_statistic("mass");
  const double heat = flow.get_statistic("rho_theta");
  EXPECT_NEAR(flow.run_to_end().get_statistic("mass") / mass, 1, 1e-14);
  EXPECT_GT(std::abs(flow.get_statistic("rho_theta") / heat - 1), 1e-7);
}

TEST_P(Invariants, EnergyMatchesTheAnalyticTotal) {
  // At rest, ∫ρgz dz = ∫p dz − Hp(H), and ∫p dz has a closed form in neutral air.
  const double top = 1 - 9.8 * 10000 / (1004 * 300);
  const double exponent = 1004.0 / 287;
  const double pressure_integral =
      1e5 * 1004 * 300 / 9.8 * (1 - std::pow(top, exponent + 1)) / (exponent + 1);
  const double column = exponent * pressure_integral - 10000 * 1e5 * std::pow(top, exponent);
  const double at_rest = TestSimulation(get_device(), "", {"grid.nz=1000"}).get_statistic("energy");
  EXPECT_NEAR(at_rest / (10000 * column), 1, 1e-7);
  TestSimulation with_wind(get_device(), "", {"grid.nz=1000", "background.u=30"});
  EXPECT_NEAR((with_wind.get_statistic("energy") - at_rest) / with_wind.get_statistic("mass"),
              30.0 * 30 / 2, 1e-3);

  // A falling bubble converts potential into kinetic energy, and the total is nearly constant.
  TestSimulation falling(get_device(), "",
                         {"grid.nx=100", "grid.nz=100", "time.end=100",
                          "initial.theta=-10 * bump(hypot(x - 5000, z - 6000) / 2500)"});
  const double before = falling.get_statistic("energy");
  const Values w = falling.run_to_end().get_field("wwnd");
  double kinetic = 0;
  for (const double speed : w) kinetic += 0.6 * speed * speed / 2 * 100 * 100;
  EXPECT_GT(compute_max_abs(w), 5);
  EXPECT_LT(std::abs(falling.get_statistic("energy") - before), 0.002 * kinetic);
}

TEST_P(Invariants, AirAtRestStaysExactlyAtRest) {
  TestSimulation flow(get_device(), "",
                      {"background.buoyancy_frequency=0.02", "physics.viscosity=100",
                       "sponge.rate=0.1", "grid.ny=5"});
  flow.run_to_end();
  for (const char* field : {"dens", "uwnd", "vwnd", "wwnd", "theta"})
    EXPECT_EQ(compute_max_abs(flow.get_field(field)), 0) << field;
}

/// Each row of a 2-D field, repeated along y.
Values extrude_plane(const Values& plane, std::size_t nx, std::size_t ny) {
  Values box(plane.size() * ny);
  for (std::size_t cell = 0; cell < box.size(); ++cell)
    box[cell] = plane[cell / (nx * ny) * nx + cell % nx];
  return box;
}

TEST_P(Invariants, A3DRunUniformInYEqualsThe2DRun) {
  for (const char* name :
       {"weather/collision", "weather/gravity-waves", "weather/injection", "weather/straka"}) {
    const Overrides small{"grid.nx=50", "grid.nz=25", "time.steps=101",
                          "tracers.dye.initial=x * z"};
    TestSimulation planar(get_device(), name, small);
    TestSimulation extruded(get_device(), name, small + Overrides{"grid.ny=3"});
    planar.run_to_end();
    EXPECT_EQ(compute_max_abs(extruded.run_to_end().get_field("vwnd")), 0);
    for (const char* field : {"dens", "uwnd", "wwnd", "theta", "dye"})
      EXPECT_EQ(compute_max_difference(extruded.get_field(field),
                                       extrude_plane(planar.get_field(field), 50, 3)),
                0)
          << name << ' ' << field;
  }
}

TEST_P(Invariants, RunRotatedFromXToYEqualsThe2DRun) {
  for (const char* sides : {"periodic", "wall"}) {
    const Overrides common{"physics.viscosity=200", "sponge.rate=1e-6 * z",
                           fmt::format("boundary.x={}", sides)};
    TestSimulation planar(get_device(), "", perturbed_state + common + Overrides{"grid.nx=37"});
    TestSimulation rotated(
        get_device(), "",
        perturbed_state + common +
            Overrides{"grid.nx=1", "grid.ny=37", "boundary.x=periodic",
                      fmt::format("boundary.y={}", sides),
                      "initial.theta=15 * bump(hypot(y - 3000, z - 1500) / 2500)", "initial.u=0",
                      "initial.v=10 * sin(z / 2000)", "tracers.dye.initial=y < 4000 && z < 5000"});
    planar.run_to_end();
    EXPECT_EQ(
        compute_max_difference(rotated.run_to_end().get_field("vwnd"), planar.get_field("uwnd")),
        0);
    for (const char* field : {"dens", "wwnd", "theta", "dye"})
      EXPECT_EQ(compute_max_difference(rotated.get_field(field), planar.get_field(field)), 0)
          << sides << ' ' << field;
  }
}

TEST_P(Invariants, AWallIsAPlaneOfSymmetry) {
  const Overrides common{"grid.nz=16", "time.steps=200"};
  TestSimulation half_domain(get_device(), "weather/straka", common + Overrides{"grid.nx=64"});
  TestSimulation full_domain(
      get_device(), "weather/straka",
      common + Overrides{"grid.nx=128", "domain.lx=51200", "boundary.x=periodic",
                         "initial.theta=-15 * bump(hypot(min(x, 51200 - x) / 4000, (z - "
                         "3000) / 2000)) / (1 - 9.8 * z / (1004 * 300))"});
  const Values full_theta = full_domain.run_to_end().get_field("theta");
  Values left;
  for (std::size_t cell = 0; cell < full_theta.size(); ++cell)
    if (cell % 128 < 64) left.push_back(full_theta[cell]);
  EXPECT_LT(compute_max_difference(half_domain.run_to_end().get_field("theta"), left), 1e-11);
}

TEST(WeatherThreads, ResultsAreBitwiseIdentical) {
  const Overrides large =
      perturbed_state + Overrides{"grid.nx=301", "grid.nz=277", "time.steps=21"};
  const auto one_thread = exec::open_cpu(1);
  const auto five_threads = exec::open_cpu(5);
  TestSimulation serial(*one_thread, "", large);
  TestSimulation parallel(*five_threads, "", large);
  EXPECT_EQ(compute_max_difference(serial.run_to_end().get_field("theta"),
                                   parallel.run_to_end().get_field("theta")),
            0);
  EXPECT_EQ(serial.get_simulation().compute_statistics(),
            parallel.get_simulation().compute_statistics());
}

} // namespace
} // namespace barocline::test
