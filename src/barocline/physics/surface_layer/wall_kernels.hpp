#pragma once
// Stresses and fluxes at the ground, the lid and obstacles. The kernels iterate over lists of
// near-wall cells, so the full-grid kernels contain no wall law.

#include <barocline/exec/schedules/over_items/contract.hpp>
#include <barocline/exec/stencil_kernel.hpp>
#include <barocline/physics/reference_state.hpp>
#include <barocline/physics/stage_weights.hpp>
#include <barocline/physics/surface_layer/monin_obukhov.hpp>

namespace barocline::physics {

/// `rough` is the logarithmic law; `moving` prescribes the wind half a cell above the lid.
enum class WallLaw : std::uint8_t { rough, no_slip, free_slip, moving };

/// A fluid cell above an upward-facing surface (a floor). Roughness lengths are in m.
template <class Real> struct SurfaceCell {
  Index3 cell;
  Real roughness, base_roughness;
};

/// A fluid cell whose stresses or mixing length depend on a wall.
template <class Real> struct NearWallCell {
  Index3 cell;
  /// Bit masks of the wall faces of the preceding cell along each axis, and then of this cell.
  std::array<std::uint8_t, 4> walls;
  /// The `SurfaceCell` indices, or -1, of the preceding cells along x and y, and of this cell.
  std::array<int, 3> surface_indices;
  Real distance;  ///< to the nearest wall, in m
  Real roughness; ///< m

  BAROCLINE_INLINE bool has_wall(int face) const { return has_bit(walls[centred], face); }
  BAROCLINE_INLINE int get_surface_index() const { return surface_indices[2]; }
};

/// The boundary conditions of a scalar. Fluxes are positive into the fluid.
template <class Real> struct ScalarBoundary {
  const Real* field = nullptr;
  const Real* diffusivity = nullptr;
  Real diffusivity_factor = 1;
  const Real* floor_fluxes = nullptr; ///< by surface cell; null if the value is prescribed
  Real floor_factor = 1;
  Real floor_value = 0;
  std::array<Real, face_count> obstacle_fluxes{};
  /// The gradient at the lid is lid_gradient + lid_coefficient * (lid_value - field).
  Real lid_gradient = 0, lid_coefficient = 0, lid_value = 0;
  const Real* floor_offsets = nullptr; ///< added to `floor_value`, by level; may be null
  /// By near-wall cell, the sum of flux / cell width. If not null, it replaces `obstacle_fluxes`.
  const Real* wall_tendencies = nullptr;

  BAROCLINE_INLINE Real get_floor_value(int level) const {
    return floor_offsets != nullptr ? floor_value + floor_offsets[level] : floor_value;
  }
};

/// The base of kernels over the near-wall cells.
template <class Real> struct WallKernel {
  using Site = exec::StencilAccessor<Real>;
  using Schedule = exec::OverItems;
  using Result = void;

  std::int64_t count;
  exec::Layout layout;
  Mesh<Real> mesh;
  const NearWallCell<Real>* cells;
  SurfaceExchange<Real>* exchanges;
  Velocity<Real> velocity;
  const Real* viscosity;
  WallLaw surface, lid;
  std::array<Real, 2> lid_wind;

  BAROCLINE_INLINE bool is_lid(const Site& site, int face) const {
    return face == ceiling_face && site.level == layout.cells.z - 1;
  }
  BAROCLINE_INLINE WallLaw get_wall_law(const Site& site, int face) const {
    return is_lid(site, face) ? lid : surface;
  }
  BAROCLINE_INLINE Real get_wall_distance(const Site& site, int face) const {
    if (face < floor_face) return Real(0.5) / mesh.inverse_spacing[face / 2];
    return face == floor_face ? mesh.levels[site.level].floor_distance
                              : mesh.levels[site.level].ceiling_distance;
  }
  BAROCLINE_INLINE Real interpolate_to_centre(const Site& site, int component) const {
    return (site(velocity[component]) + site(velocity[component], get_unit_offset(component))) / 2;
  }
  BAROCLINE_INLINE Real compute_wind_speed(const Site& site) const {
    const Real u = interpolate_to_centre(site, 0);
    const Real v = interpolate_to_centre(site, 1);
    return sqrt(u * u + v * v);
  }

  /// u* / wind speed according to the neutral logarithmic law.
  BAROCLINE_INLINE Real compute_neutral_exchange(const Site& site,
                                                 const NearWallCell<Real>& wall_cell,
                                                 int face) const {
    return Real(von_karman) / std::log(get_wall_distance(site, face) / wall_cell.roughness);
  }

  /// The wall-normal gradient at a smooth wall, in s-1, of a component with `value` in the cell.
  BAROCLINE_INLINE Real compute_smooth_wall_shear(const Site& site, int face, int component,
                                                  Real value) const {
    const WallLaw law = get_wall_law(site, face);
    if (law == WallLaw::no_slip) return value / get_wall_distance(site, face);
    // The lid wind is prescribed half a cell above the lid.
    if (face == ceiling_face && law == WallLaw::moving)
      return (value - lid_wind[component]) / (2 * get_wall_distance(site, face));
    return 0;
  }

  /// The kinematic stress of `face` on `component`, in m2 s-2. Each of the two cells adjacent to
  /// the component's point contributes half of the face area.
  BAROCLINE_INLINE Real compute_wall_stress(const Site& site, const NearWallCell<Real>& wall_cell,
                                            int component, int face) const {
    const bool is_wall_here = wall_cell.has_wall(face);
    const bool is_wall_behind = has_bit(wall_cell.walls[component], face);
    if (face / 2 == component || wall_cell.has_wall(2 * component) ||
        (!is_wall_here && !is_wall_behind))
      return 0;
    const Real area_fraction = is_wall_here && is_wall_behind ? 1 : Real(0.5);
    const Real value = site(velocity[component]);
    if (get_wall_law(site, face) != WallLaw::rough)
      return area_fraction * (site(viscosity) + site(viscosity, -get_unit_offset(component))) / 2 *
             compute_smooth_wall_shear(site, face, component, value);
    const auto compute_drag_coefficient = [&](bool is_wall, int surface_index) {
      if (!is_wall) return Real(0);
      const Real exchange = face == floor_face ? exchanges[surface_index].momentum
                                               : compute_neutral_exchange(site, wall_cell, face);
      return exchange * exchange;
    };
    const Real other_component =
        interpolate_velocity(site, velocity, 3 - component - face / 2, component);
    return (compute_drag_coefficient(is_wall_here, wall_cell.get_surface_index()) +
            compute_drag_coefficient(is_wall_behind, wall_cell.surface_indices[component])) /
           2 * sqrt(value * value + other_component * other_component) * value;
  }

  /// The flux of a scalar into the fluid through `face`; 0 unless it is a wall.
  BAROCLINE_INLINE Real compute_wall_flux(const Site& site, const NearWallCell<Real>& wall_cell,
                                          const ScalarBoundary<Real>& scalar, int face) const {
    if (!wall_cell.has_wall(face)) return 0;
    if (is_lid(site, face))
      return site(scalar.diffusivity) * scalar.diffusivity_factor *
             (scalar.lid_gradient +
              scalar.lid_coefficient * (scalar.lid_value - site(scalar.field)));
    if (face != floor_face) return scalar.obstacle_fluxes[face];
    if (scalar.floor_fluxes != nullptr)
      return scalar.floor_fluxes[wall_cell.get_surface_index()] * scalar.floor_factor;
    const Real excess = scalar.get_floor_value(site.level) - site(scalar.field);
    if (surface != WallLaw::rough)
      return site(scalar.diffusivity) * scalar.diffusivity_factor * excess /
             get_wall_distance(site, face);
    return exchanges[wall_cell.get_surface_index()].compute_transfer_velocity(
               compute_wind_speed(site)) *
           excess;
  }
};

/// Solves for the stability of the surface layer in each surface cell.
template <class Real> struct SolveSurfaceLayer : WallKernel<Real> {
  const SurfaceCell<Real>* surface_cells;
  ScalarBoundary<Real> theta; ///< its field is null in a neutral flow
  SimilarityLaw law;
  const ReferenceLevel<Real>* reference; ///< by level

  BAROCLINE_INLINE void operator()(std::int64_t n) const {
    const auto site = exec::StencilAccessor<Real>::make_at(this->layout, surface_cells[n].cell);
    const LevelMetrics<Real>& level = this->mesh.levels[site.level];
    SurfaceLayerState state{level.floor_distance,
                            surface_cells[n].roughness,
                            surface_cells[n].base_roughness,
                            reference[site.level].buoyancy_parameter,
                            this->compute_wind_speed(site),
                            theta.floor_fluxes != nullptr};
    if (state.is_flux_prescribed) state.heat_flux = theta.floor_fluxes[n] * theta.floor_factor;
    else if (theta.field != nullptr)
      state.theta_excess = site(theta.field) - theta.get_floor_value(site.level);
    this->exchanges[n] = law.compute_exchange<Real>(state);
  }
};

/// Adds the tendency of the wall stresses to `next`.
template <class Real> struct AddWallDrag : WallKernel<Real> {
  Velocity<Real> next;
  StageWeights<Real> weights;

  BAROCLINE_INLINE void operator()(std::int64_t n) const {
    const NearWallCell<Real> wall_cell = this->cells[n];
    const auto site = exec::StencilAccessor<Real>::make_at(this->layout, wall_cell.cell);
    BAROCLINE_UNROLL
    for (int c = 0; c < 3; ++c) {
      Real deceleration = 0;
      BAROCLINE_UNROLL
      for (int face = 0; face < face_count; ++face)
        deceleration += this->compute_wall_stress(site, wall_cell, c, face) *
                        this->mesh.get_inverse_width(face / 2, site.level);
      if (deceleration != 0)
        site.store(next[c], weights.add_tendency(site.reload(next[c]), -deceleration));
    }
  }
};

/// Adds the tendency of a scalar's wall fluxes to `next`.
template <class Real> struct AddWallScalarFlux : WallKernel<Real> {
  ScalarBoundary<Real> scalar;
  Real* next;
  StageWeights<Real> weights;
  bool is_bounded;
  LowerBound<Real> bound; ///< for the partial sum that includes this stage

  BAROCLINE_INLINE void operator()(std::int64_t n) const {
    const NearWallCell<Real> wall_cell = this->cells[n];
    const auto site = exec::StencilAccessor<Real>::make_at(this->layout, wall_cell.cell);
    Real prescribed = scalar.wall_tendencies != nullptr ? scalar.wall_tendencies[n] : 0;
    Real exchanged = 0; // with the lid, or with a floor that has a prescribed value
    BAROCLINE_UNROLL
    for (int face = 0; face < face_count; ++face) {
      const Real rate = this->compute_wall_flux(site, wall_cell, scalar, face) *
                        this->mesh.get_inverse_width(face / 2, site.level);
      if (this->is_lid(site, face) || (face == floor_face && scalar.floor_fluxes == nullptr))
        exchanged += rate;
      else prescribed += rate;
    }
    if (is_bounded && exchanged < 0)
      exchanged =
          max(exchanged, -bound.compute_max_loss_rate(site.reload(next), site(scalar.field)));
    if (const Real tendency = prescribed + exchanged; tendency != 0)
      site.store(next, weights.add_tendency(site.reload(next), tendency));
  }
};

/// Stores in each surface cell a scalar's upward flux and the inverse Obukhov length; or, if
/// `scalar.field` is null, the upward fluxes of u and v and the friction velocity.
template <class Real> struct StoreSurfaceFluxes : WallKernel<Real> {
  ScalarBoundary<Real> scalar;
  std::array<Real*, 3> outputs;

  BAROCLINE_INLINE void operator()(std::int64_t n) const {
    const NearWallCell<Real> wall_cell = this->cells[n];
    const auto site = exec::StencilAccessor<Real>::make_at(this->layout, wall_cell.cell);
    const bool is_rough_floor = wall_cell.has_wall(floor_face) && this->surface == WallLaw::rough;
    if (scalar.field != nullptr) {
      site.store(outputs[0], this->compute_wall_flux(site, wall_cell, scalar, floor_face));
      if (is_rough_floor)
        site.store(outputs[1], this->exchanges[wall_cell.get_surface_index()].stability);
      return;
    }
    for (int c = 0; c < 2; ++c)
      site.store(outputs[c], -this->compute_wall_stress(site, wall_cell, c, floor_face));
    if (is_rough_floor)
      site.store(outputs[2], this->exchanges[wall_cell.get_surface_index()].momentum *
                                 this->compute_wind_speed(site));
  }
};

} // namespace barocline::physics
