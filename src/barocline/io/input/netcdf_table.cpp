#include <barocline/core/errors.hpp>
#include <barocline/core/file_glob.hpp>
#include <barocline/core/text.hpp>
#include <barocline/io/input/table_data.hpp>

#include <fmt/format.h>
#include <numbers>
#include <numeric>

namespace barocline::io {
namespace {

/// A variable's only spatial dimension is z, unless the file identifies it as horizontal.
CfOptions select_cf_options(const TableRequest& request, const std::filesystem::path& path,
                            const std::string& name) {
  const NetcdfFile file(path, NetcdfFile::Mode::read);
  file.check_not_truncated();
  const CfVariable probe(file, name, {{Axis::z, Axis::y, Axis::x}, request.applies_metadata});
  CfOptions options{.applies_metadata = request.applies_metadata};
  if (probe.find_dimension(DimensionRole::x) || probe.find_dimension(DimensionRole::y))
    options.axes = {Axis::x, Axis::y, Axis::z};
  return options;
}

/// The variable of the key that corresponds to an axis of the file.
std::string select_axis_variable(const TableRequest& request, Axis axis,
                                 const CfCoordinate& coordinate) {
  std::string name = to_lower_case(coordinate.name);
  if (!request.accepts_variable("r"))
    return axis == Axis::z && request.accepts_variable("depth")
               ? "depth"
               : std::string{exec::get_axis_letter(axis)};
  if (name == "r" || name == "theta" || name == "phi") return name;
  return exec::Triple<const char*>{"phi", "theta", "r"}[axis];
}

TableAxis make_table_axis(const TableRequest& request, const RecordData& record, Axis axis) {
  const CfCoordinate& coordinate = record.metadata->get_coordinate(axis);
  TableAxis result{select_axis_variable(request, axis, coordinate), coordinate.values};
  if (result.nodes.empty()) {
    result.has_coordinate = false;
    result.nodes.resize(record.cells[axis]);
    std::ranges::iota(result.nodes, 0);
    return result;
  }
  // FieldSource replaces horizontal coordinates that are not lengths by the grid's.
  if ((result.variable == "x" || result.variable == "y") && !coordinate.is_length) {
    result.has_coordinate = is_unspecified_unit(coordinate.units);
    return result;
  }
  if (result.variable == "depth") result.nodes = record.metadata->compute_depths();
  else if (axis == Axis::z && coordinate.is_depth.value_or(false))
    throw InputError(fmt::format("{}: expected a vertical coordinate that increases upward, got {}",
                                 record.get_label(), coordinate.name));

  const std::string name = to_lower_case(coordinate.name);
  const bool is_geographic = to_lower_case(coordinate.units).starts_with("degree") ||
                             name.contains("lat") || name.contains("lon");
  const bool is_angle = result.variable == "theta" || result.variable == "phi";
  const double scale = is_angle && is_geographic
                           ? std::numbers::pi / 180
                           : compute_coordinate_scale(
                                 result.variable, coordinate.is_length ? "m" : coordinate.units);
  const bool is_latitude =
      result.variable == "theta" && is_geographic && name != "theta" && !name.starts_with("colat");
  for (double& node : result.nodes) node = scale * (is_latitude ? 90 - node : node);
  return result;
}

/// Sorts the records by time, and appends the time axis.
void append_time_axis(const TableRequest& request, std::vector<Record>& records, TableData& data) {
  const std::string& units = records.front().timestamp.time.units;
  if (units.empty())
    throw InputError(
        fmt::format("{}: expected a time coordinate with units for its {} records, got none",
                    data.label, records.size()));
  data.is_dated = to_lower_case(units).contains("since");
  const auto decode_time = [&](const Record& record, const CfTime& time) {
    return data.is_dated ? request.get_time_reference().decode_time(record, time).time
                         : request.decode_time(time.value, time.units);
  };
  if (data.is_dated) {
    // Sorts the records, and drops those on dates that the run's calendar lacks.
    [[maybe_unused]] const Timeline timeline(records, request.get_time_reference(), false,
                                             HUGE_VAL);
  }
  const bool has_bounds = std::ranges::all_of(records, &Timestamp::has_bounds, &Record::timestamp);
  std::vector<double> times;
  for (const Record& record : records) {
    const Timestamp& timestamp = record.timestamp;
    times.push_back(decode_time(record, timestamp.time));
    if (!has_bounds) continue;
    const auto [lower, upper] = data.time_bounds.emplace_back(
        std::array{decode_time(record, timestamp.lower), decode_time(record, timestamp.upper)});
    if (timestamp.is_off_centre) times.back() = std::midpoint(lower, upper);
  }
  data.axes.push_back({"t", std::move(times)});
}

/// For a variable with one dimension, whose heights are another variable, as in a radiosonde's
/// file.
TableAxis read_named_coordinate(const TableRequest& request, const std::vector<Record>& records,
                                std::size_t value_count) {
  const std::string& name = request.get_options().coordinate;
  const NetcdfFile file(records.front().data.pieces.front().path, NetcdfFile::Mode::read);
  const int id = file.get_variable_id(name);
  TableAxis axis{select_axis_variable(request, Axis::z, {}), file.decode_all(id)};
  if (axis.nodes.size() != value_count)
    throw InputError(fmt::format("expected {} values of the coordinate {}, got {}", value_count,
                                 name, axis.nodes.size()));
  const double scale = compute_coordinate_scale(axis.variable, file.find_text(id, "units"));
  for (double& node : axis.nodes) node *= scale;
  return axis;
}

} // namespace

TableData read_netcdf_table(const TableRequest& request, const FileVariable& source) {
  const auto lock = NetcdfFile::lock_library();
  const std::vector<std::filesystem::path> paths =
      is_glob_pattern(source.file) ? find_files({source.file})
                                   : std::vector<std::filesystem::path>{source.file};
  std::vector<Record> records =
      Dataset(paths, {source.variable}, select_cf_options(request, paths.front(), source.variable))
          .find_records({source.variable});
  const RecordData first = records.front().data;
  TableData data{.label = fmt::format("{} in {}", source.variable, source.file)};
  for (Record& record : records) {
    if (record.data.cells != first.cells || record.data.pieces.size() > 1 ||
        *record.data.metadata != *first.metadata)
      throw InputError(
          fmt::format("expected the shape, coordinates and units of {}, got others in {}",
                      first.get_label(), record.data.get_label()));
    record.data.is_reversed = {};
  }
  const double value_count =
      1.0 * first.cells.x * first.cells.y * first.cells.z * static_cast<double>(records.size());
  if (value_count > max_table_size)
    throw InputError(fmt::format("{}: expected at most {} values to interpolate, got {}",
                                 data.label, max_table_size, value_count));

  if (!source.options.coordinate.empty()) {
    data.axes.push_back(
        read_named_coordinate(request, records, static_cast<std::size_t>(value_count)));
  } else {
    // A single record of a profile or a map is steady.
    if (records.size() > 1 || (value_count == 1 && !records.front().timestamp.time.units.empty()))
      append_time_axis(request, records, data);
    // A single level at a stated height is not a profile that applies at all heights.
    const CfCoordinate& vertical = first.metadata->get_coordinate(Axis::z);
    const bool has_height =
        !vertical.values.empty() &&
        request.accepts_variable(select_axis_variable(request, Axis::z, vertical));
    for (const Axis axis : {Axis::z, Axis::y, Axis::x})
      if (first.cells[axis] > 1 || (axis == Axis::z && has_height))
        data.axes.push_back(make_table_axis(request, first, axis));
  }
  data.values = read_records(records);
  convert_table_units(data, request, first.metadata->units);
  return data;
}

} // namespace barocline::io
