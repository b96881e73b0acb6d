// Restarts of stored runs, and the migration of checkpoint format 1. Never regenerate the stored
// runs.

#include "support/support.hpp"
#include <barocline/cli/model_registry.hpp>
#include <barocline/exec/devices.hpp>
#include <barocline/run/restart_source.hpp>
#include <barocline/run/run.hpp>

#include <fstream>
#include <sstream>

namespace barocline::test {
namespace {

namespace fs = std::filesystem;

/// Forwards to a model, and sets the statistic `added`.
class ExtendedModel final : public run::Model {
public:
  explicit ExtendedModel(std::unique_ptr<run::Model> model) : model_(std::move(model)) {}

  fields::AnyFieldStore& get_field_store() override { return model_->get_field_store(); }
  void initialize_collectively() override { model_->initialize_collectively(); }
  void set_initial_state() override { model_->set_initial_state(); }
  void update_derived_state(const run::Clock& clock) override {
    model_->update_derived_state(clock);
  }
  double time_step() override { return model_->time_step(); }
  void advance(const run::Clock& clock, int step_count) override {
    model_->advance(clock, step_count);
  }
  void wait_for_background_work() override { model_->wait_for_background_work(); }
  std::shared_ptr<const io::ActiveCells> find_output_cells() override {
    return model_->find_output_cells();
  }
  std::unique_ptr<diagnostics::RunningMeans>
  make_running_means(const std::vector<std::string>& fields) override {
    return model_->make_running_means(fields);
  }
  void compute_diagnostics(diagnostics::DiagnosticSink& sink) override {
    sink.set_scalar("added", 1);
    model_->compute_diagnostics(sink);
  }

private:
  std::unique_ptr<run::Model> model_;
};

/// A built-in experiment with one more statistic, which precedes all others.
class ExtendedExperiment final : public run::Experiment {
public:
  explicit ExtendedExperiment(const io::Case& settings)
      : plan_({"case.toml", io::write_case(settings)}, {}, cli::get_model_types()),
        original_(plan_.get_experiment()) {}

