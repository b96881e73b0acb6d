// Comparisons with the output of OGSTM's routines, and the conversion of OGSTM run directories.

#include "models/ocean/support.hpp"

namespace barocline::test::ocean_model {
namespace {

namespace fs = std::filesystem;

TEST_ON_EVERY_TARGET(OceanOperators);
TEST_ON_BOTH_BACK_ENDS(OgstmDirectory);

/// The maximum error over the wet cells, relative to the maximum of `expected`.
double compute_relative_error(const Values& actual, const Values& expected) {
  Values wet_values = actual;
  for (std::size_t n = 0; n < wet_values.size(); ++n)
    if (std::isnan(wet_values[n])) wet_values[n] = expected[n];
  return compute_max_difference(wet_values, expected) / compute_max_abs(expected);
}

Values compute_final_tracer(exec::Device& device, const Values& initial_values,
                            const Overrides& overrides) {
  const TemporaryDirectory directory;
  write_fields(directory / "c.nc", oracle_shape, {{"c", initial_values}});
  return CompletedRun(device, meshless_case,
                      overrides + Overrides{format_file_override("tracers.c.initial",
                                                                 directory / "c.nc", "c")})
      .get_field("c");
}

void expect_tendency(exec::Device& device, const fs::path& file, const std::string& name,
                     const Overrides& overrides) {
  for (int tracer = 0; tracer < 3; ++tracer) {
    const Values initial_values = read_oracle_tracer(file, "c_in", tracer);
    Values tendency =
        compute_final_tracer(device, initial_values, make_ogstm_overrides(file) + overrides);
    for (std::size_t n = 0; n < initial_values.size(); ++n)
      tendency[n] = (tendency[n] - initial_values[n]) / 300;
    EXPECT_EQ(std::ranges::count_if(tendency, [](double value) { return !std::isnan(value); }),
              769);
    EXPECT_LT(compute_relative_error(tendency, read_oracle_tracer(file, name, tracer)), 1e-12)
        << name << tracer;
  }
}

std::string format_bilaplacian_override(const fs::path& file) {
  return fmt::format("mixing.coefficient={}", -read_variable(file, "ahtt").front());
}

TEST_P(OceanOperators, AdvectionMatchesOgstm) {
  SKIP_WITHOUT_REFERENCE(file, "ocean/ogstm_trcadv.nc");
  const Overrides flow{"forcing.files=" + file.string()};
  expect_tendency(get_device(), file, "tendency_ncor1", flow);
  expect_tendency(get_device(), file, "tendency_ncor2",
                  flow + Overrides{"advection.corrections=2"});
  expect_tendency(get_device(), file, "tendency_ncor1",
                  flow + Overrides{"forcing.w=0"}); // w from continuity
}

TEST_P(OceanOperators, BilaplacianMatchesOgstm) {
  SKIP_WITHOUT_REFERENCE(file, "ocean/ogstm_trchdf.nc");
  const Overrides mixing{"mixing.lateral=bilaplacian", format_bilaplacian_override(file)};
  expect_tendency(get_device(), file, "tendency", mixing);
  expect_tendency(get_device(), file, "tendency",
                  mixing + Overrides{"advection.scheme=monotone", "forcing.correct=true"});
}

TEST_P(OceanOperators, VerticalMixingMatchesOgstm) {
  SKIP_WITHOUT_REFERENCE(file, "ocean/ogstm_trczdf.nc");
  // This reference file lacks the face spacings, which vertical mixing does not use.
  const TemporaryDirectory directory;
  const Values ones(120, 1);
  write_fields(directory / "faces.nc", {12, 10, 1},
               {{"e1u", ones}, {"e2u", ones}, {"e1v", ones}, {"e2v", ones}});
  const Values thickness_now = read_variable(file, "e3t");
  const Values thickness_before = read_variable(file, "e3t_back");
  for (int tracer = 0; tracer < 3; ++tracer) {
    Values right_hand_side = read_oracle_tracer(file, "c_in", tracer);
    const Values tendency = read_oracle_tracer(file, "tendency_in", tracer);
    for (std::size_t n = 0; n < right_hand_side.size(); ++n)
      right_hand_side[n] =
          right_hand_side[n] * thickness_before[n] / thickness_now[n] + 300 * tendency[n];
    const Values actual = compute_final_tracer(
        get_device(), right_hand_side,
        make_ogstm_overrides(file) +
            Overrides{fmt::format("mesh.files=['{}', '{}']", file.string(),
                                  (directory / "faces.nc").string()),
                      format_file_override("forcing.diffusivity", file, "avt")});
    EXPECT_LT(compute_relative_error(actual, read_oracle_tracer(file, "c_out", tracer)), 1e-12);
  }
}

TEST_P(OceanOperators, TenStepsMatchOgstm) {
  SKIP_WITHOUT_REFERENCE(file, "ocean/ogstm_10steps.nc");
  const TemporaryDirectory directory;
  Values old_volume = read_variable(file, "e3t_back");
  const Values e1 = read_variable(file, "e1t");
  const Values e2 = read_variable(file, "e2t");
  for (std::size_t n = 0; n < old_volume.size(); ++n)
    old_volume[n] *= e1[n % e1.size()] * e2[n % e2.size()];
  for (int tracer = 0; tracer < 3; ++tracer) {
    write_fields(directory / "c.nc", oracle_shape,
                 {{"c", read_oracle_tracer(file, "c_in", tracer)}});
    // 35 copies are processed in two tracer groups.
    TestSimulation simulation(
        get_device(), {"ocean case", meshless_case},
        make_ogstm_overrides(file) +
            Overrides{"time.steps=10", "forcing.files=" + file.string(),
                      "forcing.diffusivity=", "mixing.lateral=bilaplacian",
                      format_bilaplacian_override(file), "tracers.c.copies=35",
                      format_file_override("tracers.c.initial", directory / "c.nc", "c")},
        cli::get_model_types());
    const io::CheckpointEntry volume =
        simulation.get_simulation().list_checkpoint_entries().front();
    std::get<numerics::FieldView<double>>(volume.field)
        .upload({{}, oracle_shape}, old_volume.data());
    volume.after_reading();
    simulation.run_to_end();
    for (const char* name : {"c_1", "c_35"})
      EXPECT_LT(compute_relative_error(simulation.get_field(name),
                                       read_oracle_tracer(file, "c_out", tracer)),
                1e-12);
  }
}

/// A run directory with the velocity of the reference file and two tracers.
class RunDirectory : public TemporaryDirectory {
public:
  explicit RunDirectory(const fs::path& oracle) {
    fs::copy(oracle, *this / "meshmask.nc");
    for (const std::string date : {"20200228-12:00:00", "20200229-12:00:00", "20200301-12:00:00"}) {
      const auto write_forcing = [&](char grid, const char* name, const char* source) {
        write_fields(*this / fmt::format("FORCINGS/{}{}.nc", grid, date), oracle_shape,
                     {{name, read_variable(oracle, source)}});
      };
      write_forcing('U', "vozocrtx", "un");
      write_forcing('V', "vomecrty", "vn");
      write_forcing('W', "votkeavt", "avt");
    }
    write_fields(*this / "RESTARTS/RST.20200229-00:00:00.N1p.nc", oracle_shape,
                 {{"TRNN1p", Values(2400, 1)}});
    write_fields(*this / "RESTARTS/RST.20200229-00:00:00.O2o.nc", oracle_shape,
                 {{"TRNO2o", read_oracle_tracer(oracle, "c_in", 1)}});
    write_file("forcingsTimes", "20200228-12:00:00\r\n20200229-12:00:00\r\n\r\n20200301-12:00:00");
    write_file("Start_End_Times", "20200229-00:00:00\n20200229-01:00:00\n");
    write_file("2.aveTimes", "20200229-00:10:00\n20200229-01:00:00\n20200301-00:00:00\n");
    write_file("namelist.passivetrc",
               "&NATTRC ctrcnm(1)='O2o' ctrcun(1)='mmol O2/m3' ctrcnm(2)='N1p' /");
    set_numerics("");
  }
  void set_numerics(const std::string& extra_settings) const {
    write_file(
        "namelist.init",
        "&NAMHDF aht0=-3.e9 /\n&natnum rdt=300, ndttrc=1, rtrn=1.e-25, is_free_surface=.false. " +
            extra_settings + " /");
  }
  std::string capture_error(const Overrides& overrides = {"ogstm.drop=bfm"}) const {
    return capture_input_error([&] { make_plan(path(), overrides); });
  }
};

TEST_P(OgstmDirectory, RunsWithOgstmsSchemesAndMeans) {
  SKIP_WITHOUT_REFERENCE(oracle, "ocean/ogstm_10steps.nc");
  const RunDirectory directory(oracle);
  const std::string printed =
      run_to_directory(directory / "out", get_resources(), directory.path(), {"ogstm.drop=bfm"});
  EXPECT_THAT(printed, AllOf(HasSubstr("dropped: bfm"), HasSubstr("2020-02-29 00:00:00")));
  const Overrides equivalent_case =
      make_ogstm_overrides(oracle) + Overrides{"forcing.files=" + oracle.string(), "forcing.w=0",
                                               "forcing.diffusivity=", "mixing.lateral=bilaplacian",
                                               "mixing.coefficient=3e9"};
  const auto compute_after_steps = [&](int steps) {
    return compute_final_tracer(get_device(), read_oracle_tracer(oracle, "c_in", 1),
                                equivalent_case + Overrides{fmt::format("time.steps={}", steps)});
  };
  const auto read_record = [&](const char* file, std::ptrdiff_t record_index) {
    const Values records = read_variable(directory / "out" / file, "O2o");
    Values record(records.begin() + record_index * 2400,
                  records.begin() + (record_index + 1) * 2400);
    std::ranges::replace_if(record, [](double value) { return std::isnan(value); }, 0);
    return record;
  };
  EXPECT_LT(compute_relative_error(compute_after_steps(12), read_record("fields.nc", 1)), 1e-13);
  EXPECT_EQ(read_variable(directory / "out/means.nc", "time"), (Values{600, 3600}));
  Values mean = compute_after_steps(1);
  std::ranges::transform(mean, compute_after_steps(2), mean.begin(),
                         [](double a, double b) { return (a + b) / 2; });
  EXPECT_LT(compute_relative_error(mean, read_record("means.nc", 0)), 1e-13);
}

TEST_P(OgstmDirectory, ReportsUnsupportedPhysicsAndMissingFiles) {
  SKIP_WITHOUT_REFERENCE(oracle, "ocean/ogstm_10steps.nc");
  const RunDirectory directory(oracle);
  EXPECT_THAT(directory.capture_error({}),
              AllOf(HasSubstr("biology"), HasSubstr("--set ogstm.drop=bfm")));
  directory.set_numerics("lbfm=.false. ndttrc=2");
  EXPECT_THAT(directory.capture_error({}), HasSubstr("ogstm.drop=ndttrc"));
  directory.set_numerics("ncorr=2");
  EXPECT_THAT(directory.capture_error(), HasSubstr("the nearest is ncor"));
  directory.set_numerics("");
  EXPECT_THAT(directory.capture_error({"ogstm.drop=bfm", "time.end=3d"}),
              HasSubstr("the last record is 2020-03-01 12:00:00"));
  fs::remove(directory / "FORCINGS/V20200301-12:00:00.nc");
  EXPECT_THAT(directory.capture_error(), HasSubstr("FORCINGS/V20200301-12:00:00.nc is missing"));
}

TEST(OgstmInput, InvalidInputIsNotReplacedByDefaults) {
  SKIP_WITHOUT_REFERENCE(oracle, "ocean/ogstm_10steps.nc");
  const auto capture_error_with_file = [&](const std::string& file, const std::string& text) {
    const RunDirectory directory(oracle);
    directory.write_file("boundaries.nml", "1\n'riv, RIV, riv.nml, riv.dat, T, F'");
    directory.write_file("riv.nml", "&CORE vars(1)='N1p' /");
    directory.write_file("Start_End_Times", "20200229-00:00:00\n90200228-00:00:00\n");
    directory.write_file(file, text);
    return directory.capture_error();
  };
  EXPECT_THAT(capture_error_with_file("namelist.init", "natnum rdt=300 /"),
              HasSubstr("expected settings in &natnum"));
  EXPECT_THAT(capture_error_with_file("namelist.init", "&natnum rdt=300 /\n&natnum ncor=2 /"),
              HasSubstr("&natnum twice"));
  EXPECT_THAT(capture_error_with_file("namelist.passivetrc", "&NATTRC ctrcnm = 2*'N1p' /"),
              HasSubstr("N1p twice"));
  EXPECT_THAT(capture_error_with_file("riv.nml", "&COER vars(1)='N1p' /"),
              HasSubstr("vars: expected at least one name"));
  EXPECT_THAT(capture_error_with_file("boundaries.nml", "'riv, RIV, riv.nml, riv.dat, T, yes'"),
              HasSubstr("expected a line such as"));
  std::string yearly;
  for (int line = 0; line < 150; ++line) yearly += "yyyy0101-00:00:00\n";
  EXPECT_THAT(capture_error_with_file("restartTimes", yearly),
              HasSubstr("expected at most 1000000 dates"));
}

TEST_P(OgstmDirectory, AppliesRiversSpongeAndOpenBoundary) {
  SKIP_WITHOUT_REFERENCE(oracle, "ocean/ogstm_10steps.nc");
  const RunDirectory directory(oracle);
  directory.set_numerics("lbfm=F ladv=F lhdf=F lzdf=F latmosph=T");
  const Values mask = read_variable(oracle, "tmask");
  std::vector<std::size_t> test_cells; // wet surface cells with a wet western neighbour
  for (std::size_t n = 1; n < 120; ++n)
    if (mask[n] > 0 && mask[n - 1] > 0 && (test_cells.empty() || n > test_cells.back() + 2))
      test_cells.push_back(n);
  const auto make_point_field = [&](std::size_t size, std::size_t pair_index, double value,
                                    double background) {
    Values values(size, background);
    values[test_cells.at(pair_index)] = value;
    return values;
  };
  directory.write_file("boundaries.nml", R"(3
    "riv, RIV, riv.nml, riv.dat, T, F"
    "gib, SPO, gib.nml, gib.dat, T, .true."
    "dar, OPE, dar.nml, dar.dat, T, F")");
  for (const char* name : {"riv", "gib", "dar"})
    directory.write_file(fmt::format("{}.dat", name), "1\n'BC/ALL_yyyy0101-00:00:00.nc'\n");
  directory.write_file("riv.dat", "1\n'BC/ATM_yyyy0101-00:00:00.nc'\n");
  directory.write_file("AtmTimes", "yyyy0101-00:00:00");
  directory.write_file("riv.nml", "&CORE vars(1)='N1p' /");
  directory.write_file("gib.nml", "&CORE vars(1)='N1p' alpha=4d0 length=-7.5d0 /\n&NUDGING_CORE "
                                  "data_file='bounmask.nc' vars(1)='N1p' rst_corr(1)=2 /");
  directory.write_file("dar.nml", "&CORE vars(1)='N1p' geometry=1 damping_coeff=600d0 /");
  write_fields(directory / "BC/ATM_yyyy0101-00:00:00.nc", {12, 10, 1},
               {{"atm_N1p", make_point_field(120, 0, 1e-3, 0)},
                {"riv_N1p", make_point_field(120, 1, 2e-3, -1)}});
  write_fields(
      directory / "BC/ALL_yyyy0101-00:00:00.nc", oracle_shape,
      {{"gib_N1p", make_point_field(2400, 2, 5, -1)}, {"N1p", make_point_field(2400, 3, 7, 0)}});
  write_fields(directory / "bounmask.nc", oracle_shape, {{"reN1p", Values(2400, 1e-4)}});

  TestSimulation simulation(get_device(), directory.path(), {});
  const Values thickness = read_variable(oracle, "e3t");
  Values expected(2400, 1);
  expected[test_cells[0]] += 3.6 / thickness[test_cells[0]];
  expected[test_cells[1]] += 7.2 / thickness[test_cells[1]];
  expected[test_cells[2]] = 5 - 4 * std::exp(-0.72);
  expected[test_cells[3]] = expected[test_cells[3] - 1] = 7;
  EXPECT_LT(compute_relative_error(simulation.run_to_end().get_field("N1p"), expected), 1e-14);
  expected = read_oracle_tracer(oracle, "c_in", 1);
  expected[test_cells[3]] =
      std::lerp(expected[test_cells[3] - 1], expected[test_cells[3]], std::exp(-6));
  EXPECT_LT(compute_relative_error(simulation.get_field("O2o"), expected), 1e-14);
  for (const std::string name : {"N1p", "O2o"})
    EXPECT_LT(std::abs(simulation.get_statistic(name + "_residual")),
              1e-14 * simulation.get_statistic(name + "_total"));
}

} // namespace
} // namespace barocline::test::ocean_model
