#pragma once
// The fused kernel: one Runge-Kutta stage of momentum, of a scalar, or of both, in a single pass.

#include <barocline/exec/schedules/over_faces/contract.hpp>
#include <barocline/models/les/dynamics/fluxes.hpp>
#include <barocline/physics/reference_state.hpp>
#include <barocline/physics/stage_weights.hpp>

namespace barocline::les {

/// The sponge and the large-scale forcing on one level.
template <class Real> struct ForcingLevel {
  Real sponge_rate, face_sponge_rate; ///< at the cell centre and the low face, in s-1
  std::array<Real, 2> sponge_wind;    ///< m s-1
  std::array<Real, 2> force;          ///< the mean pressure-gradient acceleration, in m s-2
};

template <class Real> struct ScalarTerms {
  const Real* current = nullptr;
  Real* next = nullptr; ///< contains the previous stage on entry
  const Real* diffusivity = nullptr;
  Real diffusivity_factor = 1;
  const Real* source = nullptr;
  Real source_factor = 1;
  const Real* sponge_profile = nullptr;
  Real sponge_weight = 0;  ///< 1 if the sponge acts on the scalar, otherwise 0
  bool is_clipped = false; ///< whether the result is clipped to `min_value`
  Real min_value = 0;
};

template <class Real> struct StageTerms : MeshKernel<Real, exec::OverFaces> {
  StageWeights<Real> weights;
  exec::LevelRange extra_levels;
  Real upwinding;
  Velocity<Real> velocity, next_velocity;
  const Real* viscosity;
  const Real* theta;                     ///< null if the flow is neutral
  const ForcingLevel<Real>* forcing;     ///< by level
  const ReferenceLevel<Real>* reference; ///< indexed from -1 to nz
  std::array<Real, 3> rotation;          ///< twice the planetary angular velocity, in s-1
  bool has_rotation;
  ScalarTerms<Real> scalar;
};

/// With `both`, the scalar is theta and its diffusivity is a multiple of the viscosity.
enum class EquationGroup : std::uint8_t { momentum, scalar, both };

template <class Real, AdvectionScheme scheme, EquationGroup equations>
struct AdvanceStage : StageTerms<Real> {
  static constexpr int component_count = equations == EquationGroup::scalar ? 0 : 3;
  static constexpr bool has_scalar = equations != EquationGroup::momentum;
  static constexpr int equation_count = component_count + (has_scalar ? 1 : 0);
  template <class Site> using Values = std::array<typename Site::Value, equation_count>;

  /// Input slots 0 to 2 are the velocity components.
  static constexpr int diffusivity_slot = 3, scalar_slot = 4;
  static constexpr int input_count = has_scalar ? 5 : 4;

  BAROCLINE_INLINE static constexpr int get_stencil_radius(int slot) {
    return scheme != AdvectionScheme::second && (slot < component_count || slot == scalar_slot)
               ? halo_width
               : 1;
  }

  BAROCLINE_INLINE exec::Input<Real> get_input(int slot) const {
    if (slot == scalar_slot) return {this->scalar.current, slot};
    if (slot == diffusivity_slot)
      return {component_count > 0 ? this->viscosity : this->scalar.diffusivity, slot};
    return {this->velocity[slot], slot};
  }

  /// The pointwise inputs are the previous stage, and then the scalar's source or, without a
  /// scalar, theta on both sides of the low face.
  static constexpr int extra_count = equation_count + (has_scalar ? 1 : 2);
  template <class Site> using Extras = std::array<typename Site::Value, extra_count>;

  BAROCLINE_INLINE const Real* get_extra_field(int n) const {
    if (n < equation_count) return this->weights.history_weight != 0 ? get_next(n) : nullptr;
    if (has_scalar) return this->scalar.source;
    return this->theta != nullptr && n == equation_count ? this->theta - this->layout.level_pitch
                                                         : this->theta;
  }

  template <Axis direction, class Site>
  BAROCLINE_INLINE Values<Site> compute_flux(const Site& site) const {
    constexpr int axis = static_cast<int>(direction);
    Values<Site> face_fluxes;
    BAROCLINE_UNROLL
    for (int c = 0; c < component_count; ++c)
      face_fluxes[c] = get_operators().add_advective_flux(
          site, get_input(c), c, axis,
          get_operators().compute_twice_advecting_velocity(site, get_velocity_inputs(), c, axis),
          get_operators().compute_subgrid_stress(site, get_velocity_inputs(),
                                                 get_input(diffusivity_slot), c, axis));
    if constexpr (has_scalar)
      face_fluxes[component_count] = get_operators().add_advective_flux(
          site, get_input(scalar_slot), centred, axis, site(get_input(axis)) * Real(2),
          get_operators().compute_diffusive_flux(site, get_input(scalar_slot),
                                                 get_input(diffusivity_slot),
                                                 this->scalar.diffusivity_factor, axis));
    return face_fluxes;
  }

