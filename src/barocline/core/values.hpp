#pragma once
// The arithmetic in which kernels are written. A value is a float or double, or on the CPU a
// SimdVector of them. Kernels are compiled without floating-point contraction and call fma()
// explicitly, so a cell's result does not depend on the tile or thread that computes it.

#include <cmath>
#include <concepts>
#include <cstdint>
#include <type_traits>

#ifdef __CUDACC__
#define BAROCLINE_INLINE __host__ __device__ __forceinline__
#define BAROCLINE_LAMBDA
#define BAROCLINE_UNROLL _Pragma("unroll")
#define BAROCLINE_NO_UNROLL _Pragma("unroll 1")
#else
#define BAROCLINE_INLINE [[gnu::always_inline]] inline
/// Forces inlining of a lambda in a kernel; it follows the parameter list.
#define BAROCLINE_LAMBDA __attribute__((always_inline))
#define BAROCLINE_UNROLL _Pragma("GCC unroll 16")
#define BAROCLINE_NO_UNROLL _Pragma("GCC unroll 1")
#endif

namespace barocline::exec {

template <class Value> struct ScalarTraits {
  using Type = typename Value::Scalar;
};
template <std::floating_point Real> struct ScalarTraits<Real> {
  using Type = Real;
};
template <class Value> using ScalarType = typename ScalarTraits<Value>::Type;

/// A floating-point scalar or a SIMD vector of them.
template <class Value>
concept RealValue = std::floating_point<Value> || std::floating_point<typename Value::Scalar>;

/// The unsigned integer with the size of `Real`.
template <std::floating_point Real>
using BitsType = std::conditional_t<sizeof(Real) == sizeof(float), std::uint32_t, std::uint64_t>;

#if defined(__CUDA_ARCH__) || defined(__FMA__) || defined(FP_FAST_FMA)
constexpr bool has_hardware_fma = true;
#else
constexpr bool has_hardware_fma = false;
#endif

/// a * b + c, with a single rounding if `has_hardware_fma`.
template <std::floating_point Real> BAROCLINE_INLINE Real fma(Real a, Real b, Real c) {
  if constexpr (has_hardware_fma) return std::fma(a, b, c);
  else return a * b + c;
}

/// 1 / x with an error of at most 2 ULP, if both are normal numbers.
template <std::floating_point Real> BAROCLINE_INLINE Real reciprocal(Real x) {
#ifdef __CUDA_ARCH__
  // The hardware approximation, refined once for double; a full division branches for subnormals.
  Real estimate;
  if constexpr (sizeof(Real) == sizeof(float)) {
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(x));
    return estimate;
  } else {
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
    const Real error = fma(-x, estimate, Real(1));
    return fma(fma(error, error, error), estimate, estimate);
  }
#else
  return 1 / x;
#endif
}

template <std::floating_point Real> BAROCLINE_INLINE Real sqrt(Real x) { return std::sqrt(x); }
template <std::floating_point Real> BAROCLINE_INLINE Real abs(Real x) { return std::fabs(x); }

/// x, negated if `sign` has its sign bit set.
template <std::floating_point Real> BAROCLINE_INLINE Real multiply_by_sign(Real x, Real sign) {
  using Bits = BitsType<Real>;
  constexpr Bits sign_bit = Bits{1} << (8 * sizeof(Real) - 1);
  return __builtin_bit_cast(Real, __builtin_bit_cast(Bits, x) ^
                                      (__builtin_bit_cast(Bits, sign) & sign_bit));
}

BAROCLINE_INLINE bool any(bool mask) { return mask; }
BAROCLINE_INLINE bool logical_and(bool a, bool b) { return a && b; }

template <std::floating_point Real>
BAROCLINE_INLINE Real select(bool mask, Real if_true, Real if_false) {
  return mask ? if_true : if_false;
}
template <std::floating_point Real> BAROCLINE_INLINE Real min(Real a, Real b) {
  return a < b ? a : b;
}
template <std::floating_point Real> BAROCLINE_INLINE Real max(Real a, Real b) {
  return a > b ? a : b;
}

} // namespace barocline::exec
