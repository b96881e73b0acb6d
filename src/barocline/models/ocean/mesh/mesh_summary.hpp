#pragma once

#include <barocline/models/ocean/mesh/mesh_region.hpp>
#include <barocline/parallel/communicator.hpp>

namespace barocline::ocean {

/// Totals over a rectangle of the mesh, which are accumulated from bands of rows.
class MeshSummary {
public:
  struct Sample {
    Index3 position;
    MeshColumn column;
  };

  std::int64_t wet_column_count = 0, open_column_count = 0, open_below_column_count = 0;
  int wet_level_count = 0;              ///< the deepest `bottom`
  std::array<double, 2> spacing_sums{}; ///< of e1t and e2t over the wet columns, in m
  /// A pseudo-random sample of a few thousand wet columns, or all of them, in global index order.
  std::vector<Sample> samples;

  /// Each of `ranks` reads its share of the rows of `box`. Collective. Throws InputError.
  MeshSummary(const Mesh& mesh, const Box& box, parallel::Communicator& ranks);
  /// This rank reads all of `box`.
  MeshSummary(const Mesh& mesh, const Box& box)
      : MeshSummary(mesh, box, *parallel::make_serial_communicator()) {}

  std::int64_t count_wet_cells() const {
    return static_cast<std::int64_t>(cumulative_counts_.back());
  }
  /// Returns the wet cells in the columns of a part of the rectangle. If that has more than
  /// `max_block_count` columns along an axis, the count is interpolated, which suffices for
  /// balancing the load.
  std::int64_t count_wet_cells(const Box& part) const;

private:
  static constexpr int max_block_count = 512;

  std::size_t get_corner_index(int x, int y) const {
    return std::size_t{1} * y * (block_counts_.x + 1) + x;
  }
  /// Returns the wet cells south-west of column (i, j), counted from the start of the rectangle.
  std::int64_t interpolate_cumulative_count(int i, int j) const;

  Box box_;
  Index3 block_shape_, block_counts_; ///< of the blocks into which the rectangle is divided
  /// For each corner of a block, the wet cells south-west of it: a summed-area table.
  std::vector<std::uint64_t> cumulative_counts_;
};

/// Returns the rows of `box` that this rank reads in a scan that all `ranks` share.
Box get_rank_rows(Box box, const parallel::Communicator& ranks);

} // namespace barocline::ocean
