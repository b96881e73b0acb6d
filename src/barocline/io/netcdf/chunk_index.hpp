#pragma once
// The byte ranges of a variable in its file. NetCDF-C reads and inflates chunks serially, under the
// global mutex; with their byte ranges, any number of threads can do so without the library.

#include <barocline/io/netcdf/netcdf.hpp>

#include <memory>
#include <span>

namespace barocline::io {

/// The chunks of a variable that overlap a hyperslab. A variable without chunks counts as one
/// chunk, as does each record in the classic formats. It stays valid after the file is closed.
class ChunkIndex {
public:
  struct Chunk {
    std::vector<std::size_t> start; ///< the indices of its first value
    std::uint64_t file_offset, byte_count;
  };

  /// Returns nothing if only the library can read the hyperslab: if it has unwritten chunks, or a
  /// filter other than shuffle and deflate. Throws InputError.
  static std::optional<ChunkIndex> find_chunks(const NetcdfFile& file, int variable,
                                               const NetcdfFile::Block& hyperslab);

  std::vector<Chunk> chunks;
  std::vector<std::size_t> chunk_shape; ///< also of the chunks at the edges
  int type = 0;                         ///< NetCDF's `nc_type`
  std::size_t value_bytes = 0;
  bool is_big_endian = true, is_deflated = false;
  bool is_shuffled = false; ///< a chunk has the first bytes of all its values, then the second ones

  std::size_t count_chunk_values() const;
  /// Reads the bytes of a chunk from `first_byte` on; a deflated chunk must be read whole. Threads
  /// may call it concurrently. Throws InputError.
  void read_bytes(const Chunk& chunk, std::size_t first_byte, std::span<std::byte> bytes) const;

private:
  struct OpenFile;

  void find_classic_chunks(const NetcdfFile& file, int variable,
                           const NetcdfFile::Block& hyperslab);
  bool find_hdf5_chunks(const NetcdfFile& file, int variable, const NetcdfFile::Block& hyperslab);
  /// Sets `chunks` to those of `chunk_shape` that overlap `hyperslab`, without their byte ranges.
  void list_chunks(const NetcdfFile::Block& hyperslab);

  std::shared_ptr<const OpenFile> file_;
};

/// Calls `use_buffer` with `byte_count` bytes of `buffer`, which a thread keeps between calls to
/// avoid page faults, unless it is large.
void use_scratch_buffer(std::vector<std::byte>& buffer, std::size_t byte_count,
                        const auto& use_buffer) {
  constexpr std::size_t max_kept_bytes = std::size_t{32} << 20;
  buffer.resize(std::max(buffer.size(), byte_count));
  use_buffer(std::span(buffer).first(byte_count));
  if (buffer.size() > max_kept_bytes) buffer = std::vector<std::byte>();
}

} // namespace barocline::io
