#pragma once

#include <barocline/core/errors.hpp>
#include <barocline/run/simulation.hpp>

#include <filesystem>
#include <functional>
#include <gmock/gmock.h>

namespace barocline::test {

using Values = std::vector<double>;
using Overrides = std::vector<std::string>;
using testing::AllOf, testing::HasSubstr;

parallel::Communicator& get_serial_communicator();
/// Has several ranks under mpirun.
parallel::Communicator& get_world_communicator();

/// A test that is parameterised by a device name, and is skipped if that device is unavailable.
class DeviceTest : public testing::TestWithParam<std::string> {
protected:
  void SetUp() override;
  exec::Device& get_device() { return *resources_.device; }
  const parallel::ExecutionResources& get_resources() { return resources_; }

private:
  parallel::ExecutionResources resources_{get_serial_communicator()};
};

#define TEST_ON(Suite, ...)                                                                        \
  using Suite = ::barocline::test::DeviceTest;                                                     \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(__VA_ARGS__),                                  \
                           [](const auto& parameter) { return parameter.param; })
#define TEST_ON_BOTH_BACK_ENDS(Suite) TEST_ON(Suite, "cpu", "gpu")
#define TEST_ON_EVERY_TARGET(Suite) TEST_ON(Suite, "plain", "avx2", "avx512", "gpu")

/// Declares `name` as the path `part` of the reference data, or skips the test.
// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name
#define SKIP_WITHOUT_REFERENCE(name, part)                                                         \
  if (std::getenv("BAROCLINE_REFERENCE_DIR") == nullptr)                                           \
    GTEST_SKIP() << "BAROCLINE_REFERENCE_DIR is not set";                                          \
  const auto name = std::filesystem::path(std::getenv("BAROCLINE_REFERENCE_DIR")) / (part)
// NOLINTEND(bugprone-macro-parentheses)

/// A new directory, which the destructor removes with its contents.
class TemporaryDirectory {
public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
  /// Writes `text` to the file `name` in this directory, and returns its path.
  std::string write_file(const std::string& name, std::string_view text) const;

private:
  std::filesystem::path path_;
};

run::Plan make_plan(const std::string& case_name, const Overrides& overrides);

/// A simulation without output files. An empty `case_name` selects a 10 km `weather` domain at
/// rest.
class TestSimulation {
public:
  TestSimulation(exec::Device& device, const std::string& case_name, const Overrides& overrides);
  TestSimulation(exec::Device& device, const io::CaseText& text, const Overrides& overrides,
                 const std::vector<run::ModelType>& models);

  TestSimulation& run_to_end();
  Values get_field(const std::string& name);
  double get_statistic(const std::string& name);
  Values get_profile(const std::string& name);
  run::Simulation& get_simulation() { return simulation_; }
  const run::Plan& get_plan() const { return plan_; }
  double estimate_memory_bytes() const { return plan_.estimate_model_bytes(context_.grid); }

private:
  run::Plan plan_;
  parallel::Context context_;
  run::Simulation simulation_;
};

/// Runs a case with output to the directory `out`, and returns its progress output.
std::string run_to_directory(const std::filesystem::path& out,
                             const parallel::ExecutionResources& resources,
                             const std::string& case_name, const Overrides& overrides,
                             bool restart = false);

Overrides operator+(Overrides first, const Overrides& second);

Values read_variable(const std::filesystem::path& file, const std::string& name);
double compute_max_abs(const Values& values);
/// NaN if the sizes differ, or if a value is NaN.
double compute_max_difference(const Values& a, const Values& b);

/// The message of the InputError that `action` throws.
std::string capture_input_error(const std::function<void()>& action);

} // namespace barocline::test
