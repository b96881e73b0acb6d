#include <barocline/models/shell/rayleigh/binary_file.hpp>

#include <barocline/core/errors.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <fmt/format.h>
#include <span>

namespace barocline::shell::rayleigh {

BinaryFile::BinaryFile(std::filesystem::path path, bool is_byte_swapped)
    : path_(std::move(path)), is_byte_swapped_(is_byte_swapped) {
  std::error_code error;
  size_ = static_cast<std::int64_t>(std::filesystem::file_size(path_, error));
  if (error) reject("expected a readable file, got: " + error.message());
  stream_.rdbuf()->pubsetbuf(nullptr, 0); // most reads are short and far apart
  stream_.open(path_, std::ios::binary);
  if (!stream_) reject("expected a readable file, got one that cannot be opened");
}

template <class T> std::vector<T> BinaryFile::read_values(std::int64_t count) {
  const std::int64_t byte_count = count * std::int64_t{sizeof(T)};
  if (byte_count > count_remaining_bytes())
    reject(fmt::format("expected at least {} bytes, got {}", position_ + byte_count, size_));
  std::vector<T> values(count);
  if (!stream_.seekg(position_).read(reinterpret_cast<char*>(values.data()), byte_count))
    reject(fmt::format("cannot read {} bytes at offset {}", byte_count, position_));
  position_ += byte_count;
  if (is_byte_swapped_)
    for (T& value : values) std::ranges::reverse(std::as_writable_bytes(std::span(&value, 1)));
  return values;
}

void BinaryFile::detect_byte_order(int tag) {
  const int value = read_integers(1).front();
  if (value == tag) return;
  if (std::byteswap(value) != tag)
    reject(fmt::format("expected the integer {} at its start, got {}", tag, value));
  is_byte_swapped_ = !is_byte_swapped_;
}

void BinaryFile::require_remaining_bytes(std::int64_t byte_count) const {
  if (byte_count != count_remaining_bytes())
    reject(fmt::format("expected {} bytes, got {}", position_ + byte_count, size_));
}

std::vector<int> BinaryFile::read_integers(std::int64_t count) { return read_values<int>(count); }

int BinaryFile::read_integer(std::string_view name, int min, int max) {
  const int value = read_integers(1).front();
  if (value < min || value > max)
    reject(fmt::format("expected {} from {} to {}, got {}", name, min, max, value));
  return value;
}

std::vector<double> BinaryFile::read_reals(std::int64_t count) {
  std::vector<double> values = read_values<double>(count);
  for (std::int64_t index = 0; index < count; ++index)
    if (!std::isfinite(values[index]))
      reject(fmt::format("expected a finite number at offset {}, got {}",
                         position_ - (count - index) * std::int64_t{sizeof(double)},
                         values[index]));
  return values;
}

void BinaryFile::reject(std::string_view problem) const {
  throw InputError(fmt::format("{}: {}", path_.string(), problem));
}

} // namespace barocline::shell::rayleigh
