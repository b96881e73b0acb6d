#pragma once

#include <barocline/models/shell/radial/series_projector.hpp>
#include <barocline/models/shell/reference_state/steady_state.hpp>

namespace barocline::shell {

/// Sets the unknowns for which `is_required` holds from the `initial.*` parameters and the harmonic
/// inputs. Collective. Throws InputError.
void initialize_unknowns(SpectralState& state, const SteadyState& steady_state,
                         const std::function<bool(const Unknown&)>& is_required);

/// Whether every scalar starts from its conductive state, with or without a perturbation.
bool starts_from_conduction(const Config& config);

/// Evaluates all initial fields on the host with `thread_count` threads. Throws InputError.
void check_initial_state(const Config& config, int thread_count);

/// Adds the Galerkin projection of `profiles`, a result of `compute_harmonics`, to `unknowns`:
/// either a scalar or the two potentials of a vector. The projection is divergence-free and
/// satisfies the homogeneous boundary conditions. Collective.
void add_to_state(SpectralState& state, const std::vector<Unknown>& unknowns,
                  const std::vector<double>& profiles);

/// The rows of one degree of a field, and the series of their functions, as `Expansion` has them.
struct RadialExpansion {
  std::vector<double> rows, functions;
};

/// The local coefficients of `unknown` for the field `get_expansion(degree)`. Its prescribed wall
/// values are those of `steady_state`, or zero if that is null.
std::vector<double>
project_expansions(const SpectralState& state, const SteadyState* steady_state,
                   const Unknown& unknown, const SeriesProjector& projector,
                   const std::function<RadialExpansion(int degree)>& get_expansion);

} // namespace barocline::shell
