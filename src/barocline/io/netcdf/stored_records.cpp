#include <barocline/io/netcdf/stored_records.hpp>

#include <barocline/core/errors.hpp>

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace barocline::io {

StoredRecords::StoredRecords(const std::filesystem::path& path)
    : file_(path, NetcdfFile::Mode::read) {}

std::string StoredRecords::get_attribute(const std::string& name) const {
  return file_.has_attribute(NetcdfFile::global, name)
             ? file_.get_text_attribute(NetcdfFile::global, name)
             : "";
}

std::size_t StoredRecords::count_records() const {
  return file_.get_dimensions(file_.get_variable_id("time")).at(0).length;
}

double StoredRecords::read_time(std::size_t index) const {
  file_.check_not_truncated(index + 1);
  double time = 0;
  file_.read(file_.get_variable_id("time"), {{index}, {1}}, &time);
  return time;
}

std::vector<double> StoredRecords::read_times() const {
  std::vector<double> times = file_.read_all(file_.get_variable_id("time"));
  times.erase(std::ranges::find_if(times, [](double time) { return std::isnan(time); }),
              times.end());
  file_.check_not_truncated(times.size());
  return times;
}

std::vector<std::string> StoredRecords::list_record_variables() const {
  std::vector<std::string> names;
  for (int id = 0; id < file_.count_variables(); ++id)
    if (std::ranges::contains(file_.get_dimensions(id), "time", &NetcdfFile::Dimension::name))
      names.push_back(file_.get_variable_name(id));
  std::erase(names, "time");
  return names;
}

void StoredRecords::check_layout(const RecordFile::Contents& contents) const {
  check_dimensions("time", {"time"});
  for (const Variable& variable : contents.variables) {
    std::vector<std::string> dimensions = contents.list_stored_dimensions(variable);
    dimensions.insert(dimensions.begin(), "time");
    check_dimensions(variable.name, dimensions);
  }
  if (const auto& list = contents.gathered;
      list && file_.get_dimension_length(list->name) != list->length)
    throw InputError(fmt::format("{}: expected length {}, got {}", list->name, list->length,
                                 file_.get_dimension_length(list->name)));
  for (const Coordinate& coordinate : contents.coordinates)
    if (coordinate.variable.dimensions.empty()) check_coordinate(coordinate);
}

void StoredRecords::check_dimensions(const std::string& name,
                                     const std::vector<std::string>& expected) const {
  const auto id = file_.find_variable(name);
  if (!id) throw InputError(fmt::format("expected a variable {}, got none", name));
  std::vector<std::string> actual;
  for (const NetcdfFile::Dimension& dimension : file_.get_dimensions(*id))
    actual.push_back(dimension.name);
  if (actual != expected)
    throw InputError(fmt::format("{}: expected dimensions ({}), got ({})", name,
                                 fmt::join(expected, ", "), fmt::join(actual, ", ")));
}

void StoredRecords::check_coordinate(const Coordinate& coordinate) const {
  const std::string& name = coordinate.variable.name;
  const std::vector<double>& expected = coordinate.values;
  check_dimensions(name, {name});
  const int id = file_.get_variable_id(name);
  const NetcdfFile::Block block = file_.get_full_block(id);
  if (block.count[0] != expected.size())
    throw InputError(
        fmt::format("{}: expected {} points, got {}", name, expected.size(), block.count[0]));
  std::vector<double> actual(expected.size());
  file_.read(id, block, actual.data());
  // Another build may round the coordinates differently.
  const double tolerance = 1e-9 * std::max(std::abs(expected.front()), std::abs(expected.back()));
  for (std::size_t index = 0; index < expected.size(); ++index)
    if (std::abs(actual[index] - expected[index]) > tolerance)
      throw InputError(fmt::format("{}[{}]: expected {:g}, got {:g}", name, index, expected[index],
                                   actual[index]));
}

} // namespace barocline::io
