#pragma once
// The dimensionless numbers and the Gauss coefficients, from the other default statistics.

#include <barocline/diagnostics/sink.hpp>
#include <barocline/models/shell/equations/spectral_state.hpp>

namespace barocline::shell {

/// At each grid radius, the flow per solid angle that the sources of a scalar below it supply.
std::vector<double> integrate_source_flow(const Config& config, int scalar_index);

/// Adds the flow that each wall conducts per difference across the shell, relative to that of the
/// steady conductive state with the same boundary conditions. It is NaN if that state has no flow.
/// `values` has the scalar's mean profile and conductive flux.
void add_nusselt_numbers(const Config& config, int scalar_index,
                         const std::vector<double>& source_flow, diagnostics::Statistics& values);

/// Adds the Reynolds, Rossby and Elsasser numbers to `values`, which has the energies and their
/// spectra. `volume_weights` sum to 1.
void add_flow_numbers(const Config& config, const std::vector<double>& volume_weights,
                      diagnostics::Statistics& values);

struct GaussSettings {
  int degree;    ///< at most `grid.lmax`
  double radius; ///< the reference radius
};

/// Adds the Gauss coefficients and the properties of the dipole to `values`, which has the spectrum
/// of the radial field on the outer wall. Collective.
void add_exterior_field(const SpectralState& state, GaussSettings gauss,
                        diagnostics::Statistics& values);

} // namespace barocline::shell
