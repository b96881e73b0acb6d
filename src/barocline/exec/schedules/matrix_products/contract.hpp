#pragma once
// Batches of double-precision matrix products of unequal sizes. A BLAS could not process both
// hemispheres in one pass over memory.

#include <concepts>
#include <cstdint>

namespace barocline::exec {

/// The schedule of the kernel `Multiply`.
struct MatrixProducts {};

/// How equatorial symmetry is used. The mirror row of a row is `Multiply::mirror` rows after it.
enum class Fold : std::uint8_t {
  none,   ///< C[i] = sum of A[i][k] B[k]
  spread, ///< C[i] = sum of A[k][i] B[k]; in its mirror row, the terms of odd k are negated
  gather, ///< C[i] = sum of A[i][k] (B[k] + mirror row of B[k]), with a minus for odd i
};

struct Product {
  std::int64_t a;            ///< element offset of this product's matrix in A
  std::int64_t b_row, c_row; ///< first rows in B and C
  int rows, depth;           ///< extents of i and k
  int column = 0;            ///< first column in B and C
  int columns = 0;           ///< 0 selects all columns of the batch
};

/// Matrices are row-major. All pitches, `Product::a`, and all column offsets and counts of B and C
/// must be even. A row of A with odd length must be followed by a finite value.
template <Fold fold> struct Multiply {
  using Schedule = MatrixProducts;
  static constexpr Fold fold_kind = fold;
  using Result = void;

  const Product* products; ///< in device memory
  int count;
  int rows, columns; ///< maxima over the products
  const double* a;
  std::int64_t a_pitch;
  const double* b;
  std::int64_t b_pitch;
  double* c;
  std::int64_t c_pitch;
  std::int64_t mirror = 0;
};

/// Only `Multiply` has this schedule.
template <class Kernel>
concept ProductKernel = std::same_as<Kernel, Multiply<Kernel::fold_kind>>;

} // namespace barocline::exec

#if defined(BAROCLINE_TARGET) && defined(__CUDACC__)
#include <barocline/exec/schedules/matrix_products/cuda.cuh>
#elif defined(BAROCLINE_TARGET)
#include <barocline/exec/schedules/matrix_products/cpu.hpp>
#endif
