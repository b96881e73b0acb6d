#include <barocline/config/toml_value.hpp>

#include <barocline/core/embedded_files.hpp>
#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <span>
#include <sstream>

namespace barocline::io {
namespace {

namespace fs = std::filesystem;

/// The coordinates that an inline table may have, slowest first.
constexpr std::array<std::string_view, 10> inline_coordinate_names{
    "time", "z", "depth", "r", "y", "lat", "theta", "x", "lon", "phi"};

std::string describe_node(const toml::node& node) {
  std::ostringstream text;
  if (node.is_value()) text << toml::node_view(node);
  else text << (node.is_array() ? "an array" : "a table");
  return text.str();
}

std::string resolve_path(const fs::path& directory, const std::string& path) {
  const fs::path joined = is_built_in(path) ? fs::path(path) : directory / path;
  return is_built_in(joined) ? joined : fs::absolute(joined);
}

std::optional<double> parse_toml_number(const toml::node& node) {
  if (const auto* integer = node.as_integer()) return static_cast<double>(integer->get());
  return node.value_exact<double>();
}

/// A string, or a TOML date as text.
std::optional<std::string> parse_toml_text(const toml::node& node) {
  if (node.is_date() || node.is_date_time()) return describe_node(node);
  return node.value_exact<std::string>();
}

/// Empty unless `node` is an array, and `parse_element` accepts each of its elements.
template <class ParseElement> auto parse_array(const toml::node& node, ParseElement parse_element) {
  using Elements = std::vector<typename decltype(parse_element(node))::value_type>;
  if (!node.is_array()) return std::optional<Elements>{};
  Elements elements;
  for (const toml::node& item : *node.as_array()) {
    auto element = parse_element(item);
    if (!element) return std::optional<Elements>{};
    elements.push_back(std::move(*element));
  }
  return std::optional(std::move(elements));
}

template <class T> std::optional<std::vector<T>> parse_exact_array(const toml::node& node) {
  return parse_array(node, [](const toml::node& item) { return item.value_exact<T>(); });
}

std::optional<Value> parse_paths(const toml::node& node, const fs::path& directory) {
  auto paths = node.is_string() ? std::vector{node.as_string()->get()}
                                : parse_exact_array<std::string>(node);
  if (paths)
    for (std::string& path : *paths) path = resolve_path(directory, path);
  return paths;
}

/// The entries of a field's TOML table, by their names in lower case.
class TableEntries {
public:
  explicit TableEntries(const toml::table& table) {
    for (const auto& [name, node] : table) {
      const std::string lower = to_lower_case(name.str());
      if (!nodes_.emplace(lower == "t" ? "time" : lower, &node).second)
        throw InputError(fmt::format("expected one entry {}, got two", lower));
    }
  }

  /// Null if there is no such entry.
  const toml::node* extract_node(std::string_view name) {
    known_names_.push_back(name);
    const auto entry = nodes_.extract(std::string(name));
    return entry ? entry.mapped() : nullptr;
  }

  /// Empty if there is no such entry.
  std::string extract_text(std::string_view name) {
    const toml::node* node = extract_node(name);
    if (node != nullptr && !node->is_string())
      throw InputError(fmt::format("expected a string for {}, got {}", name, describe_node(*node)));
    return node != nullptr ? node->as_string()->get() : "";
  }

