#pragma once

#include <barocline/run/plan.hpp>

namespace barocline::run {

/// The first step that reaches `time`, in seconds, or `step`.
struct StopPoint {
  double time = std::numeric_limits<double>::infinity();
  std::int64_t step = std::numeric_limits<std::int64_t>::max();

  bool is_reached(const Clock& clock) const {
    return clock.has_reached(time) || clock.get_step() >= step;
  }
};

/// A model and its clock: the time stepping that `run`, `bench` and Python share. All ranks call
/// each function that is not const.
class Simulation : public diagnostics::DiagnosticSource {
public:
  static constexpr double infinite_time = std::numeric_limits<double>::infinity();

  /// Starts from the case's initial state, or from `checkpoint`. `plan` and `context` must outlive
  /// the simulation.
  Simulation(const Plan& plan, const parallel::Context& context,
             const io::CheckpointReader* checkpoint = nullptr);

  const parallel::Context& get_context() const { return context_; }
  Model& get_model() { return *model_; }
  const Clock& get_clock() const { return clock_; }

  bool has_full_steps_left() const { return count_full_steps_left() > 0; }

  /// Takes one batch of full steps, which lasts a fraction of a second and ends at `stop_point` at
  /// the latest. Throws std::runtime_error if the model is unstable.
  void advance(StopPoint stop_point = {});

  /// `callback` precedes the last step of each batch, and receives the clock after that step.
  void set_last_step_callback(std::function<void(const Clock&)> callback) {
    last_step_callback_ = std::move(callback);
  }

  /// Takes the shortened step, if any, between the last full step and `time.end`.
  void take_shortened_step();

  /// Whether the run ends at `time`, which is less than one step after the clock's time.
  bool ends_at(double time) const;

  /// Recomputes dt immediately, regardless of `Description::time_step_interval`.
  void update_time_step();

  std::vector<fields::EditableField> list_editable_fields();
  /// Passes a caller's edits to the model, and recomputes dt.
  void apply_edits(const fields::FieldEdits& edits);
  std::int64_t get_edit_count() const { return edit_count_; }

  /// Computes the diagnostics of `Plan::get_diagnostics`.
  void compute_diagnostics(diagnostics::DiagnosticSink& sink) override;
  std::unique_ptr<diagnostics::RunningMeans>
  make_running_means(const std::vector<std::string>& fields) override;
  /// Evaluates every declared statistic.
  diagnostics::Statistics compute_statistics();
  /// Evaluates one diagnostic field, and passes this rank's part to `consume_field`. Throws
  /// InputError if there is no field of that name.
  void compute_field(const std::string& name, const diagnostics::FieldConsumer& consume_field);

  /// The model's checkpointed fields, valid until the next step.
  std::vector<io::CheckpointEntry> list_checkpoint_entries();
  /// Submits a checkpoint of the clock, the model and `extra_fields` to `writer`.
  void write_checkpoint(io::Writer& writer, const std::filesystem::path& path,
                        io::CheckpointHeader header,
                        const std::vector<io::NamedField>& extra_fields);

  /// The completed fraction of the run, from 0 to 1.
  double compute_progress() const;

  /// The clock's time in seconds, or `nominal_time` if that differs only by rounding.
  double get_time(double nominal_time) const;
  double get_time() const { return get_time(config_.end_time); }

private:
  void read_checkpoint(const io::CheckpointReader& checkpoint);
  std::int64_t count_full_steps_left() const;
  void take_steps(int step_count);
  void advance_model(int step_count);
  [[noreturn]] void report_instability(const InstabilityError& instability) const;

  const Plan& plan_;
  const RunConfig& config_;
  const parallel::Context& context_;
  std::unique_ptr<Model> model_;
  Clock clock_;
  std::function<void(const Clock&)> last_step_callback_;
  std::int64_t edit_count_ = 0;
  int batch_size_ = 2; ///< in steps
};

} // namespace barocline::run
