#pragma once

#include <barocline/models/les/palm/conventions.hpp>
#include <barocline/models/les/palm/driver.hpp>

#include <functional>
#include <map>

namespace barocline::les::palm {

/// Whether the levels of buildings_3d are those of the grid, as PALM requires.
bool matches_grid_levels(const StaticDriver::Voxels& voxels, const numerics::BoxGrid& grid);

/// The properties of the terrain that depend on all of it.
struct TerrainSummary {
  double min_height = 0; ///< in m; it becomes z = 0
  /// By building_id: the most levels of terrain under the building, if there are any.
  std::map<double, int> building_bases;
};
/// Throws InputError.
TerrainSummary summarize_terrain(const StaticDriver& driver);

/// Calls `visit` for each cell of terrain or buildings above `columns`. Throws InputError.
void visit_solid_cells(const StaticDriver& driver, const TerrainSummary& terrain,
                       Conventions conventions, const exec::Box& columns,
                       const std::function<void(exec::Index3)>& visit);

} // namespace barocline::les::palm
