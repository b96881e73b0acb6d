#pragma once

#include <barocline/models/shell/radial/sampled_functions.hpp>

namespace barocline::shell {

/// The trial functions of one unknown and degree, and their matrices. The first `free_count`
/// satisfy the homogeneous boundary conditions. A lifting function follows for each wall that has
/// an inhomogeneous essential condition.
struct GalerkinSystem {
  MatrixXd series; ///< indexed (term, function)
  MatrixXd mass, stiffness;
  int free_count;
  std::array<bool, 2> has_lifting; ///< at the inner and the outer wall
};

/// The radial functions of one unknown that are as smooth across interfaces as its weak form needs.
class GalerkinSpace {
public:
  /// `polynomials` is the radial basis at the points of `quadrature`. `config` and
  /// `core_quadrature` must outlive the space.
  GalerkinSpace(const Config& config, const Unknown& unknown, const RadialQuadrature& quadrature,
                const SampledFunctions& polynomials, const RadialQuadrature& core_quadrature);

  GalerkinSystem assemble_system(int degree) const;

private:
  /// Extends the functions of `system` that are nonzero on the inner wall into a conducting core,
  /// and appends those that are confined to it.
  void add_core_functions(int degree, GalerkinSystem& system) const;

  const Config& config_;
  Unknown unknown_;
  const RadialQuadrature& core_quadrature_;
  /// Indexed (term, function). The first functions have a value of 1, or for a poloidal potential
  /// in turn a derivative of 1, at the inner wall, at the outer wall, and at each interface.
  MatrixXd basis_;
  /// The matrices are polynomials in l (l + 1), so those of three values give all others.
  std::array<MatrixXd, 3> mass_samples_, stiffness_samples_;
};

} // namespace barocline::shell
