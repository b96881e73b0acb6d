// Output streams of a model whose diagnostics are known exactly. The tests also run under mpirun.

#include <barocline/io/netcdf/stored_records.hpp>
#include <barocline/run/run.hpp>

#include "support/support.hpp"

#include <sstream>

namespace barocline::test {
namespace {

using testing::ElementsAre, testing::IsNan, testing::NanSensitiveDoubleNear;

const numerics::BoxGrid cloud_grid{{4, 2, 4}, {4, 2, 4}};

struct CloudOptions {
  bool has_added_statistic = false;
  std::map<std::string, int> evaluation_counts; ///< by group
};

/// With indices (i, j, k) and dt = 1 s: `water` is i + 10 j + 100 k + 1000 t. `base` is
/// i + 10 j + 1000 t where t + i is even and i < 3. `min_base` is t where t is even and t < 5.
class CloudModel final : public run::Model {
public:
  CloudModel(const run::Experiment& experiment, const parallel::Context& context,
             fields::FieldId water, fields::FieldId base, CloudOptions& options)
      : store_(experiment.get_field_registry(), context), water_(water), base_(base),
        options_(options) {}

  fields::AnyFieldStore& get_field_store() override { return store_; }
  void set_initial_state() override {}
  void update_derived_state(const run::Clock& clock) override { set_time(clock.get_time()); }
  double time_step() override { return 1; }
  void advance(const run::Clock& clock, int step_count) override {
    set_time(clock.get_time(step_count));
  }

  void compute_diagnostics(diagnostics::DiagnosticSink& sink) override {
    for (const char* group : {"time", "cloud"})
      if (sink.is_requested(group)) ++options_.evaluation_counts[group];
    sink.set_scalar("elapsed", time_);
    sink.set_scalar("added", -time_);
    sink.set_scalar("inverse", 1 / (3 - time_));
    sink.set_profile("level", {time_, time_ + 1, time_ + 2, time_ + 3});
    sink.set_scalar("min_base", std::fmod(time_, 2) == 0 && time_ < 5 ? time_ : NAN);
  }

private:
  void set_time(double time) {
    time_ = time;
    for (const bool is_base : {false, true})
      store_.assign_field(is_base ? base_ : water_, [&](const exec::Box& slab, Values& values) {
        values.resize(slab.size());
        for (std::int64_t index = 0; index < std::ssize(values); ++index) {
          const auto [i, j, k] = slab.get_cell(index);
          const bool is_missing = is_base && (i == 3 || std::fmod(time + i, 2) != 0);
          values[index] = is_missing ? NAN : i + 10 * j + 100 * k + 1000 * time;
        }
      });
  }

  fields::FieldStore<double> store_;
  fields::FieldId water_, base_;
  CloudOptions& options_;
  double time_ = 0;
};

class CloudExperiment final : public run::Experiment {
public:
  explicit CloudExperiment(CloudOptions& options) : options_(options) {}

  run::Description describe() const override { return {.splitting = {.cells = cloud_grid.cells}}; }
  std::vector<io::Coordinate> coordinates(int stride) const override {
    return io::cell_centres(cloud_grid, stride);
  }
  double check(int /*thread_count*/) const override { return 1; }

  void declare_fields(fields::FieldRegistry& registry) override {
    water_ = registry.add_field({.metadata = {"water", "1", "water", "", {"z", "y", "x"}},
                                 .space = registry.add_volume({}),
                                 .output = fields::FieldOutput::by_default});
    base_ = registry.add_field({.metadata = {"base", "m", "cloud base", "", {"y", "x"}, true},
                                .space = registry.add_surface(),
                                .role = fields::FieldRole::derived,
                                .output = fields::FieldOutput::by_default});
  }

  void declare_diagnostics(diagnostics::DiagnosticRegistry& registry) const override {
    const diagnostics::DiagnosticGroup group = registry.add_group("time");
    if (options_.has_added_statistic) group.add_scalar("added", "s", "negative time");
    group.add_scalar("elapsed", "s", "time")
        .add_profile("level", "1", "level plus time", "z")
        .add_statistic({"inverse", "1", "singular at t = 3 s"}, diagnostics::on_request);
    registry.add_group("cloud").add_statistic({"min_base", "m", "cloud base", "", {}, true});
  }

