#include <barocline/config/toml_case.hpp>
#include <barocline/config/toml_value.hpp>
#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

namespace barocline::io {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_member_count = 1000;
constexpr std::size_t max_name_length = 64;
// toml++ limits the nesting of brackets, but recurses without limit on dotted keys.
constexpr std::ptrdiff_t max_dot_count = 10000;

/// Excludes the decimal points of list elements, and comment lines that cannot end a multi-line
/// string.
std::ptrdiff_t count_dots(std::string_view text) {
  std::ptrdiff_t dot_count = 0;
  for (const std::string& line : split(text, "\n")) {
    if (line.starts_with('#') && line.find_first_of("\"'") == std::string::npos) continue;
    for (std::size_t position = 0; (position = line.find('.', position)) != std::string::npos;) {
      position = line.find_first_not_of("0123456789e+-", position + 1);
      if (position == std::string::npos || line[position] != ',') ++dot_count;
    }
  }
  return dot_count;
}

toml::table parse_toml(std::string_view text, const std::string& source) {
  if (const std::ptrdiff_t count = count_dots(text); count > max_dot_count)
    throw InputError(
        fmt::format("{}: expected at most {} dots, got {}", source, max_dot_count, count));
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError(
        fmt::format("{}:{}: {}", source, error.source().begin.line, error.description()));
  }
}

/// Parses a `--set` value as TOML, or else as an unquoted string.
toml::table parse_override(std::string_view text, bool is_text) {
  if (!is_text || text.find_first_of("\"'{[") == 0) try {
      if (toml::table table = parse_toml(fmt::format("value = {}", text), ""); table.size() == 1)
        return table;
    } catch (const InputError&) { // NOLINT(bugprone-empty-catch): it is parsed as a string below
    }
  return toml::table{{"value", std::string(text)}};
}

bool is_valid_name(std::string_view component) {
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0; };
  const auto is_name_character = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return !component.empty() && component.size() <= max_name_length && is_letter(component[0]) &&
         std::ranges::all_of(component, is_name_character);
}

/// Collects settings against a schema.
class CaseReader {
public:
  CaseReader(const CaseText& text, const Schema& schema) : text_(text), schema_(schema) {}

  void read_table(const toml::table& table, const std::string& prefix = "") {
    for (const auto& [component, node] : table) {
      const std::string origin =
          text_.is_converted ? text_.source
                             : fmt::format("{}:{}", text_.source, component.source().begin.line);
      const Match match = find_key(prefix + std::string(component.str()), origin);
      const toml::table* inner = node.as_table();
      if (match.key != nullptr) {
        if (given_.contains(match.name))
          throw InputError(fmt::format("{}: {}: expected one value, got two; the key is set twice",
                                       origin, match.name));
        given_[match.name] = parse_entry(*match.key, match.name, node, origin, text_.directory);
      } else if (inner != nullptr && (match.is_group || (prefix.empty() && !inner->empty()))) {
        read_table(*inner, match.name + '.');
      } else {
        throw make_unknown_key_error(match.name, origin);
      }
    }
  }

  void read_override(std::string_view assignment) {
    const std::size_t separator_index = assignment.find('=');
    if (separator_index == std::string::npos)
      throw InputError(fmt::format("--set: expected KEY=VALUE, got {}", assignment));
    const Match match = find_key(trim(assignment.substr(0, separator_index)), override_origin);
    const std::string_view value = trim(assignment.substr(separator_index + 1));
    if (match.is_group && value == "{}") return; // `find_key` has added the table
    if (match.key == nullptr) throw make_unknown_key_error(match.name, override_origin);
    if (value.empty()) {
      given_.erase(match.name);
      return;
    }
    given_[match.name] = parse_entry(*match.key, match.name, value, override_origin);
    const auto replaced = given_.find(match.key->replaces);
    if (replaced != given_.end() && replaced->second.origin != override_origin)
      given_.erase(replaced);
  }

  void add_format_1_values() {
    for (const Key& key : schema_)
      if (!key.format_1_value.empty())
        for (const std::string& name : expand_name(key, members_))
          given_.try_emplace(name, parse_entry(key, name, key.format_1_value, stored_run_origin));
  }

  /// With `overrides_text`, only an override takes precedence over the stored value.
  void keep_stored_schemes(const Case& stored, bool overrides_text) {
    for (const Key& key : stored.get_keys()) {
      const Value* value = stored.find_value(key.name);
      if (key.format_1_value.empty() || value == nullptr) continue;
      const auto given = given_.find(key.name);
      if (given == given_.end() || (overrides_text && given->second.origin != override_origin))
        given_[key.name] = {*value, stored_run_origin};
    }
  }

  Case build_case() && {
    Case::Entries defaults;
    for (const Key& key : schema_)
      if (!key.fallback.empty()) {
        const Case::Entry default_entry = parse_entry(key, key.name, key.fallback, "the default");
        defaults[key.name] = default_entry;
        for (const std::string& name : expand_name(key, members_)) defaults[name] = default_entry;
      }
    return {text_.source, schema_, std::move(members_), std::move(given_), std::move(defaults)};
  }

private:
  static constexpr const char* override_origin = "--set";
  static constexpr const char* stored_run_origin = "the stored run";

