#pragma once
// What the schedules that pass a `StencilAccessor` have in common.

#include <barocline/exec/launch_box.hpp>
#include <barocline/exec/stencil_accessor.hpp>

namespace barocline::exec {

/// The half-open range of z indices [`begin`, `end`).
struct LevelRange {
  int begin = 0, end = 0;

  BAROCLINE_INLINE int count() const { return end - begin; }
};

/// A kernel that visits `levels` of fields with a common `layout`. On the CPU a SIMD vector extends
/// past the end of a row, so stores need a padded layout and may overwrite the upper x halo.
template <class Kernel>
concept StencilKernel =
    std::floating_point<typename Kernel::Real> && requires(const Kernel& kernel) {
      { kernel.layout } -> std::convertible_to<Layout>;
      { kernel.levels } -> std::convertible_to<LevelRange>;
    };

/// A box whose x and y extents are the columns that a launch of `kernel` visits.
template <class Kernel> BAROCLINE_INLINE Box get_column_box(const Kernel& kernel) {
  return clip_to_launch_box(kernel, {{}, kernel.layout.cells});
}

/// The subrange of `levels` that a launch of `kernel` visits.
template <class Kernel>
BAROCLINE_INLINE LevelRange clip_levels(const Kernel& kernel, LevelRange levels) {
  const Box box = clip_to_launch_box(kernel, {{0, 0, levels.begin}, {0, 0, levels.count()}});
  return {box.start.z, box.start.z + box.cells.z};
}

} // namespace barocline::exec
