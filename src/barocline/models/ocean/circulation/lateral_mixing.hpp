#pragma once

#include <barocline/models/ocean/mesh/geometry.hpp>
#include <barocline/models/ocean/model_setup.hpp>

namespace barocline::ocean {

/// The coefficients of lateral (along-level) diffusion, for each local and ghost column.
struct LateralMixing {
  /// Throws InputError.
  LateralMixing(const ModelSetup& setup, const Geometry& geometry);

  std::vector<double> coefficient; ///< in m2/s, or m4/s for a bilaplacian
  /// The face conductance per unit face area: the diffusivity, or 1 for a bilaplacian, divided by
  /// the grid spacing.
  Lateral<std::vector<double>> face_factor;
};

} // namespace barocline::ocean
