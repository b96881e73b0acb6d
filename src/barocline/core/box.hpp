#pragma once
// Operations on boxes of cells.

#include <barocline/core/layout.hpp>

#include <algorithm>
#include <array>

namespace barocline::exec {

/// The cells that are in both boxes. Disjoint boxes give an extent of 0 along some axis.
BAROCLINE_INLINE Box intersect_boxes(const Box& a, const Box& b) {
  const Index3 start{std::max(a.start.x, b.start.x), std::max(a.start.y, b.start.y),
                     std::max(a.start.z, b.start.z)};
  const Index3 a_extent = a.start + a.cells - start, b_extent = b.start + b.cells - start;
  const auto clip = [](int first, int second) { return std::max(0, std::min(first, second)); };
  return {
      start,
      {clip(a_extent.x, b_extent.x), clip(a_extent.y, b_extent.y), clip(a_extent.z, b_extent.z)}};
}

/// Extends `box` downward along x until `start.x`, which must be >= 0, is a multiple of
/// `alignment`.
BAROCLINE_INLINE Box align_box_start(Box box, int alignment) {
  const int misalignment = box.start.x % alignment;
  box.start.x -= misalignment;
  box.cells.x += misalignment;
  return box;
}

/// A partition of a box into disjoint boxes, any of which may be empty.
struct RegionSplit {
  Box interior;                  ///< the cells whose stencils do not reach the halo
  std::array<Box, 6> boundaries; ///< the lower and upper slabs along x, then y, then z
};

/// Splits `local_box` so that the interior can be computed during a halo exchange. `stencil_radius`
/// is in cells along each axis; 0 leaves an axis unsplit. The slabs along y and z have whole rows.
inline RegionSplit split_interior(const Box& local_box, Index3 stencil_radius) {
  RegionSplit split{local_box, {}};
  Box& interior = split.interior;
  for (const Axis axis : {Axis::z, Axis::y, Axis::x}) {
    assert(stencil_radius[axis] >= 0);
    Box lower = interior, upper = interior;
    lower.cells[axis] = std::min(stencil_radius[axis], interior.cells[axis]);
    upper.cells[axis] = std::min(stencil_radius[axis], interior.cells[axis] - lower.cells[axis]);
    upper.start[axis] += interior.cells[axis] - upper.cells[axis];
    interior.start[axis] += lower.cells[axis];
    interior.cells[axis] -= lower.cells[axis] + upper.cells[axis];
    split.boundaries[2 * static_cast<std::size_t>(axis)] = lower;
    split.boundaries[2 * static_cast<std::size_t>(axis) + 1] = upper;
  }
  return split;
}

/// The first cell of line number `line` along `axis`, in a box of extent `cells`. Lines are
/// numbered with the lower of the other two axes varying fastest.
template <Axis axis, std::integral Count>
BAROCLINE_INLINE Index3 get_line_start(Index3 cells, Count line) {
  const auto width = static_cast<Count>(axis == Axis::x ? cells.y : cells.x);
  const auto fast = static_cast<int>(line % width);
  const auto slow = static_cast<int>(line / width);
  if constexpr (axis == Axis::x) return {0, fast, slow};
  return axis == Axis::y ? Index3{fast, 0, slow} : Index3{fast, slow, 0};
}

} // namespace barocline::exec
