#pragma once
// The weak form of the linear terms for one spherical harmonic. An unknown f(r) satisfies
//   d/dt mass(f, g) + stiffness(f, g) = integral of the explicit terms times projection(g)
// for every test function g that satisfies the essential boundary conditions. The pressure vanishes
// because the test functions are divergence-free. Stress-free walls and fixed gradients are natural
// boundary conditions.

#include <barocline/models/shell/config.hpp>

#include <Eigen/Core>

namespace barocline::shell {

/// The coefficients of f, f' and f'' in a linear differential expression.
using DerivativeCoefficients = Eigen::Vector3d;
/// The coefficient matrix of a quadratic form in f, f' and f''.
using QuadraticForm = Eigen::Matrix3d;

/// The integrands at one radius. All except `synthesis` are integrated over r^2 dr.
struct WeakForms {
  QuadraticForm mass, stiffness;
  std::vector<DerivativeCoefficients> synthesis, projection; ///< one entry per slot of the unknown
  std::vector<DerivativeCoefficients>
      field_mass; ///< the mass form with the q, s and t of a field in place of f
};

namespace forms {

inline const DerivativeCoefficients f{1, 0, 0}, df{0, 1, 0}, d2f{0, 0, 1}, zero{0, 0, 0};

inline QuadraticForm make_square_form(const DerivativeCoefficients& expression) {
  return expression * expression.transpose();
}

/// The q, s and t profiles of a vector harmonic, as expressions in its potential f.
struct VectorHarmonic {
  double norm; ///< l (l + 1)
  DerivativeCoefficients q, s, t;

