#pragma once
// `barocline export`: converts the output of a run to the files of the code that its model
// replaces.

#include <barocline/run/export_directory.hpp>
#include <barocline/run/output_directory.hpp>

namespace barocline::run {

/// The run that an exporter reads. The run may have been stopped, or may still be writing.
class ExportSource {
public:
  /// Throws InputError unless `directory` contains a run. `models` must outlive the source.
  ExportSource(const std::filesystem::path& directory, const std::vector<ModelType>& models);

  const RunFiles& get_files() const { return files_; }
  /// The case in the checkpoint, or else in case.toml.
  const io::Case& get_settings() const { return settings_; }
  /// Null if the run has none. It stays valid if the run replaces the file.
  const io::CheckpointReader* find_checkpoint() const { return checkpoint_.get(); }
  /// Validates the case, which opens its input files. Throws InputError.
  std::unique_ptr<Plan> make_plan() const;

private:
  io::StoredCase read_case_text() const;

  RunFiles files_;
  const std::vector<ModelType>& models_;
  std::unique_ptr<io::CheckpointReader> checkpoint_;
  io::StoredCase case_text_;
  io::Case settings_;
};

/// Calls `ModelType::export_files` for the run in `request.run_directory`. Throws InputError if the
/// model has no exporter, or, after writing all other files, if it had to keep a user's file.
/// Throws std::runtime_error soon after `interrupt` is set.
ExportResult export_run(const ExportRequest& request, const std::vector<ModelType>& models,
                        const std::atomic<bool>& interrupt);

} // namespace barocline::run
