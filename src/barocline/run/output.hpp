#pragma once

#include <barocline/exec/timers.hpp>
#include <barocline/io/writer.hpp>
#include <barocline/run/output_directory.hpp>
#include <barocline/run/recorder.hpp>

namespace barocline::run {

/// Writes the records and checkpoints of a simulation when they are due, in the background. All
/// ranks call each function. If `files` has an empty directory, nothing is written.
class Output {
public:
  /// `identity` is required on the root rank. With a `restart`, checks the stored files. Writes
  /// nothing.
  Output(const Plan& plan, Simulation& simulation, RunFiles files, exec::Timers& timers,
         io::CheckpointHeader identity, const RestartSource* restart);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  /// Whether the stored files have exactly the records of a run that finished at `time`.
  bool is_complete(double time) const;

  /// Creates the files and writes the initial state; on a restart, discards the records that follow
  /// the checkpoint. The other functions write nothing before this call.
  void open_files();
  bool has_begun() const { return has_begun_; }

  /// The model time of the next sample, record or checkpoint, in seconds.
  double get_next_due_time() const;
  void write_due_output();

  /// Writes the current state to each file whose last record is earlier.
  void write_records();
  void write_checkpoint();
  double get_seconds_since_checkpoint() const { return since_checkpoint_.get_elapsed_seconds(); }

  /// Whether this rank's writer has reported a failure so far.
  bool has_failed() { return writer_.has_failed(); }
  /// Waits for all queued writes, and throws if one has failed.
  void finish_writes();

private:
  /// Calls `function` on each recorder, within the timer phase of its stream.
  void call_recorders(void (Recorder::*function)());
  void check_statistics();
  [[noreturn]] void report_instability(const diagnostics::NonFiniteStatistic& error) const;

  const Plan& plan_;
  Simulation& simulation_;
  RunFiles files_;
  exec::Timers& timers_;
  bool is_restart_;
  bool has_begun_ = false;
  OutputTimer checkpoint_timer_;
  io::CheckpointHeader identity_; ///< on the root rank, which writes the header
  std::pair<std::int64_t, std::int64_t> checkpoint_version_{-1, 0}; ///< step and edit count
  exec::Stopwatch since_checkpoint_;

  io::Writer writer_;
  std::deque<Recorder> recorders_;
};

} // namespace barocline::run
