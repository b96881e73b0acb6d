#pragma once
// Every key of a case is declared once, as a Key. Validation, `init` and the reference page
// all come from those declarations.

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace barocline::io {

enum class Type : std::uint8_t {
  flag,       ///< bool
  integer,    ///< std::int64_t
  number,     ///< double
  duration,   ///< double, in seconds
  text,       ///< std::string
  choice,     ///< std::string, one of the key's choices
  names,      ///< std::vector<std::string>
  counts,     ///< std::vector<std::int64_t>, one for each axis
  numbers,    ///< std::vector<double>
  path,       ///< std::string, absolute
  paths,      ///< std::vector<std::string>, absolute patterns for `find_files`
  expression, ///< std::string
  formula,    ///< double, or std::string: an expression in names that the case defines
  field       ///< std::string (an expression), InlineTable or FileVariable
};

/// The optional entries of an inline table or a file variable. Each is empty if it is not set.
struct InputOptions {
  std::string units;         ///< of the values, in place of those that the file states
  std::string coordinate;    ///< the column of a text file that holds the height or the time
  std::string interpolation; ///< in time: "linear" or "step"
  std::string missing;       ///< "interpolate" bridges missing values
  std::optional<double> surface_altitude; ///< subtracted from the heights, in m

  bool operator==(const InputOptions&) const = default;
};

/// A NetCDF variable, or a column of a text file.
struct FileVariable {
  std::string file, variable;
  InputOptions options{};
  bool operator==(const FileVariable&) const = default;
};

/// Values on the tensor product of one or more coordinates.
struct InlineTable {
  struct Coordinate {
    std::string name;               ///< "time", or a spatial variable such as "z"
    std::vector<double> numbers;    ///< times are in seconds
    std::vector<std::string> dates; ///< in place of `numbers`
    bool operator==(const Coordinate&) const = default;
    std::size_t size() const { return numbers.size() + dates.size(); }
  };
  std::vector<Coordinate> coordinates; ///< slowest first
  std::vector<double> values;
  InputOptions options;
  bool operator==(const InlineTable&) const = default;
};

using Value =
    std::variant<bool, std::int64_t, double, std::string, std::vector<std::string>,
                 std::vector<std::int64_t>, std::vector<double>, FileVariable, InlineTable>;

struct Range {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  bool excludes_low = false;

  bool contains(double value) const {
    return (excludes_low ? value > low : value >= low) && value <= high;
  }
};
inline constexpr Range positive{.low = 0, .excludes_low = true};
inline constexpr Range non_negative{.low = 0};

struct Key {
  std::string name; ///< dotted; a `*` matches the name of a table or key that the user chooses
  Type type;
  std::string unit;
  std::string fallback; ///< the default, as `--set` would give it; empty if there is none
  Range range;
  std::vector<std::string> choices;
  std::string variables = "x, y, z"; ///< the coordinates on which the value may depend
  std::string replaces;              ///< a key that `--set` of this key removes from the case
  bool required = false;
  bool may_change_on_restart = false;
  /// For a key of a named table: whether a restart may add a table that the stored run lacks.
  bool may_be_added_on_restart = false;
  /// For a key that selects a scheme: the value that reproduces version 0.5.0, as `--set` would
  /// give it. A restart whose case omits such a key keeps the value of the stored run.
  std::string format_1_value;
  std::string help;

  /// The accepted values, such as "an integer from 1 to 10".
  std::string describe_constraint() const;

  /// Returns the value in canonical form, or throws InputError.
  Value validate_value(Value value) const;
};

using Schema = std::vector<Key>;
using SchemaByModel = std::map<std::string, Schema>;

/// Seconds in "90", "90s", "1.5 min", "6h" or "30d". Throws InputError.
double parse_duration(std::string_view text);

/// A Markdown table of keys.
std::string format_key_reference(const Schema& keys);

} // namespace barocline::io