  void reject_remaining() const {
    if (!nodes_.empty())
      throw InputError(fmt::format("expected entries among {}, got {}",
                                   fmt::join(known_names_, ", "), nodes_.begin()->first));
  }

private:
  std::map<std::string, const toml::node*> nodes_;
  std::vector<std::string_view> known_names_;
};

InputOptions extract_options(TableEntries& entries) {
  InputOptions options;
  for (const auto& [name, member] : text_input_options)
    options.*member = entries.extract_text(name);
  const auto validate_choice = [](const char* name, std::string& value,
                                  const std::vector<std::string>& choices) {
    value = to_lower_case(value);
    if (!value.empty() && !std::ranges::contains(choices, value))
      throw InputError(fmt::format(R"(expected {} = "{}", got "{}")", name,
                                   fmt::join(choices, R"(" or ")"), value));
  };
  validate_choice("interpolation", options.interpolation, {"linear", "step"});
  validate_choice("missing", options.missing, {"interpolate"});
  if (const toml::node* node = entries.extract_node("surface_altitude")) {
    options.surface_altitude = parse_toml_number(*node);
    if (!std::isfinite(options.surface_altitude.value_or(NAN)))
      throw InputError("expected a number for surface_altitude, got " + describe_node(*node));
  }
  return options;
}

/// Seconds in a number or in a duration such as "6h"; empty for a date.
std::optional<double> parse_seconds(const toml::node& node) {
  if (!node.is_string()) return parse_toml_number(node);
  const std::string& text = node.as_string()->get();
  if (text.find_first_of("-/:", 1) != std::string::npos) return {};
  return parse_duration(text);
}

InlineTable::Coordinate parse_coordinate(std::string_view name, const toml::node& node) {
  const bool is_time = name == "time";
  InlineTable::Coordinate coordinate{.name = std::string(name)};
  if (auto numbers = parse_array(node, is_time ? parse_seconds : parse_toml_number))
    coordinate.numbers = std::move(*numbers);
  else if (auto dates = parse_array(node, parse_toml_text); dates && is_time)
    coordinate.dates = std::move(*dates);
  if (coordinate.size() == 0)
    throw InputError(fmt::format("expected a list of {} for {}, got {}",
                                 is_time ? "durations or of dates" : "numbers", name,
                                 describe_node(node)));
  return coordinate;
}

/// Flattens arrays that are nested once for each of `coordinates`.
void append_values(const toml::node& node, std::span<const InlineTable::Coordinate> coordinates,
                   std::vector<double>& values) {
  if (coordinates.empty()) {
    const auto number = parse_toml_number(node);
    if (!number) throw InputError("expected a number in values, got " + describe_node(node));
    values.push_back(*number);
    return;
  }
  const toml::array* array = node.as_array();
  if (array == nullptr || array->size() != coordinates.front().size())
    throw InputError(fmt::format(
        "expected {} values along {}, got {}", coordinates.front().size(), coordinates.front().name,
        array != nullptr ? std::to_string(array->size()) : "the scalar " + describe_node(node)));
  for (const toml::node& item : *array) append_values(item, coordinates.subspan(1), values);
}

Value parse_field_table(const toml::table& source, const fs::path& directory) {
  TableEntries entries(source);
  const std::string file = entries.extract_text("file");
  const std::string variable = entries.extract_text("variable");
  const InputOptions options = extract_options(entries);
  if (!file.empty() || !variable.empty()) {
    entries.reject_remaining();
    if (file.empty() || variable.empty())
      throw InputError(fmt::format("expected {{ file, variable }}, got no {}",
                                   file.empty() ? "file" : "variable"));
    return FileVariable{resolve_path(directory, file), variable, options};
  }

  InlineTable table{.options = options};
  for (const std::string_view name : inline_coordinate_names)
    if (const toml::node* node = entries.extract_node(name))
      table.coordinates.push_back(parse_coordinate(name, *node));
  const toml::node* values = entries.extract_node("values");
  entries.reject_remaining();
  if (values == nullptr || table.coordinates.empty())
    throw InputError(
        fmt::format("expected a table such as {{ z = [0, 800], values = [300, 305] }}, got no {}",
                    values == nullptr ? "values" : "coordinate"));
  append_values(*values, table.coordinates, table.values);
  return table;
}

/// Empty if the node's type does not fit.
std::optional<Value> convert_node(Type type, const toml::node& node, const fs::path& directory) {
  const auto text = node.value_exact<std::string>();
  const auto number = parse_toml_number(node);
  switch (type) {
  case Type::flag: return node.value_exact<bool>();
  case Type::integer:
  case Type::number: return number;
  case Type::duration: return text ? parse_duration(*text) : number;
  case Type::text: return parse_toml_text(node);
  case Type::choice: return text;
  case Type::names: return text ? split(*text, "[], ") : parse_exact_array<std::string>(node);
  case Type::counts: return parse_exact_array<std::int64_t>(node);
  case Type::numbers: return number ? std::vector{*number} : parse_array(node, parse_toml_number);
  case Type::path: return text ? resolve_path(directory, *text) : text;
  case Type::paths: return parse_paths(node, directory);
  case Type::formula: return number ? std::optional<Value>(number) : std::optional<Value>(text);
  case Type::field:
    if (node.is_table()) return parse_field_table(*node.as_table(), directory);
    [[fallthrough]];
  case Type::expression: return number ? fmt::format("{}", *number) : text;
  }
  return {};
}

} // namespace

Value parse_toml_value(const Key& key, const toml::node& node, const fs::path& directory) {
  if (auto value = convert_node(key.type, node, directory))
    return key.validate_value(std::move(*value));
  throw InputError(
      fmt::format("expected {}, got {}", key.describe_constraint(), describe_node(node)));
}

} // namespace barocline::io