  QuadraticForm make_norm_form() const {
    return forms::make_square_form(q) +
           norm * (forms::make_square_form(s) + forms::make_square_form(t));
  }
  std::vector<DerivativeCoefficients> get_weighted_components(double weight) const {
    return {weight * q, weight * norm * s, weight * norm * t};
  }
};

struct SolenoidalHarmonic {
  VectorHarmonic vector, curl;
};

/// `h` is d ln(density) / dr, and `dh_dr` is dh/dr.
inline SolenoidalHarmonic make_poloidal(double norm, double r, double h, double dh_dr) {
  const DerivativeCoefficients q = norm / (r * r) * f;
  return {{norm, q, (df + h * f) / r, zero},
          {norm, zero, zero, (q - d2f - h * df - dh_dr * f) / r}};
}

inline SolenoidalHarmonic make_toroidal(double norm, double r) {
  return {{norm, zero, zero, f / r}, {norm, norm / (r * r) * f, df / r, zero}};
}

/// 2 e:e for the deviatoric part of the strain rate e.
inline QuadraticForm make_strain_form(const SolenoidalHarmonic& velocity,
                                      const ReferenceLevel& level) {
  const auto& [norm, q, s, t] = velocity.vector;
  const DerivativeCoefficients horizontal_divergence = (2 * q - norm * s) / level.r;
  return make_square_form(2 * level.log_density_gradient * q + 3 * horizontal_divergence) / 3 +
         norm * (make_square_form(2 * (q - s) / level.r - velocity.curl.t) +
                 make_square_form(velocity.curl.s - 2 * t / level.r)) +
         norm * (norm - 2) * (make_square_form(s / level.r) + make_square_form(t / level.r));
}

} // namespace forms

inline double compute_degree_norm(int degree) { return degree * (degree + 1.0); }

/// The highest derivative in the stiffness form. The mass form has one fewer.
inline int get_form_order(const Unknown& unknown) { return unknown.is_poloidal() ? 2 : 1; }

/// `norm` is l (l + 1).
inline WeakForms compute_weak_forms(const Unknown& unknown, double norm,
                                    const ReferenceLevel& level) {
  using namespace forms;
  if (unknown.is_scalar()) {
    const ScalarLevel& scalar = level.scalars[unknown.scalar_index];
    // The heat equation is assembled on the grid; the capacity of another scalar is applied here.
    return {scalar.capacity * make_square_form(f),
            scalar.capacity * scalar.diffusivity *
                (make_square_form(df) + norm * make_square_form(f / level.r)),
            {f, df},
            {(unknown.is_thermal() ? 1 : scalar.capacity) * f},
            {scalar.capacity * f}};
  }
  const bool is_flow = unknown.is_flow(), is_poloidal = unknown.is_poloidal();
  const SolenoidalHarmonic solenoidal =
      !is_poloidal ? make_toroidal(norm, level.r)
      : is_flow
          ? make_poloidal(norm, level.r, level.log_density_gradient, level.log_density_curvature)
          : make_poloidal(norm, level.r, 0, 0);
  const auto& [vector, curl] = solenoidal;
  // The test function of a force is a velocity; that of the emf is a current.
  const VectorHarmonic& test_function = is_flow ? vector : curl;
  const double weight = is_flow ? level.density : 1;
  return {weight * vector.make_norm_form(),
          is_flow
              ? QuadraticForm(level.density * level.viscosity * make_strain_form(solenoidal, level))
              : QuadraticForm(level.resistivity * curl.make_norm_form()),
          is_poloidal ? std::vector{vector.q, vector.s, curl.t} : std::vector{vector.t, curl.s},
          is_poloidal == is_flow
              ? std::vector<DerivativeCoefficients>{test_function.q, norm * test_function.s}
              : std::vector<DerivativeCoefficients>{norm * test_function.t},
          vector.get_weighted_components(weight)};
}

/// The potential field beyond a wall adds l (l + 1) f^2 times this factor to the mass form.
inline double compute_exterior_factor(const Config& config, const Unknown& unknown, int degree,
                                      bool is_outer) {
  if (unknown.kind != UnknownKind::poloidal_field) return 0;
  if (is_outer) return degree / config.reference_state.outer_radius;
  return config.has_conducting_core() ? 0 : (degree + 1) / config.reference_state.inner_radius;
}

/// The emf in a rotating, conducting core is integrated by parts. That leaves the core's advection
/// of the field, and this integral over the inner wall, of radius `r`, for each projection slot.
inline std::vector<DerivativeCoefficients> compute_core_surface_forms(const Unknown& unknown,
                                                                      double norm, double r) {
  using namespace forms;
  if (unknown.is_poloidal()) return {-norm * r * df};
  return {zero, norm * r * f};
}

/// The values of f and f' that the functions of an unknown may have at one wall.
struct WallSpace {
  std::vector<DerivativeCoefficients> free; ///< a basis for the homogeneous boundary conditions
  /// Those of a function that meets an inhomogeneous condition with a value of 1.
  std::optional<DerivativeCoefficients> lifting{};
};

inline WallSpace get_magnetic_wall_space(const Config& config, const Unknown& unknown, int degree,
                                         bool is_outer) {
  using namespace forms;
  const WallParameters& wall = config.get_wall(is_outer);
  if (*wall.magnetic == MagneticCondition::conducting)
    return {unknown.is_poloidal() ? std::vector{f, df} : std::vector{f}};
  if (!unknown.is_poloidal()) return {};
  if (*wall.magnetic == MagneticCondition::fixed) return {{df}, f};
  // Beyond an insulating wall, the induced field decays and the imposed one, of potential 1, grows.
  const double inverse_radius =
      is_outer ? 1 / config.reference_state.outer_radius : -1 / config.reference_state.inner_radius;
  WallSpace space{{f - (is_outer ? degree : degree + 1) * inverse_radius * df}};
  if (!wall.imposed_field.is_zero()) space.lifting = (2 * degree + 1) * inverse_radius * df;
  return space;
}

inline WallSpace get_wall_space(const Config& config, const Unknown& unknown, int degree,
                                bool is_outer) {
  using namespace forms;
  if (unknown.is_magnetic()) return get_magnetic_wall_space(config, unknown, degree, is_outer);
  if (unknown.is_scalar()) {
    // A coupled condition of either kind determines the wall value after each step.
    const ScalarWall& wall = config.get_scalar_wall(unknown.scalar_index, is_outer);
    if (wall.has_fixed_value() || wall.is_coupled()) return {{}, f};
    return {{f}};
  }
  if (!config.get_wall(is_outer).is_no_slip()) return {{unknown.is_poloidal() ? df : f}};
  if (!is_outer && !unknown.is_poloidal() && degree == 1 && config.has_rotating_core())
    return {{}, f};
  return {};
}

} // namespace barocline::shell
