// The conversion of PALM's input files.

#include "models/les/support.hpp"
#include <barocline/core/text.hpp>
#include <barocline/models/les/palm/driver.hpp>

namespace barocline::test {
namespace {

class Palm : public testing::Test {
protected:
  /// Writes a `_p3d` file for an 8 x 6 x 10 grid with 10 m spacing and the additional parameters.
  std::string write_p3d(const std::string& initialization, const std::string& runtime = "") {
    return directory.write_file("run_p3d",
                                fmt::format(R"(&initialization_parameters nx = 7, ny = 5, nz = 10,
      dx = 10.0, dy = 10.0, dz = 10.0, initializing_actions = 'set_constant_profiles',
      {} /
      &runtime_parameters {} /)",
                                            initialization, runtime));
  }
  run::Plan make_palm_plan(const std::string& initialization, const std::string& runtime = "") {
    return make_plan(write_p3d(initialization, runtime), {});
  }
  std::string capture_error(const std::string& initialization, const std::string& runtime = "") {
    return capture_input_error([&] { make_palm_plan(initialization, runtime); });
  }
  /// The count of solid cells in each column.
  Values count_solid_levels(const std::string& path, const Overrides& settings = {}) {
    TestSimulation simulation(*cpu, path, settings + Overrides{"time.steps=0"});
    const exec::Index3 cells = simulation.get_plan().get_description().splitting.cells;
    const Values theta = simulation.get_field("theta");
    Values counts(static_cast<std::size_t>(cells.x) * cells.y);
    for (std::size_t n = 0; n < theta.size(); ++n)
      counts[n % counts.size()] += std::isnan(theta[n]) ? 1 : 0;
    return counts;
  }

  TemporaryDirectory directory;
  std::unique_ptr<exec::Device> cpu = exec::open_cpu();
};

TEST_F(Palm, UsesPalmDefaults) {
  const run::Plan plan = make_palm_plan("ug_surface = 2.0");
  const io::Case& settings = plan.get_settings();
  EXPECT_EQ(plan.get_description().splitting.cells, (exec::Index3{8, 6, 10}));
  EXPECT_NEAR(settings.number("rotation.f"), 0.000119, 1e-6); // as PALM's run control prints them
  EXPECT_NEAR(settings.number("rotation.f_y"), 0.000084, 1e-6);
  EXPECT_EQ(settings.text("lid.kind"), "geostrophic");
  EXPECT_EQ(settings.number("noise.wind"), 0.375);
  EXPECT_EQ(settings.number("time.end"), 0);
  EXPECT_FALSE(settings.is_default("surface.temperature"));
}

TEST_F(Palm, ConvertsPalmUnits) {
  TestSimulation simulation(
      *cpu,
      write_p3d(R"(pt_vertical_gradient = 1.0, -2.0, pt_vertical_gradient_level = 20.0, 60.0,
                    dp_external = .T., dpdxy = -0.0117, omega = 0.0, constant_flux_layer = .F.,
                    bc_uv_b = 'neumann', bc_uv_t = 'neumann', km_constant = 0.0, dp_level_b = 46.0)",
                "create_disturbances = .F., end_time = 10.0"),
      {});
  EXPECT_LT(compute_max_error(simulation, "theta",
                              [](double, double, double z) {
                                return 300 + 0.01 * std::clamp(z - 20, 0.0, 40.0) -
                                       0.02 * std::max(0.0, z - 60);
                              }),
            1e-12);
  // The density is 1.172 kg m-3.
  EXPECT_LT(compute_max_error(simulation.run_to_end(), "u",
                              [](double, double, double z) { return z > 50 ? 0.117 / 1.1724 : 0; }),
            1e-5);
  EXPECT_EQ(
      make_palm_plan("pt_surface_heating_rate = -0.25").get_settings().text("surface.temperature"),
      "300 + -0.25 * t / 3600");
}

TEST_F(Palm, LevelsAreStretchedFromOneSpacingToAnother) {
  const auto centres =
      make_palm_plan(
          "nz = 40, dz = 10.0, 20.0, dz_stretch_level_start = 100.0, dz_stretch_level_end = 300.0")
          .get_settings()
          .get<Values>("grid.centres");
  EXPECT_EQ(centres[9], 95);
  EXPECT_GT(centres[10], 105);
  EXPECT_THAT(centres, testing::Contains(300));
  EXPECT_EQ(centres[39] - centres[38], 20);
}

