// Advection and mixing: exact solutions, orders of convergence and invariants.

#include "models/ocean/support.hpp"
#include "support/draw_integer.hpp"

#include <numbers>

namespace barocline::test::ocean_model {
namespace {

TEST_ON_BOTH_BACK_ENDS(OceanTransport);
TEST_ON_EVERY_TARGET(OceanInvariants);

double compute_mean_difference(const Values& a, const Values& b) {
  double sum = 0;
  for (std::size_t n = 0; n < a.size(); ++n) sum += std::abs(a[n] - b.at(n));
  return sum / static_cast<double>(a.size());
}

/// Returns the order of convergence, for a flow whose exact final state is its initial state.
double measure_convergence_order(exec::Device& device,
                                 const std::function<Overrides(int)>& make_overrides) {
  const auto compute_error = [&](int n) {
    return compute_mean_difference(
        CompletedRun(device, box_case, make_overrides(n)).get_wet_values(),
        compute_initial_values(device, box_case, make_overrides(n)));
  };
  const double order = std::log2(compute_error(32) / compute_error(64));
  testing::Test::RecordProperty("order", fmt::format("{:.2f}", order));
  return order;
}

TEST_P(OceanTransport, PeriodicAdvectionOfSignedTracerIsSecondOrder) {
  EXPECT_GT(measure_convergence_order(
                get_device(),
                [](int n) -> Overrides {
                  return {fmt::format("grid.nx={}", n),
                          fmt::format("grid.ny={}", n),
                          "grid.nz=1",
                          "mesh.topology=periodic_x,periodic_y",
                          "forcing.u=1",
                          "forcing.v=-1",
                          "time.end=1e5",
                          fmt::format("time.dt={}", 25000.0 / n),
                          "tracers.c.initial=sin(2e-5 * pi * x) * cos(2e-5 * pi * y)"};
                }),
            2);
}

// LeVeque (1996, SIAM J. Numer. Anal. 33), example 9.5: a reversing deformational flow.
TEST_P(OceanTransport, ReversingDeformationIsSecondOrder) {
  const auto make_swirl_overrides = [](int n) -> Overrides {
    return {fmt::format("grid.nx={}", n), "time.end=5e4", fmt::format("time.dt={}", 25000.0 / n),
            "forcing.interval=5e4"};
  };
  EXPECT_GT(
      measure_convergence_order(
          get_device(),
          [&](int n) {
            return make_swirl_overrides(n) +
                   Overrides{
                       fmt::format("grid.ny={}", n), "grid.nz=1",
                       "tracers.c.initial=cos(1e-5 * pi * x) + cos(1e-5 * pi * y)^3",
                       "forcing.u=sin(1e-5 * pi * x)^2 * sin(2e-5 * pi * y) * (1 - t / 25000)",
                       "forcing.v=-sin(1e-5 * pi * y)^2 * sin(2e-5 * pi * x) * (1 - t / 25000)"};
          }),
      2);
  EXPECT_GT(measure_convergence_order(
                get_device(),
                [&](int n) {
                  return make_swirl_overrides(n) +
                         Overrides{"grid.ny=1", fmt::format("grid.nz={}", n), "domain.stretch=2",
                                   "tracers.c.initial=cos(1e-5 * pi * x) + cos(pi * depth / 100)^3",
                                   "forcing.u=0.6*sin(1e-5*pi*x)^2*sin(pi*depth/50)*(1-t/25000)"};
                }),
            2);
}

// Splitting and timing errors cancel in a reversing flow, but not in this one.
TEST_P(OceanTransport, TimeDependentShearIsSecondOrder) {
  const auto compute_error = [&](int n) {
    const Overrides shear{fmt::format("grid.nx={}", n),
                          fmt::format("grid.ny={}", n),
                          "grid.nz=1",
                          "mesh.topology=periodic_x,periodic_y",
                          "forcing.interval=5e4",
                          "forcing.u=sin(2e-5 * pi * y) * t / 5e4",
                          "forcing.v=1",
                          "time.end=5e4",
                          fmt::format("time.dt={}", 40000.0 / n)};
    const Values exact = compute_initial_values(
        get_device(), box_case,
        shear + Overrides{"tracers.c.initial=sin(2e-5 * pi * (x + 5e4 / pi * cos(2e-5 * "
                          "pi * y) - 1e5 / pi^2 * sin(2e-5 * pi * y)))"});
    return compute_mean_difference(
        CompletedRun(get_device(), box_case,
                     shear + Overrides{"tracers.c.initial=sin(2e-5 * pi * x)"})
            .get_wet_values(),
        exact);
  };
  EXPECT_GT(std::log2(compute_error(40) / compute_error(80)), 2);
}

TEST_P(OceanTransport, DiffusionModesDecayAtAnalyticRates) {
  const auto expect_decay = [&](const Overrides& overrides, double rate) {
    const Overrides all = overrides + Overrides{"time.dt=120"};
    Values exact = compute_initial_values(get_device(), box_case, all);
    for (double& value : exact) value *= std::exp(-rate * 86400);
    EXPECT_LT(
        compute_max_difference(CompletedRun(get_device(), box_case, all).get_wet_values(), exact),
        1e-3)
        << overrides.back();
  };
  const double k = std::numbers::pi * 1e-5;
  const Overrides lateral{"grid.nx=32", "grid.ny=32", "grid.nz=1",
                          "tracers.c.initial=cos(1e-5 * pi * x) * cos(1e-5 * pi * y)"};
  for (const char* scheme : {"advection.scheme=monotone", "advection.scheme=smolarkiewicz"}) {
    expect_decay(lateral + Overrides{"mixing.lateral=laplacian", "mixing.coefficient=5000", scheme},
                 5000 * 2 * k * k);
    expect_decay(lateral +
                     Overrides{"mixing.lateral=bilaplacian", "mixing.coefficient=1e12", scheme},
                 1e12 * 4 * k * k * k * k);
  }
  expect_decay({"grid.nx=1", "grid.ny=2", "grid.nz=768", "domain.stretch=3",
                "tracers.c.initial=cos(pi * depth / 100)", "forcing.diffusivity=0.01"},
               0.01 * k * k * 1e6);
}

/// Generates a basin with islands and lakes, a divergent flow and a moving free surface.
Overrides generate_random_basin() {
  const auto generate_wave = [&](const char* phase) {
    return fmt::format("sin(x / {}e3 + {}) * cos(y / {}e3 + {})", draw_integer(3, 20),
                       draw_integer(0, 6), draw_integer(3, 20), phase);
  };
  return {fmt::format("grid.nx={}", draw_integer(1, 7) * 2 + 2),
          fmt::format("grid.ny={}", draw_integer(4, 12)),
          fmt::format("grid.nz={}", draw_integer(1, 21)),
          "domain.stretch=5",
          "mesh.topology=" +
              *rc::gen::element<std::string>("closed", "periodic_x", "periodic_x,periodic_y",
                                             "periodic_x,fold_t,halos", "periodic_x,fold_f"),
          "mesh.open=" + *rc::gen::element<std::string>("0", "i == 1"),
          "domain.bathymetry=45 + 70 * " + generate_wave("1"),
          "forcing.u=0.3 * " + generate_wave("depth / 20 + t / 9e3"),
          "forcing.v=0.3 * " + generate_wave("depth / 30 - t / 7e3"),
          "forcing.ssh=0.1 + 0.1 * " + generate_wave("t / 5e3"),
          "forcing.diffusivity=exp(-depth / 5)",
          "forcing.interval=7000",
          "mixing.lateral=laplacian",
          "mixing.coefficient=300",
          fmt::format("time.dt={}", draw_integer(1000, 30000)),
          "time.end=30000",
          "tracers.c.initial=sign(" + generate_wave("depth / 9") + ")",
          "tracers.positive.initial=max(0, " + generate_wave("depth / 9") + ")",
          "tracers.one.initial=0.1"};
}

TEST_P(OceanInvariants, RandomFlowsPreserveBoundsContentAndUniformity) {
  EXPECT_TRUE(rc::check([&] {
    const bool is_single = *rc::gen::arbitrary<bool>();
    const bool is_monotone = *rc::gen::arbitrary<bool>();
    const Overrides mesh_overrides =
        generate_random_basin() +
        Overrides{is_single ? "precision=single" : "precision=double",
                  is_monotone ? "advection.scheme=monotone" : "advection.scheme=smolarkiewicz"};
    RC_PRE(capture_run_error(get_device(), box_case, mesh_overrides + Overrides{"time.end=0"})
               .find("got only land") == std::string::npos);
    CompletedRun run(get_device(), box_case, mesh_overrides);
    RC_ASSERT(run.get_statistic("one_min") == (is_single ? 0.1F : 0.1));
    RC_ASSERT(run.get_statistic("one_max") == run.get_statistic("one_min"));
    for (const std::string name : {"c", "positive", "one"})
      RC_ASSERT(std::abs(run.get_statistic(name + "_residual")) <
                (is_single ? 1e-5 : 1e-13) * run.get_statistic("volume"));
    if (!is_monotone) return;
    RC_ASSERT(run.get_statistic("positive_min") >= 0);
    RC_ASSERT(compute_max_abs(run.get_wet_values()) <= 1);
  }));
}

// Kernels read beyond the ends of a column, into a column that depends on the decomposition.
TEST_P(OceanInvariants, DisconnectedChannelsAreBitwiseIndependent) {
  for (const char* scheme : {"advection.scheme=monotone", "advection.scheme=smolarkiewicz"}) {
    const auto run_middle_channel = [&](const std::string& other_value) {
      const Values all =
          CompletedRun(get_device(), box_case,
                       {scheme, "grid.nx=5", "grid.ny=5", "grid.nz=8",
                        "domain.bathymetry=j == 1 || j == 3 ? 0 : 100", "forcing.u=cos(depth / 30)",
                        "time.end=5d",
                        "tracers.c.initial=j == 2 ? 1.1 + sin(3 * i + 2 * k) : " + other_value})
              .get_field("c");
      Values middle;
      for (std::size_t n = 0; n < all.size(); ++n)
        if (n / 5 % 5 == 2) middle.push_back(all[n]);
      return middle;
    };
    EXPECT_EQ(run_middle_channel("0.3"), run_middle_channel("7.7")) << scheme;
  }
}

TEST_P(OceanTransport, ClosedBasinConservesVolumeWithoutThicknessDrift) {
  // The sea surface has a uniform rise and an oscillating tilt.
  const Overrides tidal_forcing{
      "grid.nx=9", "forcing.u=0.2 * sin(y / 2e4) * exp(-depth / 30)", "forcing.interval=6h",
      "forcing.ssh=t / 1e7 + (x / 1e5 - 0.5) * cos(2 * pi * t / 86400)", "tracers.c.initial=x"};
  CompletedRun first(get_device(), box_case, tidal_forcing + Overrides{"time.end=0"});
  CompletedRun last(get_device(), box_case, tidal_forcing + Overrides{"time.end=200d"});
  EXPECT_NEAR(last.get_statistic("volume"), first.get_statistic("volume"),
              1e-14 * first.get_statistic("volume"));
  EXPECT_NEAR(last.get_statistic("c_total"), first.get_statistic("c_total"),
              1e-13 * first.get_statistic("c_total"));
  const double surface_rise = 200 * 86400 / 1e7;
  for (int i = 0; i < 9; ++i)
    EXPECT_NEAR(last.get_field("cell_volume")[i] / (1e10 / 36),
                10 * (100 + surface_rise + (i + 0.5) / 9 - 0.5) / (100 + surface_rise), 1e-12);
}

TEST_P(OceanTransport, TheCorrectionIsTheDivergentPartOfTheFlow) {
  // In a periodic channel, the corrected u = 1 + a cos(kx) is 1.
  CompletedRun run(
      get_device(), box_case,
      {"grid.nx=20", "mesh.topology=periodic_x", "forcing.u=1 + 0.5 * cos(2e-5 * pi * x)"});
  EXPECT_NEAR(run.get_statistic("correction"), std::sqrt(0.125 / 1.125), 1e-14);
  EXPECT_NEAR(run.get_statistic("stability_rate"), 1.0 / 5000, 1e-17);
  EXPECT_EQ(run.get_simulation().get_clock().dt(),
            4320); // the largest divisor of 86,400 s <= 0.9 * 5000 s
}

TEST_P(OceanTransport, UnstableStepIsSubdividedAndReported) {
  const Overrides channel{"grid.nx=20", "mesh.topology=periodic_x", "forcing.u=1",
                          "tracers.c.initial=x < 3e4", "time.end=36000"};
  EXPECT_EQ(
      CompletedRun(get_device(), box_case, channel + Overrides{"time.dt=18000"}).get_wet_values(),
      CompletedRun(get_device(), box_case, channel + Overrides{"time.dt=4500"}).get_wet_values());
  const TemporaryDirectory directory;
  EXPECT_THAT(run_to_directory(directory / "out", get_resources(),
                               directory.write_file("a.toml", box_case),
                               channel + Overrides{"time.dt=18000"}),
              HasSubstr("divided into up to 4 substeps"));
  EXPECT_THAT(capture_run_error(get_device(), box_case, channel + Overrides{"forcing.u=1e12"}),
              HasSubstr("check the units"));
}

// A folded mesh equals one half of a mesh with 180-degree rotational symmetry.
TEST_P(OceanTransport, FoldedMeshMatchesHalfOfSymmetricMesh) {
  for (const int pivot : {0, 1})
    for (const char* scheme : {"advection.scheme=monotone", "advection.scheme=smolarkiewicz"}) {
      // X and Y are relative to the pivot. Scalars are even under the rotation, and velocities odd.
      const auto substitute_coordinates = [&](std::string text) {
        for (const auto& [letter, replacement] :
             {std::pair{'X', pivot == 0 ? "(pi * (x - 500) / 6e3)" : "(pi * x / 6e3)"},
              {'Y', pivot == 0 ? "((y - 5500) / 3e3)" : "((y - 6e3) / 3e3)"}})
          for (std::size_t at = 0; (at = text.find(letter)) != std::string::npos;)
            text.replace(at, 1, replacement);
        return text;
      };
      const Overrides common_overrides{
          "grid.nx=12",
          "domain.x=[0, 12e3]",
          "mixing.lateral=laplacian",
          "time.dt=400",
          "time.end=8000",
          scheme,
          substitute_coordinates(
              "domain.bathymetry=abs(sin(X)) + abs(Y) < 0.01 ? 0 : 70 + 25 * cos(X + Y)"),
          substitute_coordinates("forcing.u=0.1 * sin(X + Y) * cos(depth / 40)"),
          substitute_coordinates("forcing.v=0.1 * (sin(X) + sin(2 * Y)) * cos(depth / 50)"),
          substitute_coordinates("tracers.c.initial=2 + cos(X - Y) * cos(depth / 30)")};
      const int rows = 11 + pivot;
      const Values full_mesh =
          CompletedRun(get_device(), box_case,
                       common_overrides + Overrides{"mesh.topology=periodic_x",
                                                    fmt::format("grid.ny={}", rows),
                                                    fmt::format("domain.y=[0, {}e3]", rows)})
              .get_field("c");
      const Values folded_mesh =
          CompletedRun(get_device(), box_case,
                       common_overrides + Overrides{pivot == 0 ? "mesh.topology=periodic_x,fold_t"
                                                               : "mesh.topology=periodic_x,fold_f",
                                                    "grid.ny=6", "domain.y=[0, 6e3]"})
              .get_field("c");
      for (std::size_t n = 0; n < folded_mesh.size(); ++n)
        ASSERT_THAT(folded_mesh[n],
                    testing::NanSensitiveDoubleNear(full_mesh[n / 72 * 12 * rows + n % 72], 1e-12))
            << pivot << scheme << n;
    }
}

TEST_P(OceanTransport, ResultIsIndependentOfTracerCount) {
  // On a GPU, the first mesh changes the tile width and the second one needs tracer batches.
  const std::vector<std::pair<Overrides, std::size_t>> meshes{
      {{"grid.nx=240", "grid.ny=120", "grid.nz=85"}, 2 * 256 * 1024},
      {{"grid.nx=24", "grid.ny=12", "grid.nz=600", "forcing.ssh=0"}, 50 * 600}};
  for (const auto& [mesh_overrides, min_cell_count] : meshes) {
    const auto run_copies = [&](const char* copies) {
      return CompletedRun(get_device(), cli::find_case("ocean/sea").text.toml,
                          mesh_overrides + Overrides{"time.steps=2", copies});
    };
    const Values single_tracer = run_copies("tracers.dye.copies=1").get_wet_values("dye");
    EXPECT_GT(single_tracer.size(), min_cell_count);
    EXPECT_EQ(run_copies("tracers.dye.copies=23").get_wet_values("dye_23"), single_tracer);
  }
}

TEST(OceanMemory, FiftyOneTracersTakeLessThan30BytesEach) {
  for (const char* scheme : {"advection.scheme=monotone", "advection.scheme=smolarkiewicz"}) {
    const run::Plan plan = make_plan("ocean/sea", {scheme, "grid.nx=200", "grid.ny=80"});
    const parallel::Decomposition full_mesh = plan.decompose_grid(1, 0);
    EXPECT_LT((plan.estimate_device_bytes(full_mesh) +
               plan.get_experiment().estimate_host_bytes(full_mesh)) /
                  plan.get_description().count_cells() / 51,
              30);
  }
}

TEST(OceanBalance, WetCellsAreBalancedAcrossRanks) {
  const run::Plan plan = make_plan("ocean/sea", {"grid.nx=540", "grid.ny=190"});
  for (const int ranks : {2, 7, 16}) {
    std::int64_t covered_cell_count = 0;
    for (const exec::Box& part : plan.decompose_grid(ranks, 0).get_local_boxes()) {
      EXPECT_NEAR(static_cast<double>(plan.get_description().splitting.count_active_cells(part)) *
                      ranks / plan.get_description().count_cells(),
                  1, 0.05);
      covered_cell_count += exec::volume(part.cells);
    }
    EXPECT_EQ(covered_cell_count, 540 * 190 * 125);
  }
}

} // namespace
} // namespace barocline::test::ocean_model
