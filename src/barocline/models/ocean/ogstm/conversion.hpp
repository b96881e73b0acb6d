#pragma once
// The state that the steps of converting an OGSTM run directory share.

#include <barocline/models/ocean/ogstm/namelists.hpp>

namespace barocline::ocean::ogstm {

/// The variables that a case reads from files, by key.
using FileVariables = std::map<std::string, io::FileVariable>;

struct Conversion : io::CaseBuilder, run::UnsupportedFeatures {
  std::filesystem::path directory;
  NamelistFile init; ///< namelist.init
  Release release = Release::v4_2;
  std::vector<std::string> tracers; ///< empty if namelist.passivetrc is invalid
  std::vector<std::string> notes;
  FileVariables file_variables;
  bool has_biology = false; ///< whether lbfm is true, and ogstm.drop does not name bfm

  bool has_file(const std::string& name) const { return std::filesystem::exists(directory / name); }

  /// Whether the forcing files are in FORCINGS/yyyy/mm, as since release 4.7.
  bool has_monthly_forcing() const;

  /// Returns a setting of namelist.init. If it is invalid, adds an error and returns nothing.
  template <class T>
  std::optional<T> find_setting(const std::string& group, std::string_view name) {
    std::optional<T> value;
    try_step([&] { value = init.get_group(group).find_scalar<T>(name); });
    return value;
  }
  /// Returns the flag `name` of &natnum, or `fallback` if it is unset.
  bool is_enabled(std::string_view name, bool fallback = true) {
    return find_setting<bool>("natnum", name).value_or(fallback);
  }

  /// `pattern` is relative to the directory. Throws InputError if the key is set already.
  void set_file_variable(const std::string& key, const std::string& pattern,
                         const std::string& variable);

  /// Returns the variable's column count in the first file of `pattern`. Returns nothing if the
  /// variable cannot be read, which is reported once the case uses it.
  std::optional<int> find_width(const std::string& pattern, const std::string& variable) const;
};

/// Returns a key such as "tracers.N1p.initial".
std::string format_tracer_key(const std::string& tracer, std::string_view name);

/// Returns a message for each file or variable that is missing.
std::vector<std::string> list_missing_inputs(const FileVariables& variables);

/// Translates the velocity, the diffusivity and the atmospheric deposition.
void translate_forcing(Conversion& conversion);
/// Translates the temperature, the salinity, the light and the wind.
void translate_biology_forcing(Conversion& conversion);
/// Translates BFM and all its inputs. Throws InputError if that version of BFM is not implemented.
void translate_biology(Conversion& conversion);
/// Translates rivers, sponges and open boundaries.
void translate_boundaries(Conversion& conversion);

} // namespace barocline::ocean::ogstm
