#include <barocline/io/netcdf/cf_time.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>
#include <barocline/io/netcdf/time_units.hpp>

#include <fmt/format.h>

namespace barocline::io {
namespace {

std::string read_calendar_name(const CfVariable& variable, int coordinate) {
  const NetcdfFile& file = variable.get_file();
  std::string name = to_lower_case(file.find_text(coordinate, "calendar"));
  if (!variable.get_options().applies_metadata) return name == "standard" ? "gregorian" : name;
  if (file.has_attribute(coordinate, "month_lengths")) return "defined by month_lengths";
  // NEMO's writers, which set time_origin, call the proleptic calendar "gregorian".
  if (name == "gregorian" && file.has_attribute(coordinate, "time_origin")) return name;
  return name.empty() || name == "gregorian" ? "standard" : name;
}

/// Whether a variable has units, and one value for each record of `variable`.
bool has_value_per_record(const CfVariable& variable, int coordinate) {
  const NetcdfFile& file = variable.get_file();
  std::size_t count = 1;
  for (const NetcdfFile::Dimension& dimension : file.get_dimensions(coordinate))
    count *= dimension.length;
  return count == variable.get_record_count() && !file.find_text(coordinate, "units").empty();
}

bool is_time_coordinate(const CfVariable& variable, int coordinate) {
  const std::string standard_name = variable.get_file().find_text(coordinate, "standard_name");
  return has_value_per_record(variable, coordinate) &&
         has_reference_date(variable.get_file().find_text(coordinate, "units")) &&
         (standard_name.empty() || standard_name == "time") &&
         !to_lower_case(variable.get_file().get_variable_name(coordinate)).contains("ref");
}

std::optional<int> find_shared_time(const CfVariable& variable) {
  const NetcdfFile& file = variable.get_file();
  const auto dimension = variable.find_dimension(DimensionRole::record);
  for (const std::string& name :
       {dimension ? dimension->name : "time", std::string("time_counter")})
    if (const auto id = file.find_variable(name); id && has_value_per_record(variable, *id))
      return id;
  for (int id = 0; dimension && id < file.count_variables(); ++id)
    if (const auto shape = file.get_dimensions(id); shape.size() == 1 &&
                                                    shape.front().name == dimension->name &&
                                                    is_time_coordinate(variable, id))
      return id;
  return {};
}

bool is_instantaneous(const CfVariable& variable) {
  return variable.get_file().find_text(variable.get_id(), "cell_methods").contains("time: point") ||
         variable.get_file().find_text(variable.get_id(), "online_operation") == "instant";
}

/// The time in the `coordinates` attribute. xarray may list both of NEMO's there, time_instant and
/// time_centered, and then the variable's cell method selects one.
std::optional<int> find_auxiliary_time(const CfVariable& variable, std::optional<int> shared_time) {
  std::vector<int> times = list_auxiliary_coordinates(variable.get_file(), variable.get_id());
  std::erase_if(times,
                [&](int id) { return id == shared_time || !is_time_coordinate(variable, id); });
  if (times.empty()) return {};
  const auto matching = std::ranges::find_if(times, [&](int id) {
    return variable.get_file().get_variable_name(id).contains("instant") ==
           is_instantaneous(variable);
  });
  return matching != times.end() ? *matching : times.front();
}

std::vector<RecordTime> read_time_coordinate(const CfVariable& variable, int coordinate) {
  const NetcdfFile& file = variable.get_file();
  const bool applies_metadata = variable.get_options().applies_metadata;
  const bool is_climatology = applies_metadata && file.has_attribute(coordinate, "climatology");
  const std::string units = file.find_text(coordinate, "units");
  const std::string calendar = read_calendar_name(variable, coordinate);
  std::vector<RecordTime> records;
  for (const double value : file.decode_all(coordinate)) {
    const CfTime time{units, calendar, value};
    records.push_back({time, time, time, time, false, is_climatology});
  }
  const auto bounds = file.find_variable(file.find_text(coordinate, "bounds"));
  if (!bounds) return records;

  const std::vector<double> bound_values = file.decode_all(*bounds);
  if (bound_values.size() != 2 * records.size())
    throw InputError(fmt::format("{} in {}: expected two values for each time, got {}",
                                 file.get_variable_name(*bounds), file.path().string(),
                                 describe_dimensions(file, *bounds)));
  // xarray may encode bounds with their own reference date.
  const std::string declared_units = file.find_text(*bounds, "units");
  const std::string bounds_units = has_reference_date(declared_units) ? declared_units : units;
  const auto shape = file.get_dimensions(coordinate);
  const bool is_transposed =
      !shape.empty() && file.get_dimensions(*bounds).back().name == shape.front().name;
  for (std::size_t index = 0; index < records.size(); ++index) {
    const double first = bound_values[is_transposed ? index : 2 * index];
    const double second = bound_values[is_transposed ? index + records.size() : 2 * index + 1];
    if (!(std::abs(second - first) > 0)) continue;
    records[index].lower = {bounds_units, calendar, std::min(first, second)};
    records[index].upper = {bounds_units, calendar, std::max(first, second)};
    records[index].is_off_centre =
        applies_metadata && !is_instantaneous(variable) && bounds_units == units &&
        (records[index].time.value == first || records[index].time.value == second);
  }
  return records;
}

} // namespace

double CfTime::decode(const Calendar& own_calendar) const {
  if (units.empty())
    throw InputError(
        R"(expected a time coordinate with units such as "seconds since 1900-01-01", got none)");
  // Days in floating point differ from whole seconds by rounding errors.
  return std::round(TimeUnits(units).decode(value, own_calendar) * 100) / 100;
}

std::vector<RecordTime> read_record_times(const CfVariable& variable) {
  const auto shared_id = find_shared_time(variable);
  const auto auxiliary_id = variable.get_options().applies_metadata
                                ? find_auxiliary_time(variable, shared_id)
                                : std::nullopt;
  if (!shared_id && !auxiliary_id) return std::vector<RecordTime>(variable.get_record_count());

  std::vector<RecordTime> records =
      read_time_coordinate(variable, auxiliary_id ? *auxiliary_id : shared_id.value_or(0));
  if (auxiliary_id && shared_id && is_time_coordinate(variable, *shared_id)) {
    const std::vector<RecordTime> shared = read_time_coordinate(variable, *shared_id);
    for (std::size_t index = 0; index < records.size(); ++index) {
      RecordTime& record = records[index];
      record.shared_time = shared[index].time;
      // A snapshot covers the output interval of its record.
      if (record.has_bounds() || !shared[index].has_bounds()) continue;
      record.lower = shared[index].lower;
      record.upper = shared[index].upper;
    }
  }
  return records;
}

} // namespace barocline::io
