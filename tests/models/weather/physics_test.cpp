// Each term against an exact solution.

#include "support/support.hpp"
#include <barocline/models/weather/background.hpp>

#include <fmt/format.h>
#include <iostream>
#include <numbers>

namespace barocline::test {
namespace {

TEST_ON_BOTH_BACK_ENDS(Physics);

using std::numbers::pi;

/// A slab of square cells, thin enough that gravity and the background gradient are negligible.
Overrides make_slab_settings(int nx) {
  return {fmt::format("grid.nx={}", nx), "grid.nz=4", "domain.lx=0.001",
          fmt::format("domain.lz={}", 0.004 / nx)};
}

/// Cell means of `amplitude` sin(2π(x/L − shift)) on the slab.
Values compute_sine_means(int nx, double amplitude, double shift) {
  Values means(4 * static_cast<std::size_t>(nx));
  for (std::size_t n = 0; n < means.size(); ++n)
    means[n] = amplitude * std::sin(2 * pi * ((static_cast<double>(n) + 0.5) / nx - shift)) *
               std::sin(pi / nx) / (pi / nx);
  return means;
}

double estimate_order(int coarse, const std::function<double(int)>& compute_error) {
  const double order = std::log2(compute_error(coarse) / compute_error(2 * coarse));
  std::cout << fmt::format("order {:.2f}\n", order);
  return order;
}

TEST(Pressure, MatchesThePowerLawAtAnyAmplitude) {
  for (int n = -999; n < 20000; ++n) {
    const double epsilon = n / 1000.0;
    const double exact = std::expm1(weather::heat_capacity_ratio * std::log1p(epsilon));
    ASSERT_NEAR(weather::compute_pressure_perturbation(epsilon), exact, 2e-11 * std::abs(exact))
        << epsilon;
    ASSERT_NEAR(weather::compute_pressure_perturbation(static_cast<float>(epsilon)), exact,
                1e-5 * std::abs(exact))
        << epsilon;
  }
}

TEST_P(Physics, SoundConvergesAtThirdOrder) {
  const double speed = std::sqrt(1004.0 / 717 * 287 * 300);
  const auto compute_error = [&](int nx) {
    // Two waves travel in opposite directions, and restore the initial condition after one period.
    TestSimulation flow(get_device(), "",
                        make_slab_settings(nx) +
                            Overrides{"initial.u=1e-6 * sin(2000 * pi * x)",
                                      fmt::format("time.end={}", 0.001 / speed)});
    return compute_max_difference(flow.run_to_end().get_field("uwnd"),
                                  compute_sine_means(nx, 1e-6, 0));
  };
  EXPECT_NEAR(estimate_order(32, compute_error), 3, 0.15);
}

TEST_P(Physics, AdvectionOfThetaIsThirdOrderAndOfTracersSecondOrder) {
  const auto make_error_function = [&](const char* field) {
    return [this, field](int nx) {
      TestSimulation flow(
          get_device(), "",
          make_slab_settings(nx) +
              Overrides{"background.u=100", "initial.theta=1e-4 * sin(2000 * pi * x)",
                        "tracers.dye.initial=1e-4 * sin(2000 * pi * x)", "time.end=3e-6"});
      const Values exact = compute_sine_means(nx, 1e-4, 0.3);
      const Values actual = flow.run_to_end().get_field(field);
      double mean = 0;
      for (std::size_t n = 0; n < exact.size(); ++n) mean += std::abs(actual[n] - exact[n]) / nx;
      return mean;
    };
  };
  EXPECT_GT(estimate_order(64, make_error_function("theta")), 2.9);
  EXPECT_GT(estimate_order(64, make_error_function("dye")), 2);
}

TEST_P(Physics, SplitSchemeConvergesAtSecondOrder) {
  // A smooth bubble on successively halved grids, before its sound waves reach a wall.
  const auto compute_wind = [&](int n) {
    const Overrides grid{fmt::format("grid.nx={}", n), fmt::format("grid.nz={}", n),
                         fmt::format("time.steps={}", n / 16)};
    return TestSimulation(
               get_device(), "",
               grid + Overrides{"time.signal_speed=450", "initial.hold=density", "background.u=20",
                                "initial.theta=10 * exp(-((x - 5000)^2 + (z - 5000)^2) / 1000^2)"})
        .run_to_end()
        .get_field("wwnd");
  };
  const auto compute_error = [&](std::size_t n) {
    const Values fine = compute_wind(2 * static_cast<int>(n));
    Values coarsened(n * n);
    for (std::size_t cell = 0; cell < fine.size(); ++cell)
      coarsened[cell / (4 * n) * n + cell % (2 * n) / 2] += fine[cell] / 4;
    return compute_max_difference(compute_wind(static_cast<int>(n)), coarsened);
  };
  EXPECT_GT(estimate_order(128, compute_error), 1.9);
}

TEST_P(Physics, ViscosityDiffusesWindThetaAndTracers) {
  TestSimulation flow(get_device(), "",
                      make_slab_settings(64) + Overrides{"grid.ny=2", "physics.viscosity=1e-3",
                                                         "physics.hyperviscosity=0",
                                                         "time.end=2e-5",
                                                         "initial.v=sin(2000 * pi * x)",
                                                         "initial.theta=0.01 * sin(2000 * pi * x)",
                                                         "tracers.dye.initial=sin(2000 * pi * x)"});
  const auto before = flow.get_simulation().compute_statistics();
  flow.run_to_end();
  const double decay = std::exp(-1e-3 * std::pow(2000 * pi, 2) * 2e-5);
  for (const char* peak : {"vwnd_max", "theta_max", "dye_max"})
    EXPECT_NEAR(flow.get_statistic(peak) / before.at(peak)[0], decay, 1e-3) << peak;
}

TEST_P(Physics, ForcingIsItsFieldTimesItsFactor) {
  TestSimulation flow(get_device(), "",
                      make_slab_settings(8) +
                          Overrides{"grid.ny=2", "time.end=1e-4", "forcing.u=2e4",
                                    "forcing.u_factor=t / 1e-4", "forcing.v=-3e4",
                                    "forcing.theta=5e4", "tracers.age.source=1",
                                    "tracers.age.source_factor=4 * t / 1e-4"});
  flow.run_to_end();
  EXPECT_NEAR(flow.get_statistic("uwnd_max"), 1, 1e-8);
  EXPECT_NEAR(flow.get_statistic("vwnd_max"), -3, 1e-8);
  EXPECT_NEAR(flow.get_statistic("theta_max"), 5, 1e-8);
  EXPECT_NEAR(flow.get_statistic("age_max"), 2e-4, 1e-15);
}

TEST_P(Physics, TheSpongeRestoresTheBackground) {
  TestSimulation flow(get_device(), "",
                      make_slab_settings(8) + Overrides{"time.end=1e-3", "sponge.rate=1e3",
                                                        "background.u=5", "initial.u=2",
                                                        "initial.theta=3"});
  const double mass = flow.get_statistic("mass");
  flow.run_to_end();
  EXPECT_NEAR(flow.get_statistic("uwnd_max"), 5 + 2 / std::numbers::e, 1e-3);
  EXPECT_NEAR(flow.get_statistic("theta_max"), 3 / std::numbers::e, 1e-3);
  EXPECT_DOUBLE_EQ(flow.get_statistic("mass"), mass);
}

TEST_P(Physics, InitialThetaHoldsPressureUnlessAskedToHoldDensity) {
  EXPECT_EQ(
      compute_max_abs(TestSimulation(get_device(), "", {"initial.theta=3"}).get_field("pres")), 0);
  TestSimulation fixed_density(get_device(), "",
                               make_slab_settings(8) +
                                   Overrides{"initial.theta=3", "initial.hold=density"});
  EXPECT_EQ(compute_max_abs(fixed_density.get_field("dens")), 0);
  EXPECT_NEAR(compute_max_abs(fixed_density.get_field("pres")),
              1e5 * (std::pow(1.01, 1004.0 / 717) - 1), 1e-3);
}

TEST(Sounding, ReproducesAConstantBuoyancyFrequency) {
  const TemporaryDirectory scratch;
  std::string table = "z, theta, u\n";
  for (int z = 12000; z >= -1000; z -= 20)
    table += fmt::format("{}, {}, {}\n", z, 290 * std::exp(1e-4 * z / 9.8), z / 1000.0);
  const auto cpu = exec::open_cpu();
  const Overrides common{"initial.theta=bump(hypot(x - 5000, z - 5000) / 3000)",
                         "background.pressure=90000"};
  TestSimulation measured(
      *cpu, "", common + Overrides{"background.sounding=" + scratch.write_file("s.csv", table)});
  TestSimulation formula(*cpu, "",
                         common + Overrides{"background.theta=290",
                                            "background.buoyancy_frequency=0.01",
                                            "background.u=z / 1000"});
  EXPECT_NEAR(measured.get_statistic("mass") / formula.get_statistic("mass"), 1, 1e-8);
  EXPECT_LT(compute_max_difference(measured.run_to_end().get_field("uwnd"),
                                   formula.run_to_end().get_field("uwnd")),
            1e-7);
}

TEST(Sounding, InvalidTablesAreRejected) {
  const TemporaryDirectory scratch;
  const auto cpu = exec::open_cpu();
  const auto get_error = [&](const char* table, const Overrides& overrides = {}) {
    return capture_input_error([&] {
      TestSimulation(
          *cpu, "", overrides + Overrides{"background.sounding=" + scratch.write_file("s", table)});
    });
  };
  EXPECT_THAT(get_error("z theta\n0 300\n9000 330"), HasSubstr("got z = 0 to 9000 m"));
  EXPECT_THAT(get_error("z theta\n0 15\n10000 45"), HasSubstr("kelvin"));
  EXPECT_THAT(get_error("z theta qv\n0 300 9\n10000 330 0"), HasSubstr("\"qv\""));
  EXPECT_THAT(get_error("z theta\n0 300\n0 301\n10000 330"), HasSubstr("repeated"));
  EXPECT_THAT(get_error("z theta v\n0 300 1\n10000 330 1"), HasSubstr("2-D"));
  EXPECT_THAT(get_error("z theta\n0 300\n10000 330", {"background.theta=280"}),
              HasSubstr("the sounding sets this too"));
}

} // namespace
} // namespace barocline::test
