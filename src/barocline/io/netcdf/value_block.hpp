#pragma once

#include <barocline/core/layout.hpp>
#include <barocline/io/netcdf/chunk_index.hpp>
#include <barocline/io/netcdf/units.hpp>

#include <functional>

namespace barocline::io {

/// Maps a stored number to its value in the requested unit, or to NaN if it is missing.
struct ValueDecoder {
  Encoding encoding;
  UnitConversion conversion;
  double fill_threshold = NAN; ///< numbers of this magnitude or more are missing

  double operator()(double stored) const {
    return std::abs(stored) >= fill_threshold
               ? NAN
               : encoding.decode(stored) * conversion.scale + conversion.offset;
  }
};

/// A box of a record in memory, as the file stores it. Only the cells that a caller requests are
/// decoded, which in an ocean are a fraction of the box.
struct ValueBlock {
  exec::Box box;
  const std::byte* origin;            ///< the least significant byte of the first cell of `box`
  exec::Triple<std::int64_t> strides; ///< in bytes, between adjacent cells
  std::int64_t byte_stride;           ///< between the bytes of a number, by rising significance
  int type;                           ///< NetCDF's `nc_type`
  const ValueDecoder* decoder;        ///< null if the numbers are already decoded

  /// Sets `values` to those of `cells`, which lie in `box`.
  void decode_cells(std::span<const exec::Index3> cells, double* values) const;
  /// Sets `values` to those of one row of `box`.
  void decode_row(int y, int z, double* values) const;
};

/// It is called concurrently, for blocks that do not overlap.
using BlockVisitor = std::function<void(const ValueBlock&)>;

/// Visits the decoded `values` of `box`, which has x as its fastest index, in bands of rows.
void visit_values(const exec::Box& box, std::span<const double> values, int thread_count,
                  const BlockVisitor& visit);

/// Reads a box of a record from the chunks of its file, without the NetCDF library.
struct ChunkReader {
  ChunkIndex index;
  exec::Box box;
  NetcdfFile::Block hyperslab; ///< of `box`
  /// For each dimension, its axis. It is empty for the record dimension, and for others of
  /// length 1.
  std::vector<std::optional<exec::Axis>> axes;
  exec::Triple<bool> is_reversed;
  ValueDecoder decoder;

  /// Visits blocks that tile `box`. Throws InputError.
  void visit_blocks(int thread_count, const BlockVisitor& visit) const;
};

} // namespace barocline::io
