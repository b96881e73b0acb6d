#pragma once

#include <barocline/models/shell/diagnostics/evaluation/mode_summation.hpp>
#include <barocline/models/shell/diagnostics/evaluation/point_sampler.hpp>
#include <barocline/models/shell/diagnostics/reductions.hpp>

namespace barocline::shell {

/// The weight of each grid radius in a mean over the volume between two radii, for a profile of
/// spherical means.
std::vector<double> compute_volume_weights(const Config& config, double min_radius,
                                           double max_radius);

/// Computes the members of one reduction.
class Reducer {
public:
  /// The values of each of `Reduction::parts`.
  using PartValues = std::array<std::vector<double>, 2>;

  /// All arguments must outlive the reducer.
  Reducer(const Reduction& reduction, const SpectralState& state, Evaluator& evaluator);

  /// Collective.
  PartValues reduce_member(const Reduction::Member& member);

private:
  PartValues reduce_on_selected_spheres(const Reduction::Member& member);
  std::vector<double> compute_moments(const Reduction::Member& member);
  PartValues compute_harmonics(const Reduction::Member& member);
  PartValues compute_spectra(const Reduction::Member& member);

  const Reduction& reduction_;
  const SpectralState& state_;
  Evaluator& evaluator_;
  std::optional<PointSampler> sampler_;
};

} // namespace barocline::shell
