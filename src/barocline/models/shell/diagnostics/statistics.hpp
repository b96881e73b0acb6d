#pragma once

#include <barocline/models/shell/diagnostics/numbers.hpp>
#include <barocline/models/shell/diagnostics/power_budget.hpp>

namespace barocline::shell {

/// Computes the default statistics. Its public functions are collective.
class StatisticsCalculator {
public:
  /// `state` and `stepper` must outlive the calculator.
  StatisticsCalculator(SpectralState& state, const TimeStepper& stepper, GaussSettings gauss);

  /// The statistics that follow from the spectral coefficients, without a transform.
  void add_spectral_statistics(diagnostics::Statistics& values);
  /// The energies of the two tangential components, and the flux of kinetic energy.
  void add_grid_statistics(diagnostics::Statistics& values);

private:
  using Form = ModeProduct::Form;
  using RadialFunction = std::function<double(const ReferenceLevel&)>;

  /// Adds the spherical mean of `factor` times the product of two slots to the sum `name`.
  void add_product(const std::string& name, SlotView left, SlotView right, Form form,
                   const RadialFunction& factor, bool has_orders = false);
  void add_energy_products(const std::string& name, VectorSlots slots,
                           const RadialFunction& factor);
  void add_viscous_flux_products();
  void add_magnetic_products();
  void add_scalar_products(int scalar_index);
  SlotView get_slot(int slot) const;

  void add_energies(const std::string& name, const std::map<std::string, ModeSummation::Sums>& sums,
                    diagnostics::Statistics& values) const;
  void add_axisymmetric_profiles(diagnostics::Statistics& values) const;
  double average_over_volume(const std::vector<double>& profile) const;

  SpectralState& state_;
  GaussSettings gauss_;
  std::vector<double> volume_weights_, heating_flux_;
  std::vector<std::vector<double>> source_flows_; ///< for each scalar
  ModeSummation profile_summation_;
  PowerBudget budget_;
  const double* device_volume_weights_;
  exec::Buffer<double> row_weights_, sphere_means_; ///< of `add_grid_statistics`
  ModeSummation::NamedProducts profile_products_;
};

} // namespace barocline::shell
