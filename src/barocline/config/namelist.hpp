#pragma once
// Fortran namelists, the input format of PALM, OGSTM and Rayleigh.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace barocline::io {

/// One `&name ... /` group, with names in lower case. Values convert to the requested type: bool,
/// int, double or std::string. Errors are InputErrors that name the file and the line.
class NamelistGroup {
public:
  /// The maximum number of values in a file, and the maximum subscript.
  static constexpr int max_value_count = 1000000;

  struct Item {
    std::string text;
    bool is_quoted = false;
  };
  struct Assignment {
    std::string name;
    std::string subscripts; ///< the text between the parentheses
    int line = 0;
    std::vector<std::optional<Item>> items; ///< a null value is std::nullopt
  };

  /// A group with a `syntax_error` throws that message when its contents are accessed.
  NamelistGroup(std::string source, std::string name, std::vector<Assignment> assignments = {},
                std::string syntax_error = "")
      : source_(std::move(source)), name_(std::move(name)), assignments_(std::move(assignments)),
        syntax_error_(std::move(syntax_error)) {}

  const std::string& get_name() const { return name_; }
  /// The variable names, in order of first assignment.
  std::vector<std::string> list_variables() const;
  bool has(std::string_view name) const;

  /// The last value assigned to the variable `name`.
  template <class T> std::optional<T> find_scalar(std::string_view name) const;
  /// The elements of the array `name`, from `lower_bound` to the last one assigned.
  template <class T>
  std::vector<std::optional<T>> get_array(std::string_view name, int lower_bound = 1) const;
  /// The elements of the real matrix `name`, in row-major order. Subscripts start at 1.
  std::vector<std::optional<double>> get_matrix(std::string_view name, int row_count,
                                                int column_count) const;

  [[noreturn]] void reject(std::string_view name, std::string_view problem) const;

private:
  const std::vector<Assignment>& get_assignments() const;
  template <class T> T convert_item(const Assignment& assignment, const Item& item) const;
  [[noreturn]] void reject(const Assignment& assignment, std::string_view problem) const;

  std::string source_, name_;
  std::vector<Assignment> assignments_;
  std::string syntax_error_;
};

/// Parses all groups of `text`, ignoring text between them. `source` is the file name for errors.
std::vector<NamelistGroup> read_namelist(std::string_view text, const std::string& source);

/// Parses a Fortran logical constant, such as T or .false.
std::optional<bool> parse_logical(std::string_view word);

/// A finite number in any of Fortran's forms, such as 1.5d3 and 2.9+2.
std::optional<double> parse_fortran_real(std::string_view word);

} // namespace barocline::io
