#pragma once

#include <barocline/core/layout.hpp>

namespace barocline::exec {

/// The boundary condition at both ends of an axis of the global grid.
enum class BoundaryType : std::uint8_t {
  periodic,
  seam,  ///< periodic, but the kernel computes the fluxes near the periodic boundary itself
  closed ///< the kernel supplies a boundary condition
};

/// One rank's range of an axis. Indices are relative to its first cell; face i is below cell i.
struct AxisRange {
  int cells = 0;
  int offset = 0, global_size = 0; ///< global index of the first cell, and global cell count
  BoundaryType ends = BoundaryType::periodic;
  bool wraps = false;      ///< out-of-range indices wrap periodically; there is no halo
  int first = 0, last = 0; ///< the half-open range of readable cells
  int begin = 0, end = 0;  ///< the half-open range of cells to compute

  /// The caller fills the halo of `layout`, except at a closed boundary. Unless `ends` is periodic,
  /// `global_size` must be at least 4.
  static AxisRange from_layout(const Layout& layout, Axis axis, BoundaryType ends, int offset,
                               int global_size) {
    const int cells = layout.cells[axis];
    const int halo = layout.halo[axis];
    AxisRange range{cells, offset, global_size, ends, ends != BoundaryType::closed && halo == 0};
    range.first = range.is_closed_below() ? 0 : -halo;
    range.last = range.is_closed_above() ? cells : cells + halo;
    range.end = cells;
    return range;
  }

  BAROCLINE_INLINE bool is_closed_below() const {
    return ends == BoundaryType::closed && offset == 0;
  }
  BAROCLINE_INLINE bool is_closed_above() const {
    return ends == BoundaryType::closed && offset + cells == global_size;
  }

  /// Maps any `index` to a readable face, by periodic wrapping or else by clamping.
  BAROCLINE_INLINE int get_face(int index) const {
    if (!wraps) return index < first ? first : (index > last ? last : index);
    BAROCLINE_NO_UNROLL
    while (index < 0) index += cells;
    BAROCLINE_NO_UNROLL
    while (index >= cells) index -= cells;
    return index;
  }
  BAROCLINE_INLINE int get_cell_above(int face) const { return face < last ? face : last - 1; }
  BAROCLINE_INLINE int get_cell(int index) const { return get_cell_above(get_face(index)); }

  /// The global index of a local face.
  BAROCLINE_INLINE int to_global_face(int face) const {
    const int global_face = face + offset;
    if (ends == BoundaryType::closed) return global_face;
    return global_face < 0 ? global_face + global_size
                           : (global_face < global_size ? global_face : global_face - global_size);
  }

  /// Whether the stencil of `face` crosses a closed boundary or a seam.
  BAROCLINE_INLINE bool is_near_boundary(int face) const {
    return ends != BoundaryType::periodic &&
           (to_global_face(face) < 2 || to_global_face(face) > global_size - 2);
  }

  /// The number of consecutive faces from `face` upward that neither wrap nor are near a boundary.
  BAROCLINE_INLINE int count_interior_faces(int face) const {
    if (face < first || is_near_boundary(face)) return 0;
    const int readable_faces = (wraps ? cells : last + 1) - face;
    const int faces_to_boundary = global_size - 1 - to_global_face(face);
    return ends != BoundaryType::periodic && faces_to_boundary < readable_faces ? faces_to_boundary
                                                                                : readable_faces;
  }
};

} // namespace barocline::exec
