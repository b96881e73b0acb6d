#pragma once
// The keys that take initial and wall values from Rayleigh's checkpoints and generic input files.

#include <barocline/config/case.hpp>
#include <barocline/models/shell/harmonic_inputs.hpp>

namespace barocline::shell {
struct Config;
}

namespace barocline::shell::rayleigh {

io::Schema make_input_schema();

/// Validates the headers and sizes of the files, and appends a summary to `notes`. Throws
/// InputError.
HarmonicInputs open_input_files(const io::Case& settings, const Config& config,
                                std::vector<std::string>& notes);

} // namespace barocline::shell::rayleigh
