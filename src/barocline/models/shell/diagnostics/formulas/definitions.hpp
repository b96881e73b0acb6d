#pragma once
// The formulas of the built-in quantities.

#include <barocline/models/shell/config.hpp>

namespace barocline::shell {

struct QuantityDefinition {
  std::string name;
  /// The names in `formula` that the arguments of a call replace, separated by commas.
  std::string parameters;
  std::string formula; ///< empty for a variable of the state
  /// The cgs unit and the long name. A definition without them is not an output field.
  std::string unit{}, long_name{};
};

inline constexpr const char* energy_unit = "erg cm-3";
inline constexpr const char* flux_unit = "erg cm-2 s-1";
inline constexpr const char* power_unit = "erg cm-3 s-1";

/// "temperature" or "entropy" for scalar 0, and the user's name for any other.
std::string get_scalar_name(const Config& config, int scalar_index);
/// The prefix of the coefficients and terms of a scalar's equation: "thermal", or the user's name.
std::string get_equation_name(const Config& config, int scalar_index);
/// The prefix of a scalar's fluxes and Nusselt numbers, which is empty for scalar 0.
std::string get_flux_prefix(const Config& config, int scalar_index);
/// The cgs unit. Scalars other than the entropy are dimensionless.
std::string get_scalar_unit(int scalar_index);

/// In the order of the output variables.
std::vector<QuantityDefinition> list_built_in_definitions(const Config& config);

} // namespace barocline::shell
