#pragma once

#include <barocline/parallel/context.hpp>
#include <barocline/physics/flow_setup.hpp>

namespace barocline::physics {

/// The horizontal means of the case's initial fields, without perturbations.
struct InitialProfiles {
  std::array<std::vector<double>, 2> wind;  ///< m s-1
  std::vector<std::vector<double>> scalars; ///< less their storage offsets
};

/// Collective.
InitialProfiles compute_initial_profiles(const FlowSetup& setup, const parallel::Context& context);

} // namespace barocline::physics
