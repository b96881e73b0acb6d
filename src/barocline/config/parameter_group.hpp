#pragma once
// Typed configuration: each key is declared once, and bound to a member of a plain struct.

#include <barocline/config/case.hpp>

#include <array>
#include <functional>
#include <initializer_list>
#include <type_traits>

namespace barocline::io {

/// Specialised for each type that a member may have. `append_keys` deduces the key's type and
/// declares it. `read_value` assigns the member, and leaves it unchanged if the key has no value.
template <class T> struct ParameterTraits;

/// A member type that declares and parses its own keys, as `FieldInput` does.
template <class T>
concept SelfParsing = requires(Schema& schema, Key key, const Case& settings, std::string name) {
  T::append_keys(schema, key);
  T(settings, name);
};

/// Binds a string to the name that the user chose for a repeated table: "dye" for `tracers.dye`.
inline constexpr struct MemberName {
} member_name;

namespace detail {

/// Appends `key` with the first of `types`, unless it already has another of them. Throws
/// std::logic_error if it has a type that is not among them.
void append_typed_key(Schema& schema, Key key, std::initializer_list<Type> types);
/// The index of the key's value in `Key::choices`.
int find_choice_index(const Case& settings, const std::string& key);
/// Rejects a value outside the range of int.
int narrow_integer(const Case& settings, const std::string& key, std::int64_t value);
void require_length(const Case& settings, const std::string& key, std::size_t expected,
                    std::size_t actual);
void append_prefixed_keys(Schema& schema, const std::string& prefix, const Schema& keys);
/// "dye" for "tracers.dye.".
std::string get_last_component(const std::string& prefix);

/// For a type that is an alternative of `Value`.
template <class T, Type... Types> struct StoredTraits {
  static void append_keys(Schema& schema, Key key) {
    append_typed_key(schema, std::move(key), {Types...});
  }
  static void read_value(const Case& settings, const std::string& key, T& member) {
    if (const Value* value = settings.find_value(key)) member = std::get<T>(*value);
  }
};

} // namespace detail

template <> struct ParameterTraits<bool> : detail::StoredTraits<bool, Type::flag> {};
template <>
struct ParameterTraits<std::int64_t> : detail::StoredTraits<std::int64_t, Type::integer> {};
template <>
struct ParameterTraits<double> : detail::StoredTraits<double, Type::number, Type::duration> {};
template <>
struct ParameterTraits<std::string>
    : detail::StoredTraits<std::string, Type::text, Type::choice, Type::path, Type::expression> {};
template <>
struct ParameterTraits<std::vector<std::string>>
    : detail::StoredTraits<std::vector<std::string>, Type::names, Type::paths> {};
template <>
struct ParameterTraits<std::vector<double>>
    : detail::StoredTraits<std::vector<double>, Type::numbers> {};

template <> struct ParameterTraits<int> : ParameterTraits<std::int64_t> {
  static void read_value(const Case& settings, const std::string& key, int& member) {
    if (const auto value = settings.find<std::int64_t>(key))
      member = detail::narrow_integer(settings, key, *value);
  }
};

/// The enumerators are 0, 1, ... in the order of `Key::choices`.
template <class T>
  requires std::is_enum_v<T>
struct ParameterTraits<T> : detail::StoredTraits<std::string, Type::choice> {
  static void read_value(const Case& settings, const std::string& key, T& member) {
    if (settings.find_value(key) != nullptr)
      member = static_cast<T>(detail::find_choice_index(settings, key));
  }
};

template <std::size_t Size>
struct ParameterTraits<std::array<double, Size>> : ParameterTraits<std::vector<double>> {
  static void read_value(const Case& settings, const std::string& key,
                         std::array<double, Size>& member) {
    const auto values = settings.find<std::vector<double>>(key);
    if (!values) return;
    detail::require_length(settings, key, Size, values->size());
    for (std::size_t index = 0; index < Size; ++index) member[index] = (*values)[index];
  }
};

template <>
struct ParameterTraits<std::array<int, 3>>
    : detail::StoredTraits<std::vector<std::int64_t>, Type::counts> {
  static void read_value(const Case& settings, const std::string& key, std::array<int, 3>& member);
};

template <class T> struct ParameterTraits<std::optional<T>> : ParameterTraits<T> {
  static void read_value(const Case& settings, const std::string& key, std::optional<T>& member) {
    if (settings.find_value(key) != nullptr)
      ParameterTraits<T>::read_value(settings, key, member.emplace());
  }
};

template <class T> struct ParameterTraits<Setting<T>> : ParameterTraits<T> {
  static void read_value(const Case& settings, const std::string& key, Setting<T>& member) {
    static_cast<KeyOrigin&>(member) = settings.get_origin(key);
    ParameterTraits<T>::read_value(settings, key, member.value);
  }
};

template <SelfParsing T> struct ParameterTraits<T> {
  static void append_keys(Schema& schema, Key key) { T::append_keys(schema, std::move(key)); }
  static void read_value(const Case& settings, const std::string& key, T& member) {
    member = T(settings, key);
  }
};

/// The keys of a `Config` struct, in the order of the key reference.
template <class Config> class ParameterGroup {
  using Parser = std::function<void(const Case&, const std::string& prefix, Config&)>;
  template <class Accessor>
  using MemberType = std::remove_reference_t<std::invoke_result_t<const Accessor&, Config&>>;

public:
  /// One entry of a group. `member` is a pointer to a member of `Config`, or a function that
  /// returns a reference into a `Config&`.
  class Binding {
  public:
    /// Declares `key`. Its type follows from the member's; set `Key::type` only to select
    /// `duration`, `path` or `paths`.
    template <std::invocable<Config&> Accessor>
    Binding(Accessor member, Key key) : parser_(make_parser(member, key.name)) {
      ParameterTraits<MemberType<Accessor>>::append_keys(keys_, std::move(key));
    }

    /// Reads a key that is declared elsewhere, such as the engine's "time.dt".
    template <std::invocable<Config&> Accessor>
    Binding(Accessor member, const char* name) : parser_(make_parser(member, name)) {}

    /// Declares keys that no member holds.
    Binding(Schema keys) : keys_(std::move(keys)) {} // NOLINT(google-explicit-constructor)

    Binding(std::string Config::* member, MemberName /*tag*/)
        : parser_([member](const Case&, const std::string& prefix, Config& config) {
            config.*member = detail::get_last_component(prefix);
          }) {}

    /// Nests a group. `prefix` precedes the name of each of its keys, and includes any dot. Several
    /// groups may fill the same member.
    template <class Inner>
    Binding(Inner Config::* member, ParameterGroup<Inner> group, const std::string& prefix = "")
        : parser_([=](const Case& settings, const std::string& outer, Config& config) {
            group.parse_into(config.*member, settings, outer + prefix);
          }) {
      group.append_schema(keys_, prefix);
    }

    /// Repeats a group for each table `<table>.<name>` of the case, in alphabetical order.
    template <class Inner>
    Binding(std::vector<Inner> Config::* member, ParameterGroup<Inner> group,
            const std::string& table)
        : parser_([=](const Case& settings, const std::string& outer, Config& config) {
            const std::vector<std::string> names = settings.list_members(outer + table);
            (config.*member).resize(names.size());
            for (std::size_t index = 0; index < names.size(); ++index)
              group.parse_into((config.*member)[index], settings,
                               outer + table + '.' + names[index] + '.');
          }) {
      group.append_schema(keys_, table + ".*.");
    }

  private:
    friend ParameterGroup;

    template <class Accessor> static Parser make_parser(Accessor member, const std::string& name) {
      return [member, name](const Case& settings, const std::string& prefix, Config& config) {
        ParameterTraits<MemberType<Accessor>>::read_value(settings, prefix + name,
                                                          std::invoke(member, config));
      };
    }

    Schema keys_;
    Parser parser_;
  };

  ParameterGroup() = default;
  ParameterGroup(std::initializer_list<Binding> bindings) : bindings_(bindings) {}

  void add_parameters(std::initializer_list<Binding> bindings) {
    bindings_.insert(bindings_.end(), bindings);
  }
  void add_group(const ParameterGroup& other) {
    bindings_.insert(bindings_.end(), other.bindings_.begin(), other.bindings_.end());
  }

  /// `prefix` precedes the name of each key, and includes any dot.
  void append_schema(Schema& schema, const std::string& prefix = "") const {
    for (const Binding& binding : bindings_)
      detail::append_prefixed_keys(schema, prefix, binding.keys_);
  }
  Schema make_schema() const {
    Schema schema;
    append_schema(schema);
    return schema;
  }

  /// The result does not refer to `settings`. A member whose key is neither set nor has a default
  /// keeps its initial value. Throws InputError.
  Config parse_config(const Case& settings, const std::string& prefix = "") const {
    Config config{};
    parse_into(config, settings, prefix);
    return config;
  }
  void parse_into(Config& config, const Case& settings, const std::string& prefix = "") const {
    for (const Binding& binding : bindings_)
      if (binding.parser_) binding.parser_(settings, prefix, config);
  }

private:
  std::vector<Binding> bindings_;
};

} // namespace barocline::io
