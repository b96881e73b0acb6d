#pragma once
// The SIMD loop along x that the stencil schedules share.

#include <barocline/exec/cpu/simd_accessor.hpp>
#include <barocline/exec/stencil_kernel.hpp>

#include <algorithm>

namespace barocline::exec::BAROCLINE_TARGET {

template <class Kernel> std::int64_t count_visited_cells(const Kernel& kernel) {
  const Index3 cells = get_column_box(kernel).cells;
  return volume({cells.x, cells.y, clip_levels(kernel, kernel.levels).count()});
}

/// `get_column_box`, extended downward along x to a SIMD vector boundary. A launch on a box thus
/// loads only vectors that an unrestricted launch loads too.
template <class Kernel> BAROCLINE_INLINE Box get_aligned_box(const Kernel& kernel) {
  return align_box_start(get_column_box(kernel), SimdVector<typename Kernel::Real>::width);
}

/// Calls `visit(site, n)` for vector n of the `cell_count` cells along x that begin at `start`.
template <class Real, bool prefetches = false, class Visit>
BAROCLINE_INLINE void for_each_vector(const Layout& layout, Index3 start, int cell_count,
                                      const Visit& visit) {
  constexpr int width = SimdVector<Real>::width;
  SimdAccessor<Real, prefetches> site{StencilAccessor<Real>::make_at(layout, start)};
  for (int n = 0; n * width < cell_count; ++n, site = site.shift_by({width, 0, 0})) visit(site, n);
}

/// An accessor that stores only the lanes in [`first_lane`, `end_lane`).
template <class Accessor> struct MaskedAccessor : Accessor {
  using Value = typename Accessor::Value;
  int first_lane, end_lane;

  BAROCLINE_INLINE MaskedAccessor shift_by(Index3 shift) const {
    return {Accessor::shift_by(shift), first_lane, end_lane};
  }
  BAROCLINE_INLINE void store(ScalarType<Value>* field, const Value& value) const {
    if (end_lane - first_lane == Value::width) Accessor::store(field, value);
    else
      for (int lane = first_lane; lane < end_lane; ++lane)
        field[this->offset + lane] = value.lanes[lane];
  }
};

/// `site`, which is vector `vector_index` of a row of `get_aligned_box`, with its stores restricted
/// to the launch box if `kernel` has one.
template <class Kernel, class Accessor>
BAROCLINE_INLINE auto mask_stores(const Kernel& kernel, const Accessor& site, int vector_index) {
  if constexpr (HasLaunchBox<Kernel>) {
    constexpr int width = Accessor::Value::width;
    const Box box = get_column_box(kernel);
    const int first = box.start.x % width - vector_index * width;
    return MaskedAccessor<Accessor>{site, std::max(first, 0), std::min(first + box.cells.x, width)};
  } else {
    return site;
  }
}

} // namespace barocline::exec::BAROCLINE_TARGET
