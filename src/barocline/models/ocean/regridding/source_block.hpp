#pragma once

#include <barocline/models/ocean/mesh/rectilinear_grid.hpp>

namespace barocline::ocean {

/// A rectangle of the columns of a source field. Its levels are read on demand, several at a time.
class SourceBlock {
public:
  /// Contains the points from the first of each pair of indices to the second. On a periodic axis,
  /// those may lie outside the grid. `data` must outlive this object.
  SourceBlock(const io::RecordData& data, const RectilinearGrid& grid, std::array<int, 2> x_range,
              std::array<int, 2> y_range, double valid_above);

  /// Makes `get_value` return the values of `level`. Throws InputError.
  void select_level(int level, int thread_count);

  const exec::Box& get_box() const { return box_; }
  /// The offset of the point (i, j) of `get_box` in a level.
  int get_offset(int i, int j) const {
    return (j - box_.start.y) * box_.cells.x + i - box_.start.x;
  }
  /// NaN for a missing value.
  double get_value(int offset) const { return values_[level_offset_ + offset]; }

private:
  const io::RecordData* data_;
  int period_; ///< the number of distinct source points along x
  double valid_above_;
  exec::Box box_; ///< with the levels that are loaded
  std::vector<double> values_;
  std::size_t level_offset_ = 0;
};

} // namespace barocline::ocean
