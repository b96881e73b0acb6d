#pragma once
// Kernels for wall values that change in time: coupled boundary conditions and the inner core.

#include <barocline/exec/schedules/over_cells/contract.hpp>
#include <barocline/exec/schedules/over_items/contract.hpp>

#include <array>
#include <cmath>

namespace barocline::shell {

/// Changes the coefficients of boundary functions so that each row meets a set of linear
/// constraints. The change is taken to be linear in time over the past step, so it forces an
/// eigenfunction by its rate times their overlap.
struct EnforceWallConstraints {
  using Schedule = exec::OverItems;
  using Result = void;
  static constexpr int max_count = 16;

  /// A constraint and the boundary function that it determines.
  struct Constraint {
    int unknown, function;
  };

  std::int64_t count; ///< number of rows
  int constraint_count, unknown_count, pitch;
  std::int64_t unknown_stride, decay_stride; ///< between two unknowns
  const Constraint* constraints;
  const int* degrees;     ///< of each row; it indexes the three tables below
  const double* decay;    ///< indexed (unknown, degree, function)
  const double* weights;  ///< of the coefficients, indexed (degree, constraint, unknown, function)
  const double* overlaps; ///< indexed (degree, constraint, function)
  const double* values;   ///< the right-hand sides, indexed (row, constraint); null for zeros
  double* coefficients;
  double dt;

  BAROCLINE_INLINE void operator()(std::int64_t row) const {
    std::array<std::array<double, max_count + 1>, max_count> system; // with the right-hand side
    double* row_coefficients = coefficients + row * pitch;
    const std::int64_t degree = degrees[row];
    for (int i = 0; i < constraint_count; ++i) {
      const double* row_weights = weights + (degree * constraint_count + i) * unknown_count * pitch;
      double residual = values == nullptr ? 0 : values[row * constraint_count + i];
      for (int unknown = 0; unknown < unknown_count; ++unknown)
        for (int n = 0; n < pitch; ++n)
          residual -=
              row_weights[unknown * pitch + n] * row_coefficients[unknown * unknown_stride + n];
      system[i][constraint_count] = residual;
      for (int j = 0; j < constraint_count; ++j) {
        double sum = 0;
        for (int n = 0; n < pitch; ++n)
          sum += row_weights[constraints[j].unknown * pitch + n] * compute_response(degree, j, n);
        system[i][j] = sum;
      }
    }
    const std::array<double, max_count> changes = solve_system(system);
    for (int j = 0; j < constraint_count; ++j)
      for (int n = 0; n < pitch; ++n)
        row_coefficients[constraints[j].unknown * unknown_stride + n] +=
            changes[j] * compute_response(degree, j, n);
  }

private:
  /// The change of coefficient `function` for a unit change of the wall value of `constraint`.
  BAROCLINE_INLINE double compute_response(std::int64_t degree, int constraint,
                                           int function) const {
    if (function == constraints[constraint].function) return 1;
    const double z =
        dt * decay[constraints[constraint].unknown * decay_stride + degree * pitch + function];
    return -overlaps[(degree * constraint_count + constraint) * pitch + function] * (1 + z / 6) /
           (1 + z * (2.0 / 3 + z / 6));
  }

  /// Gauss-Jordan elimination with partial pivoting. A change that the steady problem leaves
  /// undetermined, such as the mean between two prescribed gradients, is zero.
  BAROCLINE_INLINE std::array<double, max_count>
  solve_system(std::array<std::array<double, max_count + 1>, max_count>& system) const {
    std::array<double, max_count> scales{}, changes{};
    std::array<int, max_count> pivots{};
    for (int i = 0; i < constraint_count; ++i)
      for (int j = 0; j < constraint_count; ++j) scales[i] += std::abs(system[i][j]);
    for (int j = 0; j < constraint_count; ++j) {
      double max_size = 1e-11;
      int& pivot = pivots[j] = -1;
      for (int i = 0; i < constraint_count; ++i)
        if (scales[i] > 0 && std::abs(system[i][j]) > max_size * scales[i])
          max_size = std::abs(system[pivot = i][j]) / scales[i];
      if (pivot < 0) continue;
      scales[pivot] = 0; // excludes the row from later searches
      for (int i = 0; i < constraint_count; ++i) {
        const double factor = i == pivot ? 0 : system[i][j] / system[pivot][j];
        for (int k = j; k <= constraint_count; ++k) system[i][k] -= factor * system[pivot][k];
      }
    }
    for (int j = 0; j < constraint_count; ++j)
      if (pivots[j] >= 0) changes[j] = system[pivots[j]][constraint_count] / system[pivots[j]][j];
    return changes;
  }
};

/// Completes the forcing of the rows of the toroidal flow of degree 1, as `InnerCore`
/// describes. There is one work item.
struct UpdateCoreMomentum {
  using Schedule = exec::OverItems;
  using Result = void;

  std::int64_t count;
  int wall_index, row_count, pitch;
  const double* weights; ///< of the coefficients in the momentum; null for a prescribed rotation
  double stiffness;
  double *coefficients, *forcing;
  /// Receives the coefficient of the boundary function, the magnetic torque, and the time
  /// derivative of the momentum.
  double* wall_state;

  BAROCLINE_INLINE void operator()(std::int64_t /*item*/) const {
    wall_state[0] = coefficients[wall_index];
    wall_state[1] = forcing[wall_index];
    for (int row = 0; row < row_count; ++row) {
      forcing[row * pitch + wall_index] = 0;
      if (row > 0 && weights != nullptr) forcing[row * pitch + wall_index + 1] = 0;
    }
    if (weights == nullptr) return;
    double momentum = 0;
    for (int n = 0; n <= wall_index; ++n) momentum += weights[n] * coefficients[n];
    coefficients[wall_index + 1] = momentum;
    forcing[wall_index + 1] -= stiffness * coefficients[wall_index];
    wall_state[2] = forcing[wall_index + 1];
  }
};

/// Adds -i m `angular_velocity` `products` to the forcing of one magnetic potential.
struct AddCoreAdvection {
  using Schedule = exec::OverCells;
  using Result = void;

  exec::Index3 cells; ///< extents: eigenfunctions, modes, 1
  std::int64_t pitch;
  const int* orders;      ///< of each mode
  const double* products; ///< the coefficients times the mass matrix of the core
  double* forcing;
  double angular_velocity;

  BAROCLINE_INLINE void operator()(exec::Index3 cell) const {
    const std::int64_t real = 2 * pitch * cell.y + cell.x, imaginary = real + pitch;
    const double frequency = orders[cell.y] * angular_velocity;
    forcing[real] += frequency * products[imaginary];
    forcing[imaginary] -= frequency * products[real];
  }
};

} // namespace barocline::shell
