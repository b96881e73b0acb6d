#pragma once
// The kernels of a spherical transform.

#include <barocline/exec/butterflies.hpp>
#include <barocline/exec/schedules/over_cells/contract.hpp>
#include <barocline/exec/schedules/over_items/contract.hpp>
#include <barocline/numerics/spherical/legendre.hpp>
#include <barocline/numerics/spherical/order_partition.hpp>
#include <barocline/numerics/spherical/spectra.hpp>

namespace barocline::numerics {

/// Fills the Legendre table, indexed (order, degree, latitude), for a range of local orders.
struct TabulateLegendre {
  using Schedule = exec::OverItems;
  using Result = void;

  std::int64_t count; ///< order count times `pitch`
  OrderPartition orders;
  int first_order, symmetry, pitch;
  const int* first_rows; ///< first table row of each order, followed by the total row count
  const Colatitude* nodes;
  const LegendreCoefficients* recurrence_coefficients; ///< one per table row
  double* table;

  BAROCLINE_INLINE void operator()(std::int64_t item) const {
    const int order = first_order + static_cast<int>(item / pitch),
              node = static_cast<int>(item % pitch);
    const int first = first_rows[order], end = first_rows[order + 1];
    double* entry = table + std::int64_t{first - first_rows[first_order]} * pitch + node;
    LegendreRecurrence recurrence(nodes[node], orders.get_order_index(order) * symmetry,
                                  recurrence_coefficients[first]);
    for (int row = first; row < end; ++row, entry += pitch) {
      if (row > first) recurrence.advance_degree(recurrence_coefficients[row]);
      *entry = recurrence.get_value().high;
    }
  }
};

/// A row of the Legendre table: one order m and one degree l <= `Sphere::degree` + 1.
struct LegendreRow {
  int previous_mode, mode, next_mode; ///< mode indices of degrees l - 1, l and l + 1, or -1
  int degree, order;
  double coupling_below, coupling_above;
  double inverse_norm; ///< 1 / (l (l + 1)), or 0 for l = 0
};

/// Common base of the two conversion kernels. sin(theta) times a tangential component is a scalar
/// series of one degree higher, so vectors use the scalar Legendre table.
struct ScalarConversion {
  using Schedule = exec::OverItems;
  using Result = void;
  using Term = exec::Complex<double>;

  std::int64_t count; ///< row count times `level_count` times 2^`team_bits`
  int level_count;
  int team_bits; ///< log2 of the work items per level; > 0 coalesces GPU memory accesses
  const LegendreRow* rows;
  Spectra spectra;
  Term* scalars; ///< indexed (row, level, field)

  /// Calls `visit(row, level_coefficients, field, scalar_term)` for each field of work item `item`.
  template <class Visit>
  BAROCLINE_INLINE void for_each_field(std::int64_t item, const Visit& visit) const {
    const auto row_level_index = static_cast<std::uint32_t>(item >> team_bits);
    const LegendreRow row = rows[row_level_index / level_count];
    double* level = spectra.data + row_level_index % level_count;
    Term* terms = scalars + std::int64_t{row_level_index} * spectra.field_count;
    for (int n = static_cast<int>(item) & ((1 << team_bits) - 1); n < spectra.field_count;
         n += 1 << team_bits)
      visit(row, level, spectra.list[n], terms + n);
  }

