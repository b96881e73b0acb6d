#include <barocline/io/netcdf/block_chunks.hpp>

#include <algorithm>
#include <functional>

namespace barocline::io {

std::vector<BlockChunk> split_block(const NetcdfFile::Block& block, std::size_t max_values) {
  const std::size_t value_count = std::ranges::fold_left(block.count, 1UZ, std::multiplies{});
  if (value_count == 0) return {};
  if (value_count <= max_values) return {{block, 0}};
  // Halves the slowest dimension that has more than one index.
  const auto dimension =
      std::ranges::find_if(block.count, [](std::size_t count) { return count > 1; }) -
      block.count.begin();
  NetcdfFile::Block lower = block, upper = block;
  lower.count[dimension] /= 2;
  upper.start[dimension] += lower.count[dimension];
  upper.count[dimension] -= lower.count[dimension];
  std::vector<BlockChunk> chunks = split_block(lower, max_values);
  const std::size_t upper_offset = value_count / block.count[dimension] * lower.count[dimension];
  for (const BlockChunk& chunk : split_block(upper, max_values))
    chunks.push_back({chunk.block, upper_offset + chunk.offset});
  return chunks;
}

} // namespace barocline::io
