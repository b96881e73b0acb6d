#pragma once

#include <barocline/models/shell/rayleigh/main_input.hpp>

namespace barocline::shell::rayleigh {

/// `<kind>_frequency`, but at least 1.
std::int64_t read_frequency(MainInput& file, const std::string& kind);

/// Sets the keys of the default streams. `radii` are those of Rayleigh's grid.
void translate_default_output(MainInput& file, const std::vector<double>& radii);

} // namespace barocline::shell::rayleigh
