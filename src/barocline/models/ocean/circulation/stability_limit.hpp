#pragma once

#include <barocline/models/ocean/advection/volume_loans.hpp>
#include <barocline/models/ocean/circulation/lateral_mixing.hpp>
#include <barocline/models/ocean/circulation/transport_endpoint.hpp>

namespace barocline::ocean {

/// The longest stable time step within a record interval.
struct StabilityLimit {
  double rate = 0; ///< its inverse, in 1/s
  /// Names the step, the limiting cell and its largest term; empty if `rate` is 0.
  std::string description{};
  std::vector<VolumeLoan> loans{}; ///< of this rank's cells that would otherwise exceed `rate`
};

/// The outflow of a cell in one step must not exceed its volume, or half of it if an antidiffusive
/// pass follows.
struct StabilityAnalysis {
  const ModelSetup& setup;
  const Geometry& geometry;
  const LateralMixing& mixing;
  std::span<const int> open_cell_offsets; ///< for each column, into `TransportEndpoint::inflow`
  std::span<const TransportEndpoint> endpoints; ///< one for a steady flow, and else two

  /// The rate and the description do not depend on the decomposition. Collective.
  StabilityLimit compute_limit(parallel::Communicator& ranks, int thread_count) const;
};

} // namespace barocline::ocean
