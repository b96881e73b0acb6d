#pragma once
// Rayleigh's quantity codes, as formulas in the built-in diagnostics.

#include <optional>
#include <string>

namespace barocline::shell::rayleigh {

/// "rayleigh_<code>", the name of a code in formulas and reductions.
std::string get_quantity_name(int code);
/// The inverse of `get_quantity_name`; empty for any other name.
std::optional<int> parse_quantity_code(const std::string& name);

/// The formula of a code's name, or of "rayleigh_pressure"; empty for any other name.
std::optional<std::string> find_quantity_formula(const std::string& name);

/// Whether a code needs a magnetic field.
bool is_magnetic_code(int code);

/// The scalar to which a code above 10000 refers.
struct ScalarCode {
  bool is_active;
  int number; ///< from 1
};
std::optional<ScalarCode> find_scalar_of_code(int code);

/// The name in a converted case: chi_a1, chi_a2, ... or chi_p1, ...
std::string get_converted_scalar_name(ScalarCode scalar);

} // namespace barocline::shell::rayleigh
