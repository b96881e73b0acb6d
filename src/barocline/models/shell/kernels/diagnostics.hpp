#pragma once
// The kernels from which all diagnostics are composed.

#include <barocline/exec/schedules/over_cells/contract.hpp>
#include <barocline/exec/schedules/over_items/contract.hpp>
#include <barocline/exec/schedules/over_rings/contract.hpp>

#include <cmath>

namespace barocline::shell {

/// A device array on (radius, latitude, longitude). A stride of 0 broadcasts it along that axis.
struct BroadcastView {
  const double* values;
  exec::Triple<std::int64_t> strides;

  BAROCLINE_INLINE double load_value(exec::Index3 cell) const {
    return values[cell.x * strides.x + cell.y * strides.y + cell.z * strides.z];
  }
};

/// A pointwise operation on one or two arrays.
struct CombineArrays {
  using Schedule = exec::OverCells;
  using Result = void;
  enum class Operation : std::uint8_t {
    copy,
    add,
    subtract,
    multiply,
    divide,
    square_root,
    absolute
  };

  exec::Index3 cells;
  Operation operation;
  BroadcastView left, right;
  double* result;

  BAROCLINE_INLINE void operator()(exec::Index3 cell) const {
    result[exec::get_linear_index(cells, cell)] =
        apply_operation(left.load_value(cell), right.load_value(cell));
  }

private:
  BAROCLINE_INLINE double apply_operation(double a, double b) const {
    if (operation == Operation::multiply) return a * b;
    if (operation == Operation::add) return a + b;
    if (operation == Operation::subtract) return a - b;
    if (operation == Operation::divide) return a / b;
    if (operation == Operation::square_root) return std::sqrt(a);
    return operation == Operation::absolute ? std::fabs(a) : a;
  }
};

/// Weighted sums along one axis, such as a mean or an interpolation.
struct ContractAxis {
  using Schedule = exec::OverCells;
  using Result = void;

  exec::Index3 cells; ///< of the result
  exec::Axis axis;
  int term_count;
  BroadcastView source;
  const double* weights; ///< indexed (term, index of the result along `axis`)
  double* result;

  BAROCLINE_INLINE void operator()(exec::Index3 cell) const {
    const exec::Index3 step = exec::make_unit_offset(axis), start = cell - step * cell[axis];
    double sum = 0;
    for (int n = 0; n < term_count; ++n)
      sum +=
          weights[std::int64_t{n} * cells[axis] + cell[axis]] * source.load_value(start + step * n);
    result[exec::get_linear_index(cells, cell)] = sum;
  }
};

/// One slot of a device array that is indexed (mode, real or imaginary, slot, radius).
struct SlotView {
  double* values;
  std::int64_t pitch; ///< the distance from a real part to its imaginary part

  BAROCLINE_INLINE double* get_real_part(std::int64_t mode) const {
    return values + 2 * mode * pitch;
  }
};

struct ModeNumbers {
  int degree, order;
};

/// Multiplies each harmonic by a factor of its degree, and differentiates it along phi.
struct ScaleModes {
  using Schedule = exec::OverCells;
  using Result = void;

  exec::Index3 cells; ///< the radius count and the mode count
  const ModeNumbers* modes;
  BroadcastView factors; ///< x is the radius, and y the degree
  int phi_order;
  SlotView profiles;

  BAROCLINE_INLINE void operator()(exec::Index3 cell) const {
    const ModeNumbers mode = modes[cell.y];
    double* value = profiles.get_real_part(cell.y) + cell.x;
    exec::Complex<double> term{value[0], value[profiles.pitch]};
    term = term.scale_by(factors.load_value({cell.x, mode.degree, 0}));
    for (int n = 0; n < phi_order; ++n) term = term.multiply_by_i().scale_by(mode.order);
    value[0] = term.re;
    value[profiles.pitch] = term.im;
  }
};

/// The product of two series, integrated over the unit sphere by Parseval's identity.
struct ModeProduct {
  enum class Form : std::uint8_t {
    scalar,     ///< Re(conj(left) right)
    tangential, ///< the same times l (l + 1), for the potentials of tangent vectors
    phase       ///< Im(conj(left) right)
  };