  std::unique_ptr<run::Model> build(const parallel::Context& context) const override {
    return std::make_unique<CloudModel>(*this, context, water_, base_, options_);
  }

private:
  CloudOptions& options_;
  fields::FieldId water_, base_;
};

class StreamsOnRanks : public DeviceTest {
protected:
  /// Starts or restarts the run, and returns once all ranks have closed its files.
  void run_until(int end_time, const std::string& toml, const Overrides& overrides = {}) {
    const run::OutputRequest request{.out = directory_, .restart = true};
    const std::vector<run::ModelType> models{
        {"cloud", {}, [&](const io::Case&) { return std::make_unique<CloudExperiment>(options); }}};
    const run::Plan plan({"the case", "model = 'cloud'\n" + toml, directory_},
                         overrides + Overrides{"time.end=" + std::to_string(end_time)}, models);
    using parallel::DeviceRequest;
    const parallel::ExecutionResources resources =
        choose_resources(get_world_communicator(),
                         get_device().is_gpu() ? DeviceRequest::gpu : DeviceRequest::cpu, 1);
    std::ostringstream console;
    run::run_case(plan, resources, request, {console}, false);
  }
  std::filesystem::path get_path(const std::string& stream) const {
    return directory_ / (stream + ".nc");
  }
  Values read_values(const std::string& stream, const std::string& variable) const {
    return read_variable(get_path(stream), variable);
  }
  std::vector<std::string> list_variables(const std::string& stream) const {
    return io::StoredRecords(get_path(stream)).list_record_variables();
  }
  void TearDown() override {
    get_world_communicator().together([] {});
  }

