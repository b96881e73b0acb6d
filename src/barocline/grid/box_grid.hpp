#pragma once

#include <barocline/core/layout.hpp>

#include <vector>

namespace barocline::numerics {

using exec::Axis, exec::Box, exec::Index3, exec::get_axis_letter, exec::Triple;

/// A Cartesian grid with one corner at the origin. It is 2-D if it has one cell along y.
struct BoxGrid {
  Index3 cells;
  Triple<double> size; ///< domain lengths, in m
  /// For a stretched z axis, the heights in m of face 0, centre 0, face 1, ..., top face; else
  /// empty.
  std::vector<double> heights{};

  int get_dimension_count() const { return cells.y > 1 ? 3 : 2; }
  std::vector<Axis> get_axes() const {
    return get_dimension_count() == 3 ? std::vector{Axis::x, Axis::y, Axis::z}
                                      : std::vector{Axis::x, Axis::z};
  }
  /// The cell size in m; the mean size along a stretched axis.
  double spacing(Axis axis) const { return size[axis] / cells[axis]; }
  double get_centre(Axis axis, int index) const {
    return is_stretched(axis) ? heights[2 * index + 1] : (index + 0.5) * spacing(axis);
  }
  /// The coordinate of the lower face of cell `index`, in m.
  double get_face(Axis axis, int index) const {
    return is_stretched(axis) ? heights[2 * static_cast<std::size_t>(index)]
                              : index * spacing(axis);
  }
  bool is_stretched(Axis axis) const { return axis == Axis::z && !heights.empty(); }

  double get_thickness(int level) const {
    return heights.empty() ? spacing(Axis::z)
                           : get_face(Axis::z, level + 1) - get_face(Axis::z, level);
  }
  /// The distance in m between the cell centres adjacent to the lower face of `level`. Centres are
  /// mirrored at the bottom and top boundaries.
  double get_centre_distance(int level) const {
    if (heights.empty()) return spacing(Axis::z);
    if (level == 0) return 2 * get_centre(Axis::z, 0);
    if (level == cells.z) return 2 * (size.z - get_centre(Axis::z, level - 1));
    return get_centre(Axis::z, level) - get_centre(Axis::z, level - 1);
  }

  /// The mean cell volume in m3; in 2-D, per metre along y.
  double get_cell_volume() const {
    double volume = 1;
    for (const Axis axis : get_axes()) volume *= spacing(axis);
    return volume;
  }
};

/// The cells of `box` in the coarse grid that consists of every `stride`-th cell, from cell 0.
inline Box coarsen_box(const Box& box, int stride) {
  Box coarse;
  for (const Axis axis : exec::all_axes) {
    coarse.start[axis] = exec::ceil_divide(box.start[axis], stride);
    coarse.cells[axis] =
        exec::ceil_divide(box.start[axis] + box.cells[axis], stride) - coarse.start[axis];
  }
  return coarse;
}

} // namespace barocline::numerics
