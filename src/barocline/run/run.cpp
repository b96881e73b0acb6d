#include <barocline/run/run.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>
#include <barocline/parallel/transport.hpp>
#include <barocline/run/file_ownership.hpp>
#include <barocline/run/restart_source.hpp>

#include <fmt/format.h>

namespace barocline::run {

using parallel::ReduceOp;

Run::Run(const Plan& plan, const parallel::ExecutionResources& resources,
         const std::optional<OutputRequest>& request, Console console,
         const std::atomic<bool>& interrupt)
    : plan_(plan), resources_(resources), console_(console), interrupt_(interrupt),
      ranks_(resources.ranks), context_(plan.make_context(resources)), timers_(context_.device) {
  const exec::Timers::Scope phase(timers_, "setup");
  io::CheckpointHeader identity;
  ranks_.run_on_root([&] {
    if (!request) return;
    open_output_directory(*request);
    identity = identify_run(plan);
  });
  is_restart_ =
      ranks_.all_reduce_value<double>(output_directory_ && output_directory_->is_restart() ? 1 : 0,
                                      ReduceOp::max) > 0;
  std::unique_ptr<RestartSource> restart_source;
  if (is_restart_)
    restart_source = std::make_unique<RestartSource>(
        plan, ranks_, broadcast_run_files().get_checkpoint_path(), identity);
  simulation_ = std::make_unique<Simulation>(
      plan, context_, is_restart_ ? &restart_source->get_checkpoint() : nullptr);
  if (is_restart_ && restart_source->changes_time_step()) simulation_->update_time_step();
  first_step_ = simulation_->get_clock().get_step();
  if (request && !is_restart_) ranks_.run_on_root([&] { output_directory_->create(); });
  files_ = broadcast_run_files();
  output_ = std::make_unique<Output>(plan, *simulation_, files_, timers_, std::move(identity),
                                     restart_source.get());
  is_read_only_ = is_restart_ && is_already_finished(*restart_source);
  console_.out << describe_start(plan_, resources_, context_,
                                 {simulation_->get_clock().dt(),
                                  simulation_->get_model().describe_step_limit()})
               << describe_output(request) << '\n'
               << std::flush;
}

bool Run::is_already_finished(const RestartSource& restart_source) {
  const auto final_time = restart_source.get_final_time();
  if (!final_time || !simulation_->ends_at(*final_time) || !output_->is_complete(*final_time))
    return false;
  const bool has_summary =
      ranks_.is_root() && read_summary_status(files_.get_summary_path()) == "finished";
  return ranks_.all_reduce_value<double>(has_summary ? 1 : 0, ReduceOp::max) > 0;
}

std::string Run::describe_output(const std::optional<OutputRequest>& request) const {
  std::string text = "output     " + (request ? get_output_directory().string() : "none");
  if (is_read_only_) text += ", unchanged, as its run has finished";
  else if (is_restart_) text += fmt::format(", resuming from step {}", first_step_);
  else if (request && request->restart) text += ", from the initial state, as it has no checkpoint";
  if (output_directory_ && output_directory_->keeps_case_file())
    text +=
        "\nnote       case.toml was edited and is not updated; the checkpoint has the full case";
  return text + '\n';
}

void Run::open_output_directory(const OutputRequest& request) {
  output_directory_ = std::make_unique<OutputDirectory>(request, plan_);
  // MPI-IO interprets the text before a colon as the type of the file system.
  if (const std::string path = output_directory_->get_files().get_directory();
      ranks_.size() > 1 && path.contains(':'))
    throw InputError("--out: expected a path without a colon, which MPI-IO cannot open, got " +
                     path);
}

RunFiles Run::broadcast_run_files() {
  return RunFiles(ranks_.broadcast(
      output_directory_ ? output_directory_->get_files().get_directory().string() : "", 0));
}

bool Run::advance(StopPoint stop_point, double timeout_seconds, bool defers_end) {
  const exec::Stopwatch stopwatch;
  bool has_timed_out = false;
  run_guarded([&] {
    Simulation& simulation = *simulation_;
    while (simulation.has_full_steps_left() && !stop_point.is_reached(simulation.get_clock())) {
      const StopStatus status = poll_stop_conditions(stopwatch);
      if (!status.stop_cause.empty()) return end_run(status.stop_cause);
      has_timed_out = status.elapsed_seconds >= timeout_seconds;
      if (has_timed_out) return;
      take_steps([&] {
        simulation.advance(
            {std::min(stop_point.time, output_->get_next_due_time()), stop_point.step});
      });
      output_->write_due_output();
    }
    if (simulation.compute_progress() < 1 && stop_point.is_reached(simulation.get_clock())) return;
    if (defers_end) take_shortened_step();
    else end_run({});
  });
  return !has_timed_out;
}

void Run::stop_early(const std::string& cause) {
  // Opening a checkpoint without stepping must not drop the records that were written after it.
  if (is_restart_ && !progress_ && simulation_->get_edit_count() == 0) release_resources();
  else if (progress_ && simulation_->compute_progress() == 1) advance(); // its end was deferred
  else run_guarded([&] { end_run(cause); });
}

void Run::apply_edits(const fields::FieldEdits& edits) {
  reject_if_ended();
  try {
    const exec::Timers::Scope phase(timers_, "changes");
    simulation_->apply_edits(edits);
    is_read_only_ = false;
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    abort_run(error);
  }
}

void Run::write_checkpoint() {
  run_guarded([&] { update_checkpoint(); });
}

void Run::wait_for_background_work() {
  simulation_->get_model().wait_for_background_work();
  if (progress_) run_guarded([&] { output_->finish_writes(); });
}

void Run::reject_if_ended() const {
  if (has_ended_)
    throw InputError(
        fmt::format("the run has ended, at step {} and t = {}", simulation_->get_clock().get_step(),
                    plan_.get_description().epoch.format_time(simulation_->get_time())));
}

/// Output begins in the first call, so that a caller can edit the initial state before it is
/// written.
void Run::run_guarded(const std::function<void()>& action) {
  reject_if_ended();
  try {
    if (!progress_)
      progress_ = std::make_unique<Progress>(console_, simulation_->compute_progress());
    if (!is_read_only_ && !output_->has_begun()) begin_output();
    action();
  } catch (const std::exception& error) {
    abort_run(error);
  }
}

void Run::begin_output() {
  if (is_restart_) ranks_.run_on_root([&] { output_directory_->mark_running(); });
  output_->open_files();
}

void Run::take_steps(const std::function<void()>& advance_simulation) {
  {
    const exec::Timers::Scope phase(timers_, stepping_phase);
    advance_simulation();
  }
  progress_->update(simulation_->compute_progress(), simulation_->get_clock().get_step(),
                    plan_.get_description().epoch.format_time(simulation_->get_time()));
}

/// The ranks agree on the conditions that depend on the wall clock or on external events.
Run::StopStatus Run::poll_stop_conditions(const exec::Stopwatch& stopwatch) {
  std::array maxima{output_->has_failed() ? 1.0 : 0.0, interrupt_ ? 1.0 : 0.0,
                    run_stopwatch_.get_elapsed_seconds(), output_->get_seconds_since_checkpoint(),
                    stopwatch.get_elapsed_seconds()};
  ranks_.all_reduce(maxima, ReduceOp::max);
  const auto [write_failed, interrupted, run_seconds, seconds_since_checkpoint, elapsed_seconds] =
      maxima;
  const RunConfig& config = plan_.get_config();
  if (write_failed > 0) output_->finish_writes();
  if (interrupted > 0) return {"a signal", elapsed_seconds};
  if (run_seconds >= config.wall_limit) return {"time.wall_limit", elapsed_seconds};
  if (seconds_since_checkpoint >= config.checkpoint_wall_interval) output_->write_checkpoint();
  return {{}, elapsed_seconds};
}

/// The checkpoint precedes this step, so that an extended run matches an uninterrupted one.
void Run::take_shortened_step() {
  if (simulation_->compute_progress() == 1) return;
  output_->write_checkpoint();
  take_steps([&] { simulation_->take_shortened_step(); });
  edit_count_at_shortened_step_ = simulation_->get_edit_count();
}

/// After the shortened step, only an edit replaces the checkpoint that precedes it.
void Run::update_checkpoint() {
  if (edit_count_at_shortened_step_ == simulation_->get_edit_count()) return;
  if (edit_count_at_shortened_step_) output_->write_records(); // completes the time means
  output_->write_checkpoint();
}

void Run::end_run(const std::string& stop_cause) {
  if (stop_cause.empty()) take_shortened_step();
  update_checkpoint();
  output_->write_records();
  output_->finish_writes();
  const RunResult result = finalize_run(
      {stop_cause.empty() ? RunResult::Status::finished : RunResult::Status::stopped, stop_cause});
  console_.out << describe_end(plan_, result);
}

void Run::abort_run(const std::exception& error) {
  // Before anything is destroyed, since closing a file waits for every rank.
  ranks_.handle_failure(error);
  try {
    finalize_run({RunResult::Status::failed, error.what()});
  } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): a full disk, reported below
  }
  // The run has started, so the error is no longer reported as invalid input.
  throw std::runtime_error(error.what());
}

