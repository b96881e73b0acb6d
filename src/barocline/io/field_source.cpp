#include <barocline/io/field_source.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/file_glob.hpp>
#include <barocline/io/input/input_table.hpp>
#include <barocline/io/netcdf/grid_coordinates.hpp>

#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utility>

namespace barocline::io {

using numerics::get_axis_letter;

namespace {

/// Whether the heights are the cell centres, or number the levels.
bool are_grid_levels(const TableAxis& heights, const numerics::BoxGrid& grid) {
  if (std::ssize(heights.nodes) != grid.cells.z) return false;
  std::vector<double> nodes = heights.nodes;
  std::ranges::sort(nodes);
  for (int k = 0; heights.has_coordinate && k < grid.cells.z; ++k)
    if (const double centre = grid.get_centre(Axis::z, k);
        !(std::abs(nodes[k] - centre) <= 1e-6 * centre))
      return false;
  return true;
}

/// Assigns the nodes of an axis, in their order, to the cells of the grid.
void align_with_grid(TableAxis& table_axis, const numerics::BoxGrid& grid, Axis axis) {
  std::vector<double>& nodes = table_axis.nodes;
  const bool is_decreasing = nodes.back() < nodes.front();
  for (int index = 0; index < grid.cells[axis]; ++index)
    nodes[index] = grid.get_centre(axis, index);
  if (is_decreasing) std::ranges::reverse(nodes);
  table_axis.has_coordinate = table_axis.is_grid_aligned = true;
}

/// A truncated header lacks variables, so this check precedes their look-up.
NetcdfFile& require_complete_file(NetcdfFile& file) {
  file.check_not_truncated();
  return file;
}

/// The path of a series' first file.
std::filesystem::path find_first_file(const FileVariable& source) {
  return is_glob_pattern(source.file) ? find_files({source.file}).front()
                                      : std::filesystem::path(source.file);
}

} // namespace

struct FieldSource::GriddedVariable {
  GriddedVariable(const FileVariable& source, const CfOptions& options)
      : file(find_first_file(source), NetcdfFile::Mode::read),
        variable(require_complete_file(file), source.variable, options) {
    variable.orient_upward();
  }

