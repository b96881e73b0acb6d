#include <barocline/io/input/table_data.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>
#include <barocline/io/input/input_keys.hpp>

#include <fmt/format.h>

namespace barocline::io {
namespace {

/// Empty if the case has no `time.start`.
std::optional<TimeReference> read_time_reference(const Case& settings) {
  const auto find_text = [&](const char* key) {
    return settings.is_declared(key) ? settings.find<std::string>(key) : std::nullopt;
  };
  const auto start = find_text("time.start");
  if (!start) return {};
  const char* key = "time.calendar";
  try {
    TimeReference reference;
    if (const auto name = find_text(key)) reference.calendar = Calendar(*name);
    key = "time.start";
    reference.start = reference.calendar.to_seconds(parse_date(*start));
    return reference;
  } catch (const InputError& error) {
    settings.reject(key, error.what());
  }
}

/// 0 if it depends on adaptive steps.
double read_end_time(const Case& settings) {
  if (!settings.is_declared("time.end")) return 0;
  double end = settings.find<double>("time.end").value_or(HUGE_VAL);
  const auto step_count = settings.find<std::int64_t>("time.steps");
  if (const auto dt = settings.find<double>("time.dt"); dt && step_count)
    end = std::min(end, static_cast<double>(*step_count) * *dt);
  return std::isfinite(end) ? end : 0;
}

/// Spreadsheets and loggers often write units in upper case.
std::optional<UnitConversion> find_conversion_in_any_case(const std::string& from,
                                                          const std::string& to) {
  const auto conversion = find_conversion(from, to);
  return conversion ? conversion : find_conversion(to_lower_case(from), to);
}

TableData read_inline_table(const TableRequest& request, const InlineTable& table) {
  if (!table.options.coordinate.empty())
    throw InputError("expected the option coordinate only with a file, got it in a table");
  TableData data{.label = "the table", .values = table.values};
  for (const auto& [name, numbers, dates] : table.coordinates) {
    TableAxis& axis = data.axes.emplace_back(TableAxis{name == "time" ? "t" : name, numbers});
    for (const std::string& date : dates) axis.nodes.push_back(request.decode_date(date));
    data.is_dated = data.is_dated || !dates.empty();
  }
  convert_table_units(data, request, "");
  return data;
}

} // namespace

TableRequest::TableRequest(const Case& settings, const std::string& key)
    : origin(settings.get_origin(key)), value(*settings.find_value(key)),
      variables(split(settings.get_key(key).variables, ", ")),
      applies_metadata(io::applies_metadata(settings)),
      is_initial_value(key.starts_with("initial.") || key.ends_with(".initial")),
      time_reference(read_time_reference(settings)),
      end_time(is_initial_value ? 0 : read_end_time(settings)) {
  // A field that has a factor is a forcing, whose data may depend on time too.
  if (settings.is_declared(key + "_factor") ||
      (is_initial_value && !get_options().interpolation.empty()))
    variables.emplace_back("t");
  try {
    unit = get_expected_unit(settings, key);
  } catch (const InputError& error) {
    origin.reject(error.what());
  }
}

const InputOptions& TableRequest::get_options() const {
  const FileVariable* source = find_file();
  return source != nullptr ? source->options : std::get<InlineTable>(value).options;
}

bool TableRequest::is_netcdf() const {
  const FileVariable* source = find_file();
  return source != nullptr && !is_text_table(source->file);
}

bool TableRequest::accepts_variable(std::string_view variable) const {
  return std::ranges::contains(variables, variable);
}

const TimeReference& TableRequest::get_time_reference() const {
  if (!time_reference)
    throw InputError("expected time.start, the date of t = 0, for a dated series, got no value");
  return *time_reference;
}

double TableRequest::decode_time(double time_value, const std::string& units) const {
  if (is_unspecified_unit(units)) return time_value;
  if (to_lower_case(units).contains("since")) {
    const TimeReference& reference = get_time_reference();
    return CfTime{units, {}, time_value}.decode(reference.calendar) - reference.start;
  }
  // In lower case, "S" and "H" are seconds and hours, not siemens and henries.
  return time_value * parse_duration("1 " + units);
}

double TableRequest::decode_date(const std::string& date) const {
  return decode_time(0, "seconds since " + date);
}

double compute_coordinate_scale(const std::string& variable, const std::string& units) {
  if (!is_physical_unit(units) || variable == "lon" || variable == "lat") return 1;
  // The dimensional equations of a shell are in cgs units.
  const char* target = variable == "theta" || variable == "phi" ? "rad"
                       : variable == "r"                        ? "cm"
                                                                : "m";
  if (const auto conversion = find_conversion_in_any_case(units, target)) return conversion->scale;
  throw InputError(fmt::format(R"(expected units of {} convertible to "{}", got "{}")", variable,
                               target, units));
}

void convert_table_units(TableData& data, const TableRequest& request,
                         const std::string& file_units) try {
  std::string units = request.get_options().units;
  if (units.empty()) units = file_units;
  if (const std::string& target = request.unit.unit; !target.empty() &&
                                                     !find_conversion(units, target) &&
                                                     find_conversion_in_any_case(units, target))
    units = to_lower_case(units);
  const auto [scale, offset] = request.unit.get_conversion(units);
  for (double& value : data.values) value = value * scale + offset;
} catch (const InputError& error) {
  throw InputError(fmt::format("{}: {}", data.label, error.what()));
}

TableData read_table_data(const TableRequest& request) try {
  const FileVariable* source = request.find_file();
  if (source == nullptr) return read_inline_table(request, std::get<InlineTable>(request.value));
  return request.is_netcdf() ? read_netcdf_table(request, *source)
                             : read_text_table(request, *source);
} catch (const InputError& error) {
  request.origin.reject(error.what());
}

} // namespace barocline::io
