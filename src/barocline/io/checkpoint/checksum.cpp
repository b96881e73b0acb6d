#include <barocline/io/checkpoint/checksum.hpp>

#include <barocline/core/embedded_files.hpp>
#include <barocline/io/checkpoint/checkpoint.hpp>

#include <fmt/format.h>
#include <fstream>

namespace barocline::io {
namespace {

/// Hashes each byte as a double, and advances `index` by the byte count.
std::uint64_t hash_bytes(std::uint64_t& index, std::string_view bytes) {
  std::uint64_t sum = 0;
  for (const unsigned char byte : bytes) sum += hash_value<double>(index++, byte);
  return sum;
}

} // namespace

std::uint64_t compute_header_checksum(const CheckpointHeader& header) {
  std::uint64_t index = 0;
  std::uint64_t sum = hash_bytes(index, header.case_toml);
  for (const auto& [name, number] : header.numbers) sum += hash_value(index++, number);
  return sum + hash_bytes(index, header.used_records);
}

std::string format_checksum(std::uint64_t checksum) { return fmt::format("{:016x}", checksum); }

double compute_file_fingerprint(const std::filesystem::path& path) {
  const auto embedded = find_built_in(path);
  std::uint64_t sum = embedded ? embedded->size() : std::filesystem::file_size(path);
  std::uint64_t index = 0;
  if (embedded) sum += hash_bytes(index, *embedded);
  std::ifstream file(path, std::ios::binary);
  for (std::string block(1 << 16, '\0'); index < fingerprint_bytes && file;) {
    file.read(block.data(), std::ssize(block));
    sum += hash_bytes(index, {block.data(), static_cast<std::size_t>(file.gcount())});
  }
  return checksum_to_double(sum);
}

} // namespace barocline::io