  template <class Site>
  BAROCLINE_INLINE void update_state(const Site& site, const Extras<Site>& extras,
                                     const Values<Site>& net_x, const Values<Site>& net_y,
                                     const Values<Site>& net_z) const {
    using Value = typename Site::Value;
    const Mesh<Real>& grid = this->mesh;
    const LevelMetrics<Real>& level = grid.levels[site.level];
    Values<Site> tendency = compute_sources(site, extras);
    BAROCLINE_UNROLL
    for (int n = 0; n < equation_count; ++n) {
      tendency[n] = fma(net_x[n], Value(-grid.inverse_spacing[0]), tendency[n]);
      tendency[n] = fma(net_y[n], Value(-grid.inverse_spacing[1]), tendency[n]);
      tendency[n] =
          fma(net_z[n],
              Value(n == vertical ? -level.inverse_centre_distance : -level.inverse_thickness),
              tendency[n]);
    }
    BAROCLINE_UNROLL
    for (int n = 0; n < equation_count; ++n) {
      const Value current = site(get_input(n < component_count ? n : scalar_slot));
      const Value increment = fma(current - extras[n], Value(this->weights.history_weight),
                                  tendency[n] * this->weights.stage_dt);
      Value value =
          add_unbiased(current,
                       get_operators().apply_mask(
                           site, flag::get_open_bit(n < component_count ? n : centred), increment),
                       this->weights.dither);
      if (equations == EquationGroup::scalar && this->scalar.is_clipped)
        value = max(select(value < Value(0), current * Real(0.1), value),
                    Value(this->scalar.min_value));
      site.store(get_next(n), value);
    }
  }

  BAROCLINE_INLINE FluxOperators<Real, scheme> get_operators() const {
    return {this->mesh, this->upwinding};
  }

private:
  BAROCLINE_INLINE std::array<exec::Input<Real>, 3> get_velocity_inputs() const {
    return {get_input(0), get_input(1), get_input(vertical)};
  }
  BAROCLINE_INLINE Real* get_next(int n) const {
    return n < component_count ? this->next_velocity[n] : this->scalar.next;
  }

  /// The terms other than flux divergences: sponge, forcing, buoyancy, Coriolis force and source.
  template <class Site>
  BAROCLINE_INLINE Values<Site> compute_sources(const Site& site,
                                                const Extras<Site>& extras) const {
    using Value = typename Site::Value;
    const ForcingLevel<Real>* level = this->forcing + site.level;
    const ReferenceLevel<Real>* reference_level = this->reference + site.level;
    Values<Site> force;
    if constexpr (component_count > 0) {
      BAROCLINE_UNROLL
      for (int c = 0; c < vertical; ++c)
        force[c] = fma(level->sponge_wind[c] - site(get_input(c)), Value(level->sponge_rate),
                       Value(level->force[c]));
      force[vertical] = site(get_input(vertical)) * -level->face_sponge_rate;
      BAROCLINE_UNROLL
      for (int k = -1; k <= 0; ++k) {
        Value theta;
        if constexpr (has_scalar) theta = site(get_input(scalar_slot), {0, 0, k});
        else theta = extras[equation_count + 1 + k];
        force[vertical] = fma(theta - reference_level[k].theta,
                              Value(reference_level[k].buoyancy_parameter / 2), force[vertical]);
      }
      if (this->has_rotation) add_coriolis_force(site, force);
    }
    if constexpr (has_scalar)
      force[component_count] =
          fma(this->scalar.sponge_profile[site.level] - site(get_input(scalar_slot)),
              Value(level->sponge_rate * this->scalar.sponge_weight),
              extras[equation_count] * this->scalar.source_factor);
    return force;
  }

  template <class Site>
  BAROCLINE_INLINE void add_coriolis_force(const Site& site, Values<Site>& force) const {
    using Value = typename Site::Value;
    BAROCLINE_UNROLL
    for (int c = 0; c < component_count; ++c) {
      const int a = (c + 1) % 3;
      const int b = (c + 2) % 3;
      force[c] = fma(interpolate_velocity(site, get_velocity_inputs(), a, c),
                     Value(this->rotation[b]), force[c]);
      force[c] = fma(interpolate_velocity(site, get_velocity_inputs(), b, c),
                     Value(-this->rotation[a]), force[c]);
    }
  }
};

} // namespace barocline::les
