#pragma once
// Kernels of the pressure projection.

#include <barocline/exec/schedules/over_items/contract.hpp>
#include <barocline/exec/schedules/over_levels/contract.hpp>
#include <barocline/models/les/namespace.hpp>

#include <limits>

namespace barocline::les {

/// The right-hand side of the Poisson equation, for a pressure that acts for 1 /
/// `inverse_duration`.
template <class Real> struct ComputePoissonRhs : MeshKernel<Real> {
  Velocity<Real> velocity;
  Real* right_hand_side;
  Real inverse_duration;

  template <class Site> BAROCLINE_INLINE void operator()(const Site& site) const {
    site.store(right_hand_side, compute_divergence(site, velocity, this->mesh) *
                                    (-inverse_duration * this->mesh.levels[site.level].thickness));
  }
};

/// Adds `wind` - `duration` * grad(`pressure`) to the velocity, and sets it to 0 on walls.
template <class Real> struct ApplyPressureGradient : MeshKernel<Real> {
  Velocity<Real> velocity;
  const Real* pressure;
  Real duration;
  std::array<Real, 3> wind;
  int solid_level_count;

  template <class Site> BAROCLINE_INLINE void operator()(const Site& site) const {
    using Value = typename Site::Value;
    std::array<Value, 3> next;
    BAROCLINE_UNROLL
    for (int c = 0; c < 3; ++c)
      next[c] = fma(site(pressure) - site(pressure, -get_unit_offset(c)),
                    Value(-duration * this->mesh.get_inverse_distance(c, site.level)),
                    site(velocity[c]) + wind[c]);
    if (site.level <= solid_level_count) {
      BAROCLINE_UNROLL
      for (int c = 0; c < 3; ++c)
        next[c] = select(has_bit(site(this->mesh.flags), flag::get_open_bit(c)), next[c], Value(0));
    }
    BAROCLINE_UNROLL
    for (int c = 0; c < 3; ++c) site.store(velocity[c], next[c]);
  }
};

/// A fluid cell adjacent to an obstacle.
struct WallAdjacentCell {
  Index3 cell;
  std::uint32_t walls; ///< bit mask of the faces that adjoin an obstacle
};

/// The conjugate-gradient vectors, with one entry for each `WallAdjacentCell`. The Poisson solver
/// ignores obstacles, so its pressure gradient drives a spurious flux through their faces. The
/// unknowns are the sources in the adjacent cells that cancel this flux.
template <class Real> struct CgVectors {
  Real *source, *residual;
  Real *pressure, *product;            ///< the preconditioned residual, and its divergence
  Real *direction, *direction_product; ///< the search direction, and its operator product
  Real* inverse_thickness;
};

/// Transfers values between `field` and the conjugate-gradient vectors.
template <class Real> struct TransferCgVectors {
  using Schedule = exec::OverItems;
  using Result = void;
  enum class Operation : std::uint8_t {
    estimate_sources, ///< computes the sources that correspond to the pressure in `field`
    add_sources,      ///< adds them to `field`, and stores its previous values in `product`
    compute_initial_residual,
    scatter_residual,
    gather_product
  };

  std::int64_t count;
  exec::Layout layout;
  Mesh<Real> mesh;
  const WallAdjacentCell* cells;
  Real* field;
  CgVectors<Real> vectors;
  Operation operation;

  BAROCLINE_INLINE void operator()(std::int64_t n) const {
    const auto site = exec::StencilAccessor<Real>::make_at(layout, cells[n].cell);
    switch (operation) {
    case Operation::estimate_sources:
      vectors.source[n] = compute_wall_flux(site, cells[n].walls);
      break;
    case Operation::add_sources:
      vectors.product[n] = site.reload(field);
      site.store(field, vectors.product[n] + vectors.source[n]);
      break;
    case Operation::compute_initial_residual:
      vectors.pressure[n] = site(field);
      vectors.residual[n] = compute_wall_flux(site, cells[n].walls) - vectors.source[n];
      break;
    case Operation::scatter_residual: site.store(field, vectors.residual[n]); break;
    case Operation::gather_product:
      vectors.pressure[n] = site(field);
      vectors.product[n] = vectors.residual[n] - compute_wall_flux(site, cells[n].walls);
      break;
    }
  }

private:
  BAROCLINE_INLINE Real compute_wall_flux(const exec::StencilAccessor<Real>& site,
                                          std::uint32_t walls) const {
    Real sum = 0;
    BAROCLINE_UNROLL
    for (int face = 0; face < face_count; ++face) {
      const int axis = face / 2;
      const int side = face % 2;
      if (has_bit(walls, face))
        sum += (site(field) - site(field, get_unit_offset(axis) * (2 * side - 1))) *
               mesh.get_inverse_distance(axis, site.level + side) *
               mesh.get_inverse_width(axis, site.level);
    }
    return sum * mesh.levels[site.level].thickness;
  }
};

/// Dot products and maximum norms. The vectors are reshaped to `layout` and padded with zeros.
template <class R> struct ComputeCgProducts : exec::ReducingLevels<2, 3> {
  using Real = R;
  /// The sums, then the maxima. Before the first iteration, `max_product` is the maximum divergence
  /// of the velocity.
  enum Total : std::uint8_t {
    residual_product,
    operator_product,
    max_divergence,
    max_pressure,
    max_product
  };

  exec::Layout layout;
  exec::LevelRange levels;
  CgVectors<Real> vectors;

  template <class Site> BAROCLINE_INLINE auto operator()(const Site& site) const {
    const auto pressure = site(vectors.pressure);
    const auto residual = site(vectors.residual);
    const auto product = site(vectors.product);
    const auto inverse_thickness = site(vectors.inverse_thickness);
    return exec::Totals<typename Site::Value, 2, 3>{
        {pressure * residual, pressure * product},
        {abs(residual) * inverse_thickness, abs(pressure), abs(product) * inverse_thickness}};
  }
};

/// The scalars of the conjugate-gradient method, which stay in device memory.
struct CgScalars {
  double divergence_before, tolerance; ///< per unit duration, in s-2
  double previous_norm;
  double beta, alpha; ///< the weight of the previous direction, and the step length
  int iteration_count;
  bool is_converged;
};

enum class CgPhase : std::uint8_t { start, test, iterate };

/// Tests for convergence, and at `CgPhase::iterate` computes the coefficients of the next update.
template <class Real> struct UpdateCgScalars {
  using Schedule = exec::OverItems;
  using Result = void;
  /// The factor by which a solve reduces the maximum divergence at obstacles, with a rounding
  /// margin.
  static constexpr double relative_tolerance = sizeof(Real) == sizeof(double) ? 0.8e-6 : 0.5e-3;

  const double* totals; ///< of `ComputeCgProducts`
  CgScalars* scalars;
  CgPhase phase;
  double min_spacing; ///< m
  std::int64_t count = 1;

  BAROCLINE_INLINE void operator()(std::int64_t /*item*/) const {
    using Products = ComputeCgProducts<Real>;
    CgScalars& s = *scalars;
    if (phase == CgPhase::start) {
      // The rounding error of the pressure bounds the attainable divergence.
      const double rounding_error = std::numeric_limits<Real>::epsilon() *
                                    totals[Products::max_pressure] / (min_spacing * min_spacing);
      const double divergence = totals[Products::max_product];
      s = {divergence,
           exec::max(relative_tolerance * divergence, rounding_error),
           std::numeric_limits<double>::infinity(),
           0,
           1,
           0,
           false};
    }
    if (!(totals[Products::max_divergence] > s.tolerance)) s.is_converged = true;
    if (phase != CgPhase::iterate) return;
    const double norm = totals[Products::residual_product];
    if (!(norm > 0)) s.is_converged = true;
    if (s.is_converged) return;
    s.beta = norm / s.previous_norm;
    s.alpha = norm / (totals[Products::operator_product] - s.beta * norm / s.alpha);
    s.previous_norm = norm;
    ++s.iteration_count;
  }
};

/// Updates the search direction, the solution and the residual, unless the method has converged.
template <class Real> struct UpdateCgVectors {
  using Schedule = exec::OverItems;
  using Result = void;

  std::int64_t count;
  CgVectors<Real> vectors;
  const CgScalars* scalars;

  BAROCLINE_INLINE void operator()(std::int64_t n) const {
    if (scalars->is_converged) return;
    const auto beta = static_cast<Real>(scalars->beta);
    const auto alpha = static_cast<Real>(scalars->alpha);
    const CgVectors<Real>& v = vectors;
    v.direction[n] = v.residual[n] + beta * v.direction[n];
    v.direction_product[n] = v.product[n] + beta * v.direction_product[n];
    v.source[n] += alpha * v.direction[n];
    v.residual[n] -= alpha * v.direction_product[n];
  }
};

} // namespace barocline::les
