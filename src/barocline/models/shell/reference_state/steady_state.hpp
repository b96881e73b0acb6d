#pragma once

#include <barocline/models/shell/equations/spectral_state.hpp>

namespace barocline::shell {

/// The constant boundary values and sources of the local modes, and the state in which diffusion
/// balances them: conduction for a scalar, the imposed potential field for the magnetic field, and
/// the Couette flow of a rotating core. Arrays have the layout of one unknown's coefficients.
class SteadyState {
public:
  /// `state` must outlive this object. Collective. Throws InputError.
  explicit SteadyState(SpectralState& state);

  /// The coefficient of `row` in the prescribed value, gradient or potential at one wall.
  double get_wall_value(const Unknown& unknown, std::size_t row, bool is_outer) const {
    return wall_values_[unknown.index][is_outer ? 1 : 0][row];
  }
  /// The constant forcing, or an empty vector if it is zero.
  std::vector<double> compute_source(const Unknown& unknown) const;
  /// Adds the steady solution, without Newtonian cooling, to `coefficients`.
  void add_solution(const Unknown& unknown, std::vector<double>& coefficients) const;

private:
  /// The coefficient of each local row.
  std::vector<double> analyse_wall(const io::FieldInput& field, bool is_outer) const;
  std::vector<double> compute_wall_values(const Unknown& unknown, bool is_outer) const;

  SpectralState& state_;
  std::vector<std::array<std::vector<double>, 2>> wall_values_; ///< indexed (unknown, wall, row)
  std::vector<double> relaxation_source_; ///< empty without a target for Newtonian cooling
};

/// The stability rate of the fluid at rest, per unit time. It combines the inertial frequency, the
/// buoyancy frequency of the conductive state, 100 times the diffusion rate across the shell, and
/// the rates of Newtonian cooling and of the spin-down of a free core.
double compute_base_stability_rate(const Config& config, const RadialSolver& solver);

} // namespace barocline::shell
