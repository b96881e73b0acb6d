#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <vector>

namespace barocline::shell::rayleigh {

/// The first integer of a file, from which its byte order follows.
inline constexpr int byte_order_tag = 314;

/// A stream of 32-bit integers and 64-bit reals in either byte order. All errors are InputErrors
/// that name the file.
class BinaryFile {
public:
  explicit BinaryFile(std::filesystem::path path, bool is_byte_swapped = false);

  /// Reads an integer that must equal `tag`, and adopts its byte order.
  void detect_byte_order(int tag = byte_order_tag);
  bool is_byte_swapped() const { return is_byte_swapped_; }

  std::int64_t get_position() const { return position_; }
  void set_position(std::int64_t position) { position_ = position; }
  std::int64_t count_remaining_bytes() const { return size_ - position_; }
  /// Rejects the file unless exactly `byte_count` bytes remain.
  void require_remaining_bytes(std::int64_t byte_count) const;

  std::vector<int> read_integers(std::int64_t count);
  /// Rejects a value outside the closed range from `min` to `max`; `name` identifies it.
  int read_integer(std::string_view name, int min, int max);
  /// Rejects a value that is not finite.
  std::vector<double> read_reals(std::int64_t count);

  [[noreturn]] void reject(std::string_view problem) const;

private:
  template <class T> std::vector<T> read_values(std::int64_t count);

  std::filesystem::path path_;
  std::ifstream stream_;
  std::int64_t size_ = 0, position_ = 0;
  bool is_byte_swapped_;
};

} // namespace barocline::shell::rayleigh
