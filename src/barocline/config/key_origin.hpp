#pragma once

#include <string>
#include <string_view>

namespace barocline::io {

/// A key's name and source location, for errors that are found after parsing.
struct KeyOrigin {
  std::string key;        ///< dotted, such as "tracers.dye.initial"
  std::string origin;     ///< file and line, "--set", or the case's name if the key is not set
  std::string value_text; ///< the value as TOML, abbreviated; "no value" if there is none
  bool is_default = true; ///< whether the key is unset or equals its default value

  /// Throws InputError("<origin>: <key>: <problem>").
  [[noreturn]] void reject(std::string_view problem) const;
  /// Throws InputError("<origin>: <key>: expected <constraint>, got <value>").
  [[noreturn]] void reject_value(std::string_view constraint) const;

  /// Unless `has_effect`, rejects a value other than the default. `condition` completes "has no
  /// effect", as in "without sponge.rate".
  void require_default_unless(bool has_effect, std::string_view condition) const;
};

/// A parsed value with its origin. It converts implicitly to the value.
template <class T> struct Setting : KeyOrigin {
  T value{};

  operator const T&() const { return value; } // NOLINT(google-explicit-constructor)
  const T& operator*() const { return value; }
  const T* operator->() const { return &value; }
};

} // namespace barocline::io
