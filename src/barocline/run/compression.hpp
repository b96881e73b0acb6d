#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <vector>

namespace barocline::run {

struct CompressionResult {
  std::filesystem::path file;
  std::uintmax_t bytes_before, bytes_after;
};

/// Converts the record files of a run that has ended to compressed NetCDF-4, without loss. A
/// restart converts them back. Throws std::runtime_error soon after `interrupt` is set.
std::vector<CompressionResult> compress_run(const std::filesystem::path& directory,
                                            const std::atomic<bool>& interrupt);

} // namespace barocline::run
