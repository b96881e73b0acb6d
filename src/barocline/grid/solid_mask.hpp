#pragma once

#include <barocline/grid/c_grid.hpp>
#include <barocline/grid/column_window.hpp>

#include <span>

namespace barocline::numerics {

/// The variants of the filter that fills holes: PALM's, and that of checkpoint format 1.
enum class HoleFilter : std::uint8_t { palm, format_1 };

/// The solid cells in a window of columns, stored as one bit for each cell up to the highest solid
/// one. Cells have global indices.
class SolidMask {
public:
  /// The most cells that a cavity has if `fill_holes` fills it.
  static constexpr int max_cavity_size = 9;

  /// A window with no solid cell.
  explicit SolidMask(const ColumnWindow& window)
      : cells_(window.get_grid_shape()), window_(window) {}

  /// `cell` must be in the window.
  void add_cell(Index3 cell);
  /// Makes solid each cell above `columns` whose centre is at or below its column's entry of
  /// `heights`, in m.
  void add_heights(const Box& columns, std::span<const double> heights, const BoxGrid& grid);
  /// Makes solid each cell with four or more solid neighbours, and then small cavities on a level.
  /// Returns false, with an incomplete result, if the first step in `required_columns` depends on
  /// the cells outside the window.
  [[nodiscard]] bool fill_holes(HoleFilter filter, const ColumnWindow& required_columns);

  /// The number of levels from the ground to the top of the highest obstacle in the window.
  int get_level_count() const { return level_count_; }
  /// The number of solid cells in the columns of `box`.
  std::int64_t count_solid_cells(const Box& box) const;

  /// Accepts any index: x and y are periodic, cells below the ground or above the lid are solid,
  /// and those outside the window are fluid.
  bool is_solid(Index3 cell) const {
    if (cell.z < 0 || cell.z >= level_count_) return cell.z < 0 || cell.z >= cells_.z;
    const std::int64_t column = window_.find_column(cell);
    return column < 0 ? is_outside_solid_ : solid_[column + cell.z * window_.size()];
  }
  /// Whether a point of u or v is directly above a floor or directly below an obstacle.
  bool adjoins_floor_or_ceiling(Index3 cell, int component) const;

private:
  void extend_levels(int level_count);
  /// Fills the holes in the columns of `box`, and all that arise from that.
  void fill_hole_chains(Box box, HoleFilter filter);
  void fill_cavity(Index3 corner, HoleFilter filter);

  Index3 cells_;
  ColumnWindow window_;
  int level_count_ = 0;
  std::vector<bool> solid_;
  bool is_outside_solid_ = false; ///< only for the upper bound in `fill_holes`
};

/// Whether the point of `component` is in the fluid and not on a wall. `mask` has `is_solid`.
template <class Mask> bool is_open(const Mask& mask, Index3 cell, int component) {
  return !mask.is_solid(cell) && !mask.is_solid(cell - c_grid::get_unit_offset(component));
}

/// The cell on the other side of `face`.
inline Index3 get_face_neighbour(Index3 cell, int face) {
  return cell + c_grid::get_unit_offset(face / 2) * (face % 2 == 0 ? -1 : 1);
}

} // namespace barocline::numerics