TEST_F(Palm, ReportsAllUnsupportedPhysicsUnlessDropped) {
  const std::string path =
      write_p3d("humidity = .T., bc_lr = 'dirichlet/radiation', psolver = 'multigrid'",
                "/ &radiation_parameters a = 1 / &plant_canopy_parameters switch_off_module = .T.");
  EXPECT_THAT(capture_input_error([&] { make_plan(path, {}); }),
              HasSubstr("lacks: bc_lr, humidity, radiation_parameters."));
  EXPECT_THAT(capture_input_error([&] { make_plan(path, {"palm.drop=bc_lr"}); }),
              HasSubstr("lacks: humidity, radiation_parameters."));
  EXPECT_THAT(
      make_plan(path, {"palm.drop=bc_lr,Humidity,radiation_parameters"}).get_description().notes,
      AllOf(testing::Contains(HasSubstr("dropped: bc_lr")),
            testing::Contains("not needed: psolver")));
}

TEST_F(Palm, ErrorsNameParameterAndLine) {
  EXPECT_THAT(
      capture_error("pt_surfase = 290.0"),
      HasSubstr("run_p3d:3: pt_surfase: unknown PALM parameter; the nearest is pt_surface"));
  EXPECT_THAT(capture_error("surface_heatflux = 0.1"),
              HasSubstr(":3: surface_heatflux: expected 0 unless bc_pt_b = 'neumann'"));
  EXPECT_THAT(capture_error("dx = 2,5"), HasSubstr(":3: dx: expected one value, got 2"));
  EXPECT_THAT(capture_error("bc_uv_t = 'slip'"), HasSubstr("expected 'dirichlet' or"));
  EXPECT_THAT(capture_error("topography = 'read_from_file'"),
              HasSubstr("expected a _static or _topo"));
  EXPECT_THAT(capture_error("", "section_xy = 12"),
              HasSubstr("expected indices from -1 to 11, got 12"));
  EXPECT_THAT(capture_error("dz = 1e308"), HasSubstr("dz: expected stretched levels"));
}

TEST_F(Palm, WritesRequestedSectionsAtTheirIndices) {
  const std::string path =
      write_p3d("", R"(end_time = 40.0, dt_data_output = 20.0, averaging_interval = 10.0,
    section_xy = 2, section_xz = 3, -1, data_output = 'w_xy', 'theta_xy', 'v_xz', 'u_av', 'ti', 'u')");
  const parallel::ExecutionResources resources{get_serial_communicator(), exec::open_cpu()};
  EXPECT_THAT(run_to_directory(directory / "out", resources, path, {}),
              HasSubstr("not written: ti"));
  const auto sections = directory / "out/sections.nc";
  EXPECT_EQ(read_variable(sections, "zw_xy"), Values{20});
  EXPECT_EQ(read_variable(sections, "z_xy"), Values{15});
  EXPECT_EQ(read_variable(sections, "yv_xz"), Values{30});
  EXPECT_EQ(read_variable(sections, "v_ymean").size(), 3 * 8 * 10);
  EXPECT_EQ(read_variable(directory / "out/means.nc", "time"), (Values{20, 40}));
}

TEST_F(Palm, ReadsHeightMapFromNorthAndFillsHoles) {
  directory.write_file("run_topo",
                       "0 0 0 0 0 0 0 25\r\n\r\n0 0 0 0 0 0 0 0\r\n0 10 10 10 0 0 0 0\r\n"
                       "0 10 0 10 0 0 0 0\r\n0 10 10 10 0 0 0 0\r\n4.9 0 0 0 0 0 0 0\r\n");
  const std::string path = write_p3d("topography = 'read_from_file'");
  const Values levels = count_solid_levels(path);
  EXPECT_EQ(levels.back(), 3);
  EXPECT_EQ(levels.front(), 0);
  EXPECT_EQ(levels[2 * 8 + 2], 1);
  EXPECT_EQ(count_solid_levels(path, {"obstacles.fill_holes=false"})[2 * 8 + 2], 0);
  directory.write_file("run_topo", "0 0 0\n");
  EXPECT_THAT(capture_input_error([&] { make_plan(path, {}); }),
              HasSubstr("run_topo:1: expected 8 heights"));
}

TEST_F(Palm, ReadsHeightMapWithAnySeparatorAndLineEnding) {
  const auto read_heights = [&](const char* text) {
    return les::palm::read_height_map(directory.write_file("map", text), {{2, 3, 1}},
                                      {{}, {2, 3, 1}});
  };
  for (const char* text :
       {"5 6.5\n3 4\n1 2", "\xEF\xBB\xBF# north\r\n5;6.5\r\n3;4\r\n;\r\n1;2;\r\n",
        "\"5\",\"6.5\"\r3, 4 # a street\r1\t2\r"})
    EXPECT_EQ(read_heights(text), (Values{1, 2, 3, 4, 5, 6.5})) << text;
  EXPECT_THAT(capture_input_error([&] { read_heights("5;6,5\n3;4\n1;2"); }),
              HasSubstr("map:1: expected a number such as -1.5 or 2e3, got \"6,5\""));
}

