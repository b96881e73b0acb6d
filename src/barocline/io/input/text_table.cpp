// Text files with named columns, as soundings, loggers and spreadsheets store them.

#include <barocline/core/errors.hpp>
#include <barocline/core/file_glob.hpp>
#include <barocline/core/text.hpp>
#include <barocline/io/input/table.hpp>
#include <barocline/io/input/table_data.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <numeric>
#include <ranges>
#include <regex>

namespace barocline::io {
namespace {

/// For each variable, slowest first, the names of its column in order of precedence.
constexpr std::array<std::pair<const char*, const char*>, 10> coordinate_column_names{{
    {"t", "timestamp_start timestamp datetime date_time time date t"},
    {"z", "z height hght altitude alt"},
    {"depth", "depth"},
    {"r", "r radius"},
    {"y", "y"},
    {"lat", "lat latitude"},
    {"theta", "theta"},
    {"x", "x"},
    {"lon", "lon longitude"},
    {"phi", "phi"},
}};

struct CoordinateColumn {
  std::string variable;
  std::vector<double> values; ///< one for each row
};

/// NaN for an empty cell, and for the usual markers of a missing value.
double parse_cell_value(const std::string& cell) {
  constexpr std::array<std::string_view, 7> markers{"", "nan", "na", "n/a", "#n/a", "null", "--"};
  if (std::ranges::contains(markers, to_lower_case(cell))) return NAN;
  const double value = require_number(cell);
  return value == -9999 || value == -999 ? NAN : value;
}

/// A date, including FLUXNET's YYYYMMDDHHMM, or a number in `units`. Sets `is_dated` for a date.
double parse_cell_time(const TableRequest& request, const std::string& cell,
                       const std::string& units, bool& is_dated) {
  static const std::regex compact_date(R"(([12]\d{3})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)?)");
  std::smatch parts;
  const bool is_compact = std::regex_match(cell, parts, compact_date);
  if (const auto number = parse_number<double>(cell); number && !is_compact) {
    is_dated = is_dated || to_lower_case(units).contains("since");
    return request.decode_time(*number, units);
  }
  is_dated = true;
  static const std::regex leading_year(R"(\d{4}[-/].*)");
  if (!is_compact && !std::regex_match(cell, leading_year))
    throw InputError(fmt::format(
        R"(expected a number, or a date that starts with the year, such as "2020-06-01 12:00", got "{}")",
        cell));
  return request.decode_date(
      is_compact ? parts.format(parts[6].matched ? "$1-$2-$3 $4:$5:$6" : "$1-$2-$3 $4:$5") : cell);
}

std::vector<double> read_time_column(const TableRequest& request, const TextTable& table,
                                     std::size_t column, bool& is_dated) {
  const auto date_column = table.find_column("date");
  return table.parse_column(column, [&](const std::vector<std::string>& cells) {
    std::string cell = cells[column];
    if (date_column && *date_column != column && cell.find_first_of("-/") == std::string::npos &&
        cell.contains(':'))
      cell = cells[*date_column] + ' ' + cell;
    return parse_cell_time(request, cell, table.units[column], is_dated);
  });
}

/// The column of each variable that the key accepts.
std::vector<std::pair<std::string, std::size_t>>
find_coordinate_columns(const TableRequest& request, const TextTable& table,
                        std::size_t value_column) {
  std::vector<std::pair<std::string, std::size_t>> columns;
  std::vector<std::string> expected_names;
  const std::string requested = to_lower_case(request.get_options().coordinate);
  for (const auto& [variable, name_list] : coordinate_column_names) {
    if (!request.accepts_variable(variable)) continue;
    const std::vector<std::string> names = split(name_list, " ");
    expected_names.append_range(names);
    if (std::ranges::contains(names, requested)) return {{variable, table.get_column(requested)}};
    for (const std::string& name : names)
      if (const auto column = table.find_column(name); column && *column != value_column) {
        columns.emplace_back(variable, *column);
        break;
      }
  }
  if (!requested.empty()) {
    // Any other name is the vertical coordinate, or the time if the key has none.
    for (const char* variable : {"depth", "z", "r", "t"})
      if (request.accepts_variable(variable)) return {{variable, table.get_column(requested)}};
    throw InputError(fmt::format("expected a coordinate among {}, got {}",
                                 fmt::join(expected_names, ", "), requested));
  }
  if (columns.empty())
    throw InputError(
        fmt::format("{}: expected a column named {}, or the option coordinate, got the columns {}",
                    table.path, fmt::join(expected_names, ", "), fmt::join(table.names, ", ")));
  return columns;
}

/// Arranges one row for each combination of several coordinates into a tensor product.
void pivot_rows(const std::vector<CoordinateColumn>& columns, TableData& data) {
  const std::size_t row_count = data.values.size();
  std::vector<std::size_t> offsets(row_count);
  std::vector<std::string> shape;
  double size = 1;
  for (const auto& [variable, values] : columns) {
    std::vector<double> nodes = values;
    std::ranges::sort(nodes);
    nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
    for (std::size_t row = 0; row < row_count; ++row)
      offsets[row] = offsets[row] * nodes.size() +
                     (std::ranges::lower_bound(nodes, values[row]) - nodes.begin());
    size *= static_cast<double>(nodes.size());
    shape.push_back(fmt::format("{} values of {}", nodes.size(), variable));
    data.axes.push_back({variable, std::move(nodes)});
  }
  if (size != static_cast<double>(row_count) ||
      std::set(offsets.begin(), offsets.end()).size() != row_count)
    throw InputError(fmt::format("{}: expected one row for each combination of {}, got {} rows; "
                                 "the option coordinate selects a single column",
                                 data.label, fmt::join(shape, " and "), row_count));
  const std::vector<double> values = data.values;
  for (std::size_t row = 0; row < row_count; ++row) data.values[offsets[row]] = values[row];
}

/// Concatenates the rows of all files that match the pattern.
TextTable read_text_series(const FileVariable& source) {
  const bool skips_short_rows = !source.options.missing.empty();
  if (!is_glob_pattern(source.file)) return {source.file, source.variable, skips_short_rows};
  const std::vector<std::filesystem::path> paths = find_files({source.file});
  TextTable table(paths.front(), source.variable, skips_short_rows);
  for (const std::filesystem::path& path : paths | std::views::drop(1))
    table.append_rows({path, source.variable, skips_short_rows});
  return table;
}

} // namespace

TableData read_text_table(const TableRequest& request, const FileVariable& source) {
  const TextTable table = read_text_series(source);
  const std::size_t value_column = table.get_column(source.variable);
  TableData data{.label = fmt::format("{} in {}", source.variable, source.file)};
  data.values = table.parse_column(
      value_column, [&](const auto& cells) { return parse_cell_value(cells[value_column]); });
  convert_table_units(data, request, table.units[value_column]);

  std::vector<CoordinateColumn> columns;
  for (const auto& [variable, column] : find_coordinate_columns(request, table, value_column)) {
    if (variable != "t") {
      const double scale = compute_coordinate_scale(variable, table.units[column]);
      columns.push_back(
          {variable, table.parse_column(column, [&, index = column](const auto& cells) {
             return scale * require_number(cells[index]);
           })});
      continue;
    }
    std::vector<double> times = read_time_column(request, table, column, data.is_dated);
    if (table.names[column] == "timestamp_start") {
      const std::vector<double> ends =
          read_time_column(request, table, table.get_column("timestamp_end"), data.is_dated);
      std::map<double, std::array<double, 2>> bounds_by_time;
      for (std::size_t row = 0; row < times.size(); ++row) {
        const std::array bounds{times[row], ends[row]};
        times[row] = std::midpoint(bounds[0], bounds[1]);
        bounds_by_time[times[row]] = bounds;
      }
      data.time_bounds.assign_range(bounds_by_time | std::views::values);
    }
    columns.push_back({variable, std::move(times)});
  }

  // A constant column, such as a sensor's height or a launch time, is not a coordinate.
  const auto is_constant = [](const CoordinateColumn& column) {
    return std::ranges::min(column.values) == std::ranges::max(column.values);
  };
  if (!std::ranges::all_of(columns, is_constant)) std::erase_if(columns, is_constant);
  if (columns.front().variable != "t") data.time_bounds.clear();
  if (columns.size() > 1) pivot_rows(columns, data);
  else data.axes.push_back({columns.front().variable, std::move(columns.front().values)});
  // The bounds are in order of time.
  if (std::vector<double>& times = data.axes.front().nodes;
      !data.time_bounds.empty() && times.front() > times.back())
    std::ranges::reverse(data.time_bounds);
  return data;
}

} // namespace barocline::io
