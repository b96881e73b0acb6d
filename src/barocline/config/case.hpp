#pragma once

#include <barocline/config/key_origin.hpp>
#include <barocline/config/schema.hpp>

#include <filesystem>
#include <optional>
#include <set>

namespace barocline::io {

/// The validated settings of one experiment, with defaults filled in.
class Case {
public:
  struct Entry {
    Value value;
    std::string origin; ///< file and line, or "--set"
  };
  using Entries = std::map<std::string, Entry, std::less<>>;

  /// `members` are the tables that the user named, such as "tracers.dye". For `add_member`,
  /// `defaults` also has the names that contain a `*`.
  Case(std::string source, const Schema& schema, std::set<std::string> members, Entries given,
       Entries defaults);

  /// The schema with each `*` replaced by every member.
  const Schema& get_keys() const { return keys_; }
  /// Whether `get_keys` contains the key.
  bool is_declared(std::string_view key) const;
  /// Throws std::logic_error if the key is not declared.
  const Key& get_key(std::string_view key) const;
  KeyOrigin get_origin(std::string_view key) const;

  const std::set<std::string>& get_members() const { return members_; }
  /// Adds a table such as "tracers.dye" whose keys all have their defaults, unless it exists.
  void add_member(const std::string& member);
  /// Replaces the default of a declared key. Throws InputError if the key cannot have `value`.
  void set_default(const std::string& key, Value value);

  /// The names under a group such as "tracers".
  std::vector<std::string> list_members(std::string_view group) const;

  /// Null if the key is not set and has no default. This and all other accessors throw
  /// std::logic_error if the key is not declared.
  const Value* find_value(std::string_view key) const;

  template <class T> std::optional<T> find(std::string_view key) const {
    const Value* found = find_value(key);
    return found != nullptr ? std::optional(std::get<T>(*found)) : std::nullopt;
  }
  template <class T> const T& get(std::string_view key) const {
    const Value* found = find_value(key);
    if (found == nullptr) reject_missing(key);
    return std::get<T>(*found);
  }
  double number(std::string_view key) const { return get<double>(key); }
  const std::string& text(std::string_view key) const { return get<std::string>(key); }

  /// Whether the key is unset or equals its default value.
  bool is_default(std::string_view key) const;

  /// The files that a restart must find unchanged, by key. A series of files may grow.
  std::map<std::string, std::filesystem::path> list_fixed_input_files() const;

  /// `KeyOrigin::require_default_unless` for each of `keys`, a space-separated list of names to
  /// which `prefix` is prepended.
  void require_default_unless(bool has_effect, const std::string& prefix, std::string_view keys,
                              std::string_view condition) const;

  /// Throws InputError("<origin>: <key>: <problem>"). `key` may also name a table.
  [[noreturn]] void reject(std::string_view key, std::string_view problem) const;

private:
  [[noreturn]] void reject_missing(std::string_view key) const;
  const std::string& get_origin_text(std::string_view key) const;

  std::string source_;
  Schema keys_, wildcard_keys_;
  std::map<std::string, std::size_t, std::less<>> key_indices_; ///< into `keys_`, by name
  std::set<std::string> members_;
  Entries given_, defaults_;
};

/// The key's name with its `*` replaced by each matching member, or the name itself if it has no
/// `*`.
std::vector<std::string> expand_name(const Key& key, const std::set<std::string>& members);

} // namespace barocline::io
