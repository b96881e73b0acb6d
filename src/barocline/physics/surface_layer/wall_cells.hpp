#pragma once

#include <barocline/physics/device_list.hpp>
#include <barocline/physics/flow_state.hpp>
#include <barocline/physics/surface_layer/surface_properties.hpp>
#include <barocline/physics/surface_layer/wall_kernels.hpp>

namespace barocline::physics {

/// The cells near walls in one rank's subdomain.
template <class Real> struct WallCells {
  WallCells(const FlowState<Real>& flow, const SurfaceProperties& surface);

  DeviceList<NearWallCell<Real>> near_wall_cells;
  /// Includes the cells in the first halo row and column to the west and south.
  DeviceList<SurfaceCell<Real>> surface_cells;
  std::vector<Index3> global_surface_cells; ///< of `surface_cells`; not wrapped into the grid
  /// By scalar: the tendency of its wall flux map in each of `near_wall_cells`; empty without a
  /// map.
  std::vector<DeviceList<Real>> wall_tendencies;
};

} // namespace barocline::physics
