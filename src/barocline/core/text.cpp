#include <barocline/core/text.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/text_blocks.hpp>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <fmt/format.h>
#include <fstream>
#include <numeric>
#include <system_error>
#include <unistd.h>
#include <utility>

namespace barocline::io {
namespace {

std::size_t compute_edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::ranges::iota(row, 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t substitution_cost = diagonal + (letter == b[j] ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({substitution_cost, row[j] + 1, row[j + 1] + 1});
    }
  }
  return row.back();
}

} // namespace

void read_text_blocks(const std::filesystem::path& path, std::size_t max_bytes,
                      const std::function<void(std::string_view)>& consume_block) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::ifstream file(path, std::ios::binary);
  std::size_t byte_count = 0;
  bool has_nul = false;
  char previous = '\0';
  for (std::string buffer(1 << 16, '\0'); file;) {
    file.read(buffer.data(), std::ssize(buffer));
    std::string_view block(buffer.data(), file.gcount());
    const bool is_first = std::exchange(byte_count, byte_count + block.size()) == 0;
    if (byte_count > max_bytes) break;
    has_nul = has_nul || block.contains('\0');
    if (has_nul) continue;
    if (is_first && block.starts_with(byte_order_mark)) block.remove_prefix(byte_order_mark.size());
    std::size_t length = 0;
    for (const char character : block)
      if (std::exchange(previous, character) != '\r' || character != '\n')
        buffer[length++] = character == '\r' ? '\n' : character;
    consume_block({buffer.data(), length});
  }
  if (!file.is_open() || file.bad())
    throw InputError(fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
  if (byte_count > max_bytes)
    throw InputError(fmt::format("{}: expected a file of at most {}, got a larger one",
                                 path.string(), format_bytes(static_cast<double>(max_bytes))));
  if (has_nul)
    throw InputError(
        fmt::format("{}: expected UTF-8 text, got a NUL byte; save it as UTF-8", path.string()));
}

std::string read_text_file(const std::filesystem::path& path, std::size_t max_bytes) {
  std::string text;
  read_text_blocks(path, max_bytes, [&](std::string_view block) { text += block; });
  return text;
}

void write_text_file(const std::filesystem::path& path, std::string_view text) {
  const std::filesystem::path temporary_path = path.string() + ".partial";
  std::ofstream file(temporary_path, std::ios::binary);
  file << text;
  file.close();
  if (!file) {
    const int error = errno;
    unlink(temporary_path.c_str());
    throw std::system_error(error, std::generic_category(), "cannot write " + path.string());
  }
  std::filesystem::rename(temporary_path, path);
}

void flush_to_disk(const std::filesystem::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int error = file < 0 || fsync(file) != 0 ? errno : 0;
  if (file >= 0) close(file);
  // EINVAL means that the file system does not support fsync.
  if (error != 0 && error != EINVAL)
    throw std::system_error(error, std::generic_category(), "cannot write " + path.string());
}

std::string to_lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view whitespace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(whitespace), text.size()));
  return text.substr(0, text.find_last_not_of(whitespace) + 1);
}

double require_number(std::string_view text) {
  if (const auto number = parse_number<double>(text)) return *number;
  throw InputError(
      fmt::format(R"(expected a number such as -1.5 or 2e3, got "{}"{})", text,
                  is_plain_ascii(text) ? "" : ", which contains a non-ASCII character"));
}

bool is_plain_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> tokens;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    if (end > start) tokens.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return tokens;
}

std::string find_closest_match(std::string_view word, const std::vector<std::string>& candidates) {
  constexpr std::size_t max_compared_length = 200;
  word = word.substr(0, max_compared_length);
  // The correct name in a wrong or missing group ranks between one and two edits.
  const auto compute_distance = [&](std::string_view candidate) {
    const auto get_last_component = [](std::string_view name) {
      return name.substr(name.find_last_of("./") + 1);
    };
    return std::min(
        2 * compute_edit_distance(word, candidate),
        3 + 4 * compute_edit_distance(get_last_component(word), get_last_component(candidate)));
  };
  return std::ranges::min(candidates, {}, compute_distance);
}

std::string format_bytes(double bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.4g} {}", bytes, units[unit]);
}

} // namespace barocline::io
