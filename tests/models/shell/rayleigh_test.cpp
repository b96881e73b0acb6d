// The conversion of Rayleigh's input files, and comparisons with Rayleigh's results.

#include "models/shell/support.hpp"
#include <barocline/core/text.hpp>
#include <barocline/io/input/table.hpp>

#include <fmt/format.h>
#include <numbers>

namespace barocline::test {
namespace {

TEST_ON_BOTH_BACK_ENDS(Rayleigh);

TEST_P(Rayleigh, TransientsMatchAtHalfTheTimeStep) {
  SKIP_WITHOUT_REFERENCE(directory, "shell");
  struct Transient {
    std::string name;
    double start_time, dt;
    Overrides grid;
  };
  for (const auto& [name, start_time, dt, grid] :
       {Transient{"case0", 0.005, 1e-4, {"grid.nr=20", "grid.lmax=31", "grid.symmetry=4"}},
        {"case1", 0.0025, 5e-5, {"grid.nr=24", "grid.lmax=31", "grid.symmetry=4"}},
        {"anelastic", 3000, 120, {"grid.nr=20", "grid.lmax=38"}}}) {
    const TemporaryDirectory out;
    const io::Table series = io::read_table(directory / ("transient_" + name + ".csv"));
    run_to_directory(out.path(), get_resources(), directory / ("transient_" + name + ".main_input"),
                     grid + Overrides{fmt::format("time.dt={}", dt / 2),
                                      fmt::format("time.end={}", series.at("t").back()),
                                      "output.stats_steps=10", "output.streams.G_Avgs.steps=500",
                                      "output.streams.Shell_Avgs.steps=500"});
    for (const auto& [reference_name, variable] :
         {std::pair{"ke", "kinetic_energy"}, {"me", "magnetic_energy"}}) {
      if (!series.contains(reference_name)) continue;
      const Values energy = read_variable(out / "stats.nc", variable);
      ASSERT_EQ(energy.size(), series.at("t").size());
      Values errors;
      for (std::size_t n = 0; n < energy.size(); ++n)
        if (series.at("t")[n] >= start_time)
          errors.push_back(energy[n] / series.at(reference_name)[n] - 1);
      const double max_error = compute_max_abs(errors); // propagates NaN
      RecordProperty(name + '_' + reference_name, testing::PrintToString(max_error));
      EXPECT_LT(max_error, 2e-3) << name << ' ' << variable;
    }
  }
}

std::string write_main_input(const TemporaryDirectory& directory, const std::string& physics,
                             const std::string& walls, const std::string& reference,
                             const std::string& transport = "",
                             const std::string& other_groups = "") {
  return directory.write_file(
      "main_input", fmt::format("&problemsize_namelist n_r = 25, n_theta = 32, aspect_ratio = "
                                "0.35, shell_depth = 1 /\n&physical_controls_namelist {} /\n"
                                "&boundary_conditions_namelist {} /\n&reference_namelist {} "
                                "/\n&transport_namelist {} /\n{}\n",
                                physics, walls, reference, transport, other_groups));
}

// Rayleigh 1.2.0 at 48 x 32, extrapolated to dt = 0, with the two corrections of
// docs/migration/rayleigh.md. Rayleigh's l_max is 20, and it zeroes that degree. Profiles are at
// mid depth, with outward fluxes.
TEST_P(Rayleigh, MatchesWithBoundaryFluxesHeatingAndVariableDiffusivity) {
  const TemporaryDirectory directory;
  using Expected = std::map<std::string, double>;
  const auto expect_statistics = [&](const std::string& file, const Overrides& overrides,
                                     const Expected& expected) {
    const auto values = compute_default_statistics(
        TestSimulation(get_device(), file, overrides + Overrides{"grid.symmetry=4"}).run_to_end());
    for (const auto& [name, value] : expected)
      EXPECT_NEAR(values.at(name)[values.at(name).size() / 2], value, 2e-4 * std::abs(value))
          << name << " of " << value;
  };
  expect_statistics(
      write_main_input(
          directory, "rotation = t",
          "no_slip_bottom = t, fix_dtdr_bottom = t, dtdr_bottom = -2.857142857142857",
          "ekman_number = 0.01, rayleigh_number = 2e4, prandtl_number = 2, heating_type "
          "= 4, luminosity = 15"),
      {"time.end=0.06", "time.dt=2.5e-4", "grid.lmax=19"},
      {{"kinetic_energy", 52.37735},
       {"temperature_mean", 0.2466303},
       {"convective_flux", 1.17162},
       {"conductive_flux", 0.2277786},
       {"kinetic_flux", 330.0537},
       {"viscous_flux", 133.5956}});
  expect_statistics(
      write_main_input(
          directory, "rotation = t, magnetism = t", "",
          "reference_type = 3, ekman_number = 0.03, modified_rayleigh_number = 1.5, "
          "prandtl_number = 1.5, magnetic_prandtl_number = 0.75, "
          "poly_n = 1.5, poly_nrho = 1.5, heating_type = 1, luminosity = 1",
          "nu_type = 2, nu_power = -0.5, kappa_type = 2, kappa_power = -0.25, eta_type "
          "= 2, eta_power = -0.75"),
      {"time.end=2.4", "time.dt=0.01"},
      {{"kinetic_energy", 0.07406634},
       {"magnetic_energy", 0.1026191},
       {"entropy_mean", 0.3497671},
       {"convective_flux", 0.1127242},
       {"conductive_flux", 0.02272442},
       {"kinetic_flux", 0.0106189},
       {"viscous_flux", 0.006636355},
       {"poynting_flux", 0.04 * 0.2026785}});
  expect_statistics(
      write_main_input(directory, "", "no_slip_boundaries = t",
                       "rayleigh_number = 3e4, gravity_power = 1",
                       "hyperdiffusion = t, hyperdiffusion_alpha = 8, hyperdiffusion_beta = 2"),
      {"time.end=0.06", "time.dt=2.5e-4"},
      {{"kinetic_energy", 196.8813}, {"temperature_mean", 0.2030442}});
  std::string cgs = io::read_text_file(write_main_input(
      directory, "rotation = t, magnetism = t, advect_reference_state = f", "",
      "reference_type = 2, poly_n = 2, poly_nrho = 1.5, poly_mass = 2e8, poly_rho_i = "
      "30, pressure_specific_heat = 4, "
      "angular_velocity = 0.8, heating_type = 4, luminosity = 8",
      "nu_top = 0.03, kappa_top = 0.025, eta_top = 0.04"));
  expect_statistics(
      directory.write_file("main_input", cgs.replace(cgs.find("0.35"), 4, "0.42857142857142857")),
      {"time.end=2.4", "time.dt=0.01"},
      {{"kinetic_energy", 0.04032758},
       {"magnetic_energy", 0.1536114},
       {"entropy_mean", 0.3488084},
       {"viscous_flux", 0.00346524},
       {"poynting_flux", 0.2510169 / (4 * std::numbers::pi)}});
}

TEST_P(Rayleigh, BenchmarkModeMatchesExplicitInput) {
  SKIP_WITHOUT_REFERENCE(directory, "shell");
  const Overrides coarse{"grid.nr=12", "grid.lmax=19", "time.steps=3", "time.dt_max="};
  for (const std::string name :
       {"c2001_case0", "c2001_case1", "j2011_steady_hydro", "j2011_steady_mhd"}) {
    const TemporaryDirectory out;
    EXPECT_THAT(
        run_to_directory(out / "minimal", get_resources(), directory / (name + "_minimal"), coarse),
        AllOf(HasSubstr("reference"), HasSubstr("OUTSIDE")));
    // The full inputs list the settings of benchmark_mode explicitly, except the perturbation
    // amplitudes.
    std::string text = io::read_text_file(directory / (name + "_input"));
    text.replace(text.find("benchmark_mode"), 0, "!");
    const Overrides matching_noise =
        name == "j2011_steady_mhd"
            ? Overrides{"initial.thermal_noise=200", "initial.magnetic_noise=10"}
            : Overrides{};
    if (name == "j2011_steady_hydro") text.replace(text.find("1.0d1"), 5, "1");
    run_to_directory(out / "explicit", get_resources(), out.write_file("main_input", text),
                     coarse + matching_noise);
    const double energy = read_variable(out / "minimal/stats.nc", "kinetic_energy").back();
    EXPECT_NEAR(read_variable(out / "explicit/stats.nc", "kinetic_energy").back(), energy,
                1e-3 * energy)
        << name;
  }

  const TemporaryDirectory out;
  EXPECT_THAT(run_to_directory(out.path(), get_resources(),
                               directory / "benchmark_diagnostics_input", coarse),
              AllOf(HasSubstr("quantity code 64"), testing::Not(HasSubstr("not written")),
                    HasSubstr("nprow")));
  EXPECT_GT(compute_max_abs(read_variable(out / "Point_Probes.nc", "rayleigh_1201_point_probe")),
            0);
  EXPECT_EQ(read_variable(out / "sections.nc", "r_xy").size(), 2);
  EXPECT_EQ(read_variable(out / "sections.nc", "lat_xz"), Values{0});
  EXPECT_NEAR(read_variable(out / "sections.nc", "lon_yz").at(0), 250, 3);
  EXPECT_GT(compute_max_abs(read_variable(out / "sections.nc", "mass_flux_r_xmean")), 0);
}

TEST(RayleighInput, ReportsUnsupportedPhysicsAndMisspeltSettings) {
  const TemporaryDirectory directory;
  const auto capture_error = [&](const std::string& physics, const std::string& other_groups,
                                 const Overrides& overrides = {}) {
    return capture_input_error([&] {
      make_plan(write_main_input(directory, physics, "fix_poloidalfield_top = f",
                                 "rayleigh_number = 1e4", "kappa_type = 4", other_groups),
                overrides);
    });
  };
  const std::string initial_conditions =
      "&initial_conditions_namelist init_type = 2, chi_a_init_file(1) = 'x' /";
  EXPECT_THAT(
      capture_error("inertia = f, n_active_scalars = 1, n_passive_scalars = 0", initial_conditions),
      HasSubstr("lacks: inertia, init_type_2, kappa_type_4."));
  EXPECT_EQ(capture_error("", "", {"rayleigh.drop=kappa_type_4"}), "(no error)");
  EXPECT_THAT(capture_error("rotaton = t", ""),
              AllOf(HasSubstr("main_input:2: rotaton"), HasSubstr("nearest is rotation")));
  EXPECT_THAT(capture_error("rotation = t", ""),
              HasSubstr("ekman_number: expected a value, got none"));
  EXPECT_THAT(capture_error("cflmax = 1", ""),
              HasSubstr("expected it in &temporal_controls_namelist"));
  EXPECT_THAT(capture_error("benchmark_mode = 5", ""), HasSubstr("expected 1 to 4, got 5"));
  EXPECT_THAT(capture_error("", "&outputs_namelist /"), HasSubstr("nearest is &output_namelist"));
}

TEST(RayleighInput, RejectsCountsThatWouldOverflow) {
  const TemporaryDirectory directory;
  const auto capture_error = [&](const std::string& sizes) {
    return capture_input_error([&] {
      make_plan(directory.write_file("main_input", "&problemsize_namelist " + sizes + " /"), {});
    });
  };
  EXPECT_THAT(capture_error("ncheby = 2147483647, 2147483647, 18, n_theta = 16"),
              HasSubstr("grid.nr"));
  EXPECT_THAT(capture_error("n_r = 16, l_max = 2147483647"), HasSubstr("grid.lmax"));
  EXPECT_THAT(capture_error("n_r = 16, n_l = -2147483648"),
              HasSubstr("n_theta: expected at least 3"));
  std::string ranges;
  for (int n = 0; n < 2000; ++n) ranges += "1, -25, ";
  const std::string slices =
      "&output_namelist shellslice_values = 1, shellslice_levels = " + ranges;
  EXPECT_THAT(
      capture_input_error([&] {
        make_plan(write_main_input(directory, "", "", "rayleigh_number = 1", "", slices + '/'), {});
      }),
      HasSubstr("expected at most 30000 planes"));
}

TEST(RayleighInput, AdjustsOuterGradientToBalanceHeating) {
  const TemporaryDirectory directory;
  write_main_input(directory, "",
                   "fix_dtdr_top = t, dtdr_top = 7, fix_dtdr_bottom = t, dtdr_bottom = -1",
                   "rayleigh_number = 1, prandtl_number = 4, heating_type = 1, luminosity = 10");
  const auto cpu = exec::open_cpu();
  TestSimulation simulation(*cpu, directory.path(),
                            {"initial.conduction=true", "initial.thermal=0"});
  EXPECT_NEAR(simulation.get_statistic("heat_flow_inner"), std::numbers::pi * 49 / 169, 1e-8);
  EXPECT_NEAR(simulation.get_statistic("heat_flow_outer") -
                  simulation.get_statistic("heat_flow_inner"),
              10, 1e-8);
}

} // namespace
} // namespace barocline::test