  SlotView left, right;
  Form form;
  BroadcastView factors; ///< multiply the product; x is the radius, and y the degree
  const double* weights; ///< of the sum over the radii
  bool is_by_order;      ///< whether it is grouped by order instead of degree
};

/// Sums each product over the local modes of each degree or order, at each radius.
struct SumModeProducts {
  using Schedule = exec::OverItems;
  using Result = void;
  /// The radii of one work item. Profiles are padded to a multiple of it.
  static constexpr int width = 2;

  std::int64_t count; ///< the size of `sums`, divided by `width`
  int padded_nr, group_count;
  const ModeProduct* products;
  const ModeNumbers* modes;
  /// The range of each group in `members`, for the degrees and then for the orders.
  const int *group_starts, *members;
  double* sums; ///< indexed (product, group, radius)

  BAROCLINE_INLINE void operator()(std::int64_t item) const {
    const std::int64_t row = item * width / padded_nr;
    const auto radius = static_cast<int>(item * width % padded_nr);
    const ModeProduct product = products[row / group_count];
    const std::int64_t group = row % group_count + (product.is_by_order ? group_count : 0);
    const bool is_phase = product.form == ModeProduct::Form::phase;
    const std::int64_t with_real = is_phase ? product.right.pitch : 0,
                       with_imaginary = product.right.pitch - with_real;
    const double sign = is_phase ? -1 : 1;
    std::array<double, width> totals{};
    for (int n = group_starts[group]; n < group_starts[group + 1]; ++n) {
      const ModeNumbers mode = modes[members[n]];
      const double *left = product.left.get_real_part(members[n]) + radius,
                   *right = product.right.get_real_part(members[n]) + radius;
      const double norm =
          (mode.order == 0 ? 1 : 0.5) *
          (product.form == ModeProduct::Form::tangential ? mode.degree * (mode.degree + 1.0) : 1);
      BAROCLINE_UNROLL
      for (int k = 0; k < width; ++k)
        totals[k] += norm * product.factors.load_value({radius + k, mode.degree, 0}) *
                     (left[k] * right[with_real + k] +
                      sign * left[product.left.pitch + k] * right[with_imaginary + k]);
    }
    BAROCLINE_UNROLL
    for (int k = 0; k < width; ++k) sums[item * width + k] = totals[k];
  }
};

/// Reduces the result of `SumModeProducts` to a spectrum and a radial profile for each product.
struct ReduceModeProducts {
  using Schedule = exec::OverItems;
  using Result = void;

  std::int64_t count; ///< the size of `results`
  int padded_nr, group_count;
  const ModeProduct* products;
  const double* sums;
  double* results; ///< for each product, `group_count` values and then `padded_nr` values

  BAROCLINE_INLINE void operator()(std::int64_t item) const {
    const std::int64_t product = item / (group_count + padded_nr),
                       index = item % (group_count + padded_nr);
    const double *table = sums + product * group_count * padded_nr,
                 *weights = products[product].weights;
    double total = 0;
    if (index < group_count)
      for (int k = 0; k < padded_nr; ++k) total += weights[k] * table[index * padded_nr + k];
    else
      for (std::int64_t group = 0; group < group_count; ++group)
        total += table[group * padded_nr + index - group_count];
    results[item] = total;
  }
};

/// The products in the default statistics that Parseval's identity does not give. Each input is
/// replaced: u_r by u_r u^2, and the tangential components of u and then B by their squares.
struct MultiplyComponents : exec::OnRings {
  int field_count;

  template <class Ring> BAROCLINE_INLINE int get_physics(const Ring& /*ring*/) const { return 0; }

  template <class Point>
  BAROCLINE_INLINE void operator()(int /*unused*/, const Point& point) const {
    const auto u_r = point.get(0), u_theta = point.get(1), u_phi = point.get(2);
    point.set(0, u_r * (u_r * u_r + u_theta * u_theta + u_phi * u_phi));
    for (int n = 1; n < field_count; ++n) point.set(n, point.get(n) * point.get(n));
  }
};

} // namespace barocline::shell
