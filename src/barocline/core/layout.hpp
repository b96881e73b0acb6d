#pragma once

#include <barocline/core/values.hpp>

#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>

namespace barocline::exec {

enum class Axis : std::uint8_t { x, y, z };
inline constexpr std::array all_axes{Axis::x, Axis::y, Axis::z};

template <class T> struct Triple {
  T x{}, y{}, z{};

  BAROCLINE_INLINE T& operator[](Axis axis) {
    return axis == Axis::x ? x : (axis == Axis::y ? y : z);
  }
  BAROCLINE_INLINE T operator[](Axis axis) const {
    return axis == Axis::x ? x : (axis == Axis::y ? y : z);
  }
  BAROCLINE_INLINE Triple operator+(const Triple& other) const {
    return {x + other.x, y + other.y, z + other.z};
  }
  BAROCLINE_INLINE Triple operator*(T factor) const { return {x * factor, y * factor, z * factor}; }
  BAROCLINE_INLINE Triple operator-() const { return *this * -1; }
  BAROCLINE_INLINE Triple operator-(const Triple& other) const { return *this + -other; }
  bool operator==(const Triple&) const = default;
};

inline char get_axis_letter(Axis axis) { return Triple<char>{'x', 'y', 'z'}[axis]; }

/// The index of a cell, or a cell count along each axis.
using Index3 = Triple<int>;

/// The offset of one cell along `axis`.
BAROCLINE_INLINE Index3 make_unit_offset(Axis axis) {
  return {axis == Axis::x ? 1 : 0, axis == Axis::y ? 1 : 0, axis == Axis::z ? 1 : 0};
}

BAROCLINE_INLINE std::int64_t volume(Index3 cells) {
  return std::int64_t{cells.x} * cells.y * cells.z;
}

/// A rectangular range of cells: its first cell, and its extent.
struct Box {
  Index3 start, cells;

  std::size_t size() const { return volume(cells); }
  /// The cell with linear index `index` in the box, with x varying fastest.
  Index3 get_cell(std::int64_t index) const {
    const std::int64_t row = index / cells.x;
    return {start.x + static_cast<int>(index % cells.x), start.y + static_cast<int>(row % cells.y),
            start.z + static_cast<int>(row / cells.y)};
  }
};

/// The linear index of `cell` in an array of extent `cells`; the inverse of `Box::get_cell`.
BAROCLINE_INLINE std::int64_t get_linear_index(Index3 cells, Index3 cell) {
  return cell.x + cells.x * (cell.y + std::int64_t{cells.y} * cell.z);
}

template <std::integral T> BAROCLINE_INLINE T ceil_divide(T count, T size) {
  return (count + size - 1) / size;
}

/// The memory layout of a box of `cells` and its `halo`, with x contiguous. Offsets and pitches are
/// in elements, and offsets are relative to cell (0, 0, 0).
struct Layout {
  Index3 cells;
  Index3 halo;
  std::int64_t row_pitch = 0;
  std::int64_t level_pitch = 0;
  std::int64_t origin = 0; ///< elements stored before cell (0, 0, 0)

  static Layout make_dense(Index3 cells) {
    return {cells, {}, cells.x, std::int64_t{cells.x} * cells.y, 0};
  }

  /// Aligns every row to a cache line, as the schedules require. The row and level pitches are odd
  /// multiples of a cache line, so that the cells of a column map to different cache sets.
  static Layout padded(Index3 cells, Index3 halo, std::size_t element_bytes,
                       std::size_t line_bytes = 64) {
    const auto line_elements = static_cast<std::int64_t>(line_bytes / element_bytes);
    const std::int64_t left_padding =
        ceil_divide<std::int64_t>(halo.x, line_elements) * line_elements;
    const std::int64_t row =
        (ceil_divide(left_padding + cells.x + halo.x, line_elements) | 1) * line_elements;
    const std::int64_t level = row * ((cells.y + 2 * halo.y) | 1);
    return {cells, halo, row, level, left_padding + halo.y * row + halo.z * level};
  }

  std::int64_t size() const { return level_pitch * (cells.z + 2 * halo.z); }

  BAROCLINE_INLINE std::int64_t get_stride(Axis axis) const {
    return Triple<std::int64_t>{1, row_pitch, level_pitch}[axis];
  }

  BAROCLINE_INLINE bool contains(Axis axis, int index) const {
    return index >= -halo[axis] && index < cells[axis] + halo[axis];
  }

  BAROCLINE_INLINE std::int64_t offset(Index3 cell) const {
    assert(contains(Axis::x, cell.x) && contains(Axis::y, cell.y) && contains(Axis::z, cell.z));
    return cell.x + cell.y * row_pitch + cell.z * level_pitch;
  }
};

} // namespace barocline::exec
