#pragma once
// The names, units and coordinates of the default statistics.

#include <barocline/diagnostics/registry.hpp>
#include <barocline/models/shell/config.hpp>

namespace barocline::shell {

/// The diagnostic groups. Each is computed only if one of its members is requested.
namespace group_name {
inline constexpr const char* fields = "fields";         ///< evaluated one at a time
inline constexpr const char* reductions = "reductions"; ///< evaluated one at a time
inline constexpr const char* spectra = "spectra"; ///< statistics from the spectral coefficients
inline constexpr const char* grid_means = "grid_means"; ///< statistics from one synthesis
inline constexpr const char* clock = "clock";
} // namespace group_name

/// Declares the groups `spectra` and `grid_means`.
void declare_default_statistics(const Config& config, diagnostics::DiagnosticRegistry& registry);
/// The grid coordinates at every `stride`-th point, and the degrees and orders of the spectra and
/// of the Gauss coefficients up to `gauss_degree`.
std::vector<io::Coordinate> make_coordinates(const Config& config, int stride, int gauss_degree);

} // namespace barocline::shell
