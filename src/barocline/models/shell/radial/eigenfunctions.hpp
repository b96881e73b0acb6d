#pragma once

#include <barocline/models/shell/config.hpp>

#include <memory>
#include <span>
#include <stdexcept>

namespace barocline::shell {

/// A steady solution of the diffusion equation that carries an inhomogeneous boundary condition.
struct BoundaryFunction {
  int index;                    ///< of its coefficient
  std::vector<double> overlaps; ///< the mass form with each eigenfunction
  double mass, stiffness;       ///< the forms with itself
};

/// The eigenfunctions of the diffusion operator with the wall boundary conditions, for one unknown
/// and degree, as series normalised by the mass form. In this basis an implicit step is a division
/// for any dt. The `eigenfunction_count` eigenfunctions come first, ordered by increasing decay
/// rate, and the boundary functions follow. The vectors have `Config::get_coefficient_pitch()`
/// functions, of which the remaining ones are zero.
struct Eigenfunctions {
  int eigenfunction_count = 0;
  std::vector<double>
      series; ///< indexed (function, term), with `Config::count_series_terms()` terms
  std::vector<double> decay; ///< decay rate of each function, per unit time
  /// At the inner and the outer wall.
  std::array<std::vector<double>, 2> wall_values{}, wall_gradients{};
  std::array<std::optional<BoundaryFunction>, 2> boundary_functions{};

  /// Throws unless that wall has one.
  const BoundaryFunction& get_boundary_function(bool is_outer) const {
    const std::optional<BoundaryFunction>& function = boundary_functions[is_outer ? 1 : 0];
    if (!function) throw std::logic_error("Eigenfunctions: the wall has no boundary function");
    return *function;
  }
};

/// Computes eigenfunctions and their synthesis and projection matrices. All functions are
/// thread-safe.
class RadialSolver {
public:
  /// `config` must outlive the solver. Throws InputError.
  explicit RadialSolver(const Config& config);
  ~RadialSolver();

  Eigenfunctions solve_eigenproblem(const Unknown& unknown, int degree) const;

  /// Fills the blocks of `unknown` in the matrices `synthesis_matrix`, indexed (function, slot,
  /// radius), and `projection_matrix`, indexed (slot, radius, function), except the padding radius.
  void fill_matrices(const Unknown& unknown, int degree, const Eigenfunctions& functions,
                     double* synthesis_matrix, double* projection_matrix) const;

  /// The mass form of each pair of `functions` within a conducting core.
  std::vector<double> compute_core_mass(const Unknown& unknown, int degree,
                                        const Eigenfunctions& functions) const;

  /// Sets the eigenfunction coefficients in the rows `coefficients` to the Galerkin projection of
  /// `profiles`. Its rows have the q, s and t profiles of a vector, or the profile of a scalar.
  /// `core_profiles` is empty, or has the same at the radii of `list_core_radii`.
  void project_profiles(const Unknown& unknown, int degree, const Eigenfunctions& functions,
                        std::span<const double> profiles, std::span<const double> core_profiles,
                        std::span<double> coefficients) const;
  /// `Config::nr` radii within a conducting core.
  const std::vector<double>& list_core_radii() const;

  /// The tendency of each coefficient of degree 0 due to the source of the scalar `unknown`.
  std::vector<double> project_source(const Unknown& unknown, const Eigenfunctions& functions) const;

  /// The radial derivative, at the grid radii, of the sum of `functions` weighted by
  /// `coefficients`.
  std::vector<double> compute_gradients(const Eigenfunctions& functions,
                                        const double* coefficients) const;

private:
  struct Tables;
  std::unique_ptr<Tables> tables_;
};

} // namespace barocline::shell
