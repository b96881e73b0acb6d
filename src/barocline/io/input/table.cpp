#include <barocline/io/input/table.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>

#include <algorithm>
#include <cctype>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>
#include <utility>

namespace barocline::io {
namespace {

constexpr std::size_t max_table_file_bytes = std::size_t{1} << 28;

/// The header selects one separator, so that a decimal comma is never mistaken for one.
char detect_separator(std::string_view header) {
  const std::size_t position = header.find_first_of(";,");
  return position == std::string::npos ? ' ' : header[position];
}

/// Separators within matching quotes or brackets do not count. Empty cells do, except at the end of
/// a line, where spreadsheets append them, and between blanks.
std::vector<std::string> split_cells(std::string_view line, char separator) {
  std::vector<std::string> cells(1);
  char closing = 0;
  for (std::size_t position = 0; position < line.size(); ++position) {
    const char character = line[position];
    const bool is_separator = character == separator || (separator == ' ' && character == '\t');
    if (closing == 0 && is_separator) cells.emplace_back();
    else if (character != '"') cells.back() += character;
    if (closing != 0) closing = character == closing ? '\0' : closing;
    else if (const std::size_t index = std::string_view("\"([").find(character);
             index != std::string::npos && line.substr(position + 1).contains("\")]"[index]))
      closing = "\")]"[index];
  }
  for (std::string& cell : cells) cell = std::string(trim(cell));
  if (separator == ' ') std::erase(cells, "");
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

/// "#N/A" is a spreadsheet's missing value, not a comment.
std::string strip_comment(const std::string& line) {
  std::size_t position = line.find('#');
  while (position != std::string::npos && line.compare(position, 4, "#N/A") == 0)
    position = line.find('#', position + 1);
  return line.substr(0, position);
}

std::vector<std::string> read_lines(const std::filesystem::path& path, std::size_t max_bytes) {
  std::istringstream stream(read_text_file(path, max_bytes));
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(std::move(line));
  return lines;
}

/// The text within the trailing brackets of `cell`, which are removed from it; else empty.
std::string extract_bracketed_units(std::string& cell) {
  const std::size_t position = cell.find_first_of("([");
  if (position == std::string::npos || !(cell.ends_with(')') || cell.ends_with(']'))) return {};
  std::string units(trim(cell.substr(position + 1, cell.size() - position - 2)));
  cell = std::string(trim(cell.substr(0, position)));
  return units;
}

/// Whether it is a number or a date.
bool starts_with_digit(const std::string& cell) {
  const std::size_t position = cell.find_first_not_of("+-.");
  return position != std::string::npos &&
         std::isdigit(static_cast<unsigned char>(cell[position])) != 0 && cell != "1" &&
         !cell.starts_with("1/");
}

} // namespace

Table read_table(const std::filesystem::path& path) {
  Table table;
  std::vector<std::string> names;
  char separator = ' ';
  for (int line_number = 0; const std::string& text : read_lines(path, max_text_file_bytes)) {
    ++line_number;
    const auto make_error = [&](const std::string& problem) {
      return InputError(fmt::format("{}:{}: {}", path.string(), line_number, problem));
    };
    const std::string line = to_lower_case(strip_comment(text));
    if (names.empty()) separator = detect_separator(line);
    const std::vector<std::string> cells = split_cells(line, separator);
    if (cells.empty()) continue;
    if (names.empty()) {
      names = cells;
      for (const std::string& name : names) {
        if (parse_number<double>(name))
          throw make_error("expected the first line to name the columns, got " + name);
        if (!table.try_emplace(name).second)
          throw make_error("expected distinct column names, got two named " + name);
      }
      continue;
    }
    if (cells.size() != names.size())
      throw make_error(fmt::format(
          "expected {} values, for {}, got {}{}", names.size(), fmt::join(names, ", "),
          cells.size(),
          table.begin()->second.empty() ? "; if those names are a title, put # before it" : ""));
    for (std::size_t column = 0; column < cells.size(); ++column) try {
        table[names[column]].push_back(require_number(cells[column]));
      } catch (const InputError& error) {
        throw make_error(fmt::format("in the column {}, {}", names[column], error.what()));
      }
  }
  return table;
}

TextTable::TextTable(const std::filesystem::path& file_path, const std::string& column_name,
                     bool skips_short_rows)
    : path(file_path) {
  const std::vector<std::string> lines = read_lines(file_path, max_table_file_bytes);
  // A title may mention the column too, so the header is the last such line before the data.
  std::optional<std::size_t> header_index;
  std::string header;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string text = strip_comment(lines[index]);
    const bool is_comment = trim(text).empty() && text != lines[index];
    const std::string line = is_comment ? lines[index].substr(text.size() + 1) : text;
    if (is_comment && header_index && !trim(strip_comment(lines[*header_index])).empty()) continue;
    if (parse_header(line, column_name)) {
      header_index = index;
      header = line;
    } else if (header_index && !is_comment && std::ranges::count_if(names, starts_with_digit) > 1) {
      break;
    }
  }
  if (!header_index)
    throw InputError(
        fmt::format("{}: expected a header line with the column {}, got none", path, column_name));
  parse_header(header, column_name);

