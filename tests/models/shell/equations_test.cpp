// Scalars, general reference states, subdomains, imposed fields, coupled walls and the inner core.

#include "models/shell/support.hpp"
#include <barocline/models/shell/radial/eigenfunctions.hpp>
#include <barocline/models/shell/schema.hpp>

#include <barocline/numerics/spherical/legendre.hpp>

#include <format>
#include <numbers>

namespace barocline::test {
namespace {

using std::numbers::pi;

TEST_ON_BOTH_BACK_ENDS(ShellEquations);

double compute_relative_difference(const Values& values, const Values& expected) {
  return compute_max_difference(values, expected) / compute_max_abs(expected);
}

shell::Config make_shell_config(const TestSimulation& simulation) {
  return shell::Config(shell::parse_parameters(simulation.get_plan().get_settings()));
}

/// The maximum error of the field `name`, against a function of r, theta and phi.
double compute_field_error(TestSimulation& simulation, const std::string& name,
                           const std::function<double(double, double, double)>& compute_exact) {
  const shell::Config config = make_shell_config(simulation);
  Values expected;
  for (const double r : config.radii.points)
    for (const numerics::GaussNode& node :
         numerics::compute_gauss_nodes(config.sphere.latitude_count))
      for (int i = 0; i < config.sphere.longitude_count; ++i)
        expected.push_back(compute_exact(r, pi - node.colatitude.compute_angle(),
                                         2 * pi * i / config.sphere.longitude_count));
  return compute_max_difference(simulation.get_field(name), expected);
}

const Overrides small_convection{"benchmark=none", "grid.nr=12",   "grid.lmax=6",
                                 "time.dt=1e-4",   "time.steps=8", "output.stats_interval="};

// With twelve scalars, the last ones need a second pass through the grid.
TEST_P(ShellEquations, ScalarsBehaveLikeTheTemperature) {
  const std::string initial = "0.1 * sin(pi * (r - 7 / 13)) * sin(theta) * cos(phi)",
                    gradient = "-0.3 + 0.1 * cos(theta)";
  TestSimulation thermal(get_device(), "shell/christensen-1",
                         small_convection +
                             Overrides{"numbers.prandtl=2", "diffusion.thermal_profile=r",
                                       "heating.profile=r^2", "physics.stratification=0.2 * r",
                                       "outer.thermal=gradient", "outer.value=" + gradient,
                                       "initial.thermal=" + initial});
  Overrides overrides =
      small_convection + Overrides{"numbers.rayleigh=0", "scalars.dye_a.rayleigh=4e4",
                                   "scalars.dye_l.buoyancy=3e4 * r * 13 / 20"};
  for (const char name : std::string("abcdefghijkl"))
    for (const std::string& setting : Overrides{
             "prandtl=2", "diffusivity_profile=r", "source=r^2", "stratification=0.2 * r",
             "outer.condition=gradient", "outer.value=" + gradient, "initial.value=" + initial})
      overrides.push_back(std::format("scalars.dye_{}.{}", name, setting));
  TestSimulation compositional(get_device(), "shell/christensen-1", overrides);
  thermal.run_to_end();
  compositional.run_to_end();
  for (const char* name : {"u_r", "b_phi"})
    EXPECT_LT(compute_relative_difference(compositional.get_field(name), thermal.get_field(name)),
              1e-11)
        << name;
  for (const char* name : {"dye_a", "dye_f", "dye_l"})
    EXPECT_LT(compute_relative_difference(compositional.get_field(name),
                                          thermal.get_field("temperature")),
              1e-12)
        << name;
}

TEST_P(ShellEquations, ScalarDiffusionIsWeightedByTheDensityOnRequest) {
  auto simulation = make_resting_shell(
      get_device(),
      {"physics.equations=general",
       "numbers.ekman=", "numbers.rayleigh=", "background.density=1 / r", "background.buoyancy=0",
       "coefficients.viscous_heating=0", "diffusion.viscosity=1", "diffusion.thermal=1",
       "scalars.mass.prandtl=3", "scalars.plain.density_weighted=false"});
  EXPECT_LT(compute_field_error(simulation, "mass",
                                [](double r, double, double) { return 1 - std::log2(r); }),
            1e-12);
  EXPECT_LT(
      compute_field_error(simulation, "plain", [](double r, double, double) { return 2 / r - 1; }),
      1e-12);
}

TEST_P(ShellEquations, GeneralEquationsReproduceThePolytrope) {
  const Overrides common{"grid.nr=16",
                         "grid.lmax=5",
                         "physics.rotation=true",
                         "physics.magnetism=true",
                         "inner.value=1",
                         "outer.flow=stress-free",
                         "time.dt=0.01",
                         "time.steps=10",
                         "initial.thermal_noise=0.1",
                         "initial.magnetic_noise=1"};
  // With a = 2, the temperature is 2 / r, and the dissipation number is 1 / 2.
  auto polytrope = make_resting_shell(
      get_device(),
      common + Overrides{"physics.equations=anelastic", "polytrope.index=2",
                         "polytrope.scale_heights=1.3862943611198906", "numbers.ekman=0.01",
                         "numbers.rayleigh=2e4", "numbers.magnetic_prandtl=2"});
  const Overrides general = common + Overrides{"physics.equations=general",
                                               "numbers.ekman=",
                                               "numbers.rayleigh=",
                                               "background.temperature=2 / r",
                                               "background.buoyancy=8 * density / r^2",
                                               "coefficients.coriolis=2",
                                               "coefficients.lorentz=0.005",
                                               "coefficients.viscous_heating=0.25",
                                               "diffusion.viscosity=0.01",
                                               "diffusion.thermal_profile=0.01",
                                               "diffusion.magnetic=0.005"};
  std::string radii, densities;
  for (int n = 0; n <= 100; ++n) {
    radii += std::format("{},", 1 + n / 100.0);
    densities += std::format("{},", 4 / std::pow(1 + n / 100.0, 2));
  }
  polytrope.run_to_end();
  for (const auto& [density, tolerance] :
       {std::pair<std::string, double>{"4 / r^2", 1e-8},
        {std::format("{{ r = [{}], values = [{}] }}", radii, densities), 1e-6}}) {
    auto simulation =
        make_resting_shell(get_device(), general + Overrides{"background.density=" + density});
    simulation.run_to_end();
    for (const char* name : {"entropy", "u_r", "u_phi", "b_theta"})
      EXPECT_LT(compute_relative_difference(simulation.get_field(name), polytrope.get_field(name)),
                tolerance)
          << name;
  }
}

// The diffusivity falls by a factor of 10 within a layer of half-width 0.01 at r = 1.5.
TEST_P(ShellEquations, SubdomainsResolveAThinLayer) {
  const auto compute_resistance = [](double r) {
    return 5.5 * r - 0.045 * std::log(std::cosh((r - 1.5) / 0.01));
  };
  const auto compute_error = [&](const Overrides& grid) {
    auto simulation = make_resting_shell(
        get_device(),
        grid + Overrides{
                   "grid.lmax=1", "outer.value=1",
                   "diffusion.thermal_profile=1 / (r^2 * (5.5 - 4.5 * tanh((r - 1.5) / 0.01)))"});
    return compute_field_error(simulation, "temperature", [&](double r, double, double) {
      return (compute_resistance(r) - compute_resistance(1)) /
             (compute_resistance(2) - compute_resistance(1));
    });
  };
  EXPECT_GT(compute_error({"grid.nr=64"}), 1e-4);
  EXPECT_LT(compute_error({"grid.nr=32", "grid.interfaces=1.46,1.54"}), 1e-4);
  EXPECT_LT(compute_error({"grid.nr=64", "grid.interfaces=1.46,1.54"}), 1e-6);
}

TEST_P(ShellEquations, SubdomainsConvergeToTheSingleDomainDynamo) {
  const Overrides dynamo =
      full_physics_dynamo + Overrides{"grid.lmax=4", "time.dt=0.02", "time.steps=10"};
  TestSimulation single(
      get_device(), "shell/christensen-1",
      dynamo + Overrides{"grid.nr=32", "initial.thermal_noise=0", "initial.magnetic_noise=0"});
  TestSimulation stacked(get_device(), "shell/christensen-1",
                         dynamo + Overrides{"grid.nr=44", "grid.interfaces=0.8,1.1",
                                            "initial.thermal_noise=0", "initial.magnetic_noise=0"});
  single.run_to_end();
  stacked.run_to_end();
  for (const char* name : {"kinetic_energy", "magnetic_energy", "entropy_mean"})
    EXPECT_NEAR(stacked.get_statistic(name) / single.get_statistic(name), 1, 1e-7) << name;
}

TEST_P(ShellEquations, NewtonianCoolingRelaxesToItsTarget) {
  auto simulation = make_resting_shell(
      get_device(), {"grid.lmax=1", "inner.thermal=gradient", "outer.thermal=gradient",
                     "heating.relaxation_rate=3", "heating.relaxation_target=2", "time.dt=0.005",
                     "time.steps=40"});
  EXPECT_NEAR(simulation.run_to_end().get_statistic("temperature_mean"), -2 * std::expm1(-0.6),
              1e-5);
}

TEST_P(ShellEquations, ImposedPotentialFieldsAreSteady) {
  // A uniform field along the axis from outside, and an equatorial dipole from inside.
  const auto compute_b_r = [](double r, double theta, double phi) {
    return 3 * std::cos(theta) + 2 * std::sin(theta) * std::cos(phi) / (r * r * r);
  };
  const std::string total = "3 * cos(theta) + 2 * sin(theta) * cos(phi) / r^3";
  for (const Overrides& walls :
       {Overrides{"outer.b_r=3 * cos(theta)", "inner.b_r=2 * sin(theta) * cos(phi)"},
        {"inner.magnetic=fixed", "outer.magnetic=fixed", "inner.b_r=" + total,
         "outer.b_r=" + total},
        {"inner.magnetic=fixed", "inner.b_r=" + total, "outer.b_r=3 * cos(theta)"}}) {
    // The perturbation decays.
    auto simulation = make_resting_shell(
        get_device(),
        walls + Overrides{"grid.lmax=2", "physics.magnetism=true", "physics.lorentz_force=false",
                          "initial.magnetic_noise=1", "time.dt=0.5", "time.steps=30"});
    EXPECT_LT(compute_field_error(simulation.run_to_end(), "b_r", compute_b_r), 1e-10) << walls[0];
  }
}

TEST_P(ShellEquations, CoupledWallsGiveTheExactSteadyState) {
  // The scalar is 2 / r - 1, so the temperature is 3 + 2 - 2 inside, and T' = 0.25 - T - 0.5
  // outside.
  const Overrides walls{"grid.lmax=1",        "scalars.c.prandtl=2",
                        "inner.value=3",      "inner.coupled_to=c,c_slope",
                        "inner.coupling=2,1", "outer.thermal=gradient",
                        "outer.value=0.25",   "outer.coupled_to=temperature,c_slope",
                        "outer.coupling=-1,1"};
  const auto compute_exact = [](double r, double, double) { return 13 / (3 * r) - 4.0 / 3; };
  auto conductive = make_resting_shell(get_device(), walls);
  EXPECT_LT(compute_field_error(conductive, "temperature", compute_exact), 1e-10);
  auto relaxed = make_resting_shell(
      get_device(), walls + Overrides{"initial.conduction=false", "time.dt=0.1", "time.steps=100"});
  EXPECT_LT(compute_field_error(relaxed.run_to_end(), "temperature", compute_exact), 1e-10);
}

TEST_P(ShellEquations, CoupledWallsConvergeInTime) {
  // sin(r - 1) / r has the decay rate 1, and a logarithmic derivative of cot(1) - 1 / 2 at r = 2.
  const auto compute_error = [&](const char* step) {
    auto simulation = make_resting_shell(
        get_device(),
        {"grid.lmax=1", "initial.thermal=sin(r - 1) / r", "initial.conduction=false",
         "outer.thermal=gradient", "outer.coupled_to=temperature",
         std::format("outer.coupling={}", 1 / std::tan(1) - 0.5), step, "time.end=0.5"});
    return compute_field_error(
        simulation.run_to_end(), "temperature",
        [](double r, double, double) { return std::exp(-0.5) * std::sin(r - 1) / r; });
  };
  const double coarse = compute_error("time.dt=0.02"), fine = compute_error("time.dt=0.005");
  EXPECT_LT(fine, 3e-5);
  EXPECT_NEAR(std::log(coarse / fine) / std::log(4), 1.5, 0.1);
}

const Overrides conducting_core{"grid.lmax=2", "physics.magnetism=true",
                                "inner.magnetic=conducting", "core.nr=10"};

TEST_P(ShellEquations, ConductingSphereHasTheDecayRatesOfBesselFunctions) {
  const auto simulation =
      make_resting_shell(get_device(), conducting_core + Overrides{"grid.lmax=40"});
  const shell::Config config = make_shell_config(simulation);
  const shell::RadialSolver solver(config);
  for (const unsigned degree : {1, 2, 7, 40})
    for (const bool is_poloidal : {true, false}) {
      const auto kind =
          is_poloidal ? shell::UnknownKind::poloidal_field : shell::UnknownKind::toroidal_field;
      const double rate =
          solver.solve_eigenproblem(config.unknowns.get_potential(kind), static_cast<int>(degree))
              .decay[0];
      EXPECT_NEAR(std::sph_bessel(degree - (is_poloidal ? 1 : 0), 2 * std::sqrt(rate)), 0,
                  degree < 40 ? 1e-11 : 1e-6)
          << degree;
    }
}

// The fluid turns with the core, so the slowest mode of degree 1 rotates rigidly while it decays.
TEST_P(ShellEquations, RotatingCoreCarriesItsField) {
  const std::string bessel = "(sin(pi * r / 2) / (pi * r / 2) - cos(pi * r / 2))",
                    slope = "(pi * r / 2 * sin(pi * r / 2) - " + bessel + ") / r^2";
  for (const char* rotation : {"core.rotation=prescribed", "core.rotation=free"}) {
    auto simulation = make_resting_shell(
        get_device(),
        conducting_core + Overrides{"physics.lorentz_force=false", "outer.flow=stress-free",
                                    rotation, "core.angular_velocity=5", "time.dt=0.002",
                                    "time.steps=50",
                                    "initial.b_r=2 * " + bessel + " / r^2 * sin(theta) * cos(phi)",
                                    "initial.b_theta=" + slope + " * cos(theta) * cos(phi)",
                                    "initial.b_phi=-" + slope + " * sin(phi)"});
    EXPECT_LT(compute_field_error(simulation.run_to_end(), "b_r",
                                  [](double r, double theta, double phi) {
                                    return std::exp(-0.025 * pi * pi) * pi *
                                           std::sph_bessel(1, pi * r / 2) / r * std::sin(theta) *
                                           std::cos(phi - 0.5);
                                  }),
              1e-5)
        << rotation;
  }
}

TEST_P(ShellEquations, PrescribedCoreDrivesCouetteFlow) {
  auto simulation = make_resting_shell(
      get_device(), {"grid.lmax=2", "core.angular_velocity=1e-6", "time.dt=0.1", "time.steps=5"});
  EXPECT_LT(compute_field_error(simulation.run_to_end(), "u_phi",
                                [](double r, double theta, double) {
                                  return 1e-6 * (8 / (r * r) - r) / 7 * std::sin(theta);
                                }),
            1e-15);
  EXPECT_NEAR(simulation.get_statistic("core_viscous_torque"), -64e-6 * pi / 7, 1e-14);
}

TEST_P(ShellEquations, FreeCoreObeysItsTorquesAndConservesAngularMomentum) {
  const Overrides dynamo{"benchmark=none",
                         "grid.nr=24",
                         "grid.lmax=6",
                         "grid.symmetry=1",
                         "core.density_ratio=2",
                         "core.conductivity_ratio=3",
                         "numbers.ekman=0.05",
                         "numbers.rayleigh=1000",
                         "numbers.magnetic_prandtl=1",
                         "initial.magnetic_noise=3",
                         "time.dt=2e-4",
                         "output.stats_interval="};
  const double inertia = 16 * pi / 15 * std::pow(7.0 / 13, 5);
  TestSimulation isolated(get_device(), "shell/christensen-2",
                          dynamo + Overrides{"outer.flow=stress-free", "time.steps=20"});
  const double core_momentum =
      inertia * isolated.run_to_end().get_statistic("core_angular_velocity");
  EXPECT_GT(std::abs(core_momentum), 1e-3);
  EXPECT_NEAR(isolated.get_statistic("angular_momentum"), -core_momentum, 1e-11);

  const TemporaryDirectory out;
  run_to_directory(out.path(), get_resources(), "shell/christensen-2",
                   dynamo + Overrides{"time.steps=60", "output.stats_steps=1",
                                      "output.statistics=core_angular_velocity,core_viscous_torque,"
                                      "core_magnetic_torque,power_residual,viscous_dissipation"});
  EXPECT_LT(std::abs(read_variable(out / "stats.nc", "power_residual").back()),
            1e-6 * read_variable(out / "stats.nc", "viscous_dissipation").back());
  const Values rates = read_variable(out / "stats.nc", "core_angular_velocity");
  const double viscous = read_variable(out / "stats.nc", "core_viscous_torque")[59],
               magnetic = read_variable(out / "stats.nc", "core_magnetic_torque")[59];
  EXPECT_NEAR(inertia * (rates[60] - rates[58]) / 4e-4, viscous + magnetic,
              1e-3 * std::abs(viscous));
}

TEST_P(ShellEquations, CheckpointsContainScalarsCoreAndSubdomains) {
  const Overrides extended_dynamo =
      full_physics_dynamo + Overrides{"grid.lmax=4",
                                      "grid.interfaces=1",
                                      "inner.flow=no-slip",
                                      "inner.magnetic=conducting",
                                      "core.rotation=free",
                                      "outer.b_r=cos(theta)",
                                      "scalars.c.rayleigh=500",
                                      "scalars.c.initial.noise=0.1",
                                      "scalars.c.outer.coupled_to=entropy",
                                      "scalars.c.outer.coupling=0.5"};
  const TemporaryDirectory out;
  run_to_directory(out / "continuous", get_resources(), "shell/christensen-1",
                   extended_dynamo + Overrides{"time.steps=8"});
  for (const char* end : {"time.steps=0", "time.steps=3", "time.steps=8"})
    run_to_directory(out / "restarted", get_resources(), "shell/christensen-1",
                     extended_dynamo + Overrides{end}, true);
  const auto start_from = [&](const char* run) {
    return extended_dynamo + Overrides{"time.steps=0", "initial.checkpoint=" +
                                                           (out / run / "checkpoint.nc").string()};
  };
  // This grid contains every function of the first.
  run_to_directory(out / "finer", get_resources(), "shell/christensen-1",
                   start_from("restarted") +
                       Overrides{"grid.nr=31", "grid.interfaces=1,1.2", "core.nr=12"});
  TestSimulation round_trip(get_device(), "shell/christensen-1", start_from("finer"));
  TestSimulation continuous(get_device(), "shell/christensen-1",
                            extended_dynamo + Overrides{"time.steps=8"});
  continuous.run_to_end();
  for (const char* name :
       {"core_angular_velocity", "core_magnetic_energy", "kinetic_energy", "c_mean"}) {
    const double expected = read_variable(out / "continuous/stats.nc", name).back();
    EXPECT_EQ(read_variable(out / "restarted/stats.nc", name).back(), expected) << name;
    EXPECT_NEAR(round_trip.get_statistic(name), expected, 1e-9 * std::abs(expected)) << name;
  }
  for (const char* name : {"c", "u_phi", "b_r"})
    EXPECT_LT(compute_relative_difference(round_trip.get_field(name), continuous.get_field(name)),
              1e-9)
        << name;
}

TEST(ShellKeys, RejectsInconsistentEquations) {
  const std::vector<std::pair<Overrides, const char*>> cases{
      {{"grid.interfaces=1.2,0.9"}, "grid.interfaces: expected ascending radii between the walls"},
      {{"grid.interfaces=1", "grid.subdomain_weights=1,2,3"},
       "grid.subdomain_weights: expected 2 weights"},
      {{"grid.interfaces=1", "grid.subdomain_weights=1,20"},
       "grid.nr: expected at least 6 radii in each subdomain"},
      {{"background.density=r"}, "background.density"},
      {{"physics.equations=general",
        "numbers.ekman=", "numbers.rayleigh=", "background.density=1 - r"},
       "background.density: expected a finite value > 0"},
      {{"physics.equations=general", "numbers.ekman=", "numbers.rayleigh="},
       "background.buoyancy: expected a value"},
      {{"scalars.entropy.prandtl=2"}, "scalars.entropy: expected a name"},
      {{"scalars.c.rayleigh=1", "scalars.c.buoyancy=r"}, "scalars.c.rayleigh"},
      {{"inner.coupled_to=salt", "inner.coupling=1"},
       "inner.coupled_to: expected temperature, entropy or the name of a scalar"},
      {{"inner.coupled_to=temperature_slope"}, "inner.coupling: expected 1 factors"},
      {{"inner.flow=stress-free", "core.rotation=free"}, "core.rotation"},
      {{"physics.magnetism=true", "outer.magnetic=fixed", "core.rotation=free"},
       "core.rotation: expected \"prescribed\""},
      {{"core.conductivity_ratio=2"}, "core.conductivity_ratio"}};
  for (const auto& [overrides, message] : cases)
    EXPECT_THAT(capture_input_error([&] { make_plan("shell/christensen-0", overrides); }),
                HasSubstr(message));
}

} // namespace
} // namespace barocline::test
