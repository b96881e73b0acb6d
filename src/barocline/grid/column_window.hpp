#pragma once
// Parts of a horizontally periodic grid, with which no rank needs an array over all columns.

#include <barocline/grid/box_grid.hpp>

#include <algorithm>
#include <functional>

namespace barocline::numerics {

/// Returns a value for each column of a box of one level inside the grid, with x varying fastest.
using ColumnReader = std::function<std::vector<double>(const Box& columns)>;

/// Splits the lowest level of a grid into bands of whole rows, to bound the memory of a scan.
inline std::vector<Box> split_into_bands(Index3 grid_shape) {
  constexpr int target_column_count = 1 << 16;
  constexpr int min_row_count = 64; // more than the margins of the mask of a band
  const int row_count = std::max(min_row_count, target_column_count / grid_shape.x);
  std::vector<Box> bands;
  for (int first = 0; first < grid_shape.y; first += row_count)
    bands.push_back({{0, first, 0}, {grid_shape.x, std::min(row_count, grid_shape.y - first), 1}});
  return bands;
}

/// A rectangle of columns, which may extend across the periodic edges of the grid.
class ColumnWindow {
public:
  /// The columns of `box`, and `margin` more on each side. It has each column at most once.
  ColumnWindow(Index3 grid_shape, const Box& box, int margin)
      : grid_shape_(grid_shape), box_{{}, {grid_shape.x, grid_shape.y, 1}} {
    for (const Axis axis : {Axis::x, Axis::y}) {
      if (box.cells[axis] + 2 * margin >= grid_shape[axis]) continue;
      box_.start[axis] = wrap_coordinate(box.start[axis] - margin, axis);
      box_.cells[axis] = box.cells[axis] + 2 * margin;
    }
  }

  Index3 get_grid_shape() const { return grid_shape_; }
  /// It starts inside the grid, and has one level.
  const Box& get_box() const { return box_; }
  std::int64_t size() const { return exec::volume(box_.cells); }

  /// The index in the window of the column of `cell` or of its periodic image; -1 if it has
  /// neither.
  std::int64_t find_column(Index3 cell) const {
    const int x = wrap_coordinate(cell.x - box_.start.x, Axis::x);
    const int y = wrap_coordinate(cell.y - box_.start.y, Axis::y);
    return x < box_.cells.x && y < box_.cells.y ? x + std::int64_t{box_.cells.x} * y : -1;
  }

  bool operator==(const ColumnWindow& other) const {
    return box_.start == other.box_.start && box_.cells == other.box_.cells;
  }

  /// Partitions the window into at most four boxes inside the grid.
  std::vector<Box> split_at_edges() const {
    std::vector<Box> pieces{box_};
    for (const Axis axis : {Axis::x, Axis::y}) {
      const int excess = box_.start[axis] + box_.cells[axis] - grid_shape_[axis];
      for (std::size_t n = excess > 0 ? pieces.size() : 0; n-- > 0;) {
        pieces[n].cells[axis] -= excess;
        Box wrapped = pieces[n];
        wrapped.start[axis] = 0;
        wrapped.cells[axis] = excess;
        pieces.push_back(wrapped);
      }
    }
    return pieces;
  }

private:
  int wrap_coordinate(int index, Axis axis) const {
    const int period = grid_shape_[axis];
    return index >= 0 && index < period ? index : (index % period + period) % period;
  }

  Index3 grid_shape_;
  Box box_;
};

} // namespace barocline::numerics