  for (std::size_t index = *header_index + 1, label_row_count = 0; index < lines.size(); ++index) {
    const std::string line = strip_comment(lines[index]);
    if (line.find_first_not_of(" \t,;-=_\"") == std::string::npos) continue;
    Row row{fmt::format("{}:{}", path, index + 1), split_row(line)};
    const bool is_label_row =
        rows_.empty() && std::ranges::none_of(row.cells, starts_with_digit) &&
        !std::ranges::all_of(row.cells, [](const std::string& cell) { return cell == "1"; });
    // Loggers put further labels below the units.
    if (is_label_row && label_row_count++ > 0) continue;
    if (row.cells.size() < names.size() && separator_ == ' ' && skips_short_rows && !is_label_row)
      continue;
    if (row.cells.size() != names.size())
      throw InputError(fmt::format("{}: expected {} cells, for {}, got {}", row.location,
                                   names.size(), fmt::join(names, ", "), row.cells.size()));
    if (!is_label_row) rows_.push_back(std::move(row));
    else
      for (std::size_t column = 0; column < names.size(); ++column) {
        std::string& cell = row.cells[column];
        if (cell.starts_with('(') || cell.starts_with('[')) cell = extract_bracketed_units(cell);
        if (units[column].empty()) units[column] = cell;
      }
  }
  if (rows_.empty())
    throw InputError(fmt::format("{}: expected rows of values below the header, got none", path));
}

bool TextTable::parse_header(const std::string& line, const std::string& column_name) {
  separator_ = detect_separator(line);
  // Names with blanks need tabs between them.
  std::vector<std::string> cells =
      split_cells(line, separator_ == ' ' && trim(line).contains('\t') ? '\t' : separator_);
  if (separator_ == ' ') std::erase(cells, "");
  names.clear();
  units.clear();
  for (std::string& cell : cells) {
    const std::string cell_units = extract_bracketed_units(cell);
    if (cell.empty() && !cell_units.empty() && !units.empty()) {
      units.back() = cell_units;
      continue;
    }
    names.push_back(to_lower_case(cell));
    units.push_back(cell_units);
  }
  return names.size() > 1 && std::ranges::contains(names, to_lower_case(column_name));
}

std::vector<std::string> TextTable::split_row(const std::string& line) const {
  if (separator_ != ' ') {
    std::vector<std::string> cells = split_cells(line, separator_);
    // Trailing empty cells are missing values, but only if their separators are present.
    if (std::cmp_greater_equal(std::ranges::count(line, separator_) + 1, names.size()))
      cells.resize(std::max(cells.size(), names.size()));
    return cells;
  }
  if (std::cmp_equal(std::ranges::count(line, '\t') + 1, names.size())) {
    std::vector<std::string> cells = split_cells(line, '\t');
    cells.resize(names.size());
    return cells;
  }
  std::vector<std::string> cells = split_cells(line, ' ');
  // An unquoted date and its time of day are one cell.
  const auto time =
      std::ranges::find_if(cells, [](const std::string& cell) { return cell.contains(':'); });
  if (cells.size() == names.size() + 1 && time != cells.begin() && time != cells.end()) {
    *(time - 1) += ' ' + *time;
    cells.erase(time);
  }
  return cells;
}

std::optional<std::size_t> TextTable::find_column(const std::string& name) const {
  const std::string lower = to_lower_case(name);
  const auto found = std::ranges::find(names, lower);
  if (found == names.end()) return {};
  if (const auto count = std::ranges::count(names, lower); count > 1)
    throw InputError(fmt::format("{}: expected one column named {}, got {}", path, name, count));
  return found - names.begin();
}

std::size_t TextTable::get_column(const std::string& name) const {
  if (const auto column = find_column(name)) return *column;
  throw InputError(fmt::format("{}: expected a column named {}, got the columns {}", path, name,
                               fmt::join(names, ", ")));
}

std::vector<double> TextTable::parse_column(std::size_t column,
                                            const CellParser& parse_cell) const {
  std::vector<double> values;
  for (const Row& row : rows_) try {
      values.push_back(parse_cell(row.cells));
    } catch (const InputError& error) {
      throw InputError(
          fmt::format("{}: in the column {}, {}", row.location, names[column], error.what()));
    }
  return values;
}

void TextTable::append_rows(const TextTable& other) {
  if (other.names != names || other.units != units)
    throw InputError(
        fmt::format("expected the columns and units of {}, got others in {}", path, other.path));
  rows_.append_range(other.rows_);
}

} // namespace barocline::io
