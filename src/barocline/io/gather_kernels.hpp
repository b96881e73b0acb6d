#pragma once
// Kernels that copy between a dense array and the list of its active cells. `offsets` has the
// position of each active cell in the dense array.

#include <barocline/exec/schedules/over_items/contract.hpp>

namespace barocline::io {

template <class Real, class Stored> struct GatherActiveCells {
  using Schedule = exec::OverItems;
  using Result = void;

  std::int64_t count;
  const std::int64_t* offsets;
  const Real* dense;
  double scale;
  Stored* list;

  BAROCLINE_INLINE void operator()(std::int64_t n) const {
    list[n] = static_cast<Stored>(scale * dense[offsets[n]]);
  }
};

template <class Real> struct ScatterActiveCells {
  using Schedule = exec::OverItems;
  using Result = void;

  std::int64_t count;
  const std::int64_t* offsets;
  const Real* list;
  Real* dense;

  BAROCLINE_INLINE void operator()(std::int64_t n) const { dense[offsets[n]] = list[n]; }
};

/// Converts the offsets in `local_box` to linear indices in the global grid.
struct ComputeGlobalIndices {
  using Schedule = exec::OverItems;
  using Result = void;

  std::int64_t count;
  const std::int64_t* offsets;
  exec::Box local_box;
  exec::Index3 global_shape;
  std::int64_t* indices;

  BAROCLINE_INLINE void operator()(std::int64_t n) const {
    const exec::Index3 shape = local_box.cells;
    const std::int64_t row = offsets[n] / shape.x;
    const exec::Index3 cell{static_cast<int>(offsets[n] % shape.x), static_cast<int>(row % shape.y),
                            static_cast<int>(row / shape.y)};
    indices[n] = exec::get_linear_index(global_shape, local_box.start + cell);
  }
};

} // namespace barocline::io
