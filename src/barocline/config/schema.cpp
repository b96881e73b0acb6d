#include <barocline/config/schema.hpp>

#include <barocline/config/expression/tree.hpp>
#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace barocline::io {
namespace {

std::string describe_range(const Range& range) {
  if (std::isinf(range.low)) return "";
  if (std::isinf(range.high))
    return fmt::format(" {} {}", range.excludes_low ? "above" : "of at least", range.low);
  return fmt::format(" from {} to {}", range.low, range.high);
}

/// Escapes the Markdown syntax in `text`, except for code spans.
std::string escape_table_cell(std::string_view text) {
  std::string cell;
  bool is_code = false;
  for (const char character : text) {
    if (character == '`') is_code = !is_code;
    if (character == '<' && !is_code) cell += "&lt;";
    else if (character == '|' || (!is_code && std::string_view("*$[\\").contains(character)))
      cell += {'\\', character};
    else cell += character;
  }
  return cell;
}

/// Writes a trailing 1000000 or higher power of ten as 1e6, and so on.
std::string abbreviate_powers_of_ten(const std::string& text) {
  const std::size_t length = text.find_last_not_of('0') + 1;
  const std::string prefix = text.substr(0, length);
  const std::size_t zero_count = text.size() - length;
  return prefix.ends_with(" 1") && zero_count >= 6 ? fmt::format("{}e{}", prefix, zero_count)
                                                   : text;
}

void check_formula_syntax(std::string_view text) {
  check_expression_length(text);
  try {
    parse_formula(text);
  } catch (const InputError& error) {
    throw InputError(fmt::format("in the expression \"{}\": {}", text, error.what()));
  }
}

} // namespace

std::string Key::describe_constraint() const {
  std::string expression = fmt::format("an expression in {}", variables);
  switch (type) {
  case Type::flag: return "true or false";
  case Type::integer: return "an integer" + describe_range(range);
  case Type::number: return "a number" + describe_range(range);
  case Type::duration: return "a duration" + describe_range(range);
  case Type::text: return "text";
  case Type::choice: return fmt::format("\"{}\"", fmt::join(choices, "\" or \""));
  case Type::names: return "a list of names";
  case Type::counts: return "three integers" + describe_range(range);
  case Type::numbers: return "a list of numbers" + describe_range(range);
  case Type::path: return "the path of a file";
  case Type::paths: return "file paths or glob patterns";
  case Type::expression: return expression;
  case Type::formula: return "a number or an expression";
  case Type::field: return expression + ", a table, or { file, variable }";
  }
  return {};
}

Value Key::validate_value(Value value) const {
  const auto make_error = [&](const auto& actual) {
    return InputError(fmt::format("expected {}, got {}", describe_constraint(), actual));
  };
  if (const auto* number = std::get_if<double>(&value)) {
    if (!std::isfinite(*number) || !range.contains(*number)) throw make_error(*number);
    if (type == Type::integer && *number != std::floor(*number)) throw make_error(*number);
    if (type == Type::integer) return static_cast<std::int64_t>(*number);
  } else if (const auto* counts = std::get_if<std::vector<std::int64_t>>(&value)) {
    const auto is_in_range = [&](std::int64_t count) {
      return range.contains(static_cast<double>(count));
    };
    if (counts->size() != 3 || !std::ranges::all_of(*counts, is_in_range))
      throw make_error(fmt::format("{}", *counts));
  } else if (const auto* numbers = std::get_if<std::vector<double>>(&value)) {
    for (const double number : *numbers)
      if (!std::isfinite(number) || !range.contains(number)) throw make_error(number);
  } else if (auto* text = std::get_if<std::string>(&value)) {
    if (type == Type::choice) {
      std::string choice = to_lower_case(trim(*text));
      if (!std::ranges::contains(choices, choice)) throw make_error('"' + *text + '"');
      return choice;
    }
    if (type == Type::formula) {
      if (const auto literal = parse_number<double>(trim(*text))) return *literal;
      check_formula_syntax(*text);
    }
    if (type == Type::expression || type == Type::field) {
      [[maybe_unused]] const Expression parsed(*text, variables);
    }
  }
  return value;
}

double parse_duration(std::string_view text) {
  static const std::map<std::string, double> seconds_by_unit{
      {"", 1},        {"ms", 1e-3},    {"s", 1},       {"sec", 1},      {"second", 1},
      {"seconds", 1}, {"min", 60},     {"minute", 60}, {"minutes", 60}, {"h", 3600},
      {"hour", 3600}, {"hours", 3600}, {"d", 86400},   {"day", 86400},  {"days", 86400}};
  const std::string_view trimmed = trim(text);
  double count = 0;
  const auto [end, error] = std::from_chars(trimmed.begin(), trimmed.end(), count);
  const auto unit = seconds_by_unit.find(to_lower_case(trim({end, trimmed.end()})));
  if (error != std::errc{} || unit == seconds_by_unit.end())
    throw InputError(fmt::format(
        R"(expected a duration such as 90, "90s", "15min", "6h" or "30d", got "{}")", text));
  return count * unit->second;
}

std::string format_key_reference(const Schema& keys) {
  std::string table =
      "| Key | Meaning | Type and range | Unit | Default |\n|---|---|---|---|---|\n";
  for (const Key& key : keys) {
    const std::string fallback = key.fallback.empty() ? "" : '`' + key.fallback + '`';
    table += fmt::format("| `{}` | {}{} | {} | {} | {} |\n", key.name, escape_table_cell(key.help),
                         key.may_change_on_restart ? " May change on a restart." : "",
                         abbreviate_powers_of_ten(key.describe_constraint()), key.unit,
                         key.required ? "required" : escape_table_cell(fallback));
  }
  return table;
}

} // namespace barocline::io
