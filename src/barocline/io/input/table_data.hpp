#pragma once
// Reads the data of a key from an inline table, a text file or a series of NetCDF files.

#include <barocline/config/case.hpp>
#include <barocline/io/input/timeline.hpp>

namespace barocline::io {

/// The value of a key that is not an expression, and what the case requires of it.
struct TableRequest {
  /// Throws InputError.
  TableRequest(const Case& settings, const std::string& key);

  const InputOptions& get_options() const;
  /// Null for an inline table.
  const FileVariable* find_file() const { return std::get_if<FileVariable>(&value); }
  bool is_netcdf() const;
  /// Whether the key may depend on a variable such as "z" or "t".
  bool accepts_variable(std::string_view variable) const;
  /// Throws InputError if the case does not state the date of time 0.
  const TimeReference& get_time_reference() const;
  /// The run's time in seconds at `time_value` in `units`, such as "h" or "days since 2020-06-01".
  /// Empty units are seconds. Throws InputError.
  double decode_time(double time_value, const std::string& units) const;
  /// The run's time in seconds at a date, which may have a time zone. Throws InputError.
  double decode_date(const std::string& date) const;

  KeyOrigin origin;
  Value value;
  std::vector<std::string> variables;
  ExpectedUnit unit;
  bool applies_metadata = true;
  bool is_initial_value = false; ///< the model samples it at t = 0 only
  std::optional<TimeReference> time_reference;
  double start_time = 0; ///< from which the data must extend, in seconds
  double end_time = 0;   ///< up to which the data must extend, in seconds; 0 if it is not known
};

struct TableAxis {
  std::string variable; ///< of `Expression::Point`
  /// In that variable's unit, or the indices 0, 1, ... unless `has_coordinate`.
  std::vector<double> nodes;
  bool has_coordinate = true;
  /// Whether each node belongs to one cell of the grid, including that cell's staggered points.
  bool is_grid_aligned = false;
};

/// Values on the tensor product of some axes, in the key's unit.
struct TableData {
  std::string label;           ///< such as "theta in /data/sounding.csv"
  std::vector<TableAxis> axes; ///< slowest first; time precedes all others
  std::vector<double> values;  ///< NaN where missing
  /// The start and end of the interval of each record in seconds, if the records are means.
  std::vector<std::array<double, 2>> time_bounds{};
  bool is_dated = false; ///< whether its times were given as dates
};

/// The maximum number of values in a table, since each rank holds all of them.
inline constexpr std::size_t max_table_size = std::size_t{1} << 27;

/// Throws an InputError that names the key.
TableData read_table_data(const TableRequest& request);

// The functions below serve `read_table_data`, and throw InputError without the key's name.

TableData read_text_table(const TableRequest& request, const FileVariable& source);
TableData read_netcdf_table(const TableRequest& request, const FileVariable& source);

/// The scale from `units` to the unit of a spatial variable; 1 if `units` are unspecified. Throws
/// InputError.
double compute_coordinate_scale(const std::string& variable, const std::string& units);

/// Converts `data.values` from `file_units`, or from the option `units`, to the key's unit.
void convert_table_units(TableData& data, const TableRequest& request,
                         const std::string& file_units);

} // namespace barocline::io
