#include <barocline/config/namelist.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <ranges>
#include <set>

namespace barocline::io {
namespace {

/// Consecutive elements along one dimension of a matrix, counted from 0.
struct MatrixSection {
  int first, count;
};

/// Parses "index" or "first:last", where each bound is optional. Returns nothing unless the section
/// lies within 1:`extent`.
std::optional<MatrixSection> parse_section(std::string_view subscript, int extent) {
  const auto parse_bound = [](std::string_view word, int fallback) {
    return trim(word).empty() ? fallback : parse_number<int>(trim(word)).value_or(0);
  };
  const std::size_t colon = subscript.find(':');
  const int first = parse_bound(subscript.substr(0, colon), 1);
  const int last =
      colon == std::string_view::npos ? first : parse_bound(subscript.substr(colon + 1), extent);
  if (first < 1 || last < first || last > extent) return {};
  return MatrixSection{first - 1, last - first + 1};
}

} // namespace

const std::vector<NamelistGroup::Assignment>& NamelistGroup::get_assignments() const {
  if (!syntax_error_.empty()) throw InputError(syntax_error_);
  return assignments_;
}

std::vector<std::string> NamelistGroup::list_variables() const {
  std::vector<std::string> variables;
  std::set<std::string_view> seen;
  for (const Assignment& assignment : get_assignments())
    if (seen.insert(assignment.name).second) variables.push_back(assignment.name);
  return variables;
}

bool NamelistGroup::has(std::string_view name) const {
  return std::ranges::any_of(get_assignments(), [&](const Assignment& assignment) {
    return assignment.name == name && !assignment.items.empty();
  });
}

template <class T>
T NamelistGroup::convert_item(const Assignment& assignment, const Item& item) const {
  if constexpr (std::is_same_v<T, std::string>) {
    // Fortran pads text with blanks.
    return item.text.substr(0, item.text.find_last_not_of(' ') + 1);
  } else {
    std::string word = item.is_quoted ? "" : to_lower_case(item.text);
    if constexpr (std::is_same_v<T, bool>) {
      if (const auto logical = parse_logical(word)) return *logical;
      reject(assignment, fmt::format("expected .TRUE. or .FALSE., got {}", item.text));
    } else {
      if constexpr (std::is_integral_v<T>) {
        if (const auto number = parse_number<T>(word)) return *number;
      } else if (const auto number = parse_fortran_real(word)) {
        return *number;
      }
      reject(assignment, fmt::format("expected {}, got {}",
                                     std::is_integral_v<T> ? "an integer" : "a number", item.text));
    }
  }
}

template <class T> std::optional<T> NamelistGroup::find_scalar(std::string_view name) const {
  std::optional<T> value;
  for (const Assignment& assignment : get_assignments()) {
    if (assignment.name != name || assignment.items.empty()) continue;
    if (!assignment.subscripts.empty())
      reject(assignment,
             fmt::format("expected a scalar, got the subscript ({})", assignment.subscripts));
    if (assignment.items.size() > 1)
      reject(assignment, fmt::format("expected one value, got {}", assignment.items.size()));
    if (const auto& item = assignment.items.front()) value = convert_item<T>(assignment, *item);
  }
  return value;
}

template <class T>
std::vector<std::optional<T>> NamelistGroup::get_array(std::string_view name,
                                                       int lower_bound) const {
  std::vector<std::optional<T>> elements;
  for (const Assignment& assignment : get_assignments()) {
    if (assignment.name != name) continue;
    // first:last:stride; each part is optional.
    std::array<std::int64_t, 3> range{lower_bound, max_value_count, 1};
    std::string_view rest = assignment.subscripts;
    for (std::int64_t& bound : range) {
      const std::string_view word = trim(rest.substr(0, rest.find(':')));
      if (!word.empty()) bound = parse_number<int>(word).value_or(max_value_count + 1);
      rest.remove_prefix(std::min(rest.find(':'), rest.size() - 1) + 1);
    }
    auto [index, last, stride] = range;
    if (!rest.empty() || index < lower_bound || std::max({index, last, stride}) > max_value_count ||
        stride == 0 || (stride < 0 && (last < lower_bound || last > index)))
      reject(assignment, fmt::format("expected one subscript of at least {}, got ({})", lower_bound,
                                     assignment.subscripts));
    for (const auto& item : assignment.items) {
      if (stride > 0 ? index > last : index < last)
        reject(assignment, fmt::format("expected values that fit the subscript ({}), got {} values",
                                       assignment.subscripts, assignment.items.size()));
      const auto offset = static_cast<std::size_t>(index - lower_bound);
      elements.resize(std::max(elements.size(), offset + 1));
      if (item) elements[offset] = convert_item<T>(assignment, *item);
      index += stride;
    }
  }
  return elements;
}

std::vector<std::optional<double>> NamelistGroup::get_matrix(std::string_view name, int row_count,
                                                             int column_count) const {
  std::vector<std::optional<double>> elements(static_cast<std::size_t>(row_count) * column_count);
  for (const Assignment& assignment : get_assignments()) {
    if (assignment.name != name) continue;
    const auto subscripts =
        split(assignment.subscripts.empty() ? ":,:" : assignment.subscripts, ",");
    const auto rows =
        subscripts.size() == 2 ? parse_section(subscripts[0], row_count) : std::nullopt;
    const auto columns = rows ? parse_section(subscripts[1], column_count) : std::nullopt;
    if (!rows || !columns)
      reject(assignment, fmt::format("expected subscripts within (1:{}, 1:{}), got ({})", row_count,
                                     column_count, assignment.subscripts));
    if (std::ssize(assignment.items) > std::int64_t{rows->count} * columns->count)
      reject(assignment, fmt::format("expected at most {} values, got {}",
                                     rows->count * columns->count, assignment.items.size()));
    // The values are listed in column-major order.
    for (int position = 0; const auto& item : assignment.items) {
      const int row = rows->first + position % rows->count,
                column = columns->first + position / rows->count;
      if (item) elements[row * column_count + column] = convert_item<double>(assignment, *item);
      ++position;
    }
  }
  return elements;
}

void NamelistGroup::reject(const Assignment& assignment, std::string_view problem) const {
  throw InputError(
      fmt::format("{}:{}: {}: {}", source_, assignment.line, assignment.name, problem));
}

void NamelistGroup::reject(std::string_view name, std::string_view problem) const {
  for (const Assignment& assignment : std::views::reverse(assignments_))
    if (assignment.name == name) reject(assignment, problem);
  throw InputError(fmt::format("{}: &{}: {}: {}", source_, name_, name, problem));
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define BAROCLINE_NAMELIST_TYPE(T)                                                                 \
  template std::optional<T> NamelistGroup::find_scalar(std::string_view) const;                    \
  template std::vector<std::optional<T>> NamelistGroup::get_array(std::string_view, int) const;
BAROCLINE_NAMELIST_TYPE(bool)
BAROCLINE_NAMELIST_TYPE(int)
BAROCLINE_NAMELIST_TYPE(double)
BAROCLINE_NAMELIST_TYPE(std::string)
// NOLINTEND(bugprone-macro-parentheses)

std::optional<bool> parse_logical(std::string_view word) {
  const std::string letter = to_lower_case(word.substr(word.starts_with('.') ? 1 : 0, 1));
  if (letter != "t" && letter != "f") return {};
  return letter == "t";
}

std::optional<double> parse_fortran_real(std::string_view word) {
  std::string text = to_lower_case(word);
  std::ranges::replace_if(text, [](char c) { return c == 'd' || c == 'q'; }, 'e');
  // A signed exponent needs no letter.
  if (const std::size_t sign = text.find_first_of("+-", 1);
      sign != std::string::npos && text[sign - 1] != 'e')
    text.insert(sign, "e");
  // The wider type turns underflow into 0.
  const auto number = parse_number<long double>(text);
  if (!number || std::isinf(static_cast<double>(*number))) return {};
  return parse_number<double>(text).value_or(0);
}

} // namespace barocline::io
