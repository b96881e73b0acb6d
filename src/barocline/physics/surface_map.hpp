#pragma once

#include <barocline/grid/column_window.hpp>
#include <barocline/io/field_source.hpp>
#include <barocline/physics/value_range.hpp>

namespace barocline::physics {

/// The values of a `SurfaceMap` in a window of columns. A uniform map has one value.
struct SurfaceValues {
  /// `cell` is a global index, or that of a periodic image.
  double get_value(exec::Index3 cell) const {
    return values.at(values.size() == 1 ? 0 : window.find_column(cell));
  }

  numerics::ColumnWindow window;
  std::vector<double> values;
};

/// A value for each column of the global grid. It stores only their range, and reads the values of
/// a part of the grid on demand. The functions pass on the errors of the inputs.
class SurfaceMap {
public:
  /// The columns around a box that `load_values` includes.
  static constexpr int margin = 2;

  SurfaceMap(double value, exec::Index3 grid_shape);
  SurfaceMap(const io::FieldSource& source, exec::Index3 grid_shape);

  /// Replaces the value of each column for which `read_values` does not return NaN.
  void add_overlay(numerics::ColumnReader read_values);

  bool is_uniform() const { return overlays_.empty(); }
  /// It ignores NaN.
  ValueRange get_range() const { return range_; }
  SurfaceValues load_values(const exec::Box& box) const;

private:
  std::vector<double> read_columns(const exec::Box& columns) const;

  exec::Index3 grid_shape_;
  double background_;                            ///< where no overlay has a value
  std::vector<numerics::ColumnReader> overlays_; ///< the later ones take precedence
  ValueRange range_;
};

} // namespace barocline::physics