  BAROCLINE_INLINE std::int64_t get_offset(int mode, int slot) const {
    return (std::int64_t{2} * mode * spectra.slot_count + slot) * spectra.pitch;
  }
  BAROCLINE_INLINE int get_imaginary_offset() const { return spectra.slot_count * spectra.pitch; }
};

/// Converts the coefficients of scalar and vector fields to those of the synthesised scalars.
struct ConvertToScalars : ScalarConversion {
  BAROCLINE_INLINE void operator()(std::int64_t item) const {
    for_each_field(item, [&](const LegendreRow& row, const double* level, Spectra::Field field,
                             Term* scalar) BAROCLINE_LAMBDA {
      const auto read_term = [&](int mode, int slot) BAROCLINE_LAMBDA {
        const std::int64_t offset = get_offset(mode, slot);
        return mode < 0 || slot == Spectra::none
                   ? Term{}
                   : Term{level[offset], level[offset + get_imaginary_offset()]};
      };
      const double l = row.degree, m = row.order;
      // A scalar has no toroidal slot, so its neighbouring degrees read as zero.
      const bool is_theta = field.component == Component::theta;
      const int differentiated_slot = is_theta ? field.slot : field.toroidal;
      Term term = read_term(row.mode, is_theta ? field.toroidal : field.slot);
      const Term sine_times_derivative =
          read_term(row.previous_mode, differentiated_slot)
              .scale_by((l - 1) * row.coupling_below)
              .add_scaled(-(l + 2) * row.coupling_above,
                          read_term(row.next_mode, differentiated_slot));
      if (field.component != Component::scalar)
        term =
            term.multiply_by_i().scale_by(m).add_scaled(is_theta ? 1 : -1, sine_times_derivative);
      if (field.derivative == Derivative::by_longitude) term = term.multiply_by_i().scale_by(m);
      if (field.derivative == Derivative::laplacian) term = term.scale_by(-l * (l + 1));
      *scalar = row.order == 0 ? Term{term.re, 0} : term.scale_by(0.5);
    });
  }
};

/// The inverse of `ConvertToScalars`. Each theta component must be followed by its phi component;
/// they produce the spheroidal and the toroidal coefficient, respectively.
struct ConvertFromScalars : ScalarConversion {
  BAROCLINE_INLINE void operator()(std::int64_t item) const {
    for_each_field(item, [&](const LegendreRow& row, double* level, Spectra::Field field,
                             const Term* scalar) BAROCLINE_LAMBDA {
      const int sign = field.component == Component::phi ? -1 : 1;
      const int slot = sign < 0 ? field.toroidal : field.slot;
      if (row.mode < 0 || slot == Spectra::none) return;
      const bool is_tangential = field.component != Component::scalar;
      Term term = scalar[is_tangential ? sign : 0];
      if (is_tangential) {
        const double l = row.degree;
        const std::ptrdiff_t degree_stride = std::ptrdiff_t{level_count} * spectra.field_count;
        const Term previous_term = row.previous_mode < 0 ? Term{} : scalar[-degree_stride];
        const Term derivative_projection =
            scalar[degree_stride]
                .scale_by(l * row.coupling_above)
                .add_scaled(-(l + 1) * row.coupling_below, previous_term);
        term = term.multiply_by_i()
                   .scale_by(-row.order)
                   .add_scaled(sign, derivative_projection)
                   .scale_by(row.inverse_norm);
      }
      level[get_offset(row.mode, slot)] = row.order == 0 ? term.re / 2 : term.re;
      level[get_offset(row.mode, slot) + get_imaginary_offset()] = term.im;
    });
  }
};

/// Packs the listed rows of an array consecutively into a message, or unpacks them.
struct PackRows {
  using Schedule = exec::OverCells;
  using Result = void;
  using Term = exec::Complex<double>;

  exec::Index3 cells; ///< the row length and the number of listed rows
  const int* array_rows;
  Term *array, *message;
  bool is_unpacking;

  BAROCLINE_INLINE void operator()(exec::Index3 cell) const {
    Term* array_row = array + std::int64_t{array_rows[cell.y]} * cells.x;
    Term* message_row = message + std::int64_t{cell.y} * cells.x;
    (is_unpacking ? array_row : message_row)[cell.x] =
        (is_unpacking ? message_row : array_row)[cell.x];
  }
};

/// Copies a matrix between two strided layouts. Strides are in elements.
struct CopyStridedMatrix {
  using Schedule = exec::OverCells;
  using Result = void;
  using Strides = std::array<std::int64_t, 2>;

  exec::Index3 cells;
  const double* source;
  Strides source_strides;
  double* destination;
  Strides destination_strides;

  BAROCLINE_INLINE void operator()(exec::Index3 cell) const {
    destination[cell.x * destination_strides[0] + cell.y * destination_strides[1]] =
        source[cell.x * source_strides[0] + cell.y * source_strides[1]];
  }
};

} // namespace barocline::numerics
