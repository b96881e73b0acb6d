#include <barocline/physics/surface_layer/wall_cells.hpp>

namespace barocline::physics {
namespace {

using exec::Box, numerics::get_face_neighbour;

/// The geometric mean of `roughness` over the solid columns behind the vertical walls of `cell`, a
/// global index. If it has no such wall, the preceding cells along x and y are used.
double compute_wall_roughness(const numerics::SolidMask& obstacles, const SurfaceValues& roughness,
                              Index3 cell) {
  for (const int component : {centred, 0, 1}) {
    const Index3 fluid_cell = cell - get_unit_offset(component);
    double logarithm_sum = 0;
    int wall_count = 0;
    for (int face = 0; face < floor_face && !obstacles.is_solid(fluid_cell); ++face)
      if (const Index3 solid_cell = get_face_neighbour(fluid_cell, face);
          obstacles.is_solid(solid_cell)) {
        logarithm_sum += std::log(roughness.get_value(solid_cell));
        ++wall_count;
      }
    if (wall_count > 0) return std::exp(logarithm_sum / wall_count);
  }
  return roughness.get_value(cell);
}

/// The tendency of a scalar from the walls and the ceiling of `cell`. Each face has the flux of its
/// solid cell's column.
double compute_wall_tendency(const numerics::BoxGrid& grid, const numerics::SolidMask& obstacles,
                             const Scalar& scalar, const SurfaceValues& wall_flux, Index3 cell) {
  double tendency = 0;
  for (int face = 0; face < face_count; ++face) {
    const Index3 solid_cell = get_face_neighbour(cell, face);
    if (face == floor_face || solid_cell.z == grid.cells.z || !obstacles.is_solid(solid_cell))
      continue;
    double flux = wall_flux.get_value(solid_cell);
    if (std::isnan(flux)) flux = scalar.obstacle_flux ? (*scalar.obstacle_flux)[face] : 0;
    tendency += flux / (face == ceiling_face ? grid.get_thickness(cell.z)
                                             : grid.spacing(exec::all_axes[face / 2]));
  }
  return tendency;
}

} // namespace

template <class Real>
WallCells<Real>::WallCells(const FlowState<Real>& flow, const SurfaceProperties& surface) {
  const FlowSetup& setup = flow.setup;
  const numerics::LocalMask& mask = flow.local_mask;
  const Box local_box = flow.context.grid.part();
  exec::Device& device = flow.context.device;
  const SurfaceValues roughness = surface.roughness.load_values(local_box);
  const SurfaceValues base_roughness = surface.base_roughness.load_values(local_box);
  std::vector<NearWallCell<Real>> near_wall_list;
  std::vector<SurfaceCell<Real>> surface_list;
  const Box plane{{-1, -1, 0}, {local_box.cells.x + 1, local_box.cells.y + 1, 1}};
  std::vector<int> surface_indices(plane.size());
  for (int k = 0; k < local_box.cells.z; ++k) {
    const double influence_radius = setup.mixing.wall_influence_radius[k];
    const auto find_wall_distance = [&](Index3 cell) {
      return std::min(setup.compute_boundary_distance(k),
                      mask.find_obstacle_distance(cell, influence_radius));
    };
    if (mask.is_uniform(k) && mask.find_wall_faces({0, 0, k}) == 0 &&
        find_wall_distance({0, 0, k}) >= influence_radius)
      continue;
    for (std::int64_t n = 0; n < std::ssize(surface_indices); ++n) {
      const Index3 cell = plane.get_cell(n) + Index3{0, 0, k};
      surface_indices[n] = -1;
      if (mask.is_solid(cell)) continue;
      const Index3 global_cell = local_box.start + cell;
      NearWallCell<Real> wall_cell{
          .cell = cell, .roughness = static_cast<Real>(roughness.get_value(global_cell))};
      for (int c = 0; c <= centred; ++c)
        wall_cell.walls[c] = mask.find_wall_faces(cell - get_unit_offset(c));
      if (wall_cell.has_wall(floor_face)) {
        surface_indices[n] = static_cast<int>(surface_list.size());
        surface_list.push_back(
            {cell, wall_cell.roughness, static_cast<Real>(base_roughness.get_value(global_cell))});
        global_surface_cells.push_back(global_cell);
      }
      if (cell.x < 0 || cell.y < 0) continue;

      if (setup.roughness_overlay.applies_to_walls)
        wall_cell.roughness =
            static_cast<Real>(compute_wall_roughness(*flow.solid_mask, roughness, global_cell));
      wall_cell.surface_indices = {surface_indices[n - 1], surface_indices[n - plane.cells.x],
                                   surface_indices[n]};
      wall_cell.distance = static_cast<Real>(find_wall_distance(cell));
      const unsigned side_faces = (1U << floor_face) - 1;
      if ((wall_cell.walls[0] | wall_cell.walls[1] | (wall_cell.walls[vertical] & side_faces) |
           wall_cell.walls[centred]) != 0 ||
          wall_cell.distance < influence_radius)
        near_wall_list.push_back(wall_cell);
    }
  }
  near_wall_cells = {device, near_wall_list};
  for (const Scalar& scalar : setup.scalars) {
    std::vector<Real> tendencies;
    const SurfaceValues wall_flux = scalar.wall_flux.load_values(local_box);
    if (!scalar.wall_flux.is_uniform())
      for (const NearWallCell<Real>& wall_cell : near_wall_list)
        tendencies.push_back(static_cast<Real>(compute_wall_tendency(
            setup.grid, *flow.solid_mask, scalar, wall_flux, local_box.start + wall_cell.cell)));
    wall_tendencies.emplace_back(device, tendencies);
  }
  surface_cells = {device, surface_list};
}

template struct WallCells<float>;
template struct WallCells<double>;

} // namespace barocline::physics
