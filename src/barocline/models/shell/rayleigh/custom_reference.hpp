#pragma once
// Rayleigh's custom reference files, which give the constants and functions of the equations.

#include <barocline/models/shell/rayleigh/profile.hpp>

namespace barocline::shell::rayleigh {

/// Constants and functions by Rayleigh's numbers, from 1. Those that a file lacks are 0 and unset.
struct CustomCoefficients {
  struct Constant {
    double value = 0;
    bool is_set = false;
  };
  struct Function {
    Profile profile{"0"};
    bool is_set = false;
  };

  Constant get_constant(int number) const {
    return constants.contains(number) ? constants.at(number) : Constant{};
  }
  Function get_function(int number) const {
    return functions.contains(number) ? functions.at(number) : Function{};
  }
  Profile multiply_terms(int constant_number, int function_number) const {
    return get_function(function_number).profile * get_constant(constant_number).value;
  }

  std::map<int, Constant> constants;
  std::map<int, Function> functions;
};

/// Reads `custom_reference_file`, and applies `ra_constants`. After an error the result is empty.
CustomCoefficients read_custom_reference(MainInput& file);

/// Reads the file of the active (`kind` 'a') or passive ('p') scalars, with an entry for each of
/// `count` scalars, and applies their constants of the namelist. After an error they are empty.
std::vector<CustomCoefficients> read_scalar_reference(MainInput& file, char kind, int count);

} // namespace barocline::shell::rayleigh
