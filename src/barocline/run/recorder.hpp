#pragma once

#include <barocline/diagnostics/stream_sampler.hpp>
#include <barocline/io/writer.hpp>
#include <barocline/run/output_timer.hpp>
#include <barocline/run/record_position.hpp>
#include <barocline/run/simulation.hpp>

#include <atomic>

namespace barocline::run {

/// Writes one output stream to its file, through the writer. All ranks call each function except
/// `prepare_file`. A function that takes a sample throws diagnostics::NonFiniteStatistic.
class Recorder {
public:
  /// With a `restart`, checks the stored file, keeps to its variables, and restores the time means.
  /// Writes nothing. `plan`, `simulation` and `writer` must outlive the recorder.
  Recorder(diagnostics::OutputStream stream, const Plan& plan, Simulation& simulation,
           io::Writer& writer, std::filesystem::path path, const RestartSource* restart);

  /// Whether the stored file has exactly the records of a run that finished at `time`.
  bool is_complete(double time) const;

  /// Creates the file, or decompresses the stored one. For the root rank.
  void prepare_file(const std::string& run_id) const;
  /// Opens the file, and discards the records that follow the checkpoint.
  void open_file();

  /// The model time of the next sample or record, in seconds.
  double get_next_due_time() const;
  /// Whether `prepare_sample` must precede each step after which a sample may be due.
  bool needs_sample_notice() const { return sampler_->has_compact_means(); }
  void prepare_sample(const Clock& after_step);
  void write_due_output();
  /// Writes the first or the last state, whether or not it is due. A time mean is not forced.
  void write_current_state();

  /// Flushes the records to disk, and adds the stream's restart state to `header` and `entries`.
  void prepare_checkpoint(io::CheckpointHeader& header, std::vector<io::NamedField>& entries);

private:
  using StatisticValues = std::pair<const diagnostics::StreamVariable*, std::vector<double>>;

  double compute_window_start(const diagnostics::TimeAverage& average) const;
  void select_stored_cells();
  void schedule_sample();
  double compute_sample_weight(const diagnostics::TimeAverage& average, double time) const;
  void add_sample(const diagnostics::TimeAverage& average);
  void write_record(double time);
  void submit_field(const diagnostics::StreamVariable& variable,
                    const numerics::AnyFieldView& field);
  /// With an `end_time`, it also ends the record.
  void submit_statistics(std::vector<StatisticValues> statistics, bool begins_record,
                         std::optional<double> end_time);

  diagnostics::OutputStream stream_;
  const Plan& plan_;
  Simulation& simulation_;
  io::Writer& writer_;
  std::filesystem::path path_;
  OutputTimer timer_;
  RecordPosition position_; ///< includes the records that are still queued
  std::atomic<std::size_t> queued_statistics_bytes_ = 0;

  std::shared_ptr<const io::ActiveCells> stored_cells_; ///< null unless the stream is gathered
  std::unique_ptr<diagnostics::StreamSampler> sampler_;
  double next_sample_time_ = Simulation::infinite_time, last_sample_time_ = 0;
  double averaged_duration_ = 0; ///< the sum of the weights in the current window, in seconds

  // Only the writer's jobs use these. A file without fields is opened by the root rank alone.
  std::unique_ptr<parallel::Communicator> serial_ranks_ = parallel::make_serial_communicator();
  std::optional<io::RecordFile> file_;
};

} // namespace barocline::run
