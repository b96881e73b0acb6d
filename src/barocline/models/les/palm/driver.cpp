#include <barocline/models/les/palm/driver.hpp>

#include <barocline/config/namelist.hpp>
#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>
#include <barocline/core/text_blocks.hpp>
#include <barocline/io/netcdf/cf_variable.hpp>

#include <algorithm>
#include <fmt/ranges.h>
#include <utility>

namespace barocline::les::palm {

using exec::Axis, exec::Index3;

StaticDriver::StaticDriver(const std::filesystem::path& path, const numerics::BoxGrid& grid)
    : file_(path, io::NetcdfFile::Mode::read), path_(path.string()), grid_(grid) {
  file_.check_not_truncated();
}

bool StaticDriver::has_topography() const {
  return has_variable("zt") || has_variable("buildings_2d") || has_variable("buildings_3d");
}

bool StaticDriver::is_resampled(const std::string& name) const {
  const Index3 cells = open_variable(name, name == "buildings_3d").get_cells();
  return cells.x != grid_.cells.x || cells.y != grid_.cells.y;
}

io::CfVariable StaticDriver::open_variable(const std::string& name, bool has_levels) const {
  io::CfOptions options{.axes = {Axis::x, Axis::y}};
  if (has_levels) options.axes.push_back(Axis::z);
  io::CfVariable variable(file_, name, options);
  if (variable.get_record_count() != 1)
    throw InputError(fmt::format("{}: expected the dimensions ({}y, x), got {}",
                                 variable.get_label(), has_levels ? "z, " : "",
                                 io::describe_dimensions(file_, variable.get_id())));
  variable.orient_upward();
  const Index3 cells = variable.get_cells();
  for (const Axis axis : {Axis::x, Axis::y}) {
    const char letter = exec::get_axis_letter(axis);
    const std::vector<double> points = variable.read_coordinate(axis).values;
    if (points.empty() && cells[axis] > 1 && has_variable({letter}) &&
        std::ranges::any_of(file_.decode_all(file_.get_variable_id({letter})),
                            [](double point) { return !std::isfinite(point); }))
      throw InputError(fmt::format(
          "{} in {}: expected finite coordinates, got points without a value", letter, path_));
    if (points.size() < 2) {
      if (cells[axis] == grid_.cells[axis]) continue;
      throw InputError(fmt::format("{}: expected {} x {} cells as in the grid, got {} x {}",
                                   variable.get_label(), grid_.cells.x, grid_.cells.y, cells.x,
                                   cells.y));
    }
    const double length = (points.back() - points.front()) * cells[axis] / (cells[axis] - 1);
    if (!(std::abs(length - grid_.size[axis]) <= 1e-3 * grid_.size[axis]))
      throw InputError(fmt::format("{}: expected the domain length of {:g} m along {}, got {:g} m",
                                   path_, grid_.size[axis], letter, length));
  }
  if (exec::volume({cells.x, cells.y, 1}) > 1 << 30)
    throw InputError(fmt::format("{}: expected at most 2^30 cells per level, got {} x {}",
                                 variable.get_label(), cells.x, cells.y));
  return variable;
}

void StaticDriver::check_has_values(const io::CfVariable& variable, int level) const {
  // A plane may consist entirely of a declared fill value, as in a district without buildings.
  if (file_.has_attribute(variable.get_id(), "_FillValue") ||
      file_.has_attribute(variable.get_id(), "missing_value"))
    return;
  std::vector<double> stored;
  for (exec::Box band : numerics::split_into_bands(variable.get_cells())) {
    band.start.z = level;
    variable.read(0, band, stored);
    if (!std::ranges::all_of(stored, [](double value) { return std::isnan(value); })) return;
  }
  throw InputError(variable.get_label() +
                   ": expected values or a _FillValue attribute, got only NaN or unwritten data");
}

std::vector<double> StaticDriver::read_plane(const io::CfVariable& variable, int level,
                                             const exec::Box& columns) const {
  const Index3 cells = variable.get_cells();
  const auto find_nearest = [&](std::int64_t index, Axis axis) {
    return static_cast<int>((2 * index + 1) * cells[axis] / (2 * std::int64_t{grid_.cells[axis]}));
  };
  const Index3 end = columns.start + columns.cells;
  exec::Box box{{0, 0, level}, {1, 1, 1}};
  for (const Axis axis : {Axis::x, Axis::y}) {
    box.start[axis] = find_nearest(columns.start[axis], axis);
    box.cells[axis] = find_nearest(end[axis] - 1, axis) + 1 - box.start[axis];
  }
  std::vector<double> stored;
  variable.read(0, box, stored);
  if (std::ranges::all_of(stored, [](double value) { return std::isnan(value); }))
    check_has_values(variable, level);
  std::vector<double> values;
  for (int j = columns.start.y; j < end.y; ++j)
    for (int i = columns.start.x; i < end.x; ++i) {
      const Index3 nearest{find_nearest(i, Axis::x), find_nearest(j, Axis::y), level};
      values.push_back(stored[exec::get_linear_index(box.cells, nearest - box.start)]);
      if (std::isinf(values.back()))
        throw InputError(
            fmt::format("{}: expected finite values, got one that is infinite at i = {}, j = {}",
                        variable.get_label(), i, j));
    }
  return values;
}

std::vector<double> StaticDriver::read_map(const std::string& name, const exec::Box& columns,
                                           const char* unit) const {
  if (!has_variable(name)) return {};
  io::CfVariable variable = open_variable(name, false);
  if (unit != nullptr) variable.convert_to(unit);
  return read_plane(variable, 0, columns);
}

StaticDriver::Voxels StaticDriver::read_voxels(const exec::Box& columns) const {
  const io::CfVariable variable = open_variable("buildings_3d", true);
  Voxels voxels{variable.read_coordinate(Axis::z).values, {}};
  if (voxels.heights.size() < 2 || voxels.heights.front() != 0 ||
      !std::ranges::is_sorted(voxels.heights))
    throw InputError(fmt::format(
        "{}: expected a coordinate z with at least 2 heights that increase from 0, got [{}]",
        variable.get_label(), fmt::join(voxels.heights, ", ")));
  for (int level = 0; level < variable.get_cells().z; ++level) {
    std::vector<bool>& layer = voxels.layers.emplace_back();
    for (const double value : read_plane(variable, level, columns)) layer.push_back(value == 1);
  }
  return voxels;
}

std::vector<double> read_height_map(const std::filesystem::path& path,
                                    const numerics::BoxGrid& grid, const exec::Box& columns) {
  constexpr std::size_t max_file_bytes = std::size_t{256} << 20;
  std::vector<double> heights(columns.size());
  int row_count = 0;
  int line_number = 0;
  const auto parse_line = [&](std::string line) {
    line.resize(std::min(line.find('#'), line.size()));
    std::erase(line, '"');
    // If semicolons separate the values, a comma is a decimal separator.
    const char* separators = line.contains(';') ? " \t;" : " \t,";
    if (line.find_first_not_of(separators) == std::string::npos) return;
    // The first row of the file is the northernmost.
    const int row = grid.cells.y - ++row_count - columns.start.y;
    if (row < 0 || row >= columns.cells.y) return;
    std::vector<double> values;
    for (const std::string& token : io::split(line, separators)) {
      const auto height = io::parse_fortran_real(token);
      values.push_back(height ? *height : io::require_number(token));
    }
    if (std::ssize(values) != grid.cells.x)
      throw InputError(fmt::format("expected {} heights, one per cell along x, got {}",
                                   grid.cells.x, values.size()));
    std::copy_n(values.begin() + columns.start.x, columns.cells.x,
                heights.begin() + exec::get_linear_index(columns.cells, {0, row, 0}));
  };
  std::string line;
  const auto end_line = [&] {
    ++line_number;
    try {
      parse_line(std::exchange(line, {}));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", path.string(), line_number, error.what()));
    }
  };
  io::read_text_blocks(path, max_file_bytes, [&](std::string_view block) {
    for (const char character : block)
      if (character == '\n') end_line();
      else line += character;
  });
  end_line();
  if (row_count != grid.cells.y)
    throw InputError(fmt::format("{}: expected {} rows, one per cell along y, got {}",
                                 path.string(), grid.cells.y, row_count));
  return heights;
}

} // namespace barocline::les::palm