TEST_F(Palm, RejectsNonFiniteDriverLatitude) {
  io::NetcdfFile(directory / "run_static", io::NetcdfFile::Mode::create)
      .set_attribute(io::NetcdfFile::global, "origin_lat", NAN);
  EXPECT_THAT(capture_input_error([&] { make_plan(write_p3d(""), {}); }),
              AllOf(HasSubstr("origin_lat in"), HasSubstr("expected a finite number")));
}

TEST_F(Palm, StaticDriverOverridesNamelist) {
  {
    io::NetcdfFile driver(directory / "run_static", io::NetcdfFile::Mode::create);
    driver.set_attribute(io::NetcdfFile::global, "origin_lat", -30);
    const std::vector dimensions{driver.add_dimension("y", 6), driver.add_dimension("x", 8)};
    for (const char* name : {"zt", "z0", "shf"})
      driver.set_attribute(driver.add_variable(name, io::Precision::float64, dimensions),
                           "_FillValue", -9999);
    driver.end_definitions();
    // The southern half is a plateau with the driver's flux; the rest has the namelist's.
    for (const auto& [name, south, north] :
         {std::tuple{"zt", 520.0, 500.0}, {"z0", 0.5, 0.5}, {"shf", 0.3, -9999.0}}) {
      Values values(48, north);
      std::fill_n(values.begin(), 24, south);
      driver.write(driver.get_variable_id(name), {{0, 0}, {6, 8}}, values.data());
    }
  }
  const std::string path =
      write_p3d("topography = 'read_from_file', surface_heatflux = 0.1, bc_pt_b = 'neumann'");
  TestSimulation simulation(*cpu, path, {});
  EXPECT_NEAR(simulation.get_plan().get_settings().number("rotation.f"), -7.29212e-5, 1e-12);
  EXPECT_NEAR(simulation.get_statistic("heat_flux_surface"), 0.2, 1e-12);
  EXPECT_EQ(count_solid_levels(path).front(), 2);
  EXPECT_THAT(capture_input_error([&] { make_plan(path, {"grid.nz=100"}); }),
              HasSubstr("half a cell (0.5 m), got 0.5 m"));
}

TEST_F(Palm, ExampleGridsMatchPalm) {
  SKIP_WITHOUT_REFERENCE(examples, "les/palm");
  const run::Plan cbl = make_plan(examples / "example_cbl/example_cbl_p3d", {});
  EXPECT_NEAR(2 * cbl.get_settings().number("domain.lz") -
                  cbl.get_settings().get<Values>("grid.centres").back(),
              2862.511, 1e-3);
  const Values canyon = count_solid_levels(examples / "street_canyon/street_canyon_p3d");
  for (std::size_t n = 0; n < canyon.size(); ++n)
    ASSERT_EQ(canyon[n], n % 40 >= 10 && n % 40 < 30 ? 0 : 20);
}

TEST_F(Palm, ReadsBuildingsFromStaticDrivers) {
  SKIP_WITHOUT_REFERENCE(examples, "les/palm");
  const Values flat_roofs = count_solid_levels(
      examples / "rans_tkee/rans_tkee_p3d",
      {"palm.drop=bc_lr,initializing_actions,turbulence_closure", "obstacles.fill_holes=false"});
  Values heights = read_variable(examples / "rans_tkee/rans_tkee_static", "buildings_2d");
  for (double& height : heights) height = std::floor(std::max(0.0, height) / 10 + 0.5);
  EXPECT_GT(compute_max_abs(heights), 0);
  EXPECT_EQ(flat_roofs, heights);

  const auto driver = examples / "urban_environment/urban_environment_static";
  const Values actual =
      count_solid_levels(base_case, make_quiescent_box({20, 20, 40}, {40, 40, 80}) +
                                        Overrides{"obstacles.driver=" + driver.string(),
                                                  "obstacles.fill_holes=false"});
  const Values mask = read_variable(driver, "buildings_3d");
  const Values terrain = read_variable(driver, "zt");
  for (std::size_t n = 0; n < actual.size(); ++n) {
    double building = 0;
    for (std::size_t cell = n + actual.size(); cell < mask.size(); cell += actual.size())
      building += mask[cell];
    const double ground = std::floor((terrain[n] - std::ranges::min(terrain)) / 2 + 0.5);
    // A building stands on the highest ground under it.
    EXPECT_TRUE(mask[n] == 1 || building > 0 ? actual[n] >= ground + building : actual[n] == ground)
        << n;
  }
  EXPECT_THAT(
      capture_input_error([&] { make_plan(base_case, {"obstacles.driver=" + driver.string()}); }),
      HasSubstr("m along x, got 40 m"));
}

} // namespace
} // namespace barocline::test
