// The default time step and perturbations, for flows that start from rest.

#include "models/les/support.hpp"

namespace barocline::test {
namespace {

TEST_ON_BOTH_BACK_ENDS(LesFromRest);

/// Calm air with the default closure and surface.
Overrides make_calm_case(exec::Index3 cells, exec::Triple<double> size) {
  return make_quiescent_box(cells, size) + with_deardorff +
         Overrides{"physics.neutral=false", "surface.kind=monin-obukhov", "surface.roughness=0.01"};
}

/// Runs to the end, and returns the maximum of a statistic over all steps.
double find_max_over_run(TestSimulation& flow, const std::function<double()>& compute_statistic) {
  double maximum = compute_statistic();
  for (run::Simulation& simulation = flow.get_simulation(); simulation.has_full_steps_left();) {
    simulation.advance({.step = simulation.get_clock().get_step() + 1});
    maximum = std::max(maximum, compute_statistic());
  }
  return maximum;
}

/// The maximum distance of theta from a value over a run.
double find_max_theta_deviation(TestSimulation& flow, double theta) {
  return find_max_over_run(flow, [&] {
    return std::max(flow.get_statistic("theta_max") - theta,
                    theta - flow.get_statistic("theta_min"));
  });
}

TEST_P(LesFromRest, LockExchangeStaysNearItsInitialRange) {
  TestSimulation flow(
      get_device(), base_case,
      make_calm_case({40, 4, 16}, {20, 2, 8}) +
          Overrides{"initial.theta=300 + tanh(6 * sin(2 * pi * x / 20))", "time.end=40"});
  const double first_dt = flow.get_simulation().get_clock().dt();
  EXPECT_NEAR(flow.get_plan().get_experiment().check(1), first_dt, 0.2 * first_dt);
  EXPECT_LT(find_max_theta_deviation(flow, 300), 1.5);
}

TEST_P(LesFromRest, EditedStratificationLimitsTimeStep) {
  const Overrides box = make_calm_case({4, 4, 8}, {400, 400, 8}) + Overrides{"time.end=100"};
  TestSimulation neutral(get_device(), base_case, box);
  EXPECT_EQ(neutral.get_simulation().get_clock().dt(), 20);

  const auto editable_fields = neutral.get_simulation().list_editable_fields();
  const auto view = std::get<numerics::FieldView<double>>(
      std::ranges::find(editable_fields, "theta_excess", &fields::EditableField::name)
          ->view.value_or(io::AnyArrayView{}));
  Values excess;
  for (int k = 0; k < 8; ++k) excess.insert(excess.end(), 16, k); // 1 K per metre
  view.upload(view.part(), excess.data());
  neutral.get_simulation().apply_edits({{"theta_excess", view}});
  EXPECT_NEAR(neutral.get_simulation().get_clock().dt() * std::sqrt(9.81 / 300), 0.9 * 1.5, 1e-9);
}

TEST_P(LesFromRest, CourantNumberStaysStableUnderAnyForcing) {
  for (const Overrides& forcing : std::vector<Overrides>{
           {"forcing.u=0.5", "noise.wind=0.01"},
           {"forcing.ug=10", "rotation.f=0.05", "noise.wind=0.01"},
           {"forcing.theta=bump(hypot(x - 4, z - 2) / 2)"},
           {"forcing.theta=bump(hypot(x - 4, z - 2) / 2)", "forcing.theta_factor=1e4 * (t < 1e-3)"},
           {"surface.heat_flux=0.5 * (x < 4)"},
           {"surface.temperature=340"},
           {"obstacles.height=2 * (x < 2)", "obstacles.heat_flux=0,1,0,0,0,0"},
           {"lid.kind=geostrophic", "forcing.ug=5", "closure.initial_energy=0.01"}}) {
    TestSimulation flow(get_device(), base_case,
                        make_calm_case({16, 4, 16}, {8, 2, 8}) + forcing +
                            Overrides{"time.end=", "time.steps=15"});
    double dt = flow.get_simulation().get_clock().dt();
    // At the end of each step, for the length of that step.
    const double max_courant = find_max_over_run(flow, [&] {
      const double speed = std::max(flow.get_statistic("u_max"), flow.get_statistic("w_max"));
      return speed * std::exchange(dt, flow.get_simulation().get_clock().dt()) / 0.5;
    });
    EXPECT_LT(max_courant, 1.43) << forcing.front();
    EXPECT_GT(max_courant, 0.01) << forcing.front();
  }
}

TEST_P(LesFromRest, HeatingOnAnisotropicCellsCreatesNoUndershoot) {
  for (const Overrides& closure : {with_deardorff, with_smagorinsky}) {
    TestSimulation flow(get_device(), base_case,
                        make_calm_case({4, 4, 24}, {2000, 2000, 120}) + closure +
                            Overrides{"forcing.theta=0.01 * bump((z - 60) / 15)", "time.end=100"});
    EXPECT_LT(find_max_over_run(flow, [&] { return 300 - flow.get_statistic("theta_min"); }), 0.02);
  }
}

TEST_P(LesFromRest, HeatedAirConvectsWithoutNoiseKeys) {
  for (const char* heating : {"surface.temperature=310", "surface.heat_flux=0.1",
                              "forcing.theta=-2e-3 * (abs(z - 450) < 50)"}) {
    const Overrides heated =
        make_calm_case({12, 12, 16}, {1200, 1200, 800}) +
        Overrides{"initial.theta=300 + 0.01 * max(0, z - 500)", heating, "time.end=30min"};
    EXPECT_GT(TestSimulation(get_device(), base_case, heated).run_to_end().get_statistic("w_max"),
              0.5)
        << heating;
    TestSimulation laminar(get_device(), base_case,
                           heated + Overrides{"noise.theta=0", "time.end=60"});
    EXPECT_LT(laminar.run_to_end().get_statistic("u_max"), 1e-12) << heating;
  }
}

TEST_P(LesFromRest, CalmAirHeatFluxFollowsFreeConvectionLaw) {
  const auto compute_flux = [&](double temperature, const Overrides& extra_overrides = {}) {
    return TestSimulation(get_device(), base_case,
                          make_calm_case({2, 2, 4}, {200, 200, 200}) + extra_overrides +
                              Overrides{fmt::format("surface.temperature={}", temperature)})
        .get_statistic("heat_flux_surface");
  };
  EXPECT_GT(compute_flux(310), 0.1);
  EXPECT_NEAR(compute_flux(308) / compute_flux(302), 8, 1e-9); // the 3/2 power
  EXPECT_NEAR(compute_flux(310, {"initial.u=1"}), compute_flux(310), 1e-12);
  EXPECT_GT(compute_flux(310, {"initial.u=6"}), compute_flux(310));
  EXPECT_LT(compute_flux(310, {"surface.free_convection=false"}), 1e-9);
}

} // namespace
} // namespace barocline::test
