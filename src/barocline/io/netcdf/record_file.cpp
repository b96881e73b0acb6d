#include <barocline/io/netcdf/record_file.hpp>

#include <barocline/core/row_bands.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <ranges>

namespace barocline::io {
namespace {

int define_variable(NetcdfFile& file, const Variable& variable, Precision precision,
                    const std::vector<int>& dimensions) {
  const int id = file.add_variable(variable.name, precision, dimensions);
  file.set_attribute(id, "units", variable.unit);
  file.set_attribute(id, "long_name", variable.long_name);
  file.set_attribute(id, "standard_name", variable.standard_name);
  file.set_attribute(id, "cell_methods", variable.cell_methods);
  if (variable.allows_missing_values) file.set_nan_fill_value(id);
  return id;
}

} // namespace

Coordinate make_box_coordinate(exec::Axis axis) {
  const std::string name(1, exec::get_axis_letter(axis));
  return {axis, axis == exec::Axis::z
                    ? Variable{name, "m", "height", "height"}
                    : Variable{name, "m", name, "projection_" + name + "_coordinate"}};
}

std::vector<Coordinate> cell_centres(const numerics::BoxGrid& grid, int stride) {
  std::vector<Coordinate> coordinates;
  for (const exec::Axis axis : grid.get_axes()) {
    Coordinate coordinate = make_box_coordinate(axis);
    for (int index = 0; index < grid.cells[axis]; index += stride)
      coordinate.values.push_back(grid.get_centre(axis, index));
    coordinates.insert(coordinates.begin(), coordinate);
  }
  return coordinates;
}

std::string Epoch::format_time(double time) const {
  return fmt::format("{:g}{}", time, date.empty() ? "" : " s");
}

bool is_coordinate_for(const Coordinate& coordinate, const Variable& variable) {
  const auto has_dimension = [&](const std::string& name) {
    return std::ranges::contains(variable.dimensions, name);
  };
  const std::vector<std::string>& required = coordinate.variable.dimensions;
  return required.empty() ? has_dimension(coordinate.variable.name)
                          : std::ranges::all_of(required, has_dimension);
}

void RecordFile::create(const std::filesystem::path& path, const Contents& contents) {
  NetcdfFile file(path, NetcdfFile::Mode::create);
  file.set_attribute(NetcdfFile::global, "Conventions", "CF-1.8");
  for (const auto& [name, text] : contents.attributes)
    file.set_attribute(NetcdfFile::global, name, text);

  const int record_dimension = file.add_dimension("time", NetcdfFile::unlimited);
  const bool has_unit = !contents.epoch.date.empty();
  const Epoch epoch = has_unit ? contents.epoch : Epoch{};
  const int time = define_variable(
      file,
      {"time", "seconds since " + epoch.date, has_unit ? "time" : "dimensionless time", "time"},
      Precision::float64, {record_dimension});
  if (!has_unit)
    file.set_attribute(time, "comment",
                       "CF requires a date, so the model's unit of time is written as a second.");
  file.set_attribute(time, "calendar", epoch.calendar);
  file.set_attribute(time, "axis", "T");

  std::map<std::string, int> dimensions;
  const auto append_dimension_ids = [&](const std::vector<std::string>& names,
                                        std::vector<int> ids) {
    for (const std::string& name : names) ids.push_back(dimensions.at(name));
    return ids;
  };
  for (const auto& [axis, variable, values, read_values] : contents.coordinates) {
    if (!variable.dimensions.empty()) {
      define_variable(file, variable, Precision::float64,
                      append_dimension_ids(variable.dimensions, {}));
      continue;
    }
    dimensions[variable.name] = file.add_dimension(variable.name, values.size());
    const int id = define_variable(file, variable, Precision::float64, {dimensions[variable.name]});
    // CF reserves X and Y for spatial coordinates, which a harmonic degree or order is not.
    if (axis == exec::Axis::z || !variable.standard_name.empty())
      file.set_attribute(id, "axis", exec::Triple<const char*>{"X", "Y", "Z"}[axis]);
    if (axis == exec::Axis::z)
      file.set_attribute(id, "positive", variable.standard_name == "depth" ? "down" : "up");
  }
  if (contents.gathered)
    dimensions[contents.gathered->name] = define_gathered_dimension(file, *contents.gathered);
  for (const Variable& variable : contents.variables) {
    std::string auxiliary_names;
    for (const Coordinate& coordinate : contents.coordinates)
      if (!coordinate.variable.dimensions.empty() && is_coordinate_for(coordinate, variable))
        auxiliary_names += (auxiliary_names.empty() ? "" : " ") + coordinate.variable.name;
    file.set_attribute(
        define_variable(
            file, variable, contents.precision,
            append_dimension_ids(contents.list_stored_dimensions(variable), {record_dimension})),
        "coordinates", auxiliary_names);
  }
  file.end_definitions();

  for (const auto& [axis, variable, values, read_values] : contents.coordinates) {
    const int id = file.get_variable_id(variable.name);
    const NetcdfFile::Block all = file.get_full_block(id);
    if (!read_values) {
      file.write(id, all, values.data());
      continue;
    }
    exec::Index3 shape{1, 1, 1};
    for (const auto [box_axis, count] :
         std::views::zip(exec::all_axes, all.count | std::views::reverse))
      shape[box_axis] = static_cast<int>(count);
    const std::size_t row_dimension = all.count.size() - 2;
    for (const exec::Box& band : exec::split_into_row_bands({{}, shape})) {
      NetcdfFile::Block rows = all;
      rows.start[row_dimension] = band.start.y;
      rows.count[row_dimension] = band.cells.y;
      file.write(id, rows, read_values(band).data());
    }
  }
  file.sync();
}

RecordFile::RecordFile(std::filesystem::path path, std::size_t record_count,
                       parallel::Communicator& ranks)
    : path_(std::move(path)), is_root_(ranks.is_root()), record_count_(record_count) {
  ranks.run_on_root([&] { set_record_count(path_, record_count); });
  file_ = open_shared_file(path_, ranks);
}

RecordFile::~RecordFile() {
  file_.reset();
  try {
    if (is_record_open_ && is_root_) set_record_count(path_, record_count_);
  } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the first failure is reported
  }
}

void RecordFile::begin_record() {
  is_record_open_ = true;
  file_->begin_record(record_count_);
}

void RecordFile::write(const std::string& name, const std::vector<exec::Axis>& axes,
                       const exec::Box& box, AnyValues values) {
  NetcdfFile::Block block{{record_count_}, {box.size() > 0 ? 1U : 0U}};
  for (const exec::Axis axis : axes) {
    block.start.push_back(box.start[axis]);
    block.count.push_back(box.cells[axis]);
  }
  file_->write(name, block, values);
}

void RecordFile::write_ranges(const std::string& name, std::span<const ListRange> ranges,
                              AnyValues values) {
  file_->write_ranges(name, is_record_open_ ? std::optional(record_count_) : std::nullopt, ranges,
                      values);
}

void RecordFile::end_record(double time) {
  file_->end_record(record_count_, time);
  ++record_count_;
  is_record_open_ = false;
}

} // namespace barocline::io
