// Checkpoints and output of every kind of field. CheckpointOnRanks passes on any number of ranks.

#include "fields/sample_model.hpp"
#include "support/support.hpp"
#include <barocline/run/run.hpp>

#include <fstream>
#include <sstream>

namespace barocline::test {
namespace {

namespace fs = std::filesystem;

TEST_ON_BOTH_BACK_ENDS(Checkpoint);
TEST_ON_BOTH_BACK_ENDS(CheckpointOnRanks);

constexpr const char* sample_case = R"(
model = "sample"
means = { variables = ["heat"], interval = 4 }
mean_stats.interval = 4
)";

/// Starts or continues a run of the sample model in `directory`, up to step `last_step`.
void run_sample_model(const fs::path& directory, const parallel::ExecutionResources& resources,
                      int last_step, const Overrides& overrides = {}) {
  const run::OutputRequest request{.out = directory, .restart = true};
  const run::Plan plan({"sample.toml", sample_case},
                       overrides + Overrides{"time.steps=" + std::to_string(last_step)},
                       {make_sample_model_type()}, nullptr, run::find_stored_case(request));
  std::ostringstream output;
  run::run_case(plan, resources, request, {output}, false);
}

/// The checksum of each variable, which covers every value and its position.
std::map<std::string, std::string> read_variable_checksums(const fs::path& directory) {
  const io::NetcdfFile file(directory / "checkpoint.nc", io::NetcdfFile::Mode::read);
  std::map<std::string, std::string> checksums;
  for (int variable = 0; variable < file.count_variables(); ++variable)
    checksums[file.get_variable_name(variable)] = file.get_text_attribute(variable, "checksum");
  return checksums;
}

TEST_P(Checkpoint, NamesEachEntryByDomainAndOrdersListsByIdentifier) {
  const TemporaryDirectory out;
  run_sample_model(out.path(), get_resources(), 1);
  const io::CheckpointReader checkpoint(out / "checkpoint.nc");
  EXPECT_EQ(checkpoint.get_format(), 2);
  EXPECT_EQ(checkpoint.get_shape("root.heat"), sample_shape);
  EXPECT_EQ(checkpoint.get_shape("nest.heat"), sample_nest_shape);
  EXPECT_EQ(checkpoint.get_shape("root.soil"), (exec::Index3{8, 6, 2}));
  EXPECT_EQ(checkpoint.get_shape("root.particle_id"), (exec::Index3{16, 1, 1}));
  EXPECT_TRUE(checkpoint.has_field("means.heat") &&
              checkpoint.has_field("mean_stats.particle_cell"));

  const io::NetcdfFile file(out / "checkpoint.nc", io::NetcdfFile::Mode::read);
  std::vector<std::int64_t> identifiers(16);
  file.read(file.get_variable_id("root.particle_id"), {{0, 0, 0}, {1, 1, 16}}, identifiers.data());
  const Values cells = read_variable(out / "checkpoint.nc", "root.particle_cell");
  for (int n = 0; n < 16; ++n) {
    EXPECT_EQ(identifiers[n], get_sample_identifier(19 - n));
    EXPECT_EQ(cells[n], get_sample_cell_index(19 - n));
  }
}

TEST_P(Checkpoint, StoredValuesAreOutputWithoutCodeInTheModel) {
  const TemporaryDirectory out;
  run_sample_model(out.path(), get_resources(), 2);
  EXPECT_EQ(read_variable(out / "fields.nc", "heat").back(), 7 + 16 * (5 + 16 * 11) + 2);
  EXPECT_EQ(read_variable(out / "fields.nc", "surface_class").back(), 7 + 16 * 5 + 2);
  // The first record omits 4 of 20 particles, and the second has 12 particles and 4 missing values.
  const Values cells = read_variable(out / "stats.nc", "particle_cell");
  ASSERT_EQ(cells.size(), 2 * sample_output_length);
  EXPECT_EQ(cells[15], get_sample_cell_index(4));
  EXPECT_EQ(cells[16 + 11], get_sample_cell_index(8));
  EXPECT_TRUE(std::isnan(cells[16 + 12]));
}

TEST_P(Checkpoint, RestartRejectsADamagedInteger) {
  const TemporaryDirectory out;
  run_sample_model(out.path(), get_resources(), 1);
  // NetCDF stores big-endian values, so this is the start of an identifier just below 2^60.
  std::ostringstream bytes;
  bytes << std::ifstream(out / "checkpoint.nc", std::ios::binary).rdbuf();
  const std::size_t offset = bytes.view().find("\x0f\xff\xff\xff");
  std::fstream(out / "checkpoint.nc", std::ios::in | std::ios::out | std::ios::binary)
          .seekp(static_cast<std::streamoff>(offset + 7))
      << '\0';
  EXPECT_THAT(capture_input_error([&] { run_sample_model(out.path(), get_resources(), 2); }),
              HasSubstr("root.particle_id does not match its checksum"));
}

// Never regenerate the stored file.
TEST_P(Checkpoint, ContinuesARunStoredInFormat2) {
  const fs::path stored = "tests/fields/format-2-sample";
  if (!fs::exists(stored)) GTEST_SKIP() << "run this from the root of the source tree";
  const TemporaryDirectory out;
  fs::copy(stored, out / "continued");
  for (const char* name : {"continued", "repeated"})
    run_sample_model(out / name, get_resources(), 3);
  EXPECT_EQ(read_variable_checksums(out / "continued"), read_variable_checksums(out / "repeated"));
}

// The list is empty after step 5, and a split along z gives each surface several copies.
TEST_P(CheckpointOnRanks, DoesNotDependOnTheDecomposition) {
  parallel::Communicator& world = get_world_communicator();
  const parallel::ExecutionResources world_resources = parallel::choose_resources(
      world, get_device().is_gpu() ? parallel::DeviceRequest::gpu : parallel::DeviceRequest::cpu,
      1);
  const std::string vertical_split = "parallel.ranks=1,1," + std::to_string(world.size());
  for (const std::string precision : {"precision=double", "precision=single"}) {
    const TemporaryDirectory out;
    const fs::path shared_directory = world.broadcast(out / "parallel", 0);
    for (const int last_step : {1, 2, 3, 5, 6}) {
      const fs::path serial_directory = out / std::to_string(last_step);
      run_sample_model(serial_directory, get_resources(), last_step, {precision});
      run_sample_model(shared_directory, world_resources, last_step,
                       {precision, last_step % 2 == 0 ? vertical_split : "parallel.ranks=0,0,0"});
      world.together([&] {
        EXPECT_EQ(read_variable_checksums(shared_directory),
                  read_variable_checksums(serial_directory))
            << precision << ", step " << last_step;
      });
    }
  }
}

} // namespace
} // namespace barocline::test
