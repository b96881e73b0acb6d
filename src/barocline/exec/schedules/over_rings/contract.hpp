#pragma once
// Pseudospectral products on circles of latitude. The FFTs are fused with the point physics instead
// of calling a library, so the grid values stay in the cache or in shared memory.

#include <barocline/core/layout.hpp>
#include <barocline/exec/butterflies.hpp>

#include <utility>

namespace barocline::exec {

/// For each of `kernel.rings`: synthesises the inputs from their Fourier series, calls the kernel
/// at every point, and analyses the outputs. The kernel derives from `OnRings`, and provides:
///   get_physics(ring)  the values common to the ring's points. `ring.load_row_value(array)` and
///                      `ring.load_level_value(array)` load from arrays of doubles.
///   (common, point)    returns void, or a value whose maximum is stored in `Rings::maximum_bits`
/// `point.get(n)` reads input n, and `point.set(n, value)` overwrites it with output n.
/// `point.store(grid, value)` writes to an array with dimensions (level, latitude, longitude).
struct OverRings {};

/// A real FFT of 2 * `pair_count` points, computed in place as a complex FFT of length
/// `pair_count`.
struct RingPlan {
  static constexpr int max_passes = 8;
  int pair_count = 0, pass_count = 0;
  std::array<std::uint8_t, max_passes> radices{};
  const Complex<double>* roots = nullptr; ///< exp(i pi k / pairs) for k < 2 * pairs
  const int* permutation = nullptr;       ///< the digit-reversed storage index of each frequency
};
using RingRadices = std::integer_sequence<int, 16, 12, 8, 6, 5, 4, 3, 2>;

/// The parameters common to the rings of all levels at one latitude.
struct RingRow {
  int latitude;
  int orders;      ///< the number of Fourier coefficients
  double cosecant; ///< multiplies the tangential inputs and outputs
  double weight;   ///< multiplies all outputs
};

/// Coefficients X of Re X[0] + 2 Re(X[m] exp(i m phi)), with dimensions (m, row, level, field).
struct RingSeries {
  Complex<double>* terms = nullptr;
  int fields = 0;
  std::uint32_t tangential = 0; ///< bit n is set if field n is a tangential component

  BAROCLINE_INLINE bool is_tangential(int field) const { return (tangential >> field & 1) != 0; }
};

struct Rings {
  /// The CPU reads this many coefficients past the end of the inputs.
  static constexpr int overrun = 4;
  /// On a GPU, a ring larger than this may not fit in shared memory, and then uses `spill`.
  static constexpr std::size_t max_on_chip_bytes = 60 << 10;
  static constexpr int spilled_ring_count = 256;

  RingPlan plan;
  const RingRow* rows = nullptr;
  int row_count = 0, latitudes = 0, first_level = 0, levels = 0;
  RingSeries inputs, outputs;
  int output_orders = 0; ///< upper bound on the coefficients stored per output series
  Complex<double>* spill = nullptr;
  std::uint64_t* maximum_bits = nullptr; ///< the bitwise complement of a non-negative double

  BAROCLINE_INLINE int count() const { return row_count * levels; }
  BAROCLINE_INLINE int get_field_count() const {
    return inputs.fields > outputs.fields ? inputs.fields : outputs.fields;
  }
  /// The element offset of a ring in an array of grid values.
  BAROCLINE_INLINE std::int64_t get_grid_offset(int row, int level) const {
    return (std::int64_t{level} * latitudes + rows[row].latitude) * 2 * plan.pair_count;
  }
  /// Bytes for one field of one ring, with padding against bank and cache-set conflicts.
  static std::size_t get_field_bytes(int pair_count) {
    return (pair_count + 16) * sizeof(Complex<double>);
  }
};

struct OnRings {
  using Schedule = OverRings;
  using Result = void;
  Rings rings{};
};

enum class TransformTarget : std::uint8_t { points, series };

/// A kernel without point physics: it synthesises the inputs into `grids`, or analyses `grids`.
template <TransformTarget target> struct TransformRings : OnRings {
  double* grids;
  std::int64_t grid_pitch;
};

/// `Ring` and `Point` are the back end's argument types.
template <class Kernel, class Ring, class Point>
concept RingKernel = std::derived_from<Kernel, TransformRings<TransformTarget::points>> ||
                     std::derived_from<Kernel, TransformRings<TransformTarget::series>> ||
                     (std::derived_from<Kernel, OnRings> &&
                      requires(const Kernel& kernel, const Ring& ring, const Point& point) {
                        kernel(kernel.get_physics(ring), point);
                      });

} // namespace barocline::exec

#if defined(BAROCLINE_TARGET) && defined(__CUDACC__)
#include <barocline/exec/schedules/over_rings/cuda.cuh>
#elif defined(BAROCLINE_TARGET)
#include <barocline/exec/schedules/over_rings/cpu.hpp>
#endif
