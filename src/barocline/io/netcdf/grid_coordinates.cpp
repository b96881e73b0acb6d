#include <barocline/io/netcdf/grid_coordinates.hpp>

#include <barocline/core/errors.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <ranges>

namespace barocline::io {
namespace {

using exec::Axis;

/// Whether coordinates, in units of `scale` metres, lie in their cells, or else are the cell
/// centres with another horizontal origin.
bool matches_grid(const CfCoordinate& coordinate, double scale, const numerics::BoxGrid& grid,
                  Axis axis) {
  const std::vector<double>& values = coordinate.values;
  // Depths and negative heights are measured from the top of the domain.
  const bool is_depth = coordinate.is_depth.value_or(false);
  const double origin = is_depth || (axis == Axis::z && values.front() < 0) ? grid.size.z : 0;
  bool is_inside = true;
  bool is_translated = axis != Axis::z;
  for (int index = 0; index < std::ssize(values); ++index) {
    const double position = origin + (is_depth ? -scale : scale) * values[index];
    // The second term is the rounding of single precision.
    const double tolerance = 0.05 * (grid.get_face(axis, index + 1) - grid.get_face(axis, index)) +
                             2e-7 * std::abs(scale * values[index]);
    is_inside = is_inside && position >= grid.get_face(axis, index) - tolerance &&
                position <= grid.get_face(axis, index + 1) + tolerance;
    is_translated = is_translated && std::abs(position - scale * values.front() -
                                              grid.get_face(axis, index)) <= tolerance;
  }
  return is_inside || is_translated;
}

void check_coordinate(const CfVariable& variable, const numerics::BoxGrid& grid, Axis axis) {
  const CfCoordinate coordinate = variable.read_coordinate(axis);
  const bool is_unitless = is_unspecified_unit(coordinate.units);
  if (coordinate.values.empty() || coordinate.is_index() || !(coordinate.is_length || is_unitless))
    return;
  if (matches_grid(coordinate, 1, grid, axis) ||
      (is_unitless && matches_grid(coordinate, 1000, grid, axis)))
    return;
  throw InputError(fmt::format(
      "{}: expected {} to match the grid, whose cell centres run from {:g} to {:g} m along {}, got "
      "{:g} to {:g}{}",
      variable.get_label(), coordinate.name, grid.get_centre(axis, 0),
      grid.get_centre(axis, grid.cells[axis] - 1), exec::get_axis_letter(axis),
      coordinate.values.front(), coordinate.values.back(), coordinate.is_length ? " m" : ""));
}

} // namespace

void check_against_grid(const CfVariable& variable, const numerics::BoxGrid& grid,
                        const std::vector<Axis>& axes) {
  const auto describe_axis = [&](Axis axis) {
    return fmt::format("{} = {}", exec::get_axis_letter(axis), grid.cells[axis]);
  };
  for (const Axis axis : axes)
    if (variable.get_cells()[axis] != grid.cells[axis])
      throw InputError(fmt::format(
          "{0}: expected the grid's shape ({2}), got {1}", variable.get_label(),
          describe_dimensions(variable.get_file(), variable.get_id()),
          fmt::join(axes | std::views::reverse | std::views::transform(describe_axis), ", ")));
  for (const Axis axis : axes) check_coordinate(variable, grid, axis);
}

} // namespace barocline::io
