#pragma once

#include <barocline/exec/cpu/simd_accessor.hpp>
#include <barocline/exec/ragged_columns.hpp>

namespace barocline::exec::BAROCLINE_TARGET {

/// Accesses the cells of one slot, shifted down by `shift` levels.
template <class Real, int shift = 0> struct RaggedAccessor {
  using Value = SimdVector<Real>;
  static constexpr int width = Value::width;

  const RaggedColumns& columns;
  int cell;
  bool prefetches = false; ///< set for the visited slot, whose loads prefetch the following slots

  template <Axis axis, int distance> BAROCLINE_INLINE auto shift_by() const {
    if constexpr (axis == Axis::z) {
      return RaggedAccessor<Real, shift + distance>{columns, cell};
    } else {
      static_assert(shift == 0 && (distance == 1 || distance == -1));
      const NeighbourLinks& links = columns.links[static_cast<unsigned>(cell) / width];
      if constexpr (axis == Axis::x)
        return RaggedAccessor{columns, distance < 0 ? links.west : links.east};
      else return RaggedAccessor{columns, distance < 0 ? links.south : links.north};
    }
  }

  BAROCLINE_INLINE Value operator()(const Real* field) const {
    if (prefetches) prefetch_ahead(field);
    return Value::load(field + cell + shift);
  }
  BAROCLINE_INLINE Value operator()(const Tracers<Real>& tracers, int n) const {
    if constexpr (shift == 0) {
      // Hardware prefetch stops at page boundaries, and the tracers of a slot fill about one page.
      if (prefetches)
        prefetch_l2(get_address(tracers, n) + std::max(2 * tracers.stored, 16) * width);
      return Value::load(get_address(tracers, n));
    } else {
      constexpr int first_lane = shift < 0 ? width + shift : shift;
      const Real* upper = get_address(tracers, n) - (shift < 0 ? tracers.stored * width : 0);
      return [&]<int... lane>(std::integer_sequence<int, lane...>) BAROCLINE_LAMBDA {
        return Value(__builtin_shufflevector(Value::load(upper).lanes,
                                             Value::load(upper + tracers.stored * width).lanes,
                                             (first_lane + lane)...));
      }(std::make_integer_sequence<int, width>{});
    }
  }
  BAROCLINE_INLINE Value load_column_value(const Real* field) const {
    return field[columns.slot_columns[static_cast<unsigned>(cell) / width]];
  }
  BAROCLINE_INLINE void store(Real* field, const Value& value) const {
    prefetch_ahead(field);
    value.store_typed(field + cell);
  }
  BAROCLINE_INLINE void prefetch_ahead(const Real* field) const {
    prefetch_l2(field + cell + 16 * width);
  }

  BAROCLINE_INLINE Real* get_address(const Tracers<Real>& tracers, int n) const {
    return tracers.data + std::int64_t{cell} * tracers.stored + std::int64_t{n} * width;
  }
};

} // namespace barocline::exec::BAROCLINE_TARGET
