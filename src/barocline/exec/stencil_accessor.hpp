#pragma once

#include <barocline/core/layout.hpp>

namespace barocline::exec {

/// A field that is the kernel's input number `slot`, which a schedule may stage in faster memory.
template <class Real> struct Input {
  const Real* data;
  int slot;
};

/// Loads and stores at one cell and its neighbours, in fields that share a layout. The CPU
/// schedules pass a `SimdAccessor`, which has the same members for consecutive cells of a row.
template <class Real> struct StencilAccessor {
  using Value = Real;

  std::int64_t offset;
  std::int64_t row_pitch, level_pitch;
  int level;

  BAROCLINE_INLINE static StencilAccessor make_at(const Layout& layout, Index3 cell) {
    return {layout.offset(cell), layout.row_pitch, layout.level_pitch, cell.z};
  }

  BAROCLINE_INLINE StencilAccessor shift_by(Index3 shift) const {
    return {offset + shift.x + shift.y * row_pitch + shift.z * level_pitch, row_pitch, level_pitch,
            level + shift.z};
  }

  /// Loads `field` at the cell plus `shift`. No thread may write that value during the launch.
  template <class T> BAROCLINE_INLINE T operator()(const T* field, Index3 shift = {}) const {
#ifdef __CUDA_ARCH__
    return __ldg(field + shift_by(shift).offset);
#else
    return field[shift_by(shift).offset];
#endif
  }

  BAROCLINE_INLINE Real operator()(Input<Real> input, Index3 shift = {}) const {
    return (*this)(input.data, shift);
  }

  /// Loads a value that this thread may have written during the launch.
  BAROCLINE_INLINE Real reload(const Real* field) const { return field[offset]; }

  /// Loads from a field with half the pitches, which has one value for every two cells along x.
  BAROCLINE_INLINE Real load_pair_value(const Real* field) const { return field[offset / 2]; }

  BAROCLINE_INLINE void store(Real* field, Real value) const { field[offset] = value; }
};

/// Tests bit number `bit` of `flags`.
BAROCLINE_INLINE bool has_bit(std::uint32_t flags, int bit) { return (flags >> bit & 1U) != 0; }

} // namespace barocline::exec
