#pragma once

#include <charconv>
#include <cmath>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace barocline::io {

inline constexpr std::size_t max_text_file_bytes = std::size_t{1} << 20;

/// Reads a UTF-8 file, removes a byte-order mark, and converts line endings to LF. Throws
/// InputError if the file is unreadable or larger than `max_bytes`.
std::string read_text_file(const std::filesystem::path& path,
                           std::size_t max_bytes = max_text_file_bytes);

/// Replaces the file at `path` atomically, by renaming a temporary file.
void write_text_file(const std::filesystem::path& path, std::string_view text);

/// Calls fsync on the file or directory at `path`.
void flush_to_disk(const std::filesystem::path& path);

std::string to_lower_case(std::string_view text);
std::string_view trim(std::string_view text);

/// Parses all of `text`. The result is empty unless that is a finite number.
template <class Number> std::optional<Number> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || end != text.end() || !std::isfinite(number)) return {};
  return number;
}

/// As `parse_number`, but throws InputError if `text` is not a finite number.
double require_number(std::string_view text);

bool is_plain_ascii(std::string_view text);

/// The non-empty substrings of `text` between any of the characters in `separators`.
std::vector<std::string> split(std::string_view text, std::string_view separators);

/// The element of `candidates` with the minimum edit distance from `word`.
std::string find_closest_match(std::string_view word, const std::vector<std::string>& candidates);

/// Formats a size with a binary prefix, such as "1.5 GiB".
std::string format_bytes(double bytes);

} // namespace barocline::io
