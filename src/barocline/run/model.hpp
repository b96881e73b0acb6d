#pragma once
// The interface between a model and the engine.

#include <barocline/config/case.hpp>
#include <barocline/diagnostics/sink.hpp>
#include <barocline/fields/field_store.hpp>
#include <barocline/parallel/execution_resources.hpp>
#include <barocline/run/clock.hpp>

#include <memory>
#include <stdexcept>

namespace barocline::run {

/// The state is no longer finite or physically plausible. The message names the variable and, if it
/// is known, the position.
class InstabilityError : public std::runtime_error {
public:
  InstabilityError(int completed_steps, const std::string& message)
      : runtime_error(message), completed_steps_(completed_steps) {}

  /// Counted from the start of the call that threw.
  int get_completed_steps() const { return completed_steps_; }

private:
  int completed_steps_;
};

/// One rank's part of the state, and its time integration. All ranks call each function. All
/// functions except `set_initial_state` throw on all ranks or on none.
///
/// A model overrides `compute_diagnostics` for the diagnostics that its experiment declares.
class Model : public diagnostics::DiagnosticSource {
public:
  /// The store that the model has constructed from `Experiment::get_field_registry`.
  virtual fields::AnyFieldStore& get_field_store() = 0;

  /// The part of the construction that communicates. It is the first call after `build`.
  virtual void initialize_collectively() {}

  /// Not called on a restart, which reads the checkpointed fields instead.
  virtual void set_initial_state() = 0;

  /// Called after the initial state is set or a checkpoint is read, and by default after an edit.
  virtual void update_derived_state(const Clock& /*clock*/) {}

  /// Computes the time step for the current state, in seconds.
  virtual double time_step() = 0;

  /// Takes `step_count` steps of `clock.dt()` from the clock's time, and waits for the device. The
  /// result must not depend on how steps are grouped into calls.
  virtual void advance(const Clock& clock, int step_count) = 0;

  /// Called after Python has edited fields: in place for prognostic fields, and in copies for
  /// editable diagnostics. If it throws InputError, it must leave the state unchanged.
  virtual void apply_edits(const fields::FieldEdits& /*edits*/, const Clock& clock) {
    update_derived_state(clock);
  }

  /// If not null, record files store only these cells of the fields on the global grid. Those
  /// fields must have no padding, and be missing in all other cells.
  virtual std::shared_ptr<const io::ActiveCells> find_output_cells() { return {}; }

  /// Sentences about the steps so far, for the final report and summary.json.
  virtual std::vector<std::string> collect_remarks() { return {}; }
  /// Says what limits the first time step, for the header of a run; it may be empty.
  virtual std::string describe_step_limit() { return {}; }

  /// Identifies the input records that the steps up to the clock's time have used. The checkpoint
  /// stores the root rank's text.
  virtual std::string describe_used_records(const Clock& /*clock*/) { return {}; }
  /// Called on a restart, before `update_derived_state`, with the checkpoint's text, which may be
  /// empty. Throws InputError if one of those records has changed.
  virtual void verify_used_records(const std::string& /*stored*/, const Clock& /*clock*/) {}

  /// Waits for the model's background threads. It does not communicate.
  virtual void wait_for_background_work() {}
};

/// The properties of an experiment that the engine needs before it allocates anything.
struct Description {
  std::string grid; ///< a summary for reports, such as "64 x 32 cells"
  parallel::Splitting splitting;
  int time_step_interval = 0;       ///< steps between updates of dt, or 0 if dt is fixed
  std::string time_step_rule;       ///< how dt is chosen, for reports
  std::vector<std::string> notes{}; ///< printed at the start of a run

