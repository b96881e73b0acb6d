#include <barocline/config/toml_case.hpp>

#include <barocline/config/array_files.hpp>
#include <barocline/config/toml_value.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <span>
#include <sstream>
#include <toml++/toml.h>

namespace barocline::io {
namespace {

/// Nests one array for each of `coordinates`.
std::string format_nested_array(std::span<const double> values,
                                std::span<const InlineTable::Coordinate> coordinates) {
  if (coordinates.size() == 1) return fmt::format("{}", values);
  const std::size_t stride = values.size() / coordinates.front().size();
  std::vector<std::string> rows;
  for (std::size_t offset = 0; offset < values.size(); offset += stride)
    rows.push_back(format_nested_array(values.subspan(offset, stride), coordinates.subspan(1)));
  return fmt::format("[{}]", fmt::join(rows, ", "));
}

struct TomlFormatter {
  std::string operator()(const std::string& text) const {
    std::ostringstream quoted;
    quoted << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
    return quoted.str();
  }
  std::string operator()(const std::vector<std::string>& names) const {
    std::vector<std::string> quoted;
    std::ranges::transform(names, std::back_inserter(quoted), *this);
    return fmt::format("[{}]", fmt::join(quoted, ", "));
  }
  std::string operator()(const FileVariable& field) const {
    return fmt::format("{{ file = {}, variable = {}{} }}", (*this)(get_portable_path(field.file)),
                       (*this)(field.variable), format_input_options(field.options));
  }
  std::string operator()(const InlineTable& table) const {
    std::string text = "{ ";
    for (const auto& [name, numbers, dates] : table.coordinates)
      text += fmt::format("{} = {}, ", name, dates.empty() ? (*this)(numbers) : (*this)(dates));
    return fmt::format("{}values = {}{} }}", text,
                       format_nested_array(table.values, table.coordinates),
                       format_input_options(table.options));
  }
  template <class Numbers> std::string operator()(const Numbers& numbers) const {
    return fmt::format("{}", numbers);
  }
};

} // namespace

std::string to_toml(const Value& value) { return std::visit(TomlFormatter{}, value); }

std::string format_input_options(const InputOptions& options) {
  std::string text;
  for (const auto& [name, member] : text_input_options)
    if (!(options.*member).empty())
      text += fmt::format(", {} = {}", name, to_toml(options.*member));
  if (options.surface_altitude)
    text += fmt::format(", surface_altitude = {}", *options.surface_altitude);
  return text;
}

std::string write_case(const Case& settings) {
  // Tables are in order of first declaration, after the keys that belong to no table.
  std::vector<std::pair<std::string, std::string>> tables{{"", ""}};
  for (const Key& key : settings.get_keys()) {
    const std::size_t dot_index = key.name.rfind('.');
    const std::string table_name =
        dot_index == std::string::npos ? "" : key.name.substr(0, dot_index);
    auto table = std::ranges::find(tables, table_name, &decltype(tables)::value_type::first);
    if (table == tables.end())
      table = tables.insert(table, {table_name, fmt::format("\n[{}]\n", table_name)});

    const std::string local_name = key.name.substr(dot_index + 1);
    const Value* value = settings.find_value(key.name);
    table->second +=
        fmt::format("# {}{}\n", key.help, key.unit.empty() ? "" : " [" + key.unit + "]");
    if (key.type == Type::choice && key.choices.size() > 1)
      table->second += fmt::format("# Takes {}.\n", key.describe_constraint());
    table->second += value != nullptr
                         ? fmt::format("{} = {}\n", local_name, to_toml(*value))
                         : fmt::format("# {} = ({})\n", local_name, key.describe_constraint());
  }
  std::string text;
  for (const auto& [table_name, lines] : tables) text += lines;
  return text;
}

} // namespace barocline::io
