#pragma once

#include <barocline/io/netcdf/netcdf.hpp>

#include <vector>

namespace barocline::io {

struct BlockChunk {
  NetcdfFile::Block block;
  std::size_t offset; ///< of its first value, in the dense array of the whole block
};

/// Splits `block` into chunks of at most `max_values`, each contiguous in the block's dense array.
/// An empty block gives no chunks.
std::vector<BlockChunk> split_block(const NetcdfFile::Block& block, std::size_t max_values);

} // namespace barocline::io
