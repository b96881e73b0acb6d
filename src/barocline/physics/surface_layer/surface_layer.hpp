#pragma once
// The stresses and scalar fluxes at the ground, obstacles and the lid.

#include <barocline/physics/process.hpp>
#include <barocline/physics/surface_layer/wall_cells.hpp>

namespace barocline::physics {

ProcessType make_surface_layer_type();

/// Later processes and the model's statistics obtain it from `FlowState::get_process`.
template <class Real> class SurfaceLayer final : public Process<Real> {
public:
  /// For each of the three outputs of `StoreSurfaceFluxes`: its sum over each level.
  using SurfaceSums = std::array<std::vector<double>, 3>;

  /// `surface` must outlive the process.
  SurfaceLayer(const SurfaceProperties& surface, FlowState<Real>& flow);

  bool needs_complete_halos() const override { return false; }
  void initialize_collectively() override;
  void update_derived_fields(const InputTime& time, StateKind kind) override;
  void begin_step(const StageContext<Real>& first_stage) override;
  void add_tendencies(const StageContext<Real>& stage) override;
  void compute_diagnostics(diagnostics::DiagnosticSink& sink) override;

  /// The base of a kernel over the near-wall cells.
  WallKernel<Real> make_wall_kernel() const;
  /// The boundary conditions of a scalar. For theta in a neutral flow, the field is null.
  ScalarBoundary<Real> make_scalar_boundary(std::size_t scalar_index, const InputTime& time) const;
  /// Whether `begin_step` changes the exchange coefficients.
  bool is_updated_in_begin_step() const {
    return flow_.setup.averages_input && flow_.setup.scalars.front().has_unsteady_flux();
  }

  /// The sums for a scalar, or for momentum if `scalar_index` is empty, of the latest complete
  /// state. They are computed on first use, in the idle registers. Collective.
  const SurfaceSums& sum_surface_fluxes(std::optional<std::size_t> scalar_index);
  /// The mean over all upward-facing surfaces of one member of `SurfaceSums`.
  double compute_surface_mean(const std::vector<double>& level_sums) const;

private:
  struct ScalarData {
    DeviceList<Real> floor_fluxes, floor_offsets;
    double lid_gradient = 0, lid_coefficient = 0, lid_value = 0; ///< as in `ScalarBoundary`
  };

  void solve_surface_layer(const InputTime& time);

  const SurfaceProperties& surface_;
  FlowState<Real>& flow_;
  WallCells<Real> cells_;
  exec::Buffer<SurfaceExchange<Real>> exchanges_;
  std::vector<ScalarData> scalars_;
  double state_time_ = 0; ///< of the latest complete state, in s
  std::map<std::optional<std::size_t>, SurfaceSums> cached_sums_;
};

} // namespace barocline::physics
