#pragma once
// The identity of a run, and the check that a case may continue a stored run.

#include <barocline/run/plan.hpp>

namespace barocline::run {

/// The part of a checkpoint's header that identifies a run: the case, the checksums of the input
/// files, and the run ID. It reads the input files.
io::CheckpointHeader identify_run(const Plan& plan);

/// The attribute that marks the record files of that run. Empty for a run begun by version 0.5.0.
std::string format_run_id(const io::CheckpointHeader& header);

io::StoredCase extract_stored_case(const io::CheckpointHeader& header,
                                   const std::filesystem::path& checkpoint_path);

/// One description for each key that differs from the stored case and may not change on a restart
/// at `time`, in seconds.
std::vector<std::string> list_forbidden_changes(const io::Case& stored, const io::Case& settings,
                                                double time = 0);

/// The names and lengths that the migration of an earlier checkpoint format needs.
io::RestartDeclarations list_restart_declarations(const Plan& plan);

/// A checkpoint that a plan may continue.
class RestartSource {
public:
  /// Throws InputError, naming each difference, if the case differs from the stored one. Input
  /// files may have moved, but not changed. `identity` is needed on the root, where it receives the
  /// ID of the stored run. Collective.
  RestartSource(const Plan& plan, parallel::Communicator& ranks, const std::filesystem::path& path,
                io::CheckpointHeader& identity);

  const io::CheckpointReader& get_checkpoint() const { return *checkpoint_; }
  /// Whether a key that determines the time step differs from the stored case.
  bool changes_time_step() const { return changes_time_step_; }
  /// The time at which the stored case ends, if this is the checkpoint that is written at its end.
  std::optional<double> get_final_time() const { return final_time_; }

private:
  void check_end_time(const Plan& plan) const;

  std::unique_ptr<io::CheckpointReader> checkpoint_;
  Clock clock_;
  bool changes_time_step_ = false;
  std::optional<double> final_time_;
};

} // namespace barocline::run
