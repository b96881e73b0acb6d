#include "support/support.hpp"

#include <barocline/cli/model_registry.hpp>
#include <barocline/core/text.hpp>
#include <barocline/diagnostics/stream_builder.hpp>
#include <barocline/run/run.hpp>

#include <algorithm>
#include <cstdlib>
#include <sstream>

namespace barocline::test {
namespace {

// A fixed seed makes property tests reproducible; RC_PARAMS overrides it.
[[maybe_unused]] const int seed_status = setenv("RC_PARAMS", "seed=1", 0);

std::unique_ptr<parallel::Communicator> world;

io::CaseText load_case_text(const std::string& case_name, const Overrides& overrides) {
  if (!case_name.empty()) return cli::find_case(case_name, {}, overrides).text;
  return {"still air", R"(model = "weather"
                          grid = { nx = 20, nz = 20 }
                          domain = { lx = 10000, lz = 10000 }
                          time.steps = 20)"};
}

} // namespace

parallel::Communicator& get_serial_communicator() {
  static const auto ranks = parallel::make_serial_communicator();
  return *ranks;
}

parallel::Communicator& get_world_communicator() { return *world; }

void DeviceTest::SetUp() {
  const std::string& name = GetParam();
  if (name == "gpu") {
    const std::string reason = exec::query_gpus().unavailable_reason;
    if (!reason.empty()) GTEST_SKIP() << reason;
    resources_.device = exec::open_gpu();
    return;
  }
  const auto available = exec::get_cpu_targets();
  const std::map<std::string, exec::Target> targets{{"cpu", available.back()},
                                                    {"plain", exec::Target::plain},
                                                    {"avx2", exec::Target::avx2},
                                                    {"avx512", exec::Target::avx512}};
  if (!std::ranges::contains(available, targets.at(name)))
    GTEST_SKIP() << "this CPU does not support " << name;
  resources_.device = exec::open_cpu(0, targets.at(name));
}

TemporaryDirectory::TemporaryDirectory() {
  std::string pattern = std::filesystem::temp_directory_path() / "barocline-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
  path_ = pattern;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TemporaryDirectory::write_file(const std::string& name, std::string_view text) const {
  io::write_text_file(path_ / name, text);
  return path_ / name;
}

run::Plan make_plan(const std::string& case_name, const Overrides& overrides) {
  return {load_case_text(case_name, overrides), overrides, cli::get_model_types()};
}

TestSimulation::TestSimulation(exec::Device& device, const std::string& case_name,
                               const Overrides& overrides)
    : TestSimulation(device, load_case_text(case_name, overrides), overrides,
                     cli::get_model_types()) {}

TestSimulation::TestSimulation(exec::Device& device, const io::CaseText& text,
                               const Overrides& overrides,
                               const std::vector<run::ModelType>& models)
    : plan_(text, overrides, models),
      context_{get_serial_communicator(), device, plan_.decompose_grid(1, 0)},
      simulation_(plan_, context_) {}

TestSimulation& TestSimulation::run_to_end() {
  while (simulation_.has_full_steps_left()) simulation_.advance();
  simulation_.take_shortened_step();
  return *this;
}

Values TestSimulation::get_field(const std::string& name) {
  Values result;
  const auto download = [&]<class Real>(const numerics::FieldView<Real>& view) {
    std::vector<Real> values(view.part().size());
    view.download(view.part(), values.data());
    result.assign(values.begin(), values.end());
  };
  simulation_.compute_field(name, [&](const std::string&, const numerics::AnyFieldView& field) {
    std::visit(download, field);
  });
  return result;
}

double TestSimulation::get_statistic(const std::string& name) { return get_profile(name).at(0); }

Values TestSimulation::get_profile(const std::string& name) {
  const diagnostics::DiagnosticRegistry& registry = get_plan().get_diagnostics();
  return diagnostics::evaluate_plan(registry.plan_evaluation({diagnostics::get_diagnostic(
                                        registry, diagnostics::Kind::statistic, name)}),
                                    simulation_)
      .at(name);
}

std::string run_to_directory(const std::filesystem::path& out,
                             const parallel::ExecutionResources& resources,
                             const std::string& case_name, const Overrides& overrides,
                             bool restart) {
  std::ostringstream output;
  const run::OutputRequest request{.out = out, .restart = restart};
  const run::Plan plan(load_case_text(case_name, overrides), overrides, cli::get_model_types(),
                       nullptr, run::find_stored_case(request));
  run::run_case(plan, resources, request, {output}, false);
  return output.str();
}

Overrides operator+(Overrides first, const Overrides& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Values read_variable(const std::filesystem::path& file, const std::string& name) {
  const io::NetcdfFile data(file, io::NetcdfFile::Mode::read);
  return data.read_all(data.get_variable_id(name));
}

double compute_max_abs(const Values& values) {
  return compute_max_difference(values, Values(values.size()));
}

double compute_max_difference(const Values& a, const Values& b) {
  if (a.size() != b.size() || a.empty()) return NAN;
  double maximum = 0;
  for (std::size_t n = 0; n < a.size(); ++n) {
    if (std::isnan(a[n] - b[n])) return NAN;
    maximum = std::max(maximum, std::abs(a[n] - b[n]));
  }
  return maximum;
}

std::string capture_input_error(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(no error)";
}

} // namespace barocline::test

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  barocline::test::world = barocline::parallel::make_world_communicator();
  const int status = RUN_ALL_TESTS();
  barocline::test::world.reset();
  return status;
}