  run::Description describe() const override { return original_.describe(); }
  std::vector<io::Coordinate> coordinates(int stride) const override {
    return original_.coordinates(stride);
  }
  void declare_fields(fields::FieldRegistry& registry) override {
    registry = original_.get_field_registry();
  }
  void declare_diagnostics(diagnostics::DiagnosticRegistry& registry) const override {
    registry.add_group("added").add_scalar("added", "1", "a statistic of a later release");
    original_.declare_diagnostics(registry);
  }
  double check(int thread_count) const override { return original_.check(thread_count); }
  std::unique_ptr<run::Model> build(const parallel::Context& context) const override {
    return std::make_unique<ExtendedModel>(original_.build(context));
  }

private:
  run::Plan plan_;
  const run::Experiment& original_;
};

std::vector<run::ModelType> make_extended_model_types() {
  std::vector<run::ModelType> models = cli::get_model_types();
  for (run::ModelType& model : models)
    model.accept = [](const io::Case& settings) {
      return std::make_unique<ExtendedExperiment>(settings);
    };
  return models;
}

/// The plan that continues the checkpoint in `directory` for `step_count` more steps.
run::Plan make_restart_plan(const fs::path& directory, const std::vector<run::ModelType>& models,
                            int step_count) {
  const fs::path path = directory / "checkpoint.nc";
  const io::CheckpointHeader header = io::CheckpointReader(path).get_header();
  const io::StoredCase stored = run::extract_stored_case(header, path);
  const auto last_step = run::Clock::from_attributes(header.numbers).get_step() + step_count;
  return {stored.text, {"time.steps=" + std::to_string(last_step)}, models, nullptr, stored};
}

std::vector<std::string> list_variable_names(const fs::path& path) {
  const io::NetcdfFile file(path, io::NetcdfFile::Mode::read);
  std::vector<std::string> names(file.count_variables());
  for (int variable = 0; std::string& name : names) name = file.get_variable_name(variable++);
  return names;
}

Values read_statistic_mean(const io::CheckpointReader& checkpoint, const std::string& statistic) {
  const std::string name = "mean_stats." + statistic;
  const exec::Index3 shape = checkpoint.get_shape(io::make_entry_name(name));
  Values values(shape.x);
  const auto host = exec::open_cpu(1);
  checkpoint.read_fields(get_serial_communicator(), shape,
                         {{name, numerics::FieldView<double>{host.get(), values.data(),
                                                             exec::Layout::make_dense(shape)}}});
  return values;
}

class Migration : public DeviceTest {
protected:
  void SetUp() override {
    if (!fs::exists("tests/run/format-1"))
      GTEST_SKIP() << "run this from the root of the source tree";
    DeviceTest::SetUp();
  }
};
INSTANTIATE_TEST_SUITE_P(, Migration, testing::Values("cpu", "gpu"),
                         [](const auto& parameter) { return parameter.param; });

TEST_P(Migration, EveryStoredRunContinuesIdenticallyAfterAStatisticIsAdded) {
  int run_count = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator("tests/run")) {
    const fs::path& stored = entry.path();
    if (!stored.filename().string().starts_with("format-")) continue;
    SCOPED_TRACE(stored);
    ++run_count;
    const TemporaryDirectory out;
    for (const auto& [name, models] : {std::pair{"original", std::vector(cli::get_model_types())},
                                       {"extended", make_extended_model_types()}}) {
      fs::copy(stored, out / name);
      // The second restart reads the checkpoint that the first has written.
      for (const int step_count : {1, 6}) {
        std::ostringstream output;
        run::run_case(make_restart_plan(out / name, models, step_count), get_resources(),
                      {.out = out / name, .restart = true}, {output}, false);
      }
      EXPECT_EQ(io::CheckpointReader(out / name / "checkpoint.nc").get_format(),
                stored.string().ends_with("ocean") ? 3 : 2);
    }
    EXPECT_EQ(list_variable_names(out / "extended/stats.nc"),
              list_variable_names(stored / "stats.nc"));
    for (const char* file : {"stats.nc", "mean_stats.nc"}) {
      if (!fs::exists(out / "original" / file)) continue;
      for (const std::string& name : list_variable_names(out / "original" / file)) {
        const Values expected = read_variable(out / "original" / file, name);
        EXPECT_FALSE(expected.empty()) << name << " in " << file;
        EXPECT_EQ(read_variable(out / "extended" / file, name), expected) << name << " in " << file;
      }
    }
  }
  EXPECT_GE(run_count, 9);
}

// In these runs the means cover one step, so each equals the last record of stats.nc.
TEST_P(Migration, NamesThePositionalMeanOfEachStatistic) {
  for (const std::string model : {"weather", "les", "ocean", "shell"}) {
    const fs::path stored = "tests/run/format-1-v0.6-" + model;
    const io::RestartDeclarations declarations =
        run::list_restart_declarations(make_restart_plan(stored, make_extended_model_types(), 1));
    const io::CheckpointReader checkpoint(stored / "checkpoint.nc", declarations);
    const std::vector<std::string> stored_names = list_variable_names(stored / "stats.nc");
    for (const auto& [name, length] : declarations.statistics) {
      ASSERT_EQ(checkpoint.has_field("mean_stats." + name),
                std::ranges::contains(stored_names, name))
          << name;
      if (!checkpoint.has_field("mean_stats." + name)) continue;
      const Values records = read_variable(stored / "stats.nc", name);
      EXPECT_EQ(read_statistic_mean(checkpoint, name),
                Values(records.end() - length, records.end()))
          << model << ": " << name;
    }
  }
}

// The stored les run stands in for a model whose statistics the migration does not list.
TEST_P(Migration, TakesTheOrderOfAUserModelFromItsRecordFileOrItsDeclarations) {
  const fs::path stored = "tests/run/format-1-les";
  io::RestartDeclarations declarations =
      run::list_restart_declarations(make_restart_plan(stored, make_extended_model_types(), 1));
  const Values expected =
      read_statistic_mean(io::CheckpointReader(stored / "checkpoint.nc", declarations), "theta");
  declarations.model = "user";
  EXPECT_EQ(
      read_statistic_mean(io::CheckpointReader(stored / "checkpoint.nc", declarations), "theta"),
      expected);

  const TemporaryDirectory out;
  fs::copy(stored / "checkpoint.nc", out.path());
  const auto read_second_mean = [&](int second_length) {
    declarations.statistics = {{"first", 1}, {"second", second_length}};
    return read_statistic_mean(io::CheckpointReader(out / "checkpoint.nc", declarations), "second");
  };
  const Values all_means = read_variable(stored / "checkpoint.nc", "mean_stats.all");
  EXPECT_EQ(read_second_mean(170), Values(all_means.begin() + 1, all_means.end()));
  EXPECT_THAT(capture_input_error([&] { read_second_mean(171); }),
              HasSubstr("expected length 172"));
}

TEST_P(Migration, RejectsADamagedPositionalVariable) {
  const TemporaryDirectory out;
  fs::copy("tests/run/format-1-les/checkpoint.nc", out.path());
  std::fstream(out / "checkpoint.nc", std::ios::in | std::ios::out | std::ios::binary)
          .seekp(-100, std::ios::end)
      << "oops";
  const io::RestartDeclarations declarations =
      run::list_restart_declarations(make_restart_plan(out.path(), cli::get_model_types(), 1));
  EXPECT_THAT(
      capture_input_error([&] { io::CheckpointReader(out / "checkpoint.nc", declarations); }),
      HasSubstr("mean_stats.all does not match its checksum"));
}

} // namespace
} // namespace barocline::test
