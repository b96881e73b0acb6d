#pragma once

#include <barocline/io/input/dataset.hpp>

namespace barocline::ocean {

/// The cell centres along one axis of a file's grid.
struct GridAxis {
  std::vector<double> points; ///< increasing; longitudes are unwrapped
  bool is_reversed = false;   ///< whether the file stores the points in decreasing order
  bool is_longitude = false;
  bool is_periodic = false; ///< whether the longitudes span 360 degrees

  int size() const { return static_cast<int>(points.size()); }
  /// The point at `index`, from -1 to `size()`, where the axis wraps or is extrapolated.
  double get_point(int index) const;
  /// The face between the points `index` - 1 and `index`.
  double get_edge(int index) const { return (get_point(index - 1) + get_point(index)) / 2; }
  /// Returns the fractional index of `position`, in [0, `size()`), or nothing outside all cells.
  std::optional<double> find_index(double position) const;
};

/// A grid whose coordinates each depend on one index.
struct RectilinearGrid {
  GridAxis x, y;              ///< in degrees, or in m on a plane
  std::vector<double> depths; ///< increasing, in m; empty if there is no vertical coordinate

  bool is_plane() const { return !x.is_longitude; }
  /// Without longitudes that repeat others.
  exec::Index3 get_shape() const {
    return {x.size(), y.size(), std::max(1, static_cast<int>(depths.size()))};
  }
  /// Whether both have the same points, up to rounding, in any storage order.
  bool has_same_columns(const RectilinearGrid& other) const;
  bool has_same_points(const RectilinearGrid& other) const;
  /// Makes `data`, which is on this grid, read in the order of increasing coordinates.
  void orient_record(io::RecordData& data) const;
  /// Such as "lon 4.5 to 5.5, lat 52 to 53".
  std::string describe_extent() const;
};

/// Returns nothing unless `data` has at least 2 x 2 columns with monotonic longitudes and
/// latitudes, or lengths, and depths if it has several levels. Throws InputError.
std::optional<RectilinearGrid> find_rectilinear_grid(const io::RecordData& data);

} // namespace barocline::ocean
