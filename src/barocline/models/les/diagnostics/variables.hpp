#pragma once
// The names, units and coordinates of the output variables of the dynamical core.

#include <barocline/models/les/setup.hpp>

namespace barocline::les {

/// Declares the diagnostics of the core and of all processes. Throws InputError if a scalar's name
/// is in use.
void declare_flow_diagnostics(const Setup& setup, diagnostics::DiagnosticRegistry& registry);

/// The name of the profile of a scalar's vertical flux.
std::string get_flux_name(const FlowSetup& setup, std::size_t scalar_index);

/// The cell centres and low faces along each axis, at every `stride`-th cell.
std::vector<io::Coordinate> make_staggered_coordinates(const numerics::BoxGrid& grid, int stride);

} // namespace barocline::les
