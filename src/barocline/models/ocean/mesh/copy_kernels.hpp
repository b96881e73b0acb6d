#pragma once
// Kernels that copy between wet-cell arrays, message buffers and dense arrays.

#include <barocline/exec/schedules/over_cells/contract.hpp>
#include <barocline/exec/schedules/over_items/contract.hpp>
#include <barocline/models/ocean/mesh/column_segment.hpp>
#include <barocline/models/ocean/tracer_state.hpp>

#include <cstring>
#include <limits>

namespace barocline::ocean {

/// Gathers or scatters all values of a list of cells. A null index list means 0, 1, 2, ...
template <class T> struct CopyCells {
  using Schedule = exec::OverItems;
  using Result = void;

  std::int64_t count; ///< cell count times values per cell
  Tracers<T> from;
  const int* from_cells;
  Tracers<T> to;
  const int* to_cells;

  BAROCLINE_INLINE void operator()(std::int64_t item) const {
    const std::int64_t n = item / from.count;
    const auto value = static_cast<int>(item - n * from.count);
    to(to_cells != nullptr ? to_cells[n] : n, value) =
        from(from_cells != nullptr ? from_cells[n] : n, value);
  }
};

/// Like `CopyCells` for whole chunks, whose values are contiguous. The lists have their first
/// cells.
template <class T> struct CopyChunks {
  using Schedule = exec::OverItems;
  using Result = void;

  std::int64_t count;
  Tracers<T> from;
  const int* from_cells;
  Tracers<T> to;
  const int* to_cells;

  BAROCLINE_INLINE void operator()(std::int64_t n) const {
    memcpy(&to(to_cells != nullptr ? to_cells[n] : n * to.chunk),
           &from(from_cells != nullptr ? from_cells[n] : n * from.chunk),
           sizeof(T) * from.count * from.chunk);
  }
};

/// Copies between wet-cell storage and a dense array of the subdomain, in which land is NaN.
template <class T> struct ConvertDenseField {
  using Schedule = exec::OverCells;
  using Result = void;

  exec::Index3 cells;
  const ColumnSegment* columns; ///< for each column of the subdomain
  Tracers<T> wet;
  T* dense;
  bool packs;               ///< copies from `dense` to `wet`, instead of the reverse
  Tracers<T> residuals;     ///< if not null, zeroed where packing changes a value
  const std::int8_t* signs; ///< if not null, a factor for each column in unpacking

  BAROCLINE_INLINE void operator()(exec::Index3 position) const {
    const std::int64_t column_index = position.x + std::int64_t{cells.x} * position.y;
    const ColumnSegment& column = columns[column_index];
    const int level = position.z - column.top_level;
    const bool is_wet = level >= 0 && level < column.level_count;
    T& value = dense[exec::get_linear_index(cells, position)];
    const int cell = column.first_cell + level;
    if (!packs) {
      const T sign = signs != nullptr ? signs[column_index] : 1;
      value = is_wet ? sign * wet(cell) : std::numeric_limits<T>::quiet_NaN();
    } else if (is_wet) {
      if (residuals.data != nullptr && wet(cell) != value) residuals(cell) = 0;
      wet(cell) = value;
    }
  }
};

} // namespace barocline::ocean
