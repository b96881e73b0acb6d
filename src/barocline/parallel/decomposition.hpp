#pragma once

#include <barocline/core/layout.hpp>

#include <functional>
#include <optional>
#include <utility>
#include <vector>

namespace barocline::parallel {

using exec::Axis, exec::Box, exec::Index3;

/// A model's constraints on the decomposition of its grid.
struct Splitting {
  Index3 cells;
  exec::Triple<bool> periodic;
  int min_local_extent = 1; ///< minimum cells per rank along a split axis
  /// The fixed cost of splitting each axis, as a fraction of a rank's cells; infinity forbids it.
  exec::Triple<double> split_cost{};
  /// Optional: returns the number of active cells in the columns of a box. The ranks are then
  /// load-balanced by these counts, and z is not split.
  std::function<std::int64_t(const Box&)> active_cells{};
  /// Optional: the relative cost of a layout, given its rank counts, in place of the halo volume.
  std::function<double(Index3)> estimate_layout_cost{};

  /// `active_cells` of `box`; without that function, its volume.
  std::int64_t count_active_cells(const Box& box) const;
};

/// The start and length of range number `part_index` of `part_count` that partition `cell_count`
/// cells. The remainder goes to the first ranges, so range 0 is the longest.
std::pair<int, int> partition_range(int cell_count, int part_count, int part_index);

enum class Side : std::uint8_t { low, high };

/// The rank counts along each axis that minimise the halo volume and equal the non-zero entries of
/// `requested`. If there are none, throws an InputError that names a valid layout.
Index3 choose_rank_counts(const Splitting& grid, Index3 requested, int ranks);

/// A partition of a grid into boxes whose extents differ by at most one cell, with ranks numbered x
/// fastest. With `Splitting::active_cells`, y is split into bands of equal load and each band is
/// split independently along x; adjacency must then be derived from `get_local_boxes`.
class Decomposition {
public:
  /// With `self_messages`, a periodic axis with one rank is exchanged through messages too.
  Decomposition(Splitting grid, Index3 ranks, int rank, bool self_messages = false);

  Index3 get_global_shape() const { return grid_.cells; }
  Index3 get_rank_counts() const { return rank_counts_; }
  const Box& part() const { return local_box_; }
  /// The boxes of all ranks, indexed by rank.
  std::vector<Box> get_local_boxes() const;
  int get_rank() const {
    return static_cast<int>(exec::get_linear_index(rank_counts_, rank_coordinates_));
  }

  /// Whether the halos along `axis` are filled by messages.
  bool is_exchanged(Axis axis) const;
  int get_min_local_extent(Axis axis) const { return grid_.cells[axis] / rank_counts_[axis]; }
  std::optional<int> find_neighbour_rank(Axis axis, Side side) const;

private:
  Box compute_local_box(int rank) const;

  Splitting grid_;
  Index3 rank_counts_, rank_coordinates_;
  bool self_messages_;
  Box local_box_;
};

} // namespace barocline::parallel
