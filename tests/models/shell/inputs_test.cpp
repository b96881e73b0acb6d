// Tables and NetCDF variables as inputs, and the selection of diagnostic groups.

#include "models/shell/support.hpp"
#include <barocline/io/netcdf/netcdf.hpp>

namespace barocline::test {
namespace {

TEST_ON_BOTH_BACK_ENDS(ShellInputs);

/// Returns the field `name` after three steps of a heated shell with a velocity perturbation.
Values compute_final_field(exec::Device& device, const std::string& name,
                           const Overrides& overrides) {
  const Overrides common{"grid.nr=10",        "grid.lmax=3",
                         "time.dt=0.01",      "time.steps=3",
                         "heating.profile=1", "initial.u_r=sin(pi * r) * cos(theta)"};
  return make_resting_shell(device, common + overrides).run_to_end().get_field(name);
}

TEST_P(ShellInputs, RadialTablesMatchEquivalentExpressions) {
  const Values baseline = compute_final_field(get_device(), "temperature", {});
  for (const std::string key :
       {"heating.profile", "physics.stratification", "diffusion.viscosity_profile",
        "diffusion.thermal_profile", "initial.thermal", "outer.value"}) {
    const Values expected = compute_final_field(get_device(), "temperature", {key + "=2 * r + 1"});
    const Values actual = compute_final_field(get_device(), "temperature",
                                              {key + "={r = [1, 1.25, 2], values = [3, 3.5, 5]}"});
    EXPECT_GT(compute_max_difference(expected, baseline), 1e-6) << key;
    EXPECT_LT(compute_max_difference(actual, expected), 1e-12) << key;
  }
}

TEST_P(ShellInputs, NetcdfProfileIsInterpolatedInRadius) {
  const TemporaryDirectory directory;
  {
    io::NetcdfFile file(directory / "profile.nc", io::NetcdfFile::Mode::create);
    const std::vector dimensions{file.add_dimension("r", 3)};
    const int radius_id = file.add_variable("r", io::Precision::float64, dimensions);
    const int heating_id = file.add_variable("heating", io::Precision::float64, dimensions);
    file.end_definitions();
    file.write(radius_id, {{0}, {3}}, Values{0.5, 1.5, 2.5}.data());
    file.write(heating_id, {{0}, {3}}, Values{2, 4, 6}.data());
  }
  const std::string from_file = "heating.profile={file = '" + (directory / "profile.nc").string() +
                                "', variable = 'heating'}";
  EXPECT_LT(compute_max_difference(
                compute_final_field(get_device(), "temperature", {from_file}),
                compute_final_field(get_device(), "temperature", {"heating.profile=2 * r + 1"})),
            1e-12);
}

TEST_P(ShellInputs, OutputOfOneSectorIsAValidInitialField) {
  const TemporaryDirectory directory;
  const Overrides sector{"grid.nr=20", "grid.lmax=4", "grid.symmetry=4", "time.steps=0"};
  run_to_directory(directory.path(), get_resources(), "shell/christensen-0", sector);
  const std::string from_file = "initial.thermal={file = '" + (directory / "fields.nc").string() +
                                "', variable = 'temperature'}";
  TestSimulation simulation(get_device(), "shell/christensen-0",
                            sector + Overrides{"initial.conduction=false", from_file});
  EXPECT_LT(compute_max_difference(simulation.get_field("temperature"),
                                   read_variable(directory / "fields.nc", "temperature")),
            1e-9);
}

TEST_P(ShellInputs, EditsOfTheTemperatureAreProjectedOntoTheState) {
  TestSimulation simulation = make_resting_shell(get_device(), {"grid.nr=12"});
  TestSimulation source = make_resting_shell(
      get_device(), {"grid.nr=12", "initial.thermal=(r - 1) * (2 - r) * cos(theta)"});
  source.get_simulation().compute_field(
      "temperature", [&](const std::string& name, const numerics::AnyFieldView& field) {
        simulation.get_simulation().apply_edits({{name, io::to_array_view(field)}});
      });
  const Values expected = source.get_field("temperature");
  EXPECT_GT(compute_max_abs(expected), 0.1);
  EXPECT_LT(compute_max_difference(simulation.get_field("temperature"), expected), 1e-12);
}

TEST_P(ShellInputs, RejectsTableThatDoesNotCoverTheShell) {
  EXPECT_THAT(capture_input_error([&] {
                make_resting_shell(get_device(),
                                   {"heating.profile={r = [1, 1.5], values = [1, 2]}"});
              }),
              AllOf(HasSubstr("heating.profile"), HasSubstr("1.5")));
}

/// Records the names of all statistics that a simulation computes, whether requested or not.
class RecordingSource : public diagnostics::DiagnosticSource {
public:
  explicit RecordingSource(run::Simulation& simulation) : simulation_(simulation) {}

  void compute_diagnostics(diagnostics::DiagnosticSink& sink) override {
    simulation_.compute_diagnostics(sink);
    computed = sink.get_statistics();
  }

  diagnostics::Statistics computed;

private:
  run::Simulation& simulation_;
};

TEST_P(ShellInputs, ComputesOnlyTheRequestedDiagnosticGroup) {
  TestSimulation simulation(get_device(), "shell/christensen-1",
                            full_physics_dynamo + Overrides{"time.steps=2"});
  const diagnostics::Statistics expected =
      simulation.run_to_end().get_simulation().compute_statistics();
  const diagnostics::DiagnosticRegistry& registry = simulation.get_plan().get_diagnostics();
  const std::array<std::string, 3> one_per_group{"kinetic_flux", "drift_rate", "pressure_mean"};
  for (const std::string& name : one_per_group) {
    RecordingSource source(simulation.get_simulation());
    const diagnostics::DiagnosticPlan plan =
        registry.plan_evaluation({*registry.find_diagnostic(diagnostics::Kind::statistic, name)});
    EXPECT_EQ(diagnostics::evaluate_plan(plan, source).at(name), expected.at(name));
    for (const std::string& other : one_per_group)
      EXPECT_EQ(source.computed.contains(other), other == name) << name << ' ' << other;
  }
}

} // namespace
} // namespace barocline::test
