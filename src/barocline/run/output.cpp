#include <barocline/run/output.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <ranges>
#include <utility>

namespace barocline::run {
namespace {

/// A GPU run would stall on the disk unless a complete checkpoint or record can be queued. On a
/// CPU, writing is fast relative to stepping, so the queue stays small.
io::Writer::StagingLimits choose_staging_limits(const Plan& plan,
                                                const parallel::Context& context) {
  constexpr std::size_t min_bytes = 32 << 20;
  if (!context.device.is_gpu()) return {min_bytes, min_bytes};
  const double model_bytes = plan.estimate_model_bytes(context.grid);
  const int node_rank_count = context.ranks.split_by_node()->size();
  const auto choose_limit = [&](double available_bytes) {
    return static_cast<std::size_t>(
        std::max<double>(min_bytes, std::min(model_bytes, available_bytes / node_rank_count)));
  };
  const double stream_bytes = plan.estimate_device_bytes(context.grid) - model_bytes;
  return {choose_limit(static_cast<double>(exec::open_cpu()->get_free_memory()) / 4),
          choose_limit((static_cast<double>(context.device.get_free_memory()) - stream_bytes) / 2)};
}

std::string_view get_phase_name(const diagnostics::OutputStream& stream) {
  if (stream.is_user_defined) return "streams";
  return stream.has_fields() ? std::string_view(stream.name) : "statistics";
}

} // namespace

Output::Output(const Plan& plan, Simulation& simulation, RunFiles files, exec::Timers& timers,
               io::CheckpointHeader identity, const RestartSource* restart)
    : plan_(plan), simulation_(simulation), files_(std::move(files)), timers_(timers),
      is_restart_(restart != nullptr),
      checkpoint_timer_(simulation.get_clock(), plan.get_output_config().checkpoint_schedule),
      identity_(std::move(identity)),
      writer_(simulation.get_context().ranks, simulation.get_context().device,
              choose_staging_limits(plan, simulation.get_context())) {
  if (files_.get_directory().empty()) return;
  for (const diagnostics::OutputStream& stream : plan.get_streams())
    recorders_.emplace_back(stream, plan, simulation, writer_, files_.get_record_path(stream.name),
                            restart);
}

Output::~Output() {
  simulation_.set_last_step_callback({});
  writer_.wait();
}

bool Output::is_complete(double time) const {
  return std::ranges::all_of(recorders_,
                             [&](const Recorder& recorder) { return recorder.is_complete(time); });
}

void Output::open_files() {
  has_begun_ = true;
  simulation_.get_context().ranks.run_on_root([&] {
    for (const Recorder& recorder : recorders_) recorder.prepare_file(format_run_id(identity_));
  });
  for (Recorder& recorder : recorders_) recorder.open_file();
  if (std::ranges::any_of(recorders_, &Recorder::needs_sample_notice))
    simulation_.set_last_step_callback([this](const Clock& after_step) {
      for (Recorder& recorder : recorders_) recorder.prepare_sample(after_step);
    });
  if (!is_restart_) write_records();
}

double Output::get_next_due_time() const {
  if (!has_begun_) return Simulation::infinite_time;
  double due_time = checkpoint_timer_.get_next_time();
  for (const Recorder& recorder : recorders_)
    due_time = std::min(due_time, recorder.get_next_due_time());
  return due_time;
}

void Output::write_due_output() {
  if (!has_begun_) return;
  call_recorders(&Recorder::write_due_output);
  if (checkpoint_timer_.consume_due_time()) write_checkpoint();
}

void Output::write_records() {
  if (has_begun_) call_recorders(&Recorder::write_current_state);
}

void Output::call_recorders(void (Recorder::*function)()) try {
  // The timers keep a view of the phase name, so it comes from the plan, which outlives them.
  for (auto&& [recorder, stream] : std::views::zip(recorders_, plan_.get_streams())) {
    const exec::Timers::Scope phase(timers_, get_phase_name(stream));
    (recorder.*function)();
  }
} catch (const diagnostics::NonFiniteStatistic& error) {
  report_instability(error);
}

void Output::check_statistics() try {
  const diagnostics::DiagnosticRegistry& registry = plan_.get_diagnostics();
  const diagnostics::DiagnosticPlan all_statistics =
      registry.plan_evaluation(registry.list_diagnostics(diagnostics::Kind::statistic));
  check_statistics_finite(all_statistics, evaluate_plan(all_statistics, simulation_));
} catch (const diagnostics::NonFiniteStatistic& error) {
  report_instability(error);
}

void Output::report_instability(const diagnostics::NonFiniteStatistic& error) const {
  throw std::runtime_error(fmt::format(
      "the run became unstable by step {}, t = {}: {}", simulation_.get_clock().get_step(),
      plan_.get_description().epoch.format_time(simulation_.get_time()), error.what()));
}

void Output::write_checkpoint() {
  since_checkpoint_ = {};
  const std::pair version{simulation_.get_clock().get_step(), simulation_.get_edit_count()};
  if (!has_begun_ || files_.get_directory().empty() || !plan_.get_config().writes_checkpoints ||
      std::exchange(checkpoint_version_, version) == version)
    return;
  const exec::Timers::Scope phase(timers_, "checkpoint");
  // A state that an edit has made non-finite must not replace a valid checkpoint.
  if (simulation_.get_edit_count() > 0) check_statistics();
  io::CheckpointHeader header = identity_;
  std::vector<io::NamedField> entries;
  for (Recorder& recorder : recorders_) recorder.prepare_checkpoint(header, entries);
  simulation_.write_checkpoint(writer_, files_.get_checkpoint_path(), header, entries);
}

void Output::finish_writes() {
  const exec::Timers::Scope phase(timers_, "last writes");
  writer_.finish_jobs();
}

} // namespace barocline::run
