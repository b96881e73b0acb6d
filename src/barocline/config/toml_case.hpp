#pragma once
// Reads and writes cases as TOML.

#include <barocline/config/case.hpp>

namespace barocline::io {

struct CaseText {
  std::string source; ///< its name in error messages
  std::string toml;
  std::filesystem::path directory; ///< the base of relative paths
  bool is_converted = false;       ///< from another format, so errors omit line numbers
  bool is_generated = false;       ///< built in or converted, so the text depends on the release
};

/// The case in a checkpoint.
struct StoredCase {
  CaseText text;
  bool has_format_1_defaults = false; ///< the run was started by version 0.5.0
};

/// Each override is KEY=VALUE; an empty VALUE restores the default. Throws InputError.
Case read_case(const CaseText& text, const std::vector<std::string>& overrides,
               const SchemaByModel& schemas);

/// The settings with which a stored run was computed; see `Key::format_1_value`.
Case read_stored_case(const StoredCase& stored, const SchemaByModel& schemas);

/// As `read_case`, but each key that has a `format_1_value`, and that the user does not set, takes
/// its value from the stored run.
Case read_continued_case(const CaseText& text, const std::vector<std::string>& overrides,
                         const SchemaByModel& schemas, const StoredCase& stored);

/// Formats every key with its help text, as TOML that parses to the same case.
std::string write_case(const Case& settings);

std::string to_toml(const Value& value);
/// The options that are set, each as ", name = value".
std::string format_input_options(const InputOptions& options);

/// Accumulates the TOML of a case that is converted from another code's input files.
class CaseBuilder {
public:
  void set_key(const std::string& key, const Value& value) {
    toml_ += key + " = " + to_toml(value) + '\n';
  }
  void set_key(const std::string& key, const char* text) { set_key(key, std::string(text)); }
  const std::string& get_toml() const { return toml_; }

private:
  std::string toml_;
};

} // namespace barocline::io
