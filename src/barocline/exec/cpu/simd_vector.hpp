#pragma once
// One SIMD register of reals, with the operations of core/values.hpp. Each target has its own
// namespace, so that the linker never mixes code for different instruction sets.

#include <barocline/core/values.hpp>

#include <array>
#include <cstring>
#include <type_traits>
#include <utility>

#ifdef __SSE2__
#include <immintrin.h>
#endif

namespace barocline::exec::BAROCLINE_TARGET {

#if defined(__AVX512F__)
inline constexpr int vector_bytes = 64;
#define BAROCLINE_X86(name) _mm512_##name
#elif defined(__AVX2__) && defined(__FMA__)
inline constexpr int vector_bytes = 32;
#define BAROCLINE_X86(name) _mm256_##name
#else
inline constexpr int vector_bytes = 16;
#endif

using FloatVector [[gnu::vector_size(vector_bytes)]] = float;
using DoubleVector [[gnu::vector_size(vector_bytes)]] = double;
using FloatBitsVector [[gnu::vector_size(vector_bytes)]] = std::uint32_t;
using DoubleBitsVector [[gnu::vector_size(vector_bytes)]] = std::uint64_t;

template <class Real> struct SimdVector {
  using Scalar = Real;
  static constexpr int width = vector_bytes / sizeof(Real);
  static constexpr bool is_double = std::is_same_v<Real, double>;
  using Vector = std::conditional_t<is_double, DoubleVector, FloatVector>;
  using BitsVector = std::conditional_t<is_double, DoubleBitsVector, FloatBitsVector>;

  struct Mask {
    decltype(Vector{} < Vector{}) bits;

    BAROCLINE_INLINE friend Mask operator!(Mask a) { return {~a.bits}; }
    BAROCLINE_INLINE friend Mask logical_and(Mask a, Mask b) { return {a.bits & b.bits}; }
    BAROCLINE_INLINE friend bool any(Mask mask) {
#if defined(__AVX512F__)
      return _mm512_movepi32_mask(__m512i(mask.bits)) != 0;
#elif defined(BAROCLINE_X86)
      return _mm256_movemask_ps(__m256(mask.bits)) != 0;
#else
      bool is_any_set = false;
      for (int lane = 0; lane < width; ++lane) is_any_set |= mask.bits[lane] != 0;
      return is_any_set;
#endif
    }
  };

  Vector lanes;

  // GCC copies arrays of trivially copyable vectors through the stack, in two halves.
  // NOLINTBEGIN(modernize-use-equals-default, bugprone-unhandled-self-assignment)
  BAROCLINE_INLINE SimdVector(const SimdVector& other) : lanes(other.lanes) {}
  BAROCLINE_INLINE SimdVector& operator=(const SimdVector& other) {
    lanes = other.lanes;
    return *this;
  }
  // NOLINTEND(modernize-use-equals-default, bugprone-unhandled-self-assignment)
  SimdVector() = default;
  // NOLINTBEGIN(google-explicit-constructor): a scalar is broadcast to every lane
  BAROCLINE_INLINE SimdVector(Real value) : lanes(value - Vector{}) {}
  BAROCLINE_INLINE SimdVector(Vector vector) : lanes(vector) {}
  // NOLINTEND(google-explicit-constructor)

  BAROCLINE_INLINE static SimdVector load(const Real* source) {
    Vector vector;
    std::memcpy(&vector, source, sizeof vector);
    return vector;
  }
  BAROCLINE_INLINE void store(Real* destination) const {
    std::memcpy(destination, &lanes, sizeof lanes);
  }
  /// Unlike the memcpy of `store`, it aliases only `Real`, so indices and pointers stay in
  /// registers.
  BAROCLINE_INLINE void store_typed(Real* destination) const {
    using Unaligned [[gnu::vector_size(vector_bytes), gnu::aligned(sizeof(Real))]] = Real;
    *reinterpret_cast<Unaligned*>(destination) = lanes;
  }

  template <class LaneValue> BAROCLINE_INLINE static SimdVector generate(const LaneValue& value) {
    return [&]<int... lane>(std::integer_sequence<int, lane...>) {
      return SimdVector(Vector{value(lane)...});
    }(std::make_integer_sequence<int, width>{});
  }

  BAROCLINE_INLINE friend SimdVector operator-(SimdVector a) { return -a.lanes; }
  BAROCLINE_INLINE friend SimdVector operator+(SimdVector a, SimdVector b) {
    return a.lanes + b.lanes;
  }
  BAROCLINE_INLINE friend SimdVector operator-(SimdVector a, SimdVector b) {
    return a.lanes - b.lanes;
  }
  BAROCLINE_INLINE friend SimdVector operator*(SimdVector a, SimdVector b) {
    return a.lanes * b.lanes;
  }
  BAROCLINE_INLINE friend SimdVector operator/(SimdVector a, SimdVector b) {
    return a.lanes / b.lanes;
  }
  BAROCLINE_INLINE friend Mask operator<(SimdVector a, SimdVector b) { return {a.lanes < b.lanes}; }
  BAROCLINE_INLINE friend Mask operator<=(SimdVector a, SimdVector b) {
    return {a.lanes <= b.lanes};
  }
  BAROCLINE_INLINE friend Mask operator==(SimdVector a, SimdVector b) {
    return {a.lanes == b.lanes};
  }
  BAROCLINE_INLINE friend Mask operator>(SimdVector a, SimdVector b) { return {a.lanes > b.lanes}; }
  BAROCLINE_INLINE friend SimdVector reciprocal(SimdVector a) { return Real(1) / a.lanes; }
  BAROCLINE_INLINE friend SimdVector min(SimdVector a, SimdVector b) {
    return a.lanes < b.lanes ? a.lanes : b.lanes;
  }
  BAROCLINE_INLINE friend SimdVector max(SimdVector a, SimdVector b) {
    return a.lanes > b.lanes ? a.lanes : b.lanes;
  }
  BAROCLINE_INLINE friend SimdVector select(Mask mask, SimdVector if_true, SimdVector if_false) {
    return mask.bits ? if_true.lanes : if_false.lanes;
  }
  BAROCLINE_INLINE friend SimdVector abs(SimdVector a) {
    using Bits = decltype(Mask::bits);
    return Vector(Bits(a.lanes) & ~Bits(-Vector{}));
  }

  BAROCLINE_INLINE friend SimdVector multiply_by_sign(SimdVector a, SimdVector sign) {
    using Bits = decltype(Mask::bits);
    return Vector(Bits(a.lanes) ^ (Bits(sign.lanes) & Bits(-Vector{})));
  }

  BAROCLINE_INLINE friend SimdVector fma(SimdVector a, SimdVector b, SimdVector c) {
#ifdef BAROCLINE_X86
    if constexpr (is_double) return Vector(BAROCLINE_X86(fmadd_pd)(a.lanes, b.lanes, c.lanes));
    else return Vector(BAROCLINE_X86(fmadd_ps)(a.lanes, b.lanes, c.lanes));
#else
    return generate([&](int n) { return exec::fma<Real>(a.lanes[n], b.lanes[n], c.lanes[n]); });
#endif
  }

  BAROCLINE_INLINE friend SimdVector sqrt(SimdVector a) {
#ifdef BAROCLINE_X86
    if constexpr (is_double) return Vector(BAROCLINE_X86(sqrt_pd)(a.lanes));
    else return Vector(BAROCLINE_X86(sqrt_ps)(a.lanes));
#else
    return generate([&](int lane) { return std::sqrt(a.lanes[lane]); });
#endif
  }
};

#undef BAROCLINE_X86

/// Transposes a square matrix of lanes by swapping off-diagonal blocks of doubling size.
template <int block = 1, class Real>
BAROCLINE_INLINE void transpose(std::array<SimdVector<Real>, SimdVector<Real>::width>& rows) {
  constexpr int width = SimdVector<Real>::width;
  if constexpr (block < width) {
    BAROCLINE_UNROLL
    for (int row = 0; row < width; ++row) {
      if ((row & block) != 0) continue;
      const auto a = rows[row].lanes;
      const auto b = rows[row + block].lanes;
      [&]<int... n>(std::integer_sequence<int, n...>) {
        rows[row] = __builtin_shufflevector(a, b, ((n & block) != 0 ? width + n - block : n)...);
        rows[row + block] =
            __builtin_shufflevector(a, b, ((n & block) != 0 ? width + n : n + block)...);
      }(std::make_integer_sequence<int, width>{});
    }
    transpose<2 * block, Real>(rows);
  }
}

} // namespace barocline::exec::BAROCLINE_TARGET
