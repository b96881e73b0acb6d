// NEMO reference files, and time series of records.

#include "models/ocean/support.hpp"
#include <barocline/core/text.hpp>
#include <barocline/models/ocean/mesh/mesh.hpp>

#include <numbers>

namespace barocline::test::ocean_model {
namespace {

namespace fs = std::filesystem;

TEST_ON_BOTH_BACK_ENDS(OceanFiles);

const Overrides two_tracers{"tracers.c.initial=exp(-depth / 200) * sin(lon * pi / 18)",
                            "tracers.c.surface_flux=1e-6", "tracers.one.initial=1.1"};

void expect_closed_budgets(CompletedRun& run) {
  EXPECT_EQ(run.get_statistic("one_min"), 1.1);
  EXPECT_EQ(run.get_statistic("one_max"), 1.1);
  for (const std::string name : {"c", "one"})
    EXPECT_LT(std::abs(run.get_statistic(name + "_residual")), 1e-14 * run.get_statistic("volume"))
        << name;
}

TEST_P(OceanFiles, ReferenceDatasetsLoadAndCloseTheirBudgets) {
  SKIP_WITHOUT_REFERENCE(reference_directory, "ocean");
  struct ReferenceDataset {
    std::string meshes, forcing, end;
    double wet_cell_count, max_correction, max_w_correction;
  };
  // The wet-cell counts are from SOURCES.md. The basin's mirrored row is a duplicate.
  for (const auto& [meshes, forcing, end, wet_cell_count, max_correction, max_w_correction] :
       {ReferenceDataset{"gyre_nemo3.6/mesh_mask.nc", "gyre_nemo3.6/GYRE*", "360d", 1000, 1e-3,
                         0.01},
        ReferenceDataset{"gyre_nemo4.2.0/mesh_mask.nc gyre_nemo4.2.0/domain_cfg_out.nc "
                         "gyre_nemo4.2.0/split/*.nc",
                         "gyre_nemo4.2.0/*_grid_?.nc", "360d", 1800, 0.01, 0.1},
        ReferenceDataset{"basin_nemo4.0/mesh_mask.nc basin_nemo4.0/domain_cfg_out.nc",
                         "basin_nemo4.0/BASIN*", "3d", 8 * 8 * 14, 0.02, 0.05},
        ReferenceDataset{"glo12_subset/*_mesh_?gr.nc", "glo12_subset/*2020*", "1d", 25000, 0,
                         0.05}}) {
    Values first;
    for (const std::string& mesh : io::split(meshes, " ")) {
      SCOPED_TRACE(mesh);
      CompletedRun run(get_device(), meshless_case,
                       two_tracers +
                           Overrides{"mesh.files=" + (reference_directory / mesh).string(),
                                     "forcing.files=" + (reference_directory / forcing).string(),
                                     "time.end=" + end});
      EXPECT_EQ(run.get_plan().get_description().count_cells(), wet_cell_count);
      expect_closed_budgets(run);
      // NEMO computed the file's w, so this verifies staggering, signs and thicknesses.
      EXPECT_LE(run.get_statistic("correction"), max_correction);
      EXPECT_LT(run.get_statistic("w_correction"), max_w_correction);
      if (first.empty()) first = run.get_wet_values();
      EXPECT_LT(compute_max_difference(run.get_wet_values(), first), 1e-6);
    }
  }
  CompletedRun nordic(
      get_device(), meshless_case,
      two_tracers + Overrides{"mesh.files=" + (reference_directory / "agrif_nordic/*").string(),
                              "forcing.u=0.1 * cos(lat) * exp(-depth / 300)"});
  EXPECT_EQ(nordic.get_plan().get_description().count_cells(), 129197);
  expect_closed_budgets(nordic);
}

TEST_P(OceanFiles, ExplicitVariablesMatchAndMissingInputIsReported) {
  SKIP_WITHOUT_REFERENCE(gyre, "ocean/gyre_nemo4.2.0");
  const Overrides mesh = two_tracers + Overrides{"mesh.files=" + (gyre / "mesh_mask.nc").string()};
  EXPECT_EQ(
      CompletedRun(get_device(), meshless_case,
                   mesh + Overrides{format_file_override("forcing.u", gyre / "*_U.nc", "uoce"),
                                    format_file_override("forcing.v", gyre / "*_V.nc", "voce")})
          .get_wet_values(),
      CompletedRun(get_device(), meshless_case,
                   mesh + Overrides{"forcing.files=" + (gyre / "*_[UV].nc").string(),
                                    "forcing.e3u=0", "forcing.e3v=0"})
          .get_wet_values());
  EXPECT_THAT(capture_run_error(get_device(), meshless_case,
                                mesh + Overrides{"forcing.files=" + (gyre / "*_U.nc").string()}),
              HasSubstr("expected one of vomecrty, voce"));
  EXPECT_THAT(capture_run_error(
                  get_device(), meshless_case,
                  mesh + Overrides{"forcing.files=" + (gyre / "../gyre_nemo3.6/GYRE*").string()}),
              HasSubstr("shape, 32 x 22 x 4, got 12 x 12 x 11"));
  EXPECT_THAT(capture_run_error(get_device(), meshless_case,
                                {"mesh.files=" + (gyre / "split/*[012].nc").string()}),
              HasSubstr("all 4 subdomains, got 3"));
}

/// Computes velocities from a stream function at ORCA2's F points, with NEMO's halo conventions.
std::map<std::string, Values> compute_orca_velocities(const fs::path& mesh, exec::Index3 cells) {
  const Values mask = read_variable(mesh, "tmask");
  const Values thickness = read_variable(mesh, "e3t_0");
  const Values lon = read_variable(mesh, "glamf");
  const Values lat = read_variable(mesh, "gphif");
  const auto get_index = [&](int i, int j, int k) {
    return static_cast<std::size_t>(exec::get_linear_index(cells, {i, j, k}));
  };
  const auto compute_stream_function = [&](int i, int j, int k) {
    if (j < 0) return 0.0;
    if (j >= cells.y - 2) std::tie(i, j) = std::pair(cells.x - 1 - i, 2 * cells.y - 5 - j);
    i = (i + 2 * (cells.x - 2) - 1) % (cells.x - 2) + 1;
    double min_thickness = HUGE_VAL;
    for (const std::size_t n : {get_index(i, j, k), get_index(i + 1, j, k), get_index(i, j + 1, k),
                                get_index(i + 1, j + 1, k)})
      min_thickness = std::min(min_thickness, mask[n] * thickness[n]);
    const double north = lat[get_index(i, j, 0)] * std::numbers::pi / 180;
    return 4e5 * min_thickness * std::cos(north) *
           std::sin(lon[get_index(i, j, 0)] * std::numbers::pi / 180 + 0.5) *
           std::pow(std::sin(north), 2);
  };
  std::map<std::string, Values> flow{{"uo", read_variable(mesh, "e3u_0")},
                                     {"vo", read_variable(mesh, "e3v_0")}};
  const Values e2u = read_variable(mesh, "e2u");
  const Values e1v = read_variable(mesh, "e1v");
  for (std::int64_t n = 0; n < exec::volume(cells); ++n) {
    const auto [i, j, k] = exec::Box{{}, cells}.get_cell(n);
    flow["uo"][n] = (compute_stream_function(i, j - 1, k) - compute_stream_function(i, j, k)) /
                    (flow["uo"][n] * e2u[get_index(i, j, 0)]);
    flow["vo"][n] = (compute_stream_function(i, j, k) - compute_stream_function(i - 1, j, k)) /
                    (flow["vo"][n] * e1v[get_index(i, j, 0)]);
  }
  return flow;
}

TEST_P(OceanFiles, NonDivergentFlowCrossesOrca2FoldAndPeriodicEdge) {
  SKIP_WITHOUT_REFERENCE(mesh, "ocean/orca2_mesh/mesh_mask_ORCA2.nc4");
  constexpr exec::Index3 cells{182, 149, 31};
  const TemporaryDirectory directory;
  write_fields(directory / "flow.nc", cells, compute_orca_velocities(mesh, cells));
  CompletedRun run(get_device(), meshless_case,
                   {"mesh.files=" + mesh.string(),
                    "forcing.files=" + (directory / "flow.nc").string(), "time.steps=6",
                    "mixing.lateral=none", "tracers.one.initial=1.1",
                    "tracers.c.initial=(i > 91 && j > 140) || i > 175"});
  EXPECT_LT(run.get_statistic("correction"), 1e-14);
  expect_closed_budgets(run);
  const Values c = run.get_field("c");
  const auto get_surface_value = [&](int i, int j) {
    return c[exec::get_linear_index(cells, {i, j, 0})];
  };
  double max_across_fold = 0;
  double max_across_periodic_edge = 0;
  for (int i = 1; i < 181; ++i) {
    EXPECT_THAT(get_surface_value(i, 148),
                testing::NanSensitiveDoubleEq(get_surface_value(182 - i, 146)));
    if (i > 10 && i < 80) max_across_fold = std::max(max_across_fold, get_surface_value(i, 147));
  }
  for (int j = 0; j < 100; ++j) {
    EXPECT_THAT(get_surface_value(0, j), testing::NanSensitiveDoubleEq(get_surface_value(180, j)));
    max_across_periodic_edge = std::max(max_across_periodic_edge, get_surface_value(1, j));
  }
  EXPECT_GT(max_across_fold, 0.01);
  EXPECT_GT(max_across_periodic_edge, 0.01);
}

// The expected values are NEMO's north-fold relations for files with halos, with 1-based indices.
TEST(OceanTopology, FPivotFoldMatchesNemo) {
  using enum ocean::Point;
  constexpr int n = 12;
  constexpr int m = 9;
  const ocean::Topology mesh{n, m, true, false, ocean::Topology::Fold::f_pivot, true};
  const auto find_original = [&](ocean::Point point, int i, int j, int sign = 1) {
    const ocean::OriginalPoint image =
        mesh.find_original_point(point, i - 1, j - 1).value_or(ocean::OriginalPoint{-1, -1});
    return std::array{image.i, image.j, sign * image.sign};
  };
  for (int i = 2; i < n - 1; ++i) {
    EXPECT_EQ(find_original(t, i, m), (std::array{n - i, m - 2, 1}));
    EXPECT_EQ(find_original(u, i, m), find_original(u, n - i, m - 1, -1));
    EXPECT_EQ(find_original(v, i, m), find_original(v, n + 1 - i, m - 2, -1));
    EXPECT_EQ(find_original(v, i, m - 1), find_original(v, n + 1 - i, m - 1, -1));
  }
}

/// A source of c with one file per record, whose values are 1, 2, 3, ... per day.
class SourceSeries : public TemporaryDirectory {
public:
  explicit SourceSeries(const TimeAxis& time_axis) {
    for (double value = 0; const double time : time_axis.times) {
      ++value;
      write_fields(*this / fmt::format("s{}.nc", value), {4, 4, 10},
                   {{"s", Values(160, value / 86400)}},
                   {{time}, time_axis.units, time_axis.calendar});
    }
  }
  Overrides make_overrides(const std::string& start, const std::string& end) const {
    return {format_file_override("tracers.c.source", *this / "s*.nc", "s"), "time.start=" + start,
            "time.end=" + end, "time.max_dt=12h"};
  }
};

TEST_P(OceanFiles, RecordsAreInterpolatedInTheirOwnCalendar) {
  // Day 59 of 2004, counted from 0, is 29 February, 1 March or 30 February.
  for (const auto& [calendar, start] : {std::pair{"gregorian", "2004-02-29"},
                                        {"noleap", "2004-03-01"},
                                        {"360_day", "2004-02-30"}}) {
    const SourceSeries series(
        {{58 * 24, 60 * 24, 62 * 24}, "hours since 2004-1-1 0:0:0", calendar});
    const Overrides overrides =
        series.make_overrides(start, "4d") + Overrides{fmt::format("time.calendar={}", calendar)};
    EXPECT_NEAR(CompletedRun(get_device(), box_case, overrides).get_statistic("c_max"),
                1.75 + 5 + 3,
                1e-13)
        << calendar; // the last record is constant for one day
    EXPECT_NEAR(
        CompletedRun(get_device(), box_case, overrides + Overrides{"forcing.interpolation=next"})
            .get_statistic("c_max"),
        2 + 6 + 3, 1e-13);
  }
}

TEST_P(OceanFiles, NoStepSkipsARecord) {
  const SourceSeries hours({{0, 1, 2, 3, 4, 5, 6}, "hours since 2001-01-01"});
  write_fields(hours / "s2.nc", {4, 4, 10}, {{"s", Values(160, 26.0 / 86400)}},
               {{1}, "hours since 2001-01-01"});
  const Overrides overrides = hours.make_overrides("2001-01-01", "6h") + Overrides{"time.max_dt="};
  EXPECT_NEAR(CompletedRun(get_device(), box_case, overrides).get_statistic("c_max"), 2, 1e-14);
  EXPECT_NEAR(CompletedRun(get_device(), box_case, overrides + Overrides{"time.dt=6h"})
                  .get_statistic("c_max"),
              2, 1e-14);
  EXPECT_THAT(capture_run_error(
                  get_device(), box_case,
                  overrides + Overrides{format_file_override("forcing.u", hours / "s*.nc", "s"),
                                        "forcing.v=t", "forcing.interval=60"}),
              HasSubstr("forcing.v: expected a steady field"));
}

TEST_P(OceanFiles, ClimatologyRepeatsWithCalendarYears) {
  const SourceSeries seasons({{45, 136, 227, 319}});
  const auto compute_source_integral = [&](const std::string& start) {
    return CompletedRun(get_device(), box_case,
                        seasons.make_overrides(start, "100d") + Overrides{"tracers.c.repeat=true"})
        .get_statistic("c_max");
  };
  EXPECT_NEAR(compute_source_integral("2417-11-16"), compute_source_integral("2001-11-16"), 1e-11);
  EXPECT_NEAR(compute_source_integral("1901-11-16"), 91 * 2.5 + 9 * (1 + 4.5 / 91), 1e-11);
  const SourceSeries days({{0, 1, 2}});
  EXPECT_NEAR(
      CompletedRun(get_device(), box_case,
                   days.make_overrides("2001-01-01", "30d") + Overrides{"tracers.c.repeat=true"})
          .get_statistic("c_max"),
      60, 1e-12);
}

TEST_P(OceanFiles, IncompleteTimeCoverageIsRejectedBeforeTheRun) {
  const TemporaryDirectory directory;
  const SourceSeries series({{0, 1, 2, 4, 5}});
  const auto capture_plan_error = [&](const Overrides& overrides) {
    return capture_input_error(
        [&] { make_plan(directory.write_file("a.toml", box_case), overrides); });
  };
  EXPECT_THAT(
      capture_plan_error(series.make_overrides("2001-01-01", "5d")),
      AllOf(HasSubstr("missing between 2001-01-03"), HasSubstr("s3.nc"), HasSubstr("s4.nc")));
  EXPECT_EQ(capture_plan_error(series.make_overrides("2001-01-01", "2d")), "(no error)");
  EXPECT_EQ(capture_plan_error(series.make_overrides("2001-01-01", "5d") +
                               Overrides{"forcing.longest_gap=2d"}),
            "(no error)");
  EXPECT_THAT(capture_plan_error(series.make_overrides("2000-12-30", "1d")),
              HasSubstr("before the first record"));
  EXPECT_THAT(capture_plan_error(series.make_overrides("2001-01-05", "2d")),
              HasSubstr("the last record is 2001-01-06"));

  write_fields(directory / "U.nc", {4, 4, 10}, {{"uo", Values(480)}}, {{0, 1, 2}});
  write_fields(directory / "V.nc", {4, 4, 10}, {{"vo", Values(320)}},
               {{0, 24}, "hours since 2001-01-01"});
  EXPECT_THAT(capture_plan_error({"forcing.files=" + (directory / "?.nc").string()}),
              HasSubstr("expected a record of vo for 2001-01-03"));
  EXPECT_THAT(capture_plan_error({"forcing.files=" + (directory / "W*.nc").string()}),
              HasSubstr("no file matches"));
  fs::resize_file(directory / "U.nc", 2000);
  EXPECT_THAT(capture_plan_error({"forcing.files=" + (directory / "?.nc").string()}),
              HasSubstr("U.nc is truncated"));
}

TEST_P(OceanFiles, FillValuesAreIgnoredOnLandAndRejectedInWetCells) {
  const TemporaryDirectory directory;
  const Overrides coast{"domain.bathymetry=i == 3 ? 0 : 100", "tracers.c.initial=x * depth",
                        "forcing.files=" + (directory / "f.nc").string()};
  Values u(160);
  const auto write_velocities = [&](double fill) {
    for (std::size_t n = 0; n < u.size(); ++n) u[n] = n % 4 >= 2 ? fill : (n < 80 ? 0.1 : -0.1);
    write_fields(directory / "f.nc", {4, 4, 10}, {{"uo", u}, {"vo", Values(160)}});
  };
  write_velocities(0);
  const Values expected = CompletedRun(get_device(), box_case, coast).get_wet_values();
  for (const double fill : {1e20, 9.96921e36, std::nan("")}) {
    write_velocities(fill);
    EXPECT_EQ(CompletedRun(get_device(), box_case, coast).get_wet_values(), expected);
  }
  const Overrides without_land = coast + Overrides{"domain.bathymetry=100"};
  EXPECT_THAT(capture_run_error(get_device(), box_case, without_land),
              AllOf(HasSubstr("uo in"), HasSubstr("has no value at i = 2, j = 0, k = 0")));
  EXPECT_EQ(
      capture_run_error(get_device(), box_case, without_land + Overrides{"forcing.missing=zero"}),
      "(no error)");
}

TEST_P(OceanFiles, ColumnsMayStartUnderAnIceShelf) {
  const TemporaryDirectory directory;
  Values top(64, 1);
  Values bottom(64, 19);
  for (int j = 0; j < 8; ++j)
    for (int i = 0; i < 8; ++i) {
      const int level = i % 7 == 0 || j % 7 == 0 ? 0 : 1 + i / 3 * (j + 1);
      top[8 * j + i] = level;
    }
  const Values width(64, 1e4);
  write_fields(directory / "maps.nc", {8, 8, 1},
               {{"top_level", top},
                {"bottom_level", bottom},
                {"e1t", width},
                {"e2t", width},
                {"e1u", width},
                {"e2u", width},
                {"e1v", width},
                {"e2v", width}});
  write_fields(directory / "levels.nc", {1, 1, 20}, {{"e3t_1d", Values(20, 10)}});
  const Overrides shelf{"mesh.files=" + (directory / "*.nc").string(),
                        "forcing.u=0.1 * cos(depth / 60)", "forcing.diffusivity=0.01",
                        "tracers.c.initial=depth", "tracers.one.initial=1.1"};
  EXPECT_EQ(CompletedRun(get_device(), meshless_case, shelf + Overrides{"time.end=0"})
                .get_field("c")[17 * 64 + 6 * 8 + 6],
            175);
  CompletedRun run(get_device(), meshless_case, shelf);
  EXPECT_TRUE(std::isnan(run.get_field("c")[13 * 64 + 6 * 8 + 6]));
  EXPECT_GT(run.get_statistic("c_min"), 5);
  EXPECT_LT(run.get_statistic("c_max"), 185);
  EXPECT_LT(std::abs(run.get_statistic("c_residual")), 1e-14 * run.get_statistic("c_total"));
}

TEST(OceanMesh, MeshExceedingHostMemoryIsRejected) {
  constexpr exec::Index3 cells{2000, 1000, 1};
  EXPECT_NO_THROW(ocean::check_subdomain_size(cells, 1'000'000'000));
  EXPECT_THAT(capture_input_error([&] { ocean::check_subdomain_size(cells, 100'000'000); }),
              HasSubstr("2-D fields of 2000 x 1000 columns"));
}

} // namespace
} // namespace barocline::test::ocean_model
