#pragma once

#include <barocline/io/input/field_input.hpp>
#include <barocline/numerics/field.hpp>

#include <algorithm>
#include <memory>

namespace barocline::io {

/// Samples a key's value on a Cartesian grid, one slab at a time. It is cheap to copy, and does not
/// refer to the case.
class FieldSource {
public:
  /// Opens and validates any file. A NetCDF variable with the grid's shape is read by slabs, from
  /// its last record. Other data are interpolated, and are uniform along the axes that they lack.
  /// Throws InputError.
  FieldSource(FieldInput input, numerics::BoxGrid grid)
      : FieldSource(std::move(input), std::move(grid), TimeDependence::rejected) {}
  FieldSource(const Case& settings, const std::string& key, numerics::BoxGrid grid)
      : FieldSource(FieldInput(settings, key), std::move(grid)) {}
  /// The values at t = 0 of an input that may depend on time.
  static FieldSource from_initial_time(FieldInput input, numerics::BoxGrid grid) {
    return {std::move(input), std::move(grid), TimeDependence::allowed};
  }

  /// Whether a file gives its values cell by cell, so that it cannot be evaluated between cells.
  bool is_file() const;
  bool is_zero() const { return input_.is_zero(); }
  bool varies_along(exec::Axis axis) const;
  const FieldInput& get_input() const { return input_; }

  /// Sets `values` to those at the cell centres of `slab`, with x fastest. Unless `is_file`, the
  /// points are moved by `shift` cells, which along a stretched axis is 0 or -0.5. Throws
  /// InputError if a value is missing or not finite.
  void sample(const exec::Box& slab, int threads, std::vector<double>& values,
              exec::Triple<double> shift = {}) const;
  /// As `sample`, but with NaN for the missing values of a variable with the grid's shape.
  void sample_with_missing(const exec::Box& slab, int threads, std::vector<double>& values,
                           exec::Triple<double> shift = {}) const;

  /// Throws an InputError for a missing value in cell `index` of `slab`.
  [[noreturn]] void reject_missing(const exec::Box& slab, std::size_t index) const;
  /// Throws InputError("<origin>: <key>: <problem> at <position of cell `index` of `slab`>").
  [[noreturn]] void reject(const exec::Box& slab, std::size_t index,
                           std::string_view problem) const;

private:
  friend class ForcingSource;
  enum class TimeDependence : std::uint8_t { rejected, allowed };
  struct GriddedVariable;

  FieldSource(FieldInput input, numerics::BoxGrid grid, TimeDependence time_dependence);

  /// Sets `variable_` if the file has the grid's shape.
  void open_gridded_variable();
  void load_table();
  double get_position(exec::Axis axis, int index, double shift) const;
  void evaluate_expression(const exec::Box& slab, int threads, std::vector<double>& values,
                           exec::Triple<double> shift) const;

  /// Sets `values` to `evaluate_point(point)`, with one call for each row if x does not matter.
  template <class EvaluatePoint>
  void sample_table(const exec::Box& slab, exec::Triple<double> shift, std::vector<double>& values,
                    const EvaluatePoint& evaluate_point) const {
    using enum exec::Axis;
    const bool varies_along_x = varies_along(x), varies_along_y = varies_along(y);
    values.resize(slab.size());
    for (std::size_t index = 0; index < values.size(); ++index) {
      const exec::Index3 cell = slab.get_cell(static_cast<std::int64_t>(index));
      if (cell.x > slab.start.x && !varies_along_x) values[index] = values[index - 1];
      else if (cell.y > slab.start.y && !varies_along_y)
        values[index] = values[index - slab.cells.x];
      else
        values[index] =
            evaluate_point({get_position(x, cell.x, shift.x), get_position(y, cell.y, shift.y),
                            get_position(z, cell.z, shift.z)});
    }
  }

  FieldInput input_;
  numerics::BoxGrid grid_;
  // Both are null for an expression.
  std::shared_ptr<const GriddedVariable> variable_;
  std::shared_ptr<const InputTable> table_;
};

/// Such as "x = 100 m, z = 50 m".
std::string describe_position(const numerics::BoxGrid& grid, exec::Index3 cell);

} // namespace barocline::io