  NetcdfFile file;
  CfVariable variable;
};

std::string describe_position(const numerics::BoxGrid& grid, exec::Index3 cell) {
  std::vector<std::string> parts;
  for (const Axis axis : grid.get_axes())
    parts.push_back(
        fmt::format("{} = {:g} m", get_axis_letter(axis), grid.get_centre(axis, cell[axis])));
  return fmt::format("{}", fmt::join(parts, ", "));
}

FieldSource::FieldSource(FieldInput input, numerics::BoxGrid grid, TimeDependence time_dependence)
    : input_(std::move(input)), grid_(std::move(grid)) {
  if (input_.find_expression() != nullptr) return;
  const TableRequest& request = input_.get_request();
  if (request.is_netcdf() && request.accepts_variable("x")) open_gridded_variable();
  if (variable_) return;
  load_table();
  if (const TableAxis* times = table_->find_axis("t");
      times != nullptr && time_dependence == TimeDependence::rejected && !request.is_initial_value)
    input_.reject(fmt::format("{}: expected a steady field, got {} times", table_->get_data().label,
                              times->nodes.size()));
}

void FieldSource::open_gridded_variable() try {
  const TableRequest& request = input_.get_request();
  const FileVariable& source = *request.find_file();
  const std::string& interpolation = source.options.interpolation;
  if (is_glob_pattern(source.file) ||
      source.options != InputOptions{.interpolation = interpolation})
    return;
  const std::vector<Axis> axes =
      request.accepts_variable("z") ? grid_.get_axes() : std::vector{Axis::x, Axis::y};
  const auto gridded =
      std::make_shared<GriddedVariable>(source, CfOptions{axes, request.applies_metadata});
  CfVariable& variable = gridded->variable;
  const exec::Index3 cells = variable.get_cells();
  if (std::ranges::any_of(axes, [&](Axis axis) { return cells[axis] != grid_.cells[axis]; })) {
    // Only z is interpolated, so this rejects a horizontal mismatch before all values are read.
    for (const Axis axis : {Axis::x, Axis::y})
      if (cells[axis] > 1 && cells[axis] != grid_.cells[axis])
        check_against_grid(variable, grid_, axes);
    return;
  }
  if (!interpolation.empty()) {
    if (variable.get_record_count() > 1 || interpolation != "linear") return;
    if (const std::vector<double> heights = variable.read_coordinate(Axis::z).values;
        heights.size() > 1 && !are_grid_levels({"z", heights}, grid_))
      return;
  }
  check_against_grid(variable, grid_, axes);
  variable.convert_to(request.unit);
  variable_ = gridded;
} catch (const InputError& error) {
  input_.reject(error.what());
}

void FieldSource::load_table() {
  const TableRequest& request = input_.get_request();
  TableData data = read_table_data(request);
  std::vector<Axis> horizontal_axes;
  for (const TableAxis& axis : data.axes)
    if ((axis.variable == "x" || axis.variable == "y") && request.accepts_variable(axis.variable))
      horizontal_axes.insert(horizontal_axes.begin(), axis.variable == "x" ? Axis::x : Axis::y);
  // A map from NetCDF may have any origin, so it must have the grid's columns.
  if (request.is_netcdf() && !horizontal_axes.empty()) try {
      const GriddedVariable gridded(*request.find_file(),
                                    {{Axis::x, Axis::y, Axis::z}, request.applies_metadata});
      check_against_grid(gridded.variable, grid_, horizontal_axes);
    } catch (const InputError& error) {
      input_.reject(error.what());
    }
  for (TableAxis& table_axis : data.axes)
    for (const Axis axis : exec::all_axes)
      if (request.is_netcdf() && table_axis.variable == std::string{get_axis_letter(axis)} &&
          (axis == Axis::z
               ? !request.get_options().surface_altitude && are_grid_levels(table_axis, grid_)
               : std::ranges::contains(horizontal_axes, axis)))
        align_with_grid(table_axis, grid_, axis);
  table_ = std::make_shared<const InputTable>(std::move(data), request);
}

bool FieldSource::is_file() const {
  return variable_ ||
         (table_ && std::ranges::any_of(table_->get_data().axes, &TableAxis::is_grid_aligned));
}

bool FieldSource::varies_along(Axis axis) const {
  const std::string variable{get_axis_letter(axis)};
  if (table_) return table_->find_axis(variable) != nullptr;
  return variable_ || input_.uses_variable(variable);
}

double FieldSource::get_position(Axis axis, int index, double shift) const {
  if (const TableAxis* table_axis =
          table_ ? table_->find_axis(std::string{get_axis_letter(axis)}) : nullptr;
      table_axis != nullptr && table_axis->is_grid_aligned)
    shift = 0;
  if (grid_.is_stretched(axis) && shift != 0) return grid_.get_face(axis, index);
  return grid_.get_centre(axis, index) + shift * grid_.spacing(axis);
}

void FieldSource::sample(const exec::Box& slab, int threads, std::vector<double>& values,
                         exec::Triple<double> shift) const {
  sample_with_missing(slab, threads, values, shift);
  for (std::size_t index = 0; variable_ && index < values.size(); ++index)
    if (std::isnan(values[index])) reject_missing(slab, index);
}

void FieldSource::sample_with_missing(const exec::Box& slab, int threads,
                                      std::vector<double>& values,
                                      exec::Triple<double> shift) const {
  values.resize(slab.size());
  if (table_)
    return sample_table(slab, shift, values,
                        [&](const Expression::Point& point) { return (*table_)(point); });
  if (!variable_) return evaluate_expression(slab, threads, values, shift);
  const CfVariable& variable = variable_->variable;
  variable.read(variable.get_record_count() - 1, slab, values, threads);
  std::ranges::replace_if(values, [](double value) { return std::isinf(value); }, NAN);
}

void FieldSource::reject_missing(const exec::Box& slab, std::size_t index) const {
  reject(slab, index,
         fmt::format("expected a value, but {} has no value",
                     variable_ ? variable_->variable.get_label() : "the input"));
}

void FieldSource::evaluate_expression(const exec::Box& slab, int threads,
                                      std::vector<double>& values,
                                      exec::Triple<double> shift) const {
  const auto get_slab_position = [&](Axis axis, int index) {
    return get_position(axis, slab.start[axis] + index, shift[axis]);
  };
  const exec::Index3 cells = slab.cells;
  std::vector<double> x_positions(cells.x);
  for (int i = 0; i < cells.x; ++i) x_positions[i] = get_slab_position(Axis::x, i);
  // Rows are split into segments, since a slab may be one long row.
  constexpr int max_segment_length = 4096;
  std::size_t first_invalid = values.size();
#pragma omp parallel for collapse(2) num_threads(threads) schedule(static, 1)                      \
    reduction(min : first_invalid)
  for (int row = 0; row < cells.z * cells.y; ++row)
    for (int first = 0; first < cells.x; first += max_segment_length) {
      const std::size_t start = static_cast<std::size_t>(row) * cells.x + first;
      const auto segment =
          std::span(values).subspan(start, std::min(max_segment_length, cells.x - first));
      input_.evaluate_line({.y = get_slab_position(Axis::y, row % cells.y),
                            .z = get_slab_position(Axis::z, row / cells.y)},
                           {{&Expression::Point::x, std::span(x_positions).subspan(first)}},
                           segment);
      const auto invalid =
          std::ranges::find_if(segment, [](double value) { return !std::isfinite(value); });
      if (invalid != segment.end())
        first_invalid = std::min<std::size_t>(first_invalid, start + (invalid - segment.begin()));
    }
  if (first_invalid < values.size())
    reject(slab, first_invalid,
           fmt::format("expected a finite number, got {}", values[first_invalid]));
}

void FieldSource::reject(const exec::Box& slab, std::size_t index, std::string_view problem) const {
  input_.reject(
      fmt::format("{} at {}", problem,
                  describe_position(grid_, slab.get_cell(static_cast<std::int64_t>(index)))));
}

} // namespace barocline::io
