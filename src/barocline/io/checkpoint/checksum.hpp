#pragma once

#include <barocline/core/layout.hpp>
#include <barocline/io/netcdf/gathered_dimension.hpp>

#include <bit>
#include <filesystem>
#include <string>

namespace barocline::io {

struct CheckpointHeader;

/// The number of leading bytes of a file that `compute_file_fingerprint` covers.
inline constexpr std::uint64_t fingerprint_bytes = 1 << 30;

/// A checksum is a sum of these terms, so ranks can add their partial sums in any order.
constexpr std::uint64_t hash_word(std::uint64_t index, std::uint64_t word) {
  // SplitMix64's increment and finaliser.
  std::uint64_t hash = word + (index + 1) * 0x9e3779b97f4a7c15;
  hash = (hash ^ (hash >> 30)) * 0xbf58476d1ce4e5b9;
  hash = (hash ^ (hash >> 27)) * 0x94d049bb133111eb;
  return hash ^ (hash >> 31);
}

/// Hashes a real value as a double, and an integer as a 64-bit integer.
template <class T> constexpr std::uint64_t hash_value(std::uint64_t index, T value) {
  if constexpr (std::is_integral_v<T>) return hash_word(index, static_cast<std::uint64_t>(value));
  else return hash_word(index, std::bit_cast<std::uint64_t>(static_cast<double>(value)));
}

/// The partial checksum of `slab`, whose `values` are dense, in an array of `global_shape`.
template <class T>
std::uint64_t compute_slab_checksum(exec::Index3 global_shape, const exec::Box& slab,
                                    const T* values) {
  std::uint64_t sum = 0;
  for (std::size_t row = 0; row < slab.size(); row += slab.cells.x) {
    const std::uint64_t first_index =
        exec::get_linear_index(global_shape, slab.get_cell(static_cast<std::int64_t>(row)));
    for (int x = 0; x < slab.cells.x; ++x) sum += hash_value(first_index + x, values[row + x]);
  }
  return sum;
}

/// The partial checksum of `ranges` of a list, whose `values` are consecutive.
template <class T>
std::uint64_t compute_list_checksum(std::span<const ListRange> ranges, const T* values) {
  std::uint64_t sum = 0;
  for (const auto& [start, count] : ranges)
    for (std::size_t index = start; index < start + count; ++index)
      sum += hash_value(index, *values++);
  return sum;
}

/// Covers the case, the numbers in order of name, and the used records.
std::uint64_t compute_header_checksum(const CheckpointHeader& header);

/// 16 hexadecimal digits.
std::string format_checksum(std::uint64_t checksum);

/// Reduces a checksum modulo 2^53, so that a double represents it exactly.
constexpr double checksum_to_double(std::uint64_t checksum) {
  return static_cast<double>(checksum % (std::uint64_t{1} << 53));
}

/// A checksum, below 2^53, of a file's size and its first `fingerprint_bytes`.
double compute_file_fingerprint(const std::filesystem::path& path);

} // namespace barocline::io
