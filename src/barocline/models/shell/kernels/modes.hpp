#pragma once
// Kernels on the spectral coefficients and radial profiles of one rank.

#include <barocline/exec/schedules/over_cells/contract.hpp>

#include <array>

namespace barocline::shell {

/// The coefficients a of all unknowns, and the terms of da/dt = -decay a + forcing + source.
struct CoefficientArrays {
  using Schedule = exec::OverCells;
  using Result = void;

  exec::Index3 cells; ///< extents: radial functions, twice the mode count, unknowns
  int degree_count;
  const int* degrees; ///< degree of each mode, relative to the first local degree
  const double *decay, *previous;
  double* next;
  std::array<const double*, 3> forcing;
  const double* const* sources; ///< the constant forcing of each unknown, or null

  BAROCLINE_INLINE double get_decay_rate(exec::Index3 cell) const {
    return decay[cell.x + std::int64_t{cells.x} * (degrees[cell.y / 2] + degree_count * cell.z)];
  }
  BAROCLINE_INLINE double get_source(exec::Index3 cell) const {
    const double* source = sources[cell.z];
    return source == nullptr ? 0 : source[exec::get_linear_index(cells, {cell.x, cell.y, 0})];
  }
};

/// One time step. The decay is implicit, by the two-stage Radau IIA method. The forcing at the
/// stage times dt/3 and dt is extrapolated quadratically from the last three steps, which is stable
/// for waves. For decay * dt >> 1 it blends into linear extrapolation, which triples the stable
/// step of damped Alfven waves.
struct AdvanceCoefficients : CoefficientArrays {
  /// Extrapolation weights, indexed (stage, age of the forcing).
  using Weights = std::array<std::array<double, 3>, 2>;

  double dt;
  Weights linear_weights, quadratic_weights;

  BAROCLINE_INLINE void operator()(exec::Index3 cell) const {
    const std::int64_t n = exec::get_linear_index(cells, cell);
    const double rate = get_decay_rate(cell), z = dt * rate, source = get_source(cell);
    const double final_stage_weight = 0.25 + z * (1.0 / 6), linear_blend = 16 * z * z;
    double tendency =
        (1 + linear_blend) * (0.75 + final_stage_weight) * (source - rate * previous[n]);
    BAROCLINE_UNROLL
    for (int age = 0; age < 3; ++age)
      tendency += forcing[age][n] *
                  (0.75 * (quadratic_weights[0][age] + linear_blend * linear_weights[0][age]) +
                   final_stage_weight *
                       (quadratic_weights[1][age] + linear_blend * linear_weights[1][age]));
    // In increment form, so that a coefficient without decay or forcing stays bitwise constant.
    next[n] =
        previous[n] +
        dt * tendency * exec::reciprocal((1 + linear_blend) * (1 + z * (2.0 / 3 + z * (1.0 / 6))));
  }
};

/// The time derivative of each coefficient of `previous`, which it writes to `next`.
struct ComputeTendency : CoefficientArrays {
  BAROCLINE_INLINE void operator()(exec::Index3 cell) const {
    const std::int64_t n = exec::get_linear_index(cells, cell);
    next[n] = forcing[0][n] + get_source(cell) - get_decay_rate(cell) * previous[n];
  }
};

/// Adds a radial profile times one synthesis slot to one projection slot.
struct AddLinearTerm {
  using Schedule = exec::OverCells;
  using Result = void;

  exec::Index3 cells; ///< extents: radii, twice the mode count, 1
  const double *factors, *source;
  double* target;
  std::int64_t source_pitch, target_pitch;

  BAROCLINE_INLINE void operator()(exec::Index3 cell) const {
    target[cell.y * target_pitch + cell.x] +=
        factors[cell.x] * source[cell.y * source_pitch + cell.x];
  }
};

} // namespace barocline::shell