  struct Match {
    std::string name; ///< in lower case, except for a table name that the user chose
    const Key* key = nullptr;
    bool is_group = false;
  };

  bool is_group(const std::string& pattern) const {
    return std::ranges::any_of(schema_,
                               [&](const Key& key) { return key.name.starts_with(pattern); });
  }

  Match find_key(std::string_view dotted_name, const std::string& origin) {
    std::string name;
    std::string pattern;
    for (const std::string& component : split(dotted_name, ".")) {
      const bool is_user_name = !pattern.empty() && is_group(pattern + '*');
      if (is_user_name) add_member(name, component, origin);
      name += (is_user_name ? component : to_lower_case(component)) + '.';
      pattern += (is_user_name ? "*" : to_lower_case(component)) + '.';
    }
    if (name.empty()) return {};
    name.pop_back();
    const auto key = std::ranges::find(schema_, pattern.substr(0, pattern.size() - 1), &Key::name);
    return {name, key == schema_.end() ? nullptr : &*key, is_group(pattern)};
  }

  void add_member(const std::string& group, const std::string& component,
                  const std::string& origin) {
    if (!is_valid_name(component))
      throw InputError(fmt::format("{}: {}{}: expected a name of a letter and then letters, digits "
                                   "or _, with at most {} characters, got \"{}\"",
                                   origin, group, component, max_name_length, component));
    members_.insert(group + component);
    if (members_.size() > max_member_count)
      throw InputError(
          fmt::format("{}: expected at most {} named tables, got more", origin, max_member_count));
  }

  InputError make_unknown_key_error(const std::string& name, const std::string& origin) const {
    std::vector<std::string> declared_names;
    for (const Key& key : schema_) {
      std::ranges::copy(expand_name(key, members_), std::back_inserter(declared_names));
      declared_names.push_back(key.name);
    }
    return InputError(fmt::format("{}: unknown key {}; the nearest is {}", origin, name,
                                  find_closest_match(name, declared_names)));
  }

  static Case::Entry parse_entry(const Key& key, const std::string& name, const toml::node& node,
                                 const std::string& origin, const fs::path& directory) try {
    return {parse_toml_value(key, node, directory), origin};
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}: {}", origin, name, error.what()));
  }

  static Case::Entry parse_entry(const Key& key, const std::string& name, std::string_view text,
                                 const std::string& origin) {
    const std::string list = fmt::format("[{}]", text);
    if ((key.type == Type::counts || key.type == Type::numbers) && !text.starts_with('['))
      text = list;
    const bool is_text =
        key.type != Type::flag && key.type != Type::integer && key.type != Type::number;
    const toml::table table =
        parse_override(is_text ? std::string(text) : to_lower_case(text), is_text);
    return parse_entry(key, name, *table.get("value"), origin, "");
  }

  const CaseText& text_;
  const Schema& schema_;
  std::set<std::string> members_;
  Case::Entries given_;
};

const Schema& select_schema(const toml::table& table, const std::string& source,
                            const SchemaByModel& schemas) {
  std::string model;
  for (const auto& [component, node] : table)
    if (to_lower_case(component.str()) == "model") model = to_lower_case(trim(node.value_or("")));
  if (const auto found = schemas.find(model); found != schemas.end()) return found->second;
  std::vector<std::string> models;
  for (const auto& [name, schema] : schemas) models.push_back(name);
  throw InputError(fmt::format("{}: model: expected \"{}\" above the first [table], got {}", source,
                               fmt::join(models, "\" or \""),
                               model.empty() ? "no value" : '"' + model + '"'));
}

CaseReader collect_settings(const CaseText& text, const std::vector<std::string>& overrides,
                            const SchemaByModel& schemas) {
  const toml::table table = parse_toml(text.toml, text.source);
  CaseReader reader(text, select_schema(table, text.source, schemas));
  reader.read_table(table);
  for (const std::string& assignment : overrides) reader.read_override(assignment);
  return reader;
}

} // namespace

Case read_case(const CaseText& text, const std::vector<std::string>& overrides,
               const SchemaByModel& schemas) {
  return collect_settings(text, overrides, schemas).build_case();
}

Case read_stored_case(const StoredCase& stored, const SchemaByModel& schemas) {
  CaseReader reader = collect_settings(stored.text, {}, schemas);
  if (stored.has_format_1_defaults) reader.add_format_1_values();
  return std::move(reader).build_case();
}

Case read_continued_case(const CaseText& text, const std::vector<std::string>& overrides,
                         const SchemaByModel& schemas, const StoredCase& stored) {
  CaseReader reader = collect_settings(text, overrides, schemas);
  const Case stored_settings = read_stored_case(stored, schemas);
  if (stored_settings.text("model") == CaseReader(reader).build_case().text("model"))
    reader.keep_stored_schemes(stored_settings, text.is_generated && stored.has_format_1_defaults);
  return std::move(reader).build_case();
}

} // namespace barocline::io
