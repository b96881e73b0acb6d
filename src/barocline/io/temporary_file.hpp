#pragma once

#include <filesystem>

namespace barocline::io {

/// `<target>.partial`, which atomically replaces the target on `commit` and is removed otherwise.
/// If `path` is a symbolic link, for example to a larger disk, the target is the resolved path.
class TemporaryFile {
public:
  /// Removes a temporary file that a killed process has left.
  explicit TemporaryFile(const std::filesystem::path& path);
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  const std::filesystem::path& get_path() const { return path_; }
  void commit() const { std::filesystem::rename(path_, target_); }

private:
  std::filesystem::path target_, path_;
};

/// Removes the temporary file of `path`, if there is one.
void remove_temporary_file(const std::filesystem::path& path);

} // namespace barocline::io
