#pragma once
// Lists and checksums the input files of a case.

#include <barocline/config/case.hpp>

namespace barocline::io {

struct InputFile {
  std::string key;
  std::filesystem::path path;
};

/// Every existing file that a key names, directly or through a pattern or a list.
std::vector<InputFile> list_input_files(const Case& settings);

/// Adds two checksums modulo 2^53.
double add_checksums(double first, double second);

/// A checksum, below 2^53, of the bytes after the first GiB, which `compute_file_fingerprint` does
/// not cover. Empty if the file has none.
std::optional<double> compute_tail_checksum(const std::filesystem::path& path);

/// A checksum below 2^53, which a double represents exactly.
double compute_text_checksum(std::string_view text);

} // namespace barocline::io
