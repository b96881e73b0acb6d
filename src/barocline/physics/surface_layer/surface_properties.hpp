#pragma once

#include <barocline/physics/flow_setup.hpp>
#include <barocline/physics/surface_layer/wall_kernels.hpp>

namespace barocline::physics {

/// The keys of the ground, obstacles and the lid that apply to momentum or to all scalars.
io::Schema make_surface_schema();

/// The validated values of those keys, bound to the grid.
struct SurfaceProperties {
  WallLaw surface_law, lid_law;
  std::array<double, 2> lid_wind; ///< half a cell above a moving lid, in m s-1
  SimilarityLaw similarity;
  SurfaceMap roughness;      ///< for momentum, in m
  SurfaceMap base_roughness; ///< which surface.heat_roughness_ratio multiplies, in m
  double min_wall_distance;  ///< from any cell centre to the ground or an obstacle, in m
};

/// Throws InputError.
SurfaceProperties read_surface_properties(const io::Case& settings, const FlowSetup& setup);

} // namespace barocline::physics
