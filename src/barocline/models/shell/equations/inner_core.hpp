#pragma once

#include <barocline/models/shell/equations/wall_constraints.hpp>

namespace barocline::shell {

/// The solid inner core, which rotates about the axis, conducts, or both.
///
/// Its angular velocity is the coefficient of a boundary function g of the toroidal flow of degree
/// 1 and order 0. The projection leaves the magnetic torque in the forcing of that coefficient. If
/// the core is free, the next coefficient is the momentum: the mass form of the flow with g, plus
/// the core's angular momentum. It is advanced like any other, and determines the angular velocity.
class InnerCore {
public:
  /// `state` must outlive the core.
  explicit InnerCore(SpectralState& state);
  static double estimate_device_bytes(const Config& config, DegreeRange degrees);

  /// Adds the terms of the core to `forcing`, the projected explicit terms of the current state.
  /// Collective.
  void add_forcing(double* forcing);

  /// Torques are about the axis, and act on the core.
  struct Statistics {
    double angular_velocity, viscous_torque, magnetic_torque;
    double magnetic_energy; ///< the mean over the core
    /// What a free core and its Couette flow add to the kinetic energy of the eigenfunctions, and
    /// to its time derivative. Both are integrals.
    double kinetic_energy, kinetic_tendency;
  };
  /// Those of the state of the last call of `add_forcing`. Collective.
  Statistics compute_statistics() const;

  /// Set on the rank that owns degree 1, if the core is free.
  std::optional<WallConstraints> momentum_constraint;

private:
  void prepare_rotation();
  void prepare_induction();
  /// The result of `UpdateCoreMomentum`, or zeros on a rank that does not run it.
  std::array<double, 3> download_wall_state() const;
  /// Multiplies the coefficients of both magnetic potentials by the mass matrices of the core.
  void multiply_by_core_mass() const;

  SpectralState& state_;
  std::optional<UpdateCoreMomentum> momentum_kernel_;
  exec::Buffer<double> momentum_weights_, wall_state_;
  std::vector<Unknown> potentials_; ///< empty unless the core conducts and this rank has modes
  exec::Buffer<double> mass_matrices_, mass_products_;
  exec::Buffer<exec::Product> products_;
  exec::Buffer<int> orders_;
};

/// The moment of inertia of the core.
double compute_core_inertia(const Config& config);

} // namespace barocline::shell
