#pragma once
// Spectral interpolation from the grid to any latitudes and longitudes.

#include <barocline/models/shell/diagnostics/evaluation/evaluator.hpp>

namespace barocline::shell {

/// Interpolation in latitude follows a great circle across the poles. A value is thus the sum of a
/// term from its own longitude, which has the weights with index 0, and one from the opposite
/// longitude. The second term is negated for a field that is `NodeProperties::is_odd`.
struct SampleWeights {
  /// Angles are in radians. Without `longitudes`, the weights give the zonal mean.
  SampleWeights(const numerics::Sphere& sphere, const std::vector<double>& latitudes,
                const std::vector<double>& longitudes);

  /// Each is indexed (grid point, sample).
  std::array<std::vector<double>, 2> latitude_weights, longitude_weights;
};

/// Trigonometric interpolation to `longitudes`, in radians, indexed (grid longitude, longitude).
std::vector<double> compute_longitude_weights(const numerics::Sphere& sphere,
                                              const std::vector<double>& longitudes);

/// Interpolates fields on the device to all pairs of some latitudes and longitudes.
class PointSampler {
public:
  /// Angles are in radians. Without `longitudes`, it samples the zonal mean.
  PointSampler(const SpectralState& state, const std::vector<double>& latitudes,
               const std::vector<double>& longitudes);

  /// The values of `node`, indexed (selected radius, latitude, longitude). Collective.
  std::vector<double> sample_node(Evaluator& evaluator, int node) const;

private:
  /// One term of `SampleWeights` for the local latitudes, in device memory.
  struct Side {
    exec::Buffer<double> latitude_weights, longitude_weights;
  };

  std::vector<double> interpolate_side(const Side& side, BroadcastView field,
                                       exec::Index3 cells) const;

  const SpectralState& state_;
  exec::Index3 counts_; ///< of the longitudes and latitudes
  std::array<Side, 2> sides_;
};

} // namespace barocline::shell
