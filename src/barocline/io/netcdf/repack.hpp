#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>

namespace barocline::io {

enum class FileFormat : std::uint8_t {
  cdf5,   ///< can be read while it is written
  netcdf4 ///< shuffled and deflated
};

/// Rewrites a record file in another format, unless it has that format already. The new file
/// replaces the old one atomically, after it has been flushed to disk and verified. Throws
/// std::runtime_error, and keeps the old file, if writing fails or `interrupt` is set.
void convert_file_format(const std::filesystem::path& path, FileFormat format,
                         const std::atomic<bool>& interrupt = false);

/// After a failed write, HDF5 keeps a handle of the closed file and crashes on it at exit. A
/// program that compresses calls this before it first uses NetCDF, and closes all its files itself.
void disable_hdf5_exit_handler();

} // namespace barocline::io
