#pragma once

#include <barocline/io/worker.hpp>

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

namespace barocline::io {

/// Writes to an existing file at given offsets, and combines adjacent writes. A second thread
/// writes each full buffer while the caller fills the next. A failed write throws std::system_error
/// from a later call.
class BufferedFile {
public:
  explicit BufferedFile(std::filesystem::path path);
  BufferedFile(const BufferedFile&) = delete;
  BufferedFile& operator=(const BufferedFile&) = delete;
  /// Discards what has not been flushed.
  ~BufferedFile();

  /// Returns memory that the caller must fill with the file's bytes from `offset` on. It has room
  /// for at least one and at most `count` elements of `element_bytes`.
  std::span<std::byte> reserve_elements(std::uint64_t offset, std::size_t count,
                                        std::size_t element_bytes);
  /// Passes all bytes to the operating system, so that other processes can read them.
  void flush();
  void flush_to_disk();

private:
  struct Segment {
    std::uint64_t offset = 0;
    std::size_t size = 0;
    std::vector<std::byte> storage;
  };

  void write_segment(Segment& segment);
  void wait_for_background_write();
  [[noreturn]] void throw_write_error(int error) const;

  std::filesystem::path path_;
  int descriptor_;
  Segment current_, background_;
  std::size_t cached_bytes_ = 0; ///< written since the page cache was last released
  int write_error_ = 0;
  std::optional<Worker> worker_; ///< started by the first full buffer
};

} // namespace barocline::io
