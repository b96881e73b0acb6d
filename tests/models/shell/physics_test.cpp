// Exact solutions, budgets and orders of convergence.

#include "models/shell/support.hpp"
#include <barocline/numerics/chebyshev.hpp>

#include <numbers>
#include <numeric>

namespace barocline::test {
namespace {

using std::numbers::pi;

TEST_ON_BOTH_BACK_ENDS(ShellPhysics);
TEST_ON_EVERY_TARGET(ShellTargets);

/// The first zero above 0.3 of a smooth function.
double find_first_root(const std::function<double(double)>& function) {
  double low = 0.3;
  while (function(low) * function(low + 0.05) > 0) low += 0.05;
  for (int n = 1; n < 50; ++n)
    if (const double next = low + std::ldexp(0.05, -n); function(low) * function(next) > 0)
      low = next;
  return low;
}

/// The wavenumber for spherical Bessel functions of order `a` at r = 1 and order `b` at r = 2.
double compute_bessel_wavenumber(unsigned a, unsigned b) {
  return find_first_root([&](double k) {
    return std::sph_bessel(a, k) * std::sph_neumann(b, 2 * k) -
           std::sph_neumann(a, k) * std::sph_bessel(b, 2 * k);
  });
}

/// The amplitude decay rate of degree `degree` in the spectrum `spectrum_name`, after the initial
/// transient.
double measure_decay_rate(exec::Device& device, const Overrides& settings,
                          const std::string& spectrum_name, std::size_t degree) {
  const auto compute_power_at = [&](const char* end) {
    return make_resting_shell(device, settings + Overrides{"time.dt=0.002", end})
        .run_to_end()
        .get_profile(spectrum_name + "_by_degree")[degree];
  };
  return std::log(compute_power_at("time.end=1") / compute_power_at("time.end=1.1")) / 0.2;
}

TEST_P(ShellPhysics, FreeModesDecayAtTheRatesOfBesselFunctions) {
  const double dirichlet_rate = std::pow(compute_bessel_wavenumber(2, 2), 2);
  const Overrides magnetic{"physics.magnetism=true", "physics.lorentz_force=false",
                           "numbers.magnetic_prandtl=0.5"};
  EXPECT_NEAR(
      measure_decay_rate(get_device(),
                         {"initial.thermal=sin(theta)^2 * cos(2 * phi)", "numbers.prandtl=0.5"},
                         "temperature", 2),
      2 * dirichlet_rate, 1e-4);
  EXPECT_NEAR(measure_decay_rate(get_device(),
                                 {"initial.u_phi=1e-6 * sin(pi * r) * sin(2 * theta)"},
                                 "kinetic_energy", 2),
              dirichlet_rate, 1e-4);
  EXPECT_NEAR(measure_decay_rate(get_device(), magnetic + Overrides{"initial.b_phi=sin(2 * theta)"},
                                 "magnetic_energy", 2),
              2 * dirichlet_rate, 1e-4);
  EXPECT_NEAR(measure_decay_rate(get_device(), magnetic + Overrides{"initial.b_r=cos(theta)"},
                                 "magnetic_energy", 1),
              2 * std::pow(compute_bessel_wavenumber(2, 0), 2), 1e-4);
  // For degree 2 and lmax 5, (l - 1) / (lmax - 1) is 1/4.
  EXPECT_NEAR(
      measure_decay_rate(get_device(),
                         {"initial.thermal=sin(2 * theta) * sin(phi)", "diffusion.hyper_factor=8"},
                         "temperature", 2),
      1.5 * dirichlet_rate, 1e-4);
}

TEST_P(ShellPhysics, ConductionMatchesExactSolutionWithHeating) {
  // T = 3 - r^2 + (r + 1 / r^2) sin(theta) cos(phi).
  for (const auto& [start, end] : {std::pair{"initial.conduction=true", "time.steps=0"},
                                   {"initial.conduction=false", "time.steps=100"}}) {
    TestSimulation simulation = make_resting_shell(
        get_device(),
        {"heating.profile=6", "inner.thermal=gradient", "inner.value=-2 - sin(theta) * cos(phi)",
         "outer.value=-1 + 2.25 * sin(theta) * cos(phi)", start, "time.dt=0.1", end});
    const Values actual = simulation.run_to_end().get_field("temperature");
    const auto axes = simulation.get_plan().get_experiment().coordinates(1);
    Values exact;
    for (const double r : axes[0].values)
      for (const double lat : axes[1].values)
        for (const double lon : axes[2].values)
          exact.push_back(3 - r * r +
                          (r + 1 / (r * r)) * std::cos(lat * pi / 180) * std::cos(lon * pi / 180));
    EXPECT_LT(compute_max_difference(actual, exact), 1e-10) << start;
    EXPECT_NEAR(simulation.get_statistic("heat_flow_outer"), 64 * pi, 1e-8);
    EXPECT_NEAR(simulation.get_profile("heating_flux")[0], 14, 1e-12);
  }
}

TEST_P(ShellPhysics, RigidRotationPersistsAndAdvectsPatternEastward) {
  TestSimulation simulation = make_resting_shell(
      get_device(),
      {"inner.flow=stress-free", "outer.flow=stress-free", "initial.u_phi=3 * r * sin(theta)",
       "initial.u_r=1e-5 * sin(pi * r) * sin(theta)^3 * cos(3 * phi)", "time.dt=0.002",
       "time.end=0.5"});
  const double momentum = 3 * 8 * pi / 15 * 31;
  EXPECT_NEAR(simulation.get_statistic("angular_momentum"), momentum, 1e-10);
  EXPECT_NEAR(simulation.run_to_end().get_statistic("angular_momentum"), momentum, 1e-10);
  EXPECT_NEAR(simulation.get_statistic("kinetic_energy_zonal") * 28 * pi / 3, 1.5 * momentum, 1e-9);
  // The Coriolis force of the rigid rotation retards the pattern by at most 2 / (l (l + 1)).
  EXPECT_THAT(simulation.get_statistic("drift_rate"), AllOf(testing::Gt(2.0), testing::Lt(3.5)));
}

TEST_P(ShellPhysics, AnelasticDynamoConservesEnergyAndAngularMomentum) {
  const Overrides insulated =
      full_physics_dynamo + Overrides{"grid.nr=28",      "outer.flow=stress-free",
                                      "outer.value=0",   "inner.thermal=gradient",
                                      "inner.value=0",   "heating.profile=0",
                                      "initial.b_r=0",   "initial.b_theta=0",
                                      "initial.b_phi=0", "initial.magnetic_noise=0.5",
                                      "time.dt=0.01"};
  // Heat, kinetic plus magnetic energy, and the Poynting flux through the walls, in units of heat.
  const auto compute_budget = [&](const char* end) {
    TestSimulation simulation(get_device(), "shell/christensen-1", insulated + Overrides{end});
    const auto rule = numerics::Quadrature::make_lobatto(28, 7.0 / 13, 20.0 / 13);
    const auto values = compute_default_statistics(simulation.run_to_end());
    const double contrast = std::expm1(1 / 1.5),
                 dissipation = 0.35 * contrast / (4000 * 0.02 * 0.02);
    std::array<double, 3> terms{};
    for (int k = 0; const double r : rule.points) {
      const double volume = 4 * pi * r * r * rule.weights[k];
      terms[0] += volume * std::pow(1 + contrast * (1 / r - 0.65) / (13.0 / 7 - 0.65), 2.5) *
                  values.at("entropy_profile")[k];
      terms[1] +=
          volume * dissipation *
          (values.at("kinetic_energy_profile")[k] + values.at("magnetic_energy_profile")[k]);
      ++k;
    }
    terms[2] = dissipation * 4 * pi *
               (400.0 / 169 * values.at("poynting_flux").back() -
                49.0 / 169 * values.at("poynting_flux").front());
    EXPECT_NEAR(values.at("angular_momentum")[0], 0, 1e-12);
    return terms;
  };
  const auto start = compute_budget("time.end=0"), middle = compute_budget("time.end=0.5"),
             end = compute_budget("time.end=1");
  const double radiated = (start[2] + 4 * middle[2] + end[2]) / 6,
               heat_change = std::abs(end[0] - start[0]);
  EXPECT_GT(heat_change, 1e-3);
  EXPECT_NEAR(end[0] + end[1] + radiated, start[0] + start[1], 1e-5 * heat_change);
}

TEST_P(ShellPhysics, ConvergesInTimeAtThirdOrder) {
  const auto compute_velocity = [&](const char* dt) {
    return TestSimulation(get_device(), "shell/christensen-1",
                          full_physics_dynamo + Overrides{dt, "time.end=0.32"})
        .run_to_end()
        .get_field("u_phi");
  };
  const Values coarse = compute_velocity("time.dt=0.004"),
               medium = compute_velocity("time.dt=0.002"), fine = compute_velocity("time.dt=0.001");
  EXPECT_NEAR(
      std::log2(compute_max_difference(coarse, medium) / compute_max_difference(medium, fine)), 3,
      0.3);
}

TEST_P(ShellPhysics, AdaptiveTimeStepIsAccurate) {
  const Overrides common = full_physics_dynamo + Overrides{"time.end=4"};
  TestSimulation adaptive(get_device(), "shell/christensen-1", common + Overrides{"time.cfl=0.15"});
  const Values exact =
      TestSimulation(get_device(), "shell/christensen-1", common + Overrides{"time.dt=0.005"})
          .run_to_end()
          .get_field("b_r");
  EXPECT_LT(compute_max_difference(adaptive.run_to_end().get_field("b_r"), exact),
            1e-3 * compute_max_abs(exact));
  EXPECT_LT(adaptive.get_simulation().get_clock().get_step(), 800 / 2);
}

TEST_P(ShellPhysics, SectorMatchesFullSphere) {
  const Overrides common{"grid.nr=14", "grid.lmax=13", "time.steps=40", "time.dt=1e-4"};
  const auto full_sphere = compute_default_statistics(
      TestSimulation(get_device(), "shell/christensen-1", common).run_to_end());
  const auto sector = compute_default_statistics(
      TestSimulation(get_device(), "shell/christensen-1", common + Overrides{"grid.symmetry=4"})
          .run_to_end());
  for (const char* name :
       {"kinetic_energy_by_degree", "magnetic_energy_profile", "kinetic_flux", "drift_rate"})
    EXPECT_LT(compute_max_difference(full_sphere.at(name), sector.at(name)),
              1e-11 * compute_max_abs(full_sphere.at(name)))
        << name;
}

TEST_P(ShellTargets, SpectraSumToGridEnergiesOnAllTargets) {
  const Overrides settings = full_physics_dynamo + Overrides{"time.steps=20"};
  TestSimulation simulation(get_device(), "shell/christensen-1", settings);
  const auto values = compute_default_statistics(simulation.run_to_end());
  for (const std::string name : {"kinetic_energy", "magnetic_energy"}) {
    const double energy = values.at(name)[0];
    for (const Values& spectrum : {values.at(name + "_by_degree"), values.at(name + "_by_order")})
      EXPECT_NEAR(std::reduce(spectrum.begin(), spectrum.end()), energy, 1e-12 * energy);
    EXPECT_NEAR(values.at(name + "_zonal")[0] + values.at(name + "_meridional")[0],
                values.at(name + "_by_order")[0], 1e-12 * energy);
  }
  const auto plain = exec::open_cpu(1, exec::Target::plain);
  TestSimulation reference(*plain, "shell/christensen-1", settings);
  reference.run_to_end();
  for (const char* name : {"entropy", "u_theta", "b_phi", "viscous_flux", "curl_b_r"})
    EXPECT_LT(compute_max_difference(simulation.get_field(name), reference.get_field(name)),
              1e-11 * compute_max_abs(reference.get_field(name)))
        << name;
}

TEST_P(ShellPhysics, ReportsInvalidInputAndInstability) {
  for (const auto& [settings, message] : std::vector<std::pair<Overrides, std::string>>{
           {{"numbers.prandtl=0"}, "numbers.prandtl"},
           {{"precision=single"}, R"(precision: expected "double")"},
           {{"domain.inner_radius=3"}, "less than domain.outer_radius"},
           {{"polytrope.mass=1"}, "no effect with physics.equations = boussinesq"},
           {{"physics.equations=anelastic"}, "polytrope.scale_heights: expected a value, got none"},
           {{"diffusion.thermal_profile=r - 1.5"},
            "diffusion.thermal_profile: expected a finite value > 0"},
           {{"heating.luminosity=1"}, "expected a heating.profile with a nonzero integral"},
           {{"initial.thermal=1 / (r - 1)"}, "expected a finite value, got inf at r = 1"},
           {{"initial.thermal=cos(3 * phi)", "grid.symmetry=2"},
            "expected a field that repeats 2 times"},
           {{"benchmark=christensen-1"}, "or a hydrodynamic benchmark"},
           {{"physics.rotation=true", "inner.flow=stress-free", "outer.flow=stress-free",
             "initial.u_theta=sin(phi)"},
            "along the rotation axis only"}})
    EXPECT_THAT(capture_input_error(
                    [&, &overrides = settings] { make_resting_shell(get_device(), overrides); }),
                HasSubstr(message));
  EXPECT_THAT(
      [&] {
        TestSimulation(get_device(), "shell/christensen-1",
                       full_physics_dynamo + Overrides{"time.dt=5", "time.steps=500"})
            .run_to_end();
      },
      testing::ThrowsMessage<std::runtime_error>(HasSubstr("became unstable at step")));
}

} // namespace
} // namespace barocline::test
