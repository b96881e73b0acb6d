#pragma once

#include <barocline/exec/stencil_kernel.hpp>

#include <array>

namespace barocline::exec {

/// Evaluates a conservation law in one pass. The layout needs a halo of `max_stencil_radius` cells.
/// Supports `InBox`. The kernel provides:
///   get_input(slot)           the `Input` that stencils read, for `slot` < `input_count`
///   get_stencil_radius(slot)  its radius in cells along an axis; diagonal offsets are at most 1
///   compute_flux<axis>(site)  an array of fluxes through the cell's lower face
///   get_extra_field(n)        a field read at the cell only, for n < `extra_count`; null means 0
///   update_state(site, extras, x, y, z)  takes the upper minus the lower fluxes of each axis
/// An optional `extra_levels` is visited in the same launch as `levels`. If `needs_face_fluxes` is
/// true, `update_state` takes an `OppositeFluxes` for each axis instead of the differences.
struct OverFaces {};
inline constexpr int max_stencil_radius = 3;

template <class Fluxes> struct OppositeFluxes {
  Fluxes low, high;
};
template <class Kernel>
concept NeedsFaceFluxes = Kernel::needs_face_fluxes;

template <class Kernel> BAROCLINE_INLINE LevelRange get_extra_levels(const Kernel& kernel) {
  if constexpr (requires { kernel.extra_levels; }) return kernel.extra_levels;
  else return {};
}

template <class Kernel>
concept FaceKernel =
    StencilKernel<Kernel> &&
    requires(const Kernel& kernel, const StencilAccessor<typename Kernel::Real>& site) {
      { Kernel::input_count } -> std::convertible_to<int>;
      { Kernel::extra_count } -> std::convertible_to<int>;
      { Kernel::get_stencil_radius(0) } -> std::convertible_to<int>;
      { kernel.get_input(0) } -> std::same_as<Input<typename Kernel::Real>>;
      { kernel.get_extra_field(0) } -> std::convertible_to<const typename Kernel::Real*>;
      kernel.template compute_flux<Axis::x>(site);
    };

} // namespace barocline::exec

#if defined(BAROCLINE_TARGET) && defined(__CUDACC__)
#include <barocline/exec/schedules/over_faces/cuda.cuh>
#elif defined(BAROCLINE_TARGET)
#include <barocline/exec/schedules/over_faces/cpu.hpp>
#endif
