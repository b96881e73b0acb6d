#pragma once

#include <barocline/run/output.hpp>
#include <barocline/run/progress.hpp>
#include <barocline/run/report.hpp>

#include <atomic>

namespace barocline::run {

/// The one run loop: a simulation, its output and its reports. All ranks call each function.
/// Invalid input throws InputError before anything is written. Any other exception ends the run,
/// and leaves the existing output readable.
class Run {
public:
  /// Without a `request`, no file is written. The run stops early, with a checkpoint, once
  /// `interrupt` is set on any rank. `plan`, `resources` and `interrupt` must outlive it.
  Run(const Plan& plan, const parallel::ExecutionResources& resources,
      const std::optional<OutputRequest>& request, Console console,
      const std::atomic<bool>& interrupt);

  Simulation& get_simulation() { return *simulation_; }
  const std::filesystem::path& get_output_directory() const { return files_.get_directory(); }
  /// The text of summary.json, once the run has ended.
  const std::string& get_summary() const { return summary_; }
  bool has_ended() const { return has_ended_; }

  /// Steps to `stop_point` or to the end. Returns false if `timeout_seconds` elapsed first. With
  /// `defers_end`, the run stays open after its last step, so that `apply_edits` still affects the
  /// checkpoint and the last record; the next call without it ends the run.
  bool advance(StopPoint stop_point = {}, double timeout_seconds = Simulation::infinite_time,
               bool defers_end = false);
  /// Ends the run at the current step. `cause` is reported in the summary.
  void stop_early(const std::string& cause);

  void apply_edits(const fields::FieldEdits& edits);
  void write_checkpoint();
  /// Waits until the files are up to date, and all background threads are idle.
  void wait_for_background_work();

private:
  struct StopStatus {
    std::string stop_cause; ///< empty if the run continues
    double elapsed_seconds; ///< the maximum over the ranks
  };

  void open_output_directory(const OutputRequest& request);
  bool is_already_finished(const RestartSource& restart_source);
  std::string describe_output(const std::optional<OutputRequest>& request) const;
  void begin_output();
  RunFiles broadcast_run_files();
  void reject_if_ended() const;
  void run_guarded(const std::function<void()>& action);
  void take_steps(const std::function<void()>& advance_simulation);
  StopStatus poll_stop_conditions(const exec::Stopwatch& stopwatch);
  void take_shortened_step();
  void update_checkpoint();
  void end_run(const std::string& stop_cause);
  [[noreturn]] void abort_run(const std::exception& error);
  void release_resources();
  RunResult finalize_run(RunResult result);

  exec::Stopwatch run_stopwatch_;
  const Plan& plan_;
  const parallel::ExecutionResources& resources_;
  Console console_;
  const std::atomic<bool>& interrupt_;
  parallel::Communicator& ranks_;
  parallel::Context context_;
  exec::Timers timers_;
  std::unique_ptr<OutputDirectory> output_directory_; ///< on the root
  RunFiles files_{""};
  bool is_restart_ = false;
  bool is_read_only_ = false; ///< for the restart of a finished run, until its state is edited
  std::int64_t first_step_ = 0;
  std::unique_ptr<Simulation> simulation_;
  std::unique_ptr<Output> output_;
  std::unique_ptr<Progress> progress_; ///< from the first output to the end
  /// `Simulation::get_edit_count` when the step to `time.end` was shortened, if it was.
  std::optional<std::int64_t> edit_count_at_shortened_step_;
  bool has_ended_ = false;
  std::string summary_;
};

/// Runs a case from start to end, and returns its output directory.
std::filesystem::path run_case(const Plan& plan, const parallel::ExecutionResources& resources,
                               const OutputRequest& request, Console console,
                               const std::atomic<bool>& interrupt);

} // namespace barocline::run
