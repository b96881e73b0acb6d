// Comparisons with exact solutions.

#include "models/les/support.hpp"

namespace barocline::test {
namespace {

TEST_ON_BOTH_BACK_ENDS(LesExact);

/// The order of convergence between the resolutions `coarse` and 2 * `coarse`.
template <class ComputeError>
double compute_convergence_order(int coarse, const ComputeError& compute_error) {
  const double coarse_error = compute_error(coarse);
  const double fine_error = compute_error(2 * coarse);
  std::cout << fmt::format("errors {:.3e} and {:.3e}\n", coarse_error, fine_error);
  return std::log2(coarse_error / fine_error);
}

TEST_P(LesExact, TaylorGreenVorticesConvergeAtTheOrderOfTheScheme) {
  const auto compute_order = [&](const std::string& scheme) {
    return compute_convergence_order(32, [&](int n) {
      TestSimulation flow(get_device(), "les/taylor-green",
                          {fmt::format("grid.nx={}", n), fmt::format("grid.ny={}", n), "grid.nz=8",
                           "advection.momentum=" + scheme});
      return compute_max_error(flow.run_to_end(), "u", [](double x, double y, double) {
        return 1 + std::sin(x - 2) * std::cos(y - 1) * std::exp(-0.04);
      });
    });
  };
  EXPECT_NEAR(compute_order("second"), 2, 0.2);
  EXPECT_NEAR(compute_order("fifth"), 3, 0.2); // the temporal error dominates
}

TEST_P(LesExact, VerticalVorticesAndPressureConvergeOnStretchedGrid) {
  const auto make_vortex_case = [&](int n) {
    return make_quiescent_box({1, n, n}, {1, two_pi, two_pi / 2}) +
           Overrides{"grid.stretch=z + 0.2 * sin(2 * z)",
                     "initial.v=sin(y) * cos(z)",
                     "initial.w=-cos(y) * sin(z)",
                     "closure.viscosity=0.01",
                     "time.end=1",
                     "advection.momentum=second",
                     fmt::format("time.dt={}", 2.0 / n / n)};
  };
  EXPECT_NEAR(compute_convergence_order(
                  16,
                  [&](int n) {
                    return compute_max_error(
                        TestSimulation(get_device(), base_case, make_vortex_case(n)).run_to_end(),
                        "w", [](double, double y, double z) {
                          return -std::cos(y) * std::sin(z) * std::exp(-0.02);
                        });
                  }),
              2, 0.25);
  EXPECT_NEAR(
      compute_convergence_order(
          16,
          [&](int n) {
            return compute_max_error(
                TestSimulation(get_device(), base_case, make_vortex_case(n)).run_to_end(), "p",
                [](double, double y, double) { return std::cos(2 * y) / 4 * std::exp(-0.04); });
          }),
      2, 0.25);
}

TEST_P(LesExact, ScalarAdvectionConvergesAtFifthOrder) {
  EXPECT_NEAR(
      compute_convergence_order(
          16,
          [&](int n) {
            TestSimulation flow(get_device(), base_case,
                                make_quiescent_box({n, n, 8}, {two_pi, two_pi, 1}) +
                                    Overrides{"initial.u=1", "initial.v=-0.5", "time.dt=0.005",
                                              "time.end=0.5", "scalars.s.initial=sin(x + y)"});
            return compute_max_error(flow.run_to_end(), "s", [](double x, double y, double) {
              return std::sin(x + y - 0.25);
            });
          }),
      5, 0.1);
}

TEST_P(LesExact, InertialOscillationAndUnsteadySourceConvergeAtThirdOrderInTime) {
  const auto make_oscillation_case = [&](int steps) {
    return make_quiescent_box({2, 2, 2}, {1e3, 1e3, 1e3}) +
           Overrides{"rotation.f=0.5",
                     "forcing.ug=2",
                     "forcing.vg=1",
                     "initial.u=3",
                     "initial.v=1",
                     "scalars.s.source=1",
                     "scalars.s.source_factor=cos(t)",
                     fmt::format("time.dt={}", 2.0 / steps)};
  };
  EXPECT_NEAR(
      compute_convergence_order(
          8,
          [&](int steps) {
            return compute_max_error(
                TestSimulation(get_device(), base_case, make_oscillation_case(steps)).run_to_end(),
                "v", [](double, double, double) { return 1 - std::sin(1); });
          }),
      3, 0.1);
  // A uniform source is integrated exactly; the sponge makes its timing within the step matter.
  const Overrides with_sponge{"sponge.rate=1", "sponge.bottom=300"};
  EXPECT_GT(compute_convergence_order(
                8,
                [&](int steps) {
                  TestSimulation flow(get_device(), base_case,
                                      make_oscillation_case(steps) + with_sponge);
                  return compute_max_error(flow.run_to_end(), "s", [](double, double, double z) {
                    return z < 300 ? std::sin(2) : (std::sin(2) + std::cos(2) - std::exp(-2)) / 2;
                  });
                }),
            2.9);
}

TEST_P(LesExact, GravityWaveFrequencyMatchesDispersionRelation) {
  // N = 0.01, and equal wavenumbers along x and z; after half a period w has changed sign.
  const double half_period = two_pi / 2 / (0.01 / std::numbers::sqrt2);
  TestSimulation flow(get_device(), base_case,
                      make_quiescent_box({32, 1, 16}, {200, 1, 100}) +
                          Overrides{"physics.neutral=false", "physics.reference_theta=300",
                                    "initial.theta=300 + 1e-4 * 300 / 9.81 * z",
                                    "advection.scalars=second",
                                    "initial.u=-1e-4 * sin(pi * x / 100) * cos(pi * z / 100)",
                                    "initial.w=1e-4 * cos(pi * x / 100) * sin(pi * z / 100)",
                                    fmt::format("time.end={}", 0.75 * half_period)});
  EXPECT_LT(compute_max_error(flow.run_to_end(), "w",
                              [](double x, double, double z) {
                                return 1e-4 * std::cos(0.75 * two_pi / 2) *
                                       std::cos(two_pi * x / 200) * std::sin(two_pi * z / 200);
                              }),
            1e-6);
}

TEST_P(LesExact, PressureGradientAndFlowControlConvergeToPoiseuilleFlow) {
  const Overrides channel =
      make_quiescent_box({1, 1, 24}, {10, 10, 2}) +
      Overrides{"closure.viscosity=1", "surface.kind=no-slip", "lid.kind=no-slip",
                "grid.stretch=1 + tanh(z - 1) / tanh(1)", "time.end=4"};
  const auto compute_parabola = [](double, double, double z) { return 1.5 * z * (2 - z); };
  TestSimulation pressure_driven(get_device(), base_case, channel + Overrides{"forcing.u=3"});
  EXPECT_LT(compute_max_error(pressure_driven.run_to_end(), "u", compute_parabola), 0.01);
  EXPECT_NEAR(pressure_driven.get_statistic("ustar"), std::sqrt(3), 1e-3);
  TestSimulation flow_controlled(
      get_device(), base_case,
      channel + Overrides{"forcing.fixed_flow=bulk", "forcing.bulk_v=1", "time.end=1"});
  EXPECT_LT(compute_max_error(flow_controlled.run_to_end(), "v", compute_parabola), 0.01);
  EXPECT_NEAR(flow_controlled.get_statistic("v_bulk"), 1, 1e-14);
}

TEST_P(LesExact, EkmanSpiralIsSteady) {
  const std::string u = "5 * (1 - exp(-z / 100) * cos(z / 100))";
  TestSimulation flow(get_device(), base_case,
                      make_quiescent_box({1, 1, 80}, {1e3, 1e3, 800}) +
                          Overrides{"closure.viscosity=5", "rotation.f=1e-3", "forcing.ug=5",
                                    "initial.u=" + u, "initial.v=5 * exp(-z / 100) * sin(z / 100)",
                                    "surface.kind=no-slip", "lid.kind=geostrophic",
                                    "time.end=4000"});
  EXPECT_LT(compute_max_error(flow.run_to_end(), "v",
                              [](double, double, double z) {
                                return 5 * std::exp(-z / 100) * std::sin(z / 100);
                              }),
            0.015);
}

TEST_P(LesExact, HeatConductionConvergesToLinearProfile) {
  TestSimulation flow(get_device(), base_case,
                      make_quiescent_box({1, 1, 10}, {10, 10, 1}) +
                          Overrides{"physics.neutral=false", "closure.viscosity=0.5",
                                    "closure.prandtl=0.5", "surface.temperature=302.1",
                                    "lid.theta=initial-value", "time.end=3"});
  // The lid value is prescribed half a cell above the lid.
  EXPECT_LT(compute_max_error(flow.run_to_end(), "theta",
                              [](double, double, double z) { return 302.1 - 2 * z; }),
            1e-9);
  EXPECT_THAT(flow.get_profile("heat_flux"), testing::Each(testing::DoubleNear(2, 1e-9)));
}

TEST_P(LesExact, SubgridTkeDecayMatchesDeardorffDissipation) {
  TestSimulation flow(get_device(), base_case,
                      make_quiescent_box({2, 2, 8}, {20, 20, 80}) + with_deardorff +
                          Overrides{"closure.initial_energy=1", "closure.wall_limit=false",
                                    "time.dt=0.1", "time.end=20"});
  // de/dt = -0.93 e^1.5 / 10
  EXPECT_LT(compute_max_error(flow.run_to_end(), "e",
                              [](double, double, double) { return std::pow(1 + 0.93, -2); }),
            1e-6);
}

TEST_P(LesExact, EddyViscosityMatchesFormulaInStratifiedShear) {
  const Overrides sheared =
      make_quiescent_box({2, 2, 9}, {20, 20, 90}) +
      Overrides{"physics.neutral=false", "physics.reference_theta=300",
                "initial.theta=300 + 4e-4 * 300 / 9.81 * z", "initial.u=0.05 * z"};
  TestSimulation smagorinsky(get_device(), base_case, sheared + with_smagorinsky);
  const double length_squared = 1 / (1 / std::pow(0.18 * 10, 2) + 1 / std::pow(0.4 * 45, 2));
  EXPECT_NEAR(smagorinsky.get_profile("viscosity")[4], length_squared * std::sqrt(25e-4 - 3 * 4e-4),
              1e-12);
  TestSimulation deardorff(get_device(), base_case,
                           sheared + with_deardorff + Overrides{"closure.initial_energy=0.01"});
  const double length = 0.76 * 0.1 / 0.02 + 1e-5;
  EXPECT_NEAR(deardorff.get_profile("viscosity")[4], 0.1 * length * 0.1, 1e-12);
  EXPECT_NEAR(deardorff.get_profile("diffusivity")[4], (1 + 2 * length / 10) * 0.01 * length,
              1e-12);
}

TEST_P(LesExact, SpongeRelaxationMatchesPrescribedRate) {
  TestSimulation flow(get_device(), base_case,
                      make_quiescent_box({1, 1, 10}, {1e3, 1e3, 100}) +
                          Overrides{"sponge.rate=0.1", "sponge.bottom=45", "forcing.u=1",
                                    "time.dt=0.05", "time.end=10"});
  EXPECT_LT(compute_max_error(flow.run_to_end(), "u",
                              [](double, double, double z) {
                                const double rate =
                                    0.1 * std::pow(std::sin(two_pi / 4 * (z - 45) / 50), 2);
                                return z > 46 ? -std::expm1(-10 * rate) / rate : 10;
                              }),
            1e-6);
}

TEST_P(LesExact, SurfaceDragLimitsTimeStepAndMatchesQuadraticLaw) {
  TestSimulation flow(get_device(), base_case,
                      make_quiescent_box({2, 2, 4}, {1000, 1000, 8}) +
                          Overrides{"surface.kind=monin-obukhov", "surface.roughness=0.3",
                                    "initial.u=5", "time.end=100"});
  const double drag_coefficient = std::pow(0.4 / std::log(1 / 0.3), 2);
  EXPECT_NEAR(flow.run_to_end().get_profile("u")[0] * (1 / 5.0 + drag_coefficient / 2 * 100), 1,
              0.05);
}

/// The integral of a dimensionless gradient over the logarithm of height, by the midpoint rule.
template <class Phi>
double integrate_profile(double roughness, double height, double length, Phi phi) {
  constexpr int point_count = 20000;
  const double step = std::log(height / roughness) / point_count;
  double sum = 0;
  for (int n = 0; n < point_count; ++n)
    sum += phi(roughness * std::exp((n + 0.5) * step) / length) * step;
  return sum;
}

TEST_P(LesExact, SurfaceLayerRecoversFluxesOfSimilarityProfile) {
  const auto compute_exponential_term = [](double zeta) {
    return 2.0 / 3 * (6 - 0.35 * zeta) * std::exp(-0.35 * zeta);
  };
  const auto phi_m = [&](double zeta) {
    return zeta < 0 ? std::pow(1 - 16 * zeta, -0.25)
                    : 1 + zeta * (1 + compute_exponential_term(zeta));
  };
  const auto phi_h = [&](double zeta) {
    return zeta < 0 ? std::pow(1 - 16 * zeta, -0.5)
                    : 1 + zeta * (std::sqrt(1 + 2 * zeta / 3) + compute_exponential_term(zeta));
  };
  constexpr double ustar = 0.3;
  for (const double length : {-1.0, -30.0, -1e5, 40.0, 3.0}) {
    const double flux = -std::pow(ustar, 3) * 300 / (0.4 * 9.81 * length);
    const double wind = ustar / 0.4 * integrate_profile(0.1, 10, length, phi_m);
    const double excess = flux / ustar / 0.4 * integrate_profile(0.01, 10, length, phi_h);
    for (const bool is_flux_prescribed : {false, true}) {
      if (is_flux_prescribed && length == 3)
        continue; // the solver returns the smaller of two roots
      TestSimulation flow(
          get_device(), base_case,
          make_quiescent_box({2, 2, 4}, {40, 40, 80}) +
              Overrides{"physics.neutral=false", "surface.kind=monin-obukhov",
                        "surface.heat_roughness_ratio=0.1", fmt::format("initial.u={}", 0.6 * wind),
                        fmt::format("initial.v={}", -0.8 * wind),
                        is_flux_prescribed ? fmt::format("surface.heat_flux={}", flux)
                                           : fmt::format("surface.temperature={}", 300 + excess)});
      SCOPED_TRACE(length);
      EXPECT_NEAR(flow.get_statistic("ustar") / ustar, 1, 1e-5);
      EXPECT_NEAR(flow.get_statistic("stability") * length, 1, 1e-5);
      EXPECT_NEAR(flow.get_statistic("heat_flux_surface") / flux, 1, 1e-5);
      EXPECT_NEAR(flow.get_profile("v_flux")[0] / (ustar * ustar), 0.8, 1e-5);
    }
  }
}

} // namespace
} // namespace barocline::test
