#pragma once

#include <barocline/run/plan.hpp>

#include <filesystem>
#include <string>
#include <vector>

namespace barocline::run {

/// The size limit of the case.toml that a run has written.
inline constexpr std::size_t max_case_file_bytes = std::size_t{64} << 20;

struct OutputRequest {
  std::string case_name; ///< gives runs/<case_name> if `out` is empty
  std::filesystem::path out;
  bool restart = false;
  bool overwrite = false;

  /// The directory without the numeric suffix that makes it unique.
  std::filesystem::path get_directory() const;
};

/// The case in the checkpoint from which `request` restarts, if any. Throws InputError.
std::optional<io::StoredCase> find_stored_case(const std::optional<OutputRequest>& request);

/// The paths of a run's files.
class RunFiles {
public:
  explicit RunFiles(std::filesystem::path path) : directory_(std::move(path)) {}

  const std::filesystem::path& get_directory() const { return directory_; }
  std::filesystem::path get_record_path(const std::string& name) const {
    return directory_ / (name + ".nc");
  }
  std::filesystem::path get_checkpoint_path() const { return directory_ / "checkpoint.nc"; }
  std::filesystem::path get_case_file_path() const { return directory_ / "case.toml"; }
  std::filesystem::path get_summary_path() const { return directory_ / "summary.json"; }

  /// Removes those of a killed run or compression, for the default streams and `stream_names`. The
  /// caller must hold the directory's lock.
  void remove_temporary_files(const std::vector<std::string>& stream_names) const;

private:
  std::filesystem::path directory_;
};

/// An exclusive lock on an output directory. Throws InputError if another run holds it.
class DirectoryLock {
public:
  explicit DirectoryLock(const std::filesystem::path& directory);
  DirectoryLock(const DirectoryLock&) = delete;
  DirectoryLock& operator=(const DirectoryLock&) = delete;
  ~DirectoryLock();

private:
  int descriptor_;
};

/// The output directory of one run, locked against other runs. Only the root rank has one.
class OutputDirectory {
public:
  /// Locks and checks the directory if it exists, and changes nothing. Throws InputError if a run
  /// or a user's file would be lost. The plan must outlive it.
  OutputDirectory(const OutputRequest& request, const Plan& plan);

  /// For a new run: creates and locks the directory, checks it again, and removes an earlier run.
  void create();
  /// Removes summary.json and temporary files, and updates case.toml.
  void mark_running() const;

  const RunFiles& get_files() const { return files_; }
  /// False for a restart of a run that was killed before its first checkpoint.
  bool is_restart() const { return is_restart_; }
  /// Whether the user has edited case.toml, so that the run does not update it.
  bool keeps_case_file() const { return keeps_case_file_; }

private:
  std::vector<std::filesystem::path> list_stored_files() const;
  void check_contents();
  bool is_case_file_generated(bool has_run, bool is_input) const;
  void check_restart_without_checkpoint() const;
  void check_user_files_preserved(const std::vector<std::filesystem::path>& stored_files) const;

  OutputRequest request_;
  const Plan& plan_;
  RunFiles files_;
  bool is_numbered_;
  bool is_restart_ = false;
  bool keeps_case_file_ = false;
  std::optional<DirectoryLock> lock_;
};

} // namespace barocline::run
