#pragma once

#include <barocline/models/shell/equations/equation_set.hpp>
#include <barocline/models/shell/harmonic_inputs.hpp>
#include <barocline/models/shell/parameters.hpp>
#include <barocline/models/shell/reference_state/reference_state.hpp>
#include <barocline/numerics/piecewise_chebyshev.hpp>
#include <barocline/numerics/spherical/sphere.hpp>

#include <cmath>
#include <numbers>

namespace barocline::shell {

/// One term of a coupled boundary condition: `factor` times a scalar or its radial derivative.
struct CouplingTerm {
  int scalar_index;
  bool is_gradient;
  double factor;
};

/// Validated parameters, with the grid and the reference state that follow from them.
struct Config : Parameters {
  static constexpr int max_coupled_wall_count = 16;

  /// Throws InputError.
  explicit Config(Parameters parameters);

  /// `nr` rounded up to an even count, as the matrix products require.
  int get_padded_nr() const { return nr + nr % 2; }
  const WallParameters& get_wall(bool is_outer) const { return is_outer ? outer_wall : inner_wall; }
  /// The number of coefficients in a row: the radial functions of any unknown, and padding.
  int get_coefficient_pitch() const {
    return (nr + core_term_count + (has_free_core() ? 1 : 0) + 1) / 2 * 2;
  }
  /// The number of polynomials in a radial function: those of the shell, then those of the core.
  int count_series_terms() const { return basis.count_terms() + core_term_count; }

  /// Scalar 0 is the thermal variable.
  const ScalarWall& get_scalar_wall(int scalar_index, bool is_outer) const;
  const InitialScalar& get_initial_scalar(int scalar_index) const {
    return scalar_index == 0 ? initial.thermal : scalars[scalar_index - 1].initial;
  }
  /// Resolves the names in `wall.coupled_to`. Throws InputError.
  std::vector<CouplingTerm> list_coupling_terms(const ScalarWall& wall) const;

  bool has_conducting_core() const { return core_term_count > 0; }
  bool has_free_core() const { return *core.rotation == CoreRotation::free; }
  bool has_rotating_core() const { return has_free_core() || *core.angular_velocity != 0; }
  /// The toroidal potential of degree 1 and order 0 on the inner wall, for a unit angular velocity.
  double compute_core_potential() const {
    return std::sqrt(4 * std::numbers::pi / 3) * std::pow(reference_state.inner_radius, 2);
  }
  /// Whether both walls are stress-free, so that no torque acts on the fluid.
  bool conserves_angular_momentum() const {
    return !inner_wall.is_no_slip() && !outer_wall.is_no_slip();
  }
  /// The factor, at least 1, by which hyperdiffusion multiplies the diffusion of `degree`.
  double compute_hyperdiffusion_factor(int degree) const;
  /// Log lines that name the keys that are set, but whose physics is disabled.
  std::vector<std::string> list_inactive_key_notes() const;

  numerics::PiecewiseChebyshev basis; ///< the radial polynomials of the shell
  ReferenceState reference_state;
  int nr;              ///< number of radii
  int core_term_count; ///< radial polynomials in the inner core; 0 unless it conducts
  numerics::Sphere sphere;
  numerics::Quadrature radii;
  std::vector<ReferenceLevel> levels; ///< the reference state at `radii`
  EquationSet unknowns;
  bool has_lorentz_force, has_viscous_heating, has_ohmic_heating;
  HarmonicInputs harmonic_inputs; ///< empty until a reader of such files fills it
};

} // namespace barocline::shell