void Run::release_resources() {
  has_ended_ = true;
  progress_.reset();
  output_.reset();
  output_directory_.reset();
}

RunResult Run::finalize_run(RunResult result) {
  const std::unique_ptr<OutputDirectory> directory_lock =
      std::move(output_directory_); // until the summary is written
  release_resources();
  result.steps = simulation_->get_clock().get_step();
  result.steps_taken = result.steps - first_step_;
  result.time = simulation_->get_time();
  result.remarks = simulation_->get_model().collect_remarks();
  if (const std::int64_t count = simulation_->get_edit_count(); count > 0)
    result.remarks.push_back(fmt::format(
        "The state was changed from outside {}, so the case alone does not repeat this run.",
        count == 1 ? "once" : fmt::format("{} times", count)));
  result.has_checkpoint = !get_output_directory().empty() && plan_.get_config().writes_checkpoints;
  result.phases = timers_.get_phases();
  for (exec::Timers::Phase& phase : result.phases)
    for (std::uint64_t* bytes : {&phase.transfers.to_device, &phase.transfers.to_host})
      *bytes = ranks_.all_reduce_value(*bytes, ReduceOp::sum);
  result.message_bytes =
      ranks_.all_reduce_value(parallel::count_traffic(context_).bytes, ReduceOp::sum);
  if (context_.transport)
    for (const parallel::Route& route : context_.transport->routes)
      result.message_bytes_by_path.emplace(
          route.path->get_name(), ranks_.all_reduce_value(route.traffic.bytes, ReduceOp::sum));
  summary_ = format_summary_json(plan_, resources_, context_, result);
  if (!get_output_directory().empty() && !is_read_only_)
    ranks_.run_on_root([&] { io::write_text_file(files_.get_summary_path(), summary_); });
  return result;
}

std::filesystem::path run_case(const Plan& plan, const parallel::ExecutionResources& resources,
                               const OutputRequest& request, Console console,
                               const std::atomic<bool>& interrupt) {
  Run run(plan, resources, request, console, interrupt);
  run.advance();
  return run.get_output_directory();
}

} // namespace barocline::run
