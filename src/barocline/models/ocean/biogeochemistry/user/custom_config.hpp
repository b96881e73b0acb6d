#pragma once

#include <barocline/config/parameter_group.hpp>
#include <barocline/models/ocean/biogeochemistry/ecosystem_spec.hpp>

namespace barocline::ocean {

/// A key whose value is a number, or an expression in the names of a custom ecosystem.
struct Formula : io::KeyOrigin {
  std::string text; ///< empty if the key is not set

  Formula() = default;
  Formula(const io::Case& settings, const std::string& key_name);
  static void append_keys(io::Schema& schema, io::Key key);
};

/// A table of formulas whose names the user chooses, such as [biology.parameters].
struct NamedFormulas {
  std::map<std::string, Formula> entries;

  NamedFormulas() = default;
  NamedFormulas(const io::Case& settings, const std::string& table);
  static void append_keys(io::Schema& schema, io::Key key);
};

using CellLocation = DiagnosticLocation;

struct FluxConfig {
  std::string name;
  Formula from, to, rate;
  CellLocation location = CellLocation::volume;
};

struct CustomDiagnosticConfig {
  std::string name;
  Formula value;
  std::string unit, long_name;
  CellLocation location = CellLocation::volume;
};

/// The keys biology.* that declare the ecosystem "custom".
struct CustomConfig {
  double time_unit = 0; ///< in s
  Formula attenuation;
  NamedFormulas parameters, definitions, sinking_speeds;
  std::vector<FluxConfig> fluxes;
  std::vector<CustomDiagnosticConfig> diagnostics;
};

io::ParameterGroup<CustomConfig> make_custom_parameters();

} // namespace barocline::ocean
