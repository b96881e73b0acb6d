#pragma once
// Array files are NetCDF files that contain an array from Python. Their names include a checksum of
// their contents. A run copies them into its output directory and refers to those copies, so that
// it can restart from that directory alone.

#include <filesystem>
#include <string>
#include <string_view>

namespace barocline::io {

inline constexpr std::string_view array_file_suffix = ".array.nc";
/// The subdirectory of the output directory that contains the copies.
inline constexpr std::string_view array_directory_name = "inputs";

/// False for a glob pattern.
inline bool is_array_file(const std::filesystem::path& path) {
  const std::string name = path.filename();
  return name.ends_with(array_file_suffix) && name.find_first_of("*?[{") == std::string::npos;
}

/// `path` as a stored case names it: for an array file, its copy relative to the output directory.
inline std::string get_portable_path(const std::filesystem::path& path) {
  return is_array_file(path) ? array_directory_name / path.filename() : path;
}

} // namespace barocline::io
