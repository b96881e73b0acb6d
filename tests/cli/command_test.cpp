// End-to-end tests of the `barocline` executable.

#include "support/support.hpp"
#include <barocline/config/schema.hpp>
#include <barocline/core/text.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/wait.h>

namespace barocline::test {
namespace {

namespace fs = std::filesystem;
using testing::ContainsRegex;

class Command : public testing::Test {
protected:
  /// Runs `barocline` in the temporary directory, and returns its exit status.
  int run_command(const std::string& arguments, const std::string& environment = "") {
    const TemporaryDirectory streams;
    const fs::path program = fs::read_symlink("/proc/self/exe").replace_filename("barocline");
    const std::string command_line = fmt::format(
        "cd '{}' && {} '{}' {} >'{}/out' 2>'{}/err'", directory_.path().string(), environment,
        program.string(), arguments, streams.path().string(), streams.path().string());
    // NOLINTNEXTLINE(bugprone-command-processor): users call it from a shell
    const int status = std::system(command_line.c_str());
    output_directory_ = io::read_text_file(streams / "out");
    err_ = io::read_text_file(streams / "err");
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  const std::string small_case_ =
      "weather/thermal --set grid.nx=20 --set grid.nz=10 --set time.steps=4";
  TemporaryDirectory directory_;
  std::string output_directory_, err_;
};

TEST_F(Command, ListsChecksAndPrintsEveryBuiltInCase) {
  ASSERT_EQ(run_command("cases"), 0);
  const auto lines = io::split(output_directory_, "\n");
  EXPECT_GE(lines.size(), 8);
  for (const std::string& command_line : lines) {
    ASSERT_EQ(run_command("init " + io::split(command_line, " ").front()), 0) << err_;
    directory_.write_file("mine.toml", output_directory_);
    EXPECT_EQ(run_command("check --device cpu mine.toml"), 0) << err_;
    EXPECT_THAT(output_directory_, ContainsRegex("grid .*time step .*memory .*device "));
  }
  EXPECT_FALSE(fs::exists(directory_ / "runs"));
}

TEST_F(Command, NumbersDirectoriesAndOverwritesOnlyOnRequest) {
  ASSERT_EQ(run_command("run " + small_case_), 0) << err_;
  EXPECT_EQ(err_, "");
  for (const char* file : {"fields.nc", "stats.nc", "checkpoint.nc", "case.toml", "summary.json"})
    EXPECT_TRUE(fs::exists(directory_ / "runs/weather/thermal" / file)) << file;
  EXPECT_EQ(run_command("run " + small_case_ + " --set time.steps=6 --restart"), 0) << err_;
  EXPECT_THAT(output_directory_, HasSubstr("resuming from step 4"));
  EXPECT_EQ(run_command("run " + small_case_), 0);
  EXPECT_TRUE(fs::exists(directory_ / "runs/weather/thermal-2/fields.nc"));
  EXPECT_EQ(run_command("run " + small_case_ + " --overwrite"), 2);

  const std::string repeat_command = "run " + small_case_ + " --out runs/weather/thermal";
  directory_.write_file("runs/weather/thermal/notes.txt", "mine");
  EXPECT_EQ(run_command(repeat_command), 2);
  EXPECT_THAT(err_, HasSubstr("--overwrite"));
  EXPECT_EQ(run_command(repeat_command + " --overwrite --set 'initial.theta=sqrt(-x)'"), 2);
  EXPECT_EQ(
      run_command(
          repeat_command +
          R"( --overwrite --set 'initial.u={file="runs/weather/thermal/fields.nc", variable="uwnd"}')"),
      2);
  EXPECT_EQ(run_command(repeat_command + " --overwrite", "flock runs/weather/thermal"), 2);
  EXPECT_THAT(err_, HasSubstr("another run"));
  EXPECT_TRUE(fs::exists(directory_ / "runs/weather/thermal/fields.nc"));
  EXPECT_EQ(run_command(repeat_command + " --overwrite --set output.enabled=false"), 0);
  EXPECT_FALSE(fs::exists(directory_ / "runs/weather/thermal/fields.nc"));
  EXPECT_TRUE(fs::exists(directory_ / "runs/weather/thermal/notes.txt"));
  fs::remove(directory_ / "runs/weather/thermal/checkpoint.nc");
  EXPECT_EQ(run_command(repeat_command + " --restart --set output.enabled=false"), 2);
  EXPECT_THAT(err_, HasSubstr("there is no runs/weather/thermal/checkpoint.nc"));
}

TEST_F(Command, RestartPreservesUserCaseFile) {
  ASSERT_EQ(run_command("init " + small_case_), 0);
  const std::string generated_text = output_directory_;
  const std::string file = directory_.write_file("case.toml", "# my notes\n" + generated_text);
  EXPECT_EQ(run_command("run case.toml --out . --restart"), 2);
  EXPECT_THAT(io::read_text_file(file), HasSubstr("my notes"));
  directory_.write_file("case.toml", generated_text); // the only file after an early SIGKILL
  EXPECT_EQ(run_command("run case.toml --out . --restart"), 0) << err_;
}

TEST_F(Command, InvalidInputExitsWithStatus2AndWritesNothing) {
  const std::map<std::string, std::string> expected_messages{
      {"--set grid.nq=3", "unknown key grid.nq"},
      {"--set grid.nx=-3", "grid.nx"},
      {"--set 'initial.theta=3*(x'", "initial.theta"},
      {"--set 'initial.theta=log(x-1000)'", "nan at x = 500 m, z = 500 m"},
      {"--set initial.theta=-400", "below 0 K"},
      {"--set initial.dens=-2", "density"},
      {"--set sponge.rate=-1", "negative"},
      {"--set forcing.w=1 --set 'forcing.w_factor=sqrt(-1)'", "forcing.w_factor"},
      {"--set grid.nx=2e6 --set grid.nz=2e6", "of memory"},
      {"--set grid.nx=1e9 --set grid.ny=1e9 --set grid.nz=1e9", "too large for memory"},
      {"--set parallel.ranks=7,1,1", "] works on"},
      {"--device tpu", "--device"},
      {"--threads 0", "--threads"}};
  for (const auto& [options, message] : expected_messages)
    for (const char* subcommand : {"run", "check"}) {
      EXPECT_EQ(run_command(fmt::format("{} {} {}", subcommand, small_case_, options)), 2)
          << subcommand << ' ' << options;
      EXPECT_THAT(err_, HasSubstr(message));
    }
  EXPECT_EQ(run_command("run thermal"), 2);
  EXPECT_THAT(err_, HasSubstr("weather/thermal\n"));
  EXPECT_EQ(run_command("fly"), 2);
  EXPECT_TRUE(fs::is_empty(directory_.path()));
}

TEST_F(Command, InstabilityExitsWithStatus1) {
  EXPECT_EQ(
      run_command("run " + small_case_ + " --set forcing.w=300 --set time.steps=100000 --out a"),
      1);
  EXPECT_THAT(err_, ContainsRegex("became unstable at step [0-9]{1,2}, t = .* near x = "));
  EXPECT_GT(compute_max_abs(read_variable(directory_ / "a/fields.nc", "theta")), 1);
}

TEST_F(Command, ReportsFallbackToCpu) {
  const std::string no_gpu = "CUDA_VISIBLE_DEVICES=";
  EXPECT_EQ(run_command("run --device gpu " + small_case_, no_gpu), 2);
  EXPECT_THAT(err_, HasSubstr("--device gpu: "));
  EXPECT_TRUE(fs::is_empty(directory_.path()));
  EXPECT_EQ(run_command("run " + small_case_, no_gpu), 0);
  EXPECT_THAT(output_directory_, ContainsRegex("device +CPU.*because .*GPU"));
  EXPECT_EQ(run_command("info", no_gpu), 0);
  EXPECT_THAT(output_directory_, HasSubstr("the CPU, because"));
}

TEST_F(Command, BenchPrintsJson) {
  ASSERT_EQ(
      run_command("bench weather-small --device cpu --seconds 0 --json --set precision=single"), 0)
      << err_;
  auto result = nlohmann::json::parse(output_directory_).at(0);
  EXPECT_GT(result["rate"], 0);
  EXPECT_DOUBLE_EQ(result["rate"], 400 * 200 / result.value("step_seconds", 0.0));
  const nlohmann::json expected{
      {"name", "weather-small"}, {"device", "cpu"}, {"precision", "single"},
      {"unit", "cell-steps/s"},  {"ranks", 1},      {"bytes_per_step", 0}};
  for (const auto& [key, value] : expected.items()) EXPECT_EQ(result[key], value) << key;
  EXPECT_EQ(run_command("bench weather-huge"), 2);
}

TEST_F(Command, TwoDimensionalRunUsesUnder80BytesPerCell) {
  ASSERT_EQ(run_command("check weather/gravity-waves --device cpu"), 0);
  EXPECT_THAT(output_directory_, ContainsRegex("\\(7[0-9]\\.[0-9] bytes a cell"));
  ASSERT_EQ(run_command("check weather/thermal --device cpu"), 0);
  EXPECT_THAT(output_directory_, ContainsRegex("\\(6[0-9]\\.[0-9] bytes a cell"));
}

TEST(KeyReference, EscapesMarkdownAndAbbreviatesLimits) {
  const std::string table = io::format_key_reference({{.name = "a.*.b",
                                                       .type = io::Type::integer,
                                                       .unit = "m",
                                                       .fallback = "10",
                                                       .range = {1, 1e9},
                                                       .may_change_on_restart = true,
                                                       .help = "If |u*| < $2, see `c*|d`."}});
  EXPECT_THAT(table,
              testing::EndsWith(R"(| `a.*.b` | If \|u\*\| &lt; \$2, see `c*\|d`. May change )"
                                "on a restart. | an integer from 1 to 1e9 | m | `10` |\n"));
}

} // namespace
} // namespace barocline::test
