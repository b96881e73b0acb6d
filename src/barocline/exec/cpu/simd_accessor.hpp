#pragma once

#include <barocline/exec/cpu/simd_vector.hpp>
#include <barocline/exec/stencil_accessor.hpp>

namespace barocline::exec::BAROCLINE_TARGET {

/// Prefetches a cache line into the L2 cache. `address` need not be valid.
BAROCLINE_INLINE void prefetch_l2(const void* address) { __builtin_prefetch(address, 0, 2); }

/// One word of flags per SIMD lane.
template <class Real> struct FlagVector {
  using Mask = typename SimdVector<Real>::Mask;
  decltype(Mask::bits) words;

  BAROCLINE_INLINE friend Mask has_bit(const FlagVector& flags, int bit) {
    return {(flags.words & (1 << bit)) == (1 << bit)};
  }
};

/// A `StencilAccessor` for consecutive cells of a row. With `prefetches`, accesses also prefetch
/// later cells, because hardware prefetch stops at page boundaries.
template <class Real, bool prefetches = false> struct SimdAccessor : StencilAccessor<Real> {
  using Value = SimdVector<Real>;
  using Base = StencilAccessor<Real>;

  BAROCLINE_INLINE SimdAccessor shift_by(Index3 shift) const { return {Base::shift_by(shift)}; }

  BAROCLINE_INLINE Value operator()(const Real* field, Index3 shift = {}) const {
    if (shift.x == 0 && shift.y == 0) prefetch_ahead(field + Base::shift_by(shift).offset);
    auto lanes = Value::load(field + Base::shift_by(shift).offset).lanes;
#ifdef __AVX512F__
    // Keeps GCC from reloading the vector at each use; an unaligned load spans two cache lines.
    asm("" : "+v"(lanes));
#endif
    return lanes;
  }

  BAROCLINE_INLINE Value operator()(Input<Real> input, Index3 shift = {}) const {
    return (*this)(input.data, shift);
  }

  BAROCLINE_INLINE FlagVector<Real> operator()(const std::uint32_t* flags,
                                               Index3 shift = {}) const {
    using Words [[gnu::vector_size(Value::width * sizeof(std::int32_t))]] = std::int32_t;
    Words words;
    std::memcpy(&words, flags + Base::shift_by(shift).offset, sizeof words);
    return {__builtin_convertvector(words, decltype(FlagVector<Real>::words))};
  }

  BAROCLINE_INLINE static void prefetch_ahead(const Real* cell) {
    if constexpr (prefetches) prefetch_l2(reinterpret_cast<const std::byte*>(cell) + 2048);
  }

  BAROCLINE_INLINE Value reload(const Real* field) const { return (*this)(field); }

  BAROCLINE_INLINE Value load_pair_value(const Real* field) const {
    const Real* first = field + this->offset / 2;
    return Value::generate([&](int lane) { return first[lane / 2]; });
  }

  BAROCLINE_INLINE void store(Real* field, const Value& value) const {
    prefetch_ahead(field + this->offset);
    value.store_typed(field + this->offset);
  }
};

} // namespace barocline::exec::BAROCLINE_TARGET