  CloudOptions options;

private:
  TemporaryDirectory root_directory_;
  std::filesystem::path directory_ =
      get_world_communicator().broadcast(root_directory_.path().string(), 0);
};
INSTANTIATE_TEST_SUITE_P(, StreamsOnRanks, testing::Values("cpu", "gpu"),
                         [](const auto& test) { return test.param; });

auto match_values(const Values& expected) {
  return testing::Pointwise(NanSensitiveDoubleNear(1e-9), expected);
}

TEST_P(StreamsOnRanks, SurfaceFieldIsWrittenOnYAndXForAnyDecomposition) {
  const int rank_count = get_world_communicator().size();
  for (const char* ranks : {"1,1,0", "0,1,1"}) {
    run_until(0, "output.stride = 2\nsections = { variables = ['base', 'base_xmean', 'base_xz'] }",
              {std::string("parallel.ranks=") + (rank_count > 4 ? "0,0,0" : ranks)});
    EXPECT_THAT(read_values("fields", "base"), ElementsAre(0, 2));
    EXPECT_THAT(read_values("fields", "water"), ElementsAre(0, 2, 200, 202));
    EXPECT_THAT(read_values("sections", "base"), match_values({0, NAN, 2, NAN, 10, NAN, 12, NAN}));
    EXPECT_THAT(read_values("sections", "base_xmean"), ElementsAre(1, 11));
    EXPECT_THAT(read_values("sections", "base_xz"), match_values({10, NAN, 12, NAN}));
    get_world_communicator().together([] {});
    get_world_communicator().run_on_root([&] { remove_all(get_path("fields").parent_path()); });
  }
}

TEST_P(StreamsOnRanks, MissingValuesAreFillValuesAndAreOmittedFromMeansAcrossRestarts) {
  for (const int end_time : {1, 3, 6, 8})
    run_until(end_time, "output.interval = 1\nmean_stats.interval = 4\n"
                        "means = { variables = ['base', 'water_xmean'], interval = 4 }");
  EXPECT_THAT(read_values("stats", "min_base"),
              match_values({0, NAN, 2, NAN, 4, NAN, NAN, NAN, NAN}));
  const io::NetcdfFile file(get_path("stats"), io::NetcdfFile::Mode::read);
  EXPECT_TRUE(file.has_attribute(file.get_variable_id("min_base"), "_FillValue"));
  EXPECT_THAT(read_values("mean_stats", "min_base"), ElementsAre(3, IsNan()));
  EXPECT_THAT(read_values("mean_stats", "elapsed"), match_values({2.5, 6.5}));
  EXPECT_THAT(read_values("means", "base"),
              match_values({3000, 2001, 3002, NAN, 3010, 2011, 3012, NAN, //
                            7000, 6001, 7002, NAN, 7010, 6011, 7012, NAN}));
  EXPECT_NEAR(read_values("means", "water_xmean").back(), 311.5 + 6500, 1e-9);
}

TEST_P(StreamsOnRanks, UndeclaredNonFiniteStatisticEndsTheRun) {
  EXPECT_THAT([&] { run_until(4, "output = { interval = 1, statistics = ['inverse'] }"); },
              testing::ThrowsMessage<std::runtime_error>(
                  AllOf(HasSubstr("step 3"), HasSubstr("inverse is not finite"))));
  EXPECT_THAT(read_values("stats", "time"), ElementsAre(0, 1, 2));
}

TEST_P(StreamsOnRanks, OnlyTheGroupsOfTheSelectedStatisticsAreComputed) {
  run_until(2, "output.statistics = ['LEVEL', 'elapsed']\nmean_stats.interval = 2");
  EXPECT_THAT(list_variables("stats"), ElementsAre("elapsed", "level"));
  EXPECT_THAT(list_variables("mean_stats"), ElementsAre("elapsed", "level"));
  EXPECT_EQ(options.evaluation_counts, (std::map<std::string, int>{{"time", 4}}));
}

TEST_P(StreamsOnRanks, RestartAfterAStatisticIsAddedKeepsTheVariablesOfTheFiles) {
  const std::string toml = "mean_stats.interval = 4";
  run_until(2, toml);
  options.has_added_statistic = true;
  run_until(6, toml);
  for (const char* stream : {"stats", "mean_stats"})
    EXPECT_THAT(list_variables(stream), ElementsAre("elapsed", "level", "min_base"));
  EXPECT_THAT(read_values("mean_stats", "level"), match_values({2.5, 3.5, 4.5, 5.5}));

  // A new file has the added statistic, whose first mean covers only the steps after the restart.
  get_world_communicator().together([] {});
  get_world_communicator().run_on_root([&] { std::filesystem::remove(get_path("mean_stats")); });
  run_until(8, toml);
  EXPECT_THAT(read_values("mean_stats", "elapsed"), match_values({6.5}));
  EXPECT_THAT(read_values("mean_stats", "added"), match_values({-7.5}));

  options.has_added_statistic = false;
  EXPECT_THAT(capture_input_error([&] { run_until(9, toml); }),
              HasSubstr("expected only variables that this run writes, got added"));
}

TEST_P(StreamsOnRanks, UserStreamRenamesScalesAndAveragesFieldsAndStatistics) {
  const std::string toml = R"(
      [output.streams.tower]
      variables = ["water_yz", "water_yz"]
      statistics = ["elapsed", "level"]
      names = ["q", "q_scaled", "half_time", "k"]
      scales = [1, -2, 0.5, 1]
      units = ["1", "g kg-1", "2 s", "1"]
      x = [2.4]
      times = [8, 3]
      window = 2
      [output.streams.coarse]
      variables = ["water", "water_xy"]
      stride = 3
      z = [3]
      interval = 4
      window = 4)";
  for (const int end_time : {2, 7, 8}) run_until(end_time, toml);
  EXPECT_THAT(list_variables("tower"), ElementsAre("q", "q_scaled", "half_time", "k"));
  EXPECT_THAT(read_values("tower", "time"), ElementsAre(3, 8));
  EXPECT_THAT(read_values("tower", "x_yz"), ElementsAre(2.5));
  EXPECT_EQ(read_values("tower", "q").front(), 2502);
  EXPECT_EQ(read_values("tower", "q_scaled").back(), -2 * 7812);
  EXPECT_THAT(read_values("tower", "half_time"), ElementsAre(1.25, 3.75));
  EXPECT_EQ(read_values("tower", "k").back(), 10.5);
  EXPECT_THAT(read_values("coarse", "water"),
              match_values({2500, 2503, 2800, 2803, 6500, 6503, 6800, 6803}));
  EXPECT_THAT(read_values("coarse", "water_xy"), match_values({2800, 2803, 6800, 6803}));
}

} // namespace
} // namespace barocline::test
