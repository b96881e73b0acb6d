#include <barocline/io/netcdf/value_block.hpp>

#include <barocline/exec/run_in_parallel.hpp>

#include <array>
#include <bit>
#include <netcdf.h>

namespace barocline::io {
namespace {

static_assert(std::endian::native == std::endian::little);

/// Sets `values[n]` to the value of the number that starts `get_offset(n)` bytes after the origin.
template <class Stored>
void decode_numbers(const ValueBlock& block, std::int64_t count, const auto& get_offset,
                    double* values) {
  const std::byte* const origin = block.origin;
  const std::int64_t byte_stride = block.byte_stride;
  for (std::int64_t n = 0; n < count; ++n) {
    const std::byte* const first = origin + get_offset(n);
    std::array<std::byte, sizeof(Stored)> bytes;
#pragma GCC unroll 8
    for (std::int64_t byte = 0; byte < std::ssize(bytes); ++byte)
      bytes[byte] = first[byte * byte_stride];
    values[n] = static_cast<double>(std::bit_cast<Stored>(bytes));
  }
  if (block.decoder != nullptr)
    std::transform(values, values + count, values, std::cref(*block.decoder));
}

void decode_any_type(const ValueBlock& block, std::int64_t count, const auto& get_offset,
                     double* values) {
  switch (block.type) {
  case NC_BYTE: return decode_numbers<std::int8_t>(block, count, get_offset, values);
  case NC_UBYTE: return decode_numbers<std::uint8_t>(block, count, get_offset, values);
  case NC_SHORT: return decode_numbers<std::int16_t>(block, count, get_offset, values);
  case NC_USHORT: return decode_numbers<std::uint16_t>(block, count, get_offset, values);
  case NC_INT: return decode_numbers<std::int32_t>(block, count, get_offset, values);
  case NC_UINT: return decode_numbers<std::uint32_t>(block, count, get_offset, values);
  case NC_INT64: return decode_numbers<std::int64_t>(block, count, get_offset, values);
  case NC_UINT64: return decode_numbers<std::uint64_t>(block, count, get_offset, values);
  case NC_FLOAT: return decode_numbers<float>(block, count, get_offset, values);
  default: return decode_numbers<double>(block, count, get_offset, values);
  }
}

/// The part of a chunk that one task reads.
struct ChunkPart {
  const ChunkIndex::Chunk* chunk;
  NetcdfFile::Block hyperslab;
};

/// The distances in a chunk between adjacent values along each dimension.
std::vector<std::size_t> compute_chunk_strides(const ChunkIndex& index) {
  std::vector<std::size_t> strides(index.chunk_shape.size(), 1);
  for (std::size_t n = strides.size(); n-- > 1;) strides[n - 1] = strides[n] * index.chunk_shape[n];
  return strides;
}

/// A chunk that is not deflated is split along its slowest dimension.
std::vector<ChunkPart> list_chunk_parts(const ChunkIndex& index,
                                        const NetcdfFile::Block& hyperslab) {
  constexpr std::size_t values_per_part = 1 << 19;
  const std::vector<std::size_t> strides = compute_chunk_strides(index);
  std::vector<ChunkPart> parts;
  for (const ChunkIndex::Chunk& chunk : index.chunks) {
    ChunkPart part{&chunk, hyperslab};
    auto& [start, count] = part.hyperslab;
    for (std::size_t n = 0; n < start.size(); ++n) {
      const std::size_t end = std::min(start[n] + count[n], chunk.start[n] + index.chunk_shape[n]);
      start[n] = std::max(start[n], chunk.start[n]);
      count[n] = end - start[n];
    }
    const std::size_t slowest =
        std::ranges::find_if(count, [](std::size_t length) { return length > 1; }) - count.begin();
    if (index.is_deflated || slowest == count.size()) {
      parts.push_back(part);
      continue;
    }
    const std::size_t step = std::max<std::size_t>(1, values_per_part / strides[slowest]);
    for (const std::size_t end = start[slowest] + count[slowest]; start[slowest] < end;
         start[slowest] += step) {
      count[slowest] = std::min(step, end - start[slowest]);
      parts.push_back(part);
    }
  }
  return parts;
}

void visit_chunk_part(const ChunkReader& reader, const ChunkPart& part, const BlockVisitor& visit) {
  const ChunkIndex& index = reader.index;
  const auto& [start, count] = part.hyperslab;
  const std::vector<std::size_t> strides = compute_chunk_strides(index);
  const auto value_stride = static_cast<std::int64_t>(index.is_shuffled ? 1 : index.value_bytes);
  ValueBlock block{
      .box = reader.box,
      .origin = nullptr,
      .strides = {},
      .byte_stride = static_cast<std::int64_t>(index.is_shuffled ? index.count_chunk_values() : 1),
      .type = index.type,
      .decoder = &reader.decoder};
  // Positions in the chunk: the range of the part's values, and the first cell of its box.
  std::size_t first_value = 0, last_value = 0, origin_value = 0;
  for (std::size_t n = 0; n < start.size(); ++n) {
    const std::size_t low = (start[n] - part.chunk->start[n]) * strides[n];
    const std::size_t high = low + (count[n] - 1) * strides[n];
    const std::optional<exec::Axis> axis = reader.axes[n];
    const bool is_reversed = axis && reader.is_reversed[*axis];
    first_value += low;
    last_value += high;
    origin_value += is_reversed ? high : low;
    if (!axis) continue;
    const std::size_t skipped = start[n] - reader.hyperslab.start[n];
    block.box.start[*axis] +=
        static_cast<int>(is_reversed ? reader.hyperslab.count[n] - skipped - count[n] : skipped);
    block.box.cells[*axis] = static_cast<int>(count[n]);
    block.strides[*axis] =
        static_cast<std::int64_t>(strides[n]) * (is_reversed ? -value_stride : value_stride);
  }
  if (index.is_deflated) {
    first_value = 0;
    last_value = index.count_chunk_values() - 1;
  }
  thread_local std::vector<std::byte> buffer;
  use_scratch_buffer(buffer, (last_value + 1 - first_value) * index.value_bytes,
                     [&](std::span<std::byte> bytes) {
                       index.read_bytes(*part.chunk, first_value * index.value_bytes, bytes);
                       block.origin = bytes.data() + (origin_value - first_value) * value_stride;
                       if (index.is_big_endian) {
                         block.origin += (index.value_bytes - 1) * block.byte_stride;
                         block.byte_stride = -block.byte_stride;
                       }
                       visit(block);
                     });
}

} // namespace

void ValueBlock::decode_cells(std::span<const exec::Index3> cells, double* values) const {
  const auto get_offset = [cells, start = box.start, steps = strides](std::int64_t n) {
    const exec::Index3 position = cells[n] - start;
    return position.x * steps.x + position.y * steps.y + position.z * steps.z;
  };
  decode_any_type(*this, std::ssize(cells), get_offset, values);
}

void ValueBlock::decode_row(int y, int z, double* values) const {
  const std::int64_t row = (y - box.start.y) * strides.y + (z - box.start.z) * strides.z;
  decode_any_type(
      *this, box.cells.x, [row, step = strides.x](std::int64_t n) { return row + n * step; },
      values);
}

void visit_values(const exec::Box& box, std::span<const double> values, int thread_count,
                  const BlockVisitor& visit) {
  constexpr int rows_per_block = 8;
  constexpr std::int64_t value_bytes = sizeof(double);
  const std::int64_t row_bytes = value_bytes * box.cells.x;
  exec::run_in_parallel(thread_count, exec::ceil_divide(box.cells.y, rows_per_block), [&](int n) {
    const int first_row = n * rows_per_block;
    visit({.box = {box.start + exec::Index3{0, first_row, 0},
                   {box.cells.x, std::min(rows_per_block, box.cells.y - first_row), box.cells.z}},
           .origin = std::as_bytes(values).data() + first_row * row_bytes,
           .strides = {value_bytes, row_bytes, row_bytes * box.cells.y},
           .byte_stride = 1,
           .type = NC_DOUBLE,
           .decoder = nullptr});
  });
}

void ChunkReader::visit_blocks(int thread_count, const BlockVisitor& visit) const {
  const std::vector<ChunkPart> parts = list_chunk_parts(index, hyperslab);
  exec::run_in_parallel(parts.size() > 1 ? thread_count : 1, static_cast<int>(parts.size()),
                        [&](int n) { visit_chunk_part(*this, parts[n], visit); });
}

} // namespace barocline::io
