#pragma once
// Discrete Fourier transforms of a few complex values in registers, with exponent +2 pi i j k / n.

#include <barocline/core/values.hpp>

#include <array>
#include <numbers>

namespace barocline::exec {

template <class Value> struct alignas(2 * sizeof(Value)) Complex {
  Value re, im;

  BAROCLINE_INLINE Complex operator+(const Complex& z) const { return {re + z.re, im + z.im}; }
  BAROCLINE_INLINE Complex operator-(const Complex& z) const { return {re - z.re, im - z.im}; }
  BAROCLINE_INLINE Complex scale_by(const Value& factor) const {
    return {re * factor, im * factor};
  }
  BAROCLINE_INLINE Complex conjugate() const { return {re, -im}; }
  BAROCLINE_INLINE Complex multiply_by_i() const { return {-im, re}; }
  BAROCLINE_INLINE Complex multiply_by(const Complex<double>& z) const {
    return {fma(re, Value(z.re), im * Value(-z.im)), fma(im, Value(z.re), re * Value(z.im))};
  }
  /// Returns this + `factor` * `z`.
  BAROCLINE_INLINE Complex add_scaled(double factor, const Complex& z) const {
    return {fma(z.re, Value(factor), re), fma(z.im, Value(factor), im)};
  }
};

/// z times exp(2 pi i sixteenths / 16).
template <class Value>
BAROCLINE_INLINE Complex<Value> rotate_phase(Complex<Value> z, int sixteenths) {
  constexpr double cosine = 0.92387953251128675613, sine = 0.38268343236508977173;
  if (sixteenths % 4 == 1) z = z.multiply_by({cosine, sine});
  if (sixteenths % 4 == 2) z = (z + z.multiply_by_i()).scale_by(std::numbers::sqrt2 / 2);
  if (sixteenths % 4 == 3) z = z.multiply_by({sine, cosine});
  if ((sixteenths & 4) != 0) z = z.multiply_by_i();
  return (sixteenths & 8) != 0 ? Complex<Value>{-z.re, -z.im} : z;
}

template <int n, class Value>
BAROCLINE_INLINE void apply_butterfly(std::array<Complex<Value>, n>& z);

/// A transform of length a * b from transforms of lengths a and b. For coprime lengths, the
/// Good-Thomas index mapping needs no twiddle factors.
template <int a, int b, class Value>
BAROCLINE_INLINE void apply_composite_butterfly(std::array<Complex<Value>, std::size_t{a} * b>& z) {
  constexpr int n = a * b;
  constexpr bool is_coprime = b % 2 == 1;
  std::array<std::array<Complex<Value>, a>, b> inner;
  BAROCLINE_UNROLL
  for (int j = 0; j < b; ++j) {
    BAROCLINE_UNROLL
    for (int i = 0; i < a; ++i) inner[j][i] = z[(i * b + (is_coprime ? j * a : j)) % n];
    apply_butterfly<a>(inner[j]);
  }
  BAROCLINE_UNROLL
  for (int i = 0; i < a; ++i) {
    std::array<Complex<Value>, b> outer;
    BAROCLINE_UNROLL
    for (int j = 0; j < b; ++j)
      outer[j] = rotate_phase(inner[j][i], is_coprime ? 0 : i * j * (16 / n));
    apply_butterfly<b>(outer);
    BAROCLINE_UNROLL
    for (int k = i; k < n; k += a) z[k] = outer[is_coprime ? k % b : k / a];
  }
}

template <int n, class Value>
BAROCLINE_INLINE void apply_butterfly(std::array<Complex<Value>, n>& z) {
  if constexpr (n == 2) {
    z = {z[0] + z[1], z[0] - z[1]};
  } else if constexpr (n == 3) {
    constexpr double sine = std::numbers::sqrt3 / 2;
    const auto sum = z[1] + z[2], odd_part = (z[1] - z[2]).multiply_by_i(),
               even_part = z[0].add_scaled(-0.5, sum);
    z = {z[0] + sum, even_part.add_scaled(sine, odd_part), even_part.add_scaled(-sine, odd_part)};
  } else if constexpr (n == 5) {
    constexpr double cos1 = 0.30901699437494742410, cos2 = -0.80901699437494742410;
    constexpr double sin1 = 0.95105651629515357212, sin2 = 0.58778525229247312917;
    const auto sum1 = z[1] + z[4], difference1 = (z[1] - z[4]).multiply_by_i();
    const auto sum2 = z[2] + z[3], difference2 = (z[2] - z[3]).multiply_by_i();
    const auto even_part1 = z[0].add_scaled(cos1, sum1).add_scaled(cos2, sum2);
    const auto even_part2 = z[0].add_scaled(cos2, sum1).add_scaled(cos1, sum2);
    const auto odd_part1 = difference1.scale_by(sin1).add_scaled(sin2, difference2);
    const auto odd_part2 = difference1.scale_by(sin2).add_scaled(-sin1, difference2);
    z = {z[0] + sum1 + sum2, even_part1 + odd_part1, even_part2 + odd_part2, even_part2 - odd_part2,
         even_part1 - odd_part1};
  } else {
    constexpr int outer_length = n % 3 == 0 ? 3 : (n == 16 ? 4 : 2);
    apply_composite_butterfly<n / outer_length, outer_length, Value>(z);
  }
}

} // namespace barocline::exec
