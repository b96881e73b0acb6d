#include <barocline/config/case.hpp>

#include <barocline/config/toml_case.hpp>
#include <barocline/core/errors.hpp>
#include <barocline/core/file_glob.hpp>
#include <barocline/core/text.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <stdexcept>

namespace barocline::io {

void KeyOrigin::reject(std::string_view problem) const {
  throw InputError(fmt::format("{}: {}: {}", origin, key, problem));
}

void KeyOrigin::reject_value(std::string_view constraint) const {
  reject(fmt::format("expected {}, got {}", constraint, value_text));
}

void KeyOrigin::require_default_unless(bool has_effect, std::string_view condition) const {
  if (!has_effect && !is_default)
    reject(fmt::format("expected the default, got {}; it has no effect {}", value_text, condition));
}

std::vector<std::string> expand_name(const Key& key, const std::set<std::string>& members) {
  const std::size_t wildcard_index = key.name.find('*');
  if (wildcard_index == std::string::npos) return {key.name};
  std::vector<std::string> names;
  for (const std::string& member : members)
    if (member.starts_with(key.name.substr(0, wildcard_index)))
      names.push_back(member + key.name.substr(wildcard_index + 1));
  return names;
}

Case::Case(std::string source, const Schema& schema, std::set<std::string> members, Entries given,
           Entries defaults)
    : source_(std::move(source)), members_(std::move(members)), given_(std::move(given)),
      defaults_(std::move(defaults)) {
  for (const Key& key : schema)
    for (const std::string& name : expand_name(key, members_)) {
      key_indices_.try_emplace(name, keys_.size());
      keys_.emplace_back(key).name = name;
      if (key.required && find_value(name) == nullptr) reject_missing(name);
    }
  std::ranges::copy_if(schema, std::back_inserter(wildcard_keys_),
                       [](const Key& key) { return key.name.contains('*'); });
}

void Case::add_member(const std::string& member) {
  if (!members_.insert(member).second) return;
  for (const Key& key : wildcard_keys_)
    for (const std::string& name : expand_name(key, {member})) {
      key_indices_.try_emplace(name, keys_.size());
      keys_.emplace_back(key).name = name;
      if (const auto found = defaults_.find(key.name); found != defaults_.end())
        defaults_[name] = found->second;
    }
}

void Case::set_default(const std::string& key, Value value) try {
  defaults_[key] = {get_key(key).validate_value(std::move(value)), "the default"};
} catch (const InputError& error) {
  reject(key, error.what());
}

bool Case::is_declared(std::string_view key) const { return key_indices_.contains(key); }

const Key& Case::get_key(std::string_view key) const {
  const auto found = key_indices_.find(key);
  if (found == key_indices_.end())
    throw std::logic_error(
        fmt::format("expected a key that the model's schema declares, got {}", key));
  return keys_[found->second];
}

std::vector<std::string> Case::list_members(std::string_view group) const {
  const std::string prefix = std::string(group) + '.';
  std::vector<std::string> names;
  for (const std::string& member : members_)
    if (member.starts_with(prefix)) names.push_back(member.substr(prefix.size()));
  return names;
}

const Value* Case::find_value(std::string_view key) const {
  for (const Entries* entries : {&given_, &defaults_})
    if (const auto found = entries->find(key); found != entries->end()) return &found->second.value;
  get_key(key); // throws unless the key is declared
  return nullptr;
}

bool Case::is_default(std::string_view key) const {
  const auto default_entry = defaults_.find(key);
  return default_entry == defaults_.end() ? find_value(key) == nullptr
                                          : *find_value(key) == default_entry->second.value;
}

namespace {

/// Adds the file `path` or, if it is a directory, its namelist files.
void add_path(std::map<std::string, std::filesystem::path>& files, const std::string& key,
              const std::filesystem::path& path) {
  if (!std::filesystem::is_directory(path)) {
    files.emplace(key, path);
    return;
  }
  for (const auto& entry : std::filesystem::directory_iterator(path))
    if (entry.path().extension() == ".nml")
      files.emplace(fmt::format("{}[{}]", key, entry.path().filename().string()), entry.path());
}

} // namespace

std::map<std::string, std::filesystem::path> Case::list_fixed_input_files() const {
  std::map<std::string, std::filesystem::path> files;
  for (const Key& key : keys_) {
    const Value* value = find_value(key.name);
    if (value == nullptr) continue;
    if (key.type == Type::path) add_path(files, key.name, std::get<std::string>(*value));
    if (key.type == Type::paths && !key.may_change_on_restart)
      for (int index = 0; const auto& file : find_files(std::get<std::vector<std::string>>(*value)))
        files.emplace(fmt::format("{}[{}]", key.name, index++), file);
    if (const auto* field = std::get_if<FileVariable>(value);
        field != nullptr && !is_glob_pattern(field->file))
      files.emplace(key.name, field->file);
  }
  return files;
}

void Case::require_default_unless(bool has_effect, const std::string& prefix, std::string_view keys,
                                  std::string_view condition) const {
  if (has_effect) return;
  for (const std::string& name : split(keys, " "))
    get_origin(prefix + name).require_default_unless(false, condition);
}

const std::string& Case::get_origin_text(std::string_view key) const {
  const auto given = given_.find(key);
  return given == given_.end() ? source_ : given->second.origin;
}

KeyOrigin Case::get_origin(std::string_view key) const {
  constexpr std::size_t max_text_length = 80;
  const Value* value = find_value(key);
  std::string text = value != nullptr ? to_toml(*value) : "no value";
  if (text.size() > max_text_length && is_plain_ascii(text))
    text = text.substr(0, max_text_length) + "...";
  return {std::string(key), get_origin_text(key), std::move(text), is_default(key)};
}

void Case::reject(std::string_view key, std::string_view problem) const {
  KeyOrigin{.key = std::string(key), .origin = get_origin_text(key)}.reject(problem);
}

void Case::reject_missing(std::string_view key) const {
  reject(key, fmt::format("expected {}, got no value; it is required",
                          get_key(key).describe_constraint()));
}

} // namespace barocline::io
