#pragma once

#include <barocline/config/case.hpp>

#include <atomic>
#include <cstdio>
#include <functional>
#include <memory>

namespace barocline::run {

struct ExportRequest {
  std::filesystem::path run_directory;
  std::filesystem::path out{}; ///< the run's directory if it is empty
  bool overwrite = false;      ///< replace files that no export of this run wrote
};

struct ExportResult {
  std::filesystem::path directory;
  std::size_t written_count = 0, unchanged_count = 0;
  std::vector<std::string> notes{}; ///< sentences about what was not exported
};

/// The destination of an export. It replaces only files that an export of the same run directory
/// wrote and that are unmodified, which it knows from a manifest. It never replaces an input file
/// of the run, and never deletes a file.
class ExportDirectory {
public:
  using FileWriter = std::function<void(const std::filesystem::path& temporary_path)>;

  /// Creates nothing before the first file. `interrupt` must outlive the directory.
  ExportDirectory(const ExportRequest& request, const io::Case& settings,
                  const std::atomic<bool>& interrupt);

  /// Calls `write`, and atomically renames its file to `name`, a relative path. If an earlier
  /// export wrote that file with the same non-empty `version`, such as a checksum, nothing is done.
  void write_file(const std::filesystem::path& name, const FileWriter& write,
                  const std::string& version = {});
  void add_note(std::string sentence) { result_.notes.push_back(std::move(sentence)); }
  /// Throws std::runtime_error after a stop signal. `write_file` calls it.
  void check_interrupt() const;

  /// Throws InputError if a user's file was kept in place of an exported one.
  ExportResult finish_export() const;

private:
  /// Identifies the content of a file that an export wrote.
  struct ManifestEntry {
    std::uintmax_t size;
    std::int64_t modification_time;
    std::string version;
  };

  void open_manifest();
  void append_manifest_entry(const std::filesystem::path& name, const std::filesystem::path& file,
                             const std::string& version);
  const ManifestEntry* find_manifest_entry(const std::filesystem::path& name) const;

  ExportResult result_;
  std::string run_path_; ///< relative to the destination, so that both can move together
  bool overwrites_;
  const std::atomic<bool>& interrupt_;
  std::set<std::filesystem::path> input_files_; ///< canonical
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> manifest_{nullptr, std::fclose};
  std::multimap<std::string, ManifestEntry> entries_; ///< by file name
  std::vector<std::filesystem::path> kept_files_;
};

} // namespace barocline::run
