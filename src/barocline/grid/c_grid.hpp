#pragma once
// The Arakawa C grid in kernels: stencil flags, metrics and operators. Scalars are at cell centres,
// and each velocity component is on the low face normal to its axis. Axes and components are
// numbered 0, 1 and 2.

#include <barocline/exec/schedules/over_faces/contract.hpp>
#include <barocline/exec/schedules/over_levels/contract.hpp>
#include <barocline/exec/schedules/over_sites/contract.hpp>

namespace barocline::numerics::c_grid {

using exec::abs, exec::fma, exec::has_bit, exec::max, exec::min, exec::reciprocal, exec::select,
    exec::sqrt;
using exec::Axis, exec::Index3, exec::Triple;

/// The index of the z axis, and of the velocity component w.
inline constexpr int vertical = 2;
/// The component index of a variable at cell centres.
inline constexpr int centred = 3;
inline constexpr int halo_width = exec::max_stencil_radius;

/// The offset of one cell along `axis`; zero for `centred`.
BAROCLINE_INLINE Index3 get_unit_offset(int axis) {
  return {axis == 0 ? 1 : 0, axis == 1 ? 1 : 0, axis == vertical ? 1 : 0};
}

template <class Real> using Velocity = std::array<Real*, 3>;

/// Bit indices in a cell's flags, which describe its low faces and edges.
namespace flag {
/// Set if the third-order stencil (two points on each side) of the low face along `axis` is in the
/// fluid. The next bit is set if the fifth-order stencil is.
BAROCLINE_INLINE int get_stencil_bit(int component, int axis) { return 2 * (3 * component + axis); }
/// Set if the point of `component` is in the fluid and not on a wall.
BAROCLINE_INLINE int get_open_bit(int component) { return 24 + component; }
/// Set if all four cells around the low edge between axes `a` and `b` are fluid.
BAROCLINE_INLINE int get_open_edge_bit(int a, int b) { return 27 + a + b; }
} // namespace flag

/// The vertical metrics of one level. Lengths are in m.
template <class Real> struct LevelMetrics {
  Real thickness, inverse_thickness;
  Real inverse_centre_distance; ///< to the cell centre below; 0 at the ground
  Real inverse_centre_span;     ///< between the cell centres below and above
  /// Twice the weights of the levels below and above the low face, for interpolation of u and v.
  Real weight_below, weight_above;
  Real floor_distance, ceiling_distance; ///< from the cell centre to the low and the high face
};

/// Device pointers to the metrics and flags of one rank's subdomain.
template <class Real> struct Mesh {
  std::array<Real, 2> inverse_spacing; ///< along x and y, in m-1
  const LevelMetrics<Real>* levels;    ///< indexed from -1 to nz
  const std::uint32_t* flags;

  /// The inverse of the cell width along `axis`, in m-1.
  BAROCLINE_INLINE Real get_inverse_width(int axis, int level) const {
    return axis == vertical ? levels[level].inverse_thickness : inverse_spacing[axis];
  }
  /// The inverse of the distance to the preceding cell centre along `axis`, in m-1.
  BAROCLINE_INLINE Real get_inverse_distance(int axis, int level) const {
    return axis == vertical ? levels[level].inverse_centre_distance : inverse_spacing[axis];
  }
};

/// Interpolates velocity component `source` to the point of component `target`.
template <class Site, class Wind>
BAROCLINE_INLINE auto interpolate_velocity(const Site& site, const Wind& velocity, int source,
                                           int target) {
  using Real = exec::ScalarType<typename Site::Value>;
  const auto field = velocity[source];
  return ((site(field) + site(field, -get_unit_offset(target))) +
          (site(field, get_unit_offset(source)) +
           site(field, get_unit_offset(source) - get_unit_offset(target)))) *
         Real(0.25);
}

/// The divergence of `velocity` at a cell centre, in s-1.
template <class Site, class Real>
BAROCLINE_INLINE auto compute_divergence(const Site& site, const Velocity<Real>& velocity,
                                         const Mesh<Real>& mesh) {
  const auto compute_derivative = [&](int axis) BAROCLINE_LAMBDA {
    return (site(velocity[axis], get_unit_offset(axis)) - site(velocity[axis])) *
           mesh.get_inverse_width(axis, site.level);
  };
  return compute_derivative(0) + compute_derivative(1) + compute_derivative(vertical);
}

/// The base of a kernel that visits the cells of `levels`.
template <class R, class KernelSchedule = exec::OverSites> struct MeshKernel {
  using Real = R;
  using Schedule = KernelSchedule;
  using Result = void;

  exec::Layout layout;
  exec::LevelRange levels;
  Mesh<Real> mesh;
};

/// The base of a kernel that returns `Sums` sums and `Maxima` maxima for each level.
template <class Real, int Sums, int Maxima>
struct LevelReduction : exec::ReducingLevels<Sums, Maxima>, MeshKernel<Real> {
  using Schedule = exec::OverLevels;
  using Result = void;
  template <class Site> using Totals = exec::Totals<typename Site::Value, Sums, Maxima>;

  /// Returns `value` at the open points of `component`, and 0 elsewhere.
  template <class Site, class Value>
  BAROCLINE_INLINE Value apply_mask(const Site& site, int component, Value value) const {
    return select(has_bit(site(this->mesh.flags), flag::get_open_bit(component)), value, Value(0));
  }
};

/// A cell's faces are numbered 2 * axis on the low side and 2 * axis + 1 on the high side.
inline constexpr int face_count = 6;
inline constexpr int floor_face = 4, ceiling_face = 5;

} // namespace barocline::numerics::c_grid
