#pragma once
// Eddy viscosity and diffusivity from the Smagorinsky-Lilly or the Deardorff (1980) closure, and
// the source of subgrid turbulent kinetic energy (TKE).

#include <barocline/exec/stencil_kernel.hpp>
#include <barocline/physics/reference_state.hpp>
#include <barocline/physics/surface_layer/wall_kernels.hpp>

namespace barocline::physics {

/// The upper bound of mixing length / wall distance.
inline constexpr double wall_length_factor = 1.8;

/// The length scales of one level.
template <class Real> struct MixingLengthLevel {
  Real filter_width;               ///< m
  Real smagorinsky_length_squared; ///< the square of the Smagorinsky mixing length, in m2
};

/// The velocity gradient at a cell centre in s-1, indexed by component and then by axis.
template <class Value> using VelocityGradient = std::array<std::array<Value, 3>, 3>;

template <class Site, class Real>
BAROCLINE_INLINE auto compute_velocity_gradient(const Site& site, const Velocity<Real>& velocity,
                                                const Mesh<Real>& mesh) {
  VelocityGradient<typename Site::Value> gradient;
  BAROCLINE_UNROLL
  for (int c = 0; c < 3; ++c) {
    const auto sum_faces = [&](Index3 cell) BAROCLINE_LAMBDA {
      return site(velocity[c], cell) + site(velocity[c], cell + get_unit_offset(c));
    };
    BAROCLINE_UNROLL
    for (int a = 0; a < 3; ++a) {
      const Real inverse_centre_span =
          a == vertical ? mesh.levels[site.level].inverse_centre_span : mesh.inverse_spacing[a] / 2;
      gradient[c][a] = a == c ? (site(velocity[c], get_unit_offset(c)) - site(velocity[c])) *
                                    mesh.get_inverse_width(c, site.level)
                              : (sum_faces(get_unit_offset(a)) - sum_faces(-get_unit_offset(a))) *
                                    (inverse_centre_span / 2);
    }
  }
  return gradient;
}

/// 2 S_ij S_ij, in s-2.
template <class Value>
BAROCLINE_INLINE Value compute_strain_squared(const VelocityGradient<Value>& gradient) {
  Value normal_strain = 0;
  Value shear_strain = 0;
  BAROCLINE_UNROLL
  for (int a = 0; a < 3; ++a) {
    const Value shear = gradient[a][(a + 1) % 3] + gradient[(a + 1) % 3][a];
    normal_strain = fma(gradient[a][a], gradient[a][a], normal_strain);
    shear_strain = fma(shear, shear, shear_strain);
  }
  return fma(normal_strain, Value(2), shear_strain);
}

template <class Value> struct EddyCoefficients {
  Value viscosity, diffusivity; ///< m2 s-1
  Value tke_source;             ///< shear production less dissipation of TKE, in m2 s-3
};

template <class Real> struct ClosureFields {
  const Real* theta;       ///< null in a neutral flow
  const Real* subgrid_tke; ///< null for Smagorinsky's closure, as are the last two outputs
  Real *viscosity, *diffusivity, *tke_source;
  Real inverse_prandtl;
  const MixingLengthLevel<Real>* lengths; ///< by level
  const ReferenceLevel<Real>* reference;  ///< by level

  /// `strain` is 2 S_ij S_ij and `stratification` is N^2, both in s-2.
  template <class Site, class Value>
  BAROCLINE_INLINE EddyCoefficients<Value>
  compute_coefficients(const Site& site, Value strain, Value stratification, Real filter_width,
                       Real smagorinsky_length_squared) const {
    if (subgrid_tke == nullptr) {
      const Value shear = max(fma(stratification, Value(-inverse_prandtl), strain), Value(0));
      return {sqrt(shear) * smagorinsky_length_squared, Value(0), Value(0)};
    }
    // A minimum viscosity allows shear production where the TKE is 0.
    constexpr Real min_tke = 1e-12;
    constexpr Real min_stratification = 1e-30;
    const Value tke = site(subgrid_tke);
    const Value velocity_scale = sqrt(max(tke, Value(min_tke)));
    const Value inverse_frequency =
        reciprocal(sqrt(max(stratification, Value(min_stratification))));
    const Value length =
        min(Value(filter_width), fma(velocity_scale * inverse_frequency, Value(0.76), Value(1e-5)));
    const Value length_ratio = length * reciprocal(filter_width);
    const Value eddy_viscosity = length * velocity_scale * Real(0.1);
    const Value dissipation =
        fma(length_ratio, Value(0.74), Value(0.19)) * tke * velocity_scale * reciprocal(length);
    return {eddy_viscosity, fma(length_ratio, Value(2), Value(1)) * eddy_viscosity,
            fma(eddy_viscosity, strain, -dissipation)};
  }

  template <class Site, class Value>
  BAROCLINE_INLINE void store_coefficients(const Site& site,
                                           const EddyCoefficients<Value>& coefficients,
                                           Value buoyancy_flux) const {
    site.store(viscosity, coefficients.viscosity);
    if (subgrid_tke == nullptr) return;
    site.store(diffusivity, coefficients.diffusivity);
    site.store(tke_source, coefficients.tke_source + buoyancy_flux);
  }
};

/// Ignores walls; `ComputeNearWallViscosity` must run afterwards.
template <class Real> struct ComputeEddyViscosity : MeshKernel<Real> {
  Velocity<Real> velocity;
  ClosureFields<Real> fields;
  int solid_level_count;

  template <class Site> BAROCLINE_INLINE void operator()(const Site& site) const {
    using Value = typename Site::Value;
    const MixingLengthLevel<Real>& level = fields.lengths[site.level];
    Value stratification = 0;
    if (fields.theta != nullptr)
      stratification = (site(fields.theta, get_unit_offset(vertical)) -
                        site(fields.theta, -get_unit_offset(vertical))) *
                       (fields.reference[site.level].buoyancy_parameter *
                        this->mesh.levels[site.level].inverse_centre_span);
    EddyCoefficients<Value> coefficients = fields.compute_coefficients(
        site, compute_strain_squared(compute_velocity_gradient(site, velocity, this->mesh)),
        stratification, level.filter_width, level.smagorinsky_length_squared);
    if (site.level < solid_level_count) {
      const auto is_fluid = has_bit(site(this->mesh.flags), flag::get_open_bit(centred));
      coefficients.viscosity = select(is_fluid, coefficients.viscosity, Value(0));
      coefficients.diffusivity = select(is_fluid, coefficients.diffusivity, Value(0));
    }
    fields.store_coefficients(site, coefficients, -coefficients.diffusivity * stratification);
  }
};

/// The squared Smagorinsky length at `distance` from a wall (Mason and Thomson 1992), in m2.
template <class Real>
BAROCLINE_INLINE Real compute_damped_length_squared(Real undamped_length, Real distance) {
  const Real wall_length = Real(von_karman) * distance;
  return 1 / (1 / (undamped_length * undamped_length) + 1 / (wall_length * wall_length));
}

/// Recomputes the closure in near-wall cells, with the wall law's gradients.
template <class Real> struct ComputeNearWallViscosity : WallKernel<Real> {
  using Site = exec::StencilAccessor<Real>;
  ClosureFields<Real> fields;
  ScalarBoundary<Real> theta;
  Real smagorinsky_constant;
  bool has_wall_limit;

  BAROCLINE_INLINE void operator()(std::int64_t n) const {
    const NearWallCell<Real> wall_cell = this->cells[n];
    const auto site = Site::make_at(this->layout, wall_cell.cell);
    const MixingLengthLevel<Real>& level = fields.lengths[site.level];
    VelocityGradient<Real> gradient = compute_velocity_gradient(site, this->velocity, this->mesh);
    BAROCLINE_UNROLL
    for (int a = 0; a < 3; ++a) {
      if (!wall_cell.has_wall(2 * a) && !wall_cell.has_wall(2 * a + 1)) continue;
      BAROCLINE_UNROLL
      for (int c = 0; c < 3; ++c)
        if (c != a) gradient[c][a] = compute_wall_gradient(site, wall_cell, c, a);
    }
    Real filter_width = level.filter_width;
    Real length_squared = level.smagorinsky_length_squared;
    if (has_wall_limit) {
      length_squared =
          min(length_squared, compute_damped_length_squared(smagorinsky_constant * filter_width,
                                                            wall_cell.distance));
      filter_width = min(filter_width, Real(wall_length_factor) * wall_cell.distance);
    }
    const Real stratification =
        fields.theta != nullptr ? compute_stratification(site, wall_cell) : 0;
    const EddyCoefficients<Real> coefficients = fields.compute_coefficients(
        site, compute_strain_squared(gradient), stratification, filter_width, length_squared);
    Real buoyancy_flux = -coefficients.diffusivity * stratification;
    if (fields.theta != nullptr && wall_cell.has_wall(floor_face) &&
        (theta.floor_fluxes != nullptr || this->surface == WallLaw::rough))
      buoyancy_flux = fields.reference[site.level].buoyancy_parameter *
                      this->compute_wall_flux(site, wall_cell, theta, floor_face);
    fields.store_coefficients(site, coefficients, buoyancy_flux);
  }

private:
  /// The gradient of `component` along `axis`, in a cell with a wall normal to that axis.
  BAROCLINE_INLINE Real compute_wall_gradient(const Site& site, const NearWallCell<Real>& wall_cell,
                                              int component, int axis) const {
    const Real value = this->interpolate_to_centre(site, component);
    Real sum = 0;
    BAROCLINE_UNROLL
    for (int side = 0; side < 2; ++side) {
      const int face = 2 * axis + side;
      const Real sign = side == 0 ? 1 : -1;
      if (!wall_cell.has_wall(face)) {
        const Site neighbour = site.shift_by(get_unit_offset(axis) * (2 * side - 1));
        sum += sign * (value - this->interpolate_to_centre(neighbour, component)) *
               this->mesh.get_inverse_distance(axis, site.level + side);
      } else if (this->get_wall_law(site, face) != WallLaw::rough) {
        sum += sign * this->compute_smooth_wall_shear(site, face, component, value);
      } else {
        // The logarithmic law gives the gradient at the cell centre directly.
        if (face == floor_face) return value * this->exchanges[wall_cell.get_surface_index()].shear;
        return sign * value * this->compute_neutral_exchange(site, wall_cell, face) /
               (Real(von_karman) * this->get_wall_distance(site, face));
      }
    }
    return sum / 2;
  }

  /// N^2 in s-2, by differences between fluid cells.
  BAROCLINE_INLINE Real compute_stratification(const Site& site,
                                               const NearWallCell<Real>& wall_cell) const {
    const int below = wall_cell.has_wall(floor_face) ? 0 : 1;
    const int above = wall_cell.has_wall(ceiling_face) ? 0 : 1;
    if (below + above == 0) return 0;
    const LevelMetrics<Real>* level = this->mesh.levels + site.level;
    return fields.reference[site.level].buoyancy_parameter *
           (site(fields.theta, {0, 0, above}) - site(fields.theta, {0, 0, -below})) *
           (below + above == 2 ? level->inverse_centre_span : level[above].inverse_centre_distance);
  }
};

} // namespace barocline::physics
