#include "models/shell/support.hpp"
#include "run/extended_run.hpp"

namespace barocline::test {
namespace {

TEST_ON_BOTH_BACK_ENDS(ShellRestart);

// Each extension also keeps the final record of the run before it.
TEST_P(ShellRestart, RestartIsBitwiseIdentical) {
  const Overrides with_output =
      full_physics_dynamo + Overrides{"output.stats_steps=3",
                                      "sections.variables=u_r_xy,b_phi_xmean", "sections.steps=5",
                                      "means.variables=u_phi_xmean", "means.interval=0.2"};
  const TemporaryDirectory out;
  run_to_directory(out / "continuous", get_resources(), "shell/christensen-1",
                   with_output + Overrides{"time.steps=20"});
  for (const char* end : {"time.steps=0", "time.steps=1", "time.end=0.21", "time.steps=20"})
    run_to_directory(out / "restarted", get_resources(), "shell/christensen-1",
                     with_output + Overrides{end}, true);
  for (const auto& [file, name] : {std::pair{"fields.nc", "u_r"},
                                   {"fields.nc", "b_theta"},
                                   {"stats.nc", "entropy_by_degree"},
                                   {"stats.nc", "time"},
                                   {"sections.nc", "b_phi_xmean"},
                                   {"means.nc", "u_phi_xmean"}})
    EXPECT_EQ(read_matching_records(out / "restarted" / file, out / "continuous" / file, name),
              read_variable(out / "continuous" / file, name))
        << name;
  EXPECT_EQ(read_variable(out / "continuous/stats.nc", "time").size(),
            8); // steps 0, 3, ..., 18 and 20
}

TEST_P(ShellRestart, ProjectsStateFromDifferentEigenfunctions) {
  TestSimulation simulation(get_device(), "shell/christensen-1",
                            full_physics_dynamo + Overrides{"time.steps=10"});
  const Values entropy = simulation.run_to_end().get_field("entropy"),
               field = simulation.get_field("b_theta");
  run::Model& model = simulation.get_simulation().get_model();
  model.initialize_collectively();
  // Simulates reading a checkpoint whose eigenfunctions are -2 times those of this build.
  for (const io::CheckpointEntry& entry : simulation.get_simulation().list_checkpoint_entries()) {
    if (entry.name == "root.shell") continue;
    if (entry.before_writing) entry.before_writing();
    const auto& view = std::get<numerics::FieldView<double>>(entry.field);
    Values values(view.part().size());
    view.download(view.part(), values.data());
    for (double& value : values) value *= entry.name.ends_with("functions") ? -2 : -0.5;
    view.upload(view.part(), values.data());
    if (entry.after_reading) entry.after_reading();
  }
  model.update_derived_state(simulation.get_simulation().get_clock());
  EXPECT_LT(compute_max_difference(simulation.get_field("entropy"), entropy),
            1e-11 * compute_max_abs(entropy));
  EXPECT_LT(compute_max_difference(simulation.get_field("b_theta"), field),
            1e-11 * compute_max_abs(field));
}

TEST_P(ShellRestart, StartsFromCheckpointOnAnotherGrid) {
  const TemporaryDirectory out;
  const Overrides sector{"grid.nr=16", "grid.lmax=12", "grid.symmetry=4", "time.dt=1e-4"};
  run_to_directory(out / "first", get_resources(), "shell/christensen-1",
                   sector + Overrides{"time.steps=30"});
  TestSimulation first(get_device(), "shell/christensen-1", sector + Overrides{"time.steps=30"});
  first.run_to_end();
  const auto make_checkpoint_override = [&](const std::string& run) {
    return Overrides{"initial.checkpoint=" + (out / run / "checkpoint.nc").string()};
  };
  const Overrides from_first_run = make_checkpoint_override("first");

  // A finer grid represents the state exactly.
  run_to_directory(out / "finer", get_resources(), "shell/christensen-1",
                   from_first_run + Overrides{"grid.nr=23", "grid.lmax=17", "time.steps=0"});
  TestSimulation round_trip(get_device(), "shell/christensen-1",
                            sector + make_checkpoint_override("finer"));
  EXPECT_NEAR(round_trip.get_simulation().get_time(), 0.003, 1e-15);
  for (const char* name : {"temperature", "u_theta", "b_r", "b_phi"})
    EXPECT_LT(compute_max_difference(round_trip.get_field(name), first.get_field(name)),
              1e-11 * compute_max_abs(first.get_field(name)))
        << name;

  TestSimulation coarser(get_device(), "shell/christensen-1",
                         from_first_run +
                             Overrides{"grid.nr=14", "grid.lmax=8", "grid.symmetry=2"});
  for (const char* name :
       {"kinetic_energy_by_degree", "magnetic_energy_by_degree", "temperature_by_degree"}) {
    Values spectrum = first.get_profile(name);
    spectrum.resize(9);
    EXPECT_LT(compute_max_difference(coarser.get_profile(name), spectrum),
              1e-3 * compute_max_abs(spectrum))
        << name;
  }

  // On the same grid, only the multistep history is lost.
  TestSimulation same_grid(get_device(), "shell/christensen-1",
                           sector + from_first_run + Overrides{"time.end=0.005"});
  const Values continuous =
      TestSimulation(get_device(), "shell/christensen-1", sector + Overrides{"time.end=0.005"})
          .run_to_end()
          .get_field("u_phi");
  EXPECT_LT(compute_max_difference(same_grid.run_to_end().get_field("u_phi"), continuous),
            1e-3 * compute_max_abs(continuous));

  const auto capture_error = [&](const Overrides& overrides) {
    return capture_input_error(
        [&] { make_plan("shell/christensen-1", from_first_run + overrides); });
  };
  EXPECT_THAT(capture_error({"domain.inner_radius=0.5"}),
              HasSubstr("expected the radii of the case"));
  EXPECT_THAT(capture_error({"time.end=0.001"}),
              HasSubstr("expected at least the start time 0.003"));
}

TEST_P(ShellRestart, AddsSeedFieldToHydrodynamicCheckpoint) {
  const TemporaryDirectory out;
  const Overrides grid{"grid.nr=16", "grid.lmax=8"};
  run_to_directory(out.path(), get_resources(), "shell/christensen-0",
                   grid + Overrides{"time.steps=30"});
  TestSimulation dynamo(get_device(), "shell/christensen-1",
                        grid + Overrides{"initial.checkpoint=" + (out / "checkpoint.nc").string()});
  EXPECT_NEAR(dynamo.get_statistic("kinetic_energy"),
              read_variable(out / "stats.nc", "kinetic_energy").back(), 1e-10);
  EXPECT_NEAR(dynamo.get_statistic("magnetic_energy"), 1215.40265862, 1e-5);
  const double pole = 5.0 / 8 * (2 * 20.0 / 13 - 2 * std::pow(7.0, 4) / 13 / 8000);
  EXPECT_NEAR(dynamo.get_statistic("axial_dipole"), pole, 1e-6);
  EXPECT_NEAR(dynamo.get_profile("outer_b_r_by_degree")[1], pole * pole / 3, 1e-6);
}

} // namespace
} // namespace barocline::test