  io::Epoch epoch{};
  /// Values that must not change on a restart, derived from files that a restart does not compare.
  std::map<std::string, double> derived_constants{};
  /// Keys of time series, whose files may grow: `Model::verify_used_records` checks them, and a
  /// restart does not compare them as whole files.
  std::set<std::string> time_series_keys{};
  /// The unit of benchmark rates, and the number of such updates in one step of one cell.
  std::string rate_unit = "cell-steps/s";
  double updates_per_cell = 1;
  double start_time = 0; ///< in seconds after the epoch

  /// The number of active cells in the global grid.
  double count_cells() const {
    return static_cast<double>(splitting.count_active_cells({{}, splitting.cells}));
  }
};

struct FirstStep {
  double dt;         ///< in seconds
  std::string limit; ///< as `Model::describe_step_limit`
};

/// A case that its model has validated. Nothing that grows with the grid is allocated yet.
class Experiment {
public:
  virtual ~Experiment() = default;

  virtual Description describe() const = 0;
  /// The coordinates that diagnostics name as their dimensions, at every `stride`-th cell.
  virtual std::vector<io::Coordinate> coordinates(int stride) const = 0;

  /// Called once, after construction. The experiment keeps the identifiers for its model.
  virtual void declare_fields(fields::FieldRegistry& registry) = 0;
  /// Declares what `Model::compute_diagnostics` computes. Fields with `FieldSpec::output` are
  /// already in the registry.
  virtual void declare_diagnostics(diagnostics::DiagnosticRegistry& /*registry*/) const {}
  /// What `declare_fields` has declared.
  const fields::FieldRegistry& get_field_registry() const { return field_registry_; }

  /// The host memory of one rank that grows with the grid, in addition to its device memory.
  virtual double estimate_host_bytes(const parallel::Decomposition& /*grid*/) const { return 0; }

  /// Validates the case's fields on the host, one slab at a time, and returns the first time step
  /// in seconds.
  virtual double check(int thread_count) const = 0;
  /// Like `check`, but collective; the result is valid on the root rank. A model whose check needs
  /// memory in proportion to the grid overrides it, so that each rank checks its own part.
  virtual double check_on_ranks(const parallel::Context& context) const {
    double dt = 0;
    context.ranks.run_on_root([&] { dt = check(context.device.threads()); });
    return dt;
  }

  /// Like `check_on_ranks`, for a model that can also say what limits the time step.
  virtual FirstStep check_first_step(const parallel::Context& context) const {
    return {check_on_ranks(context), {}};
  }

  /// Does not communicate. The experiment and the context must outlive the model.
  virtual std::unique_ptr<Model> build(const parallel::Context& context) const = 0;

private:
  friend class Plan;
  fields::FieldRegistry field_registry_;
};

class ExportSource;
class ExportDirectory;

struct ModelType {
  std::string name;
  io::Schema keys; ///< in addition to the keys that all models share
  /// Validates a case, which must outlive the experiment. Throws InputError.
  std::function<std::unique_ptr<Experiment>(const io::Case& settings)> accept;
  /// Converts an input of the original code to TOML; returns nothing if `path` is no such input.
  /// `text` is the file's content, and is empty for a directory. The engine applies `overrides` to
  /// the result; they let the converter omit physics that the user drops.
  std::optional<std::string> (*convert)(const std::filesystem::path& path, const std::string& text,
                                        const std::vector<std::string>& overrides) = nullptr;
  /// A lower bound on the memory of all devices together, from the keys alone. It lets the engine
  /// reject a grid that is far too large before `accept` spends time and memory on it.
  double (*estimate_min_bytes)(const io::Case& settings) = nullptr;
  /// Writes the output of a run as the files of the original code, for `barocline export`.
  void (*export_files)(const ExportSource& run, ExportDirectory& directory) = nullptr;
  /// If set, it replaces `accept` where all ranks of a job validate a case together, so that they
  /// can share the reading of large inputs. The resources outlive the experiment.
  std::function<std::unique_ptr<Experiment>(const io::Case& settings,
                                            const parallel::ExecutionResources& resources)>
      accept_collectively{};
};

} // namespace barocline::run
