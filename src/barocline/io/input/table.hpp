#pragma once
// Text files with named columns. Semicolons, commas or blanks separate the cells, and `#` starts a
// comment.

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace barocline::io {

/// Columns by their names in lower case.
using Table = std::map<std::string, std::vector<double>>;

/// Reads a file whose first line names the columns and whose other lines contain only numbers.
/// Throws InputError, with the line number.
Table read_table(const std::filesystem::path& path);

/// The cells of a file that may also have title lines, units and columns that are not numbers. All
/// functions throw InputError.
class TextTable {
public:
  using CellParser = std::function<double(const std::vector<std::string>& cells)>;

  /// The header is the last line before the data that names `column_name`; it may be a comment.
  /// Units are in brackets after a name, or in the line below the header. `skips_short_rows` drops
  /// blank-separated rows that lack cells, since their columns cannot be identified.
  TextTable(const std::filesystem::path& file_path, const std::string& column_name,
            bool skips_short_rows);

  /// Names match in any letter case.
  std::optional<std::size_t> find_column(const std::string& name) const;
  std::size_t get_column(const std::string& name) const;

  /// Applies `parse_cell` to each row, and prefixes its errors with the line and the column.
  std::vector<double> parse_column(std::size_t column, const CellParser& parse_cell) const;
  /// `other` must have the same columns and units.
  void append_rows(const TextTable& other);

  std::string path;
  std::vector<std::string> names; ///< in lower case, without units
  std::vector<std::string> units; ///< one for each name; empty if the file states none

private:
  struct Row {
    std::string location; ///< file and line
    std::vector<std::string> cells;
  };

  /// Returns whether the line names `column_name`.
  bool parse_header(const std::string& line, const std::string& column_name);
  std::vector<std::string> split_row(const std::string& line) const;

  char separator_ = ' ';
  std::vector<Row> rows_;
};

} // namespace barocline::io
