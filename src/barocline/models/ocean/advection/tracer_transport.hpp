#pragma once

#include <barocline/models/ocean/circulation/circulation.hpp>
#include <barocline/models/ocean/mesh/ghost_exchange.hpp>
#include <barocline/models/ocean/tracer_state.hpp>

namespace barocline::ocean {

/// Advects and diffuses all tracers over one time step.
template <class Real> class TracerTransport {
public:
  /// The arguments must outlive this object.
  TracerTransport(const ModelSetup& setup, const DeviceMesh& device_mesh,
                  const Circulation<Real>& circulation, TracerState<Real> state,
                  GhostExchange& ghost_exchange);

  /// Returns the number of per-cell device arrays that the constructor allocates.
  static int count_fields(const ModelSetup& setup);
  /// Returns the exchanges that a step needs.
  static GhostPayloads list_payloads(const ModelSetup& setup);

  /// Advances the tracers by `dt` seconds. `is_reversed` selects the sweep order z, y, x;
  /// alternating it keeps the splitting second order. `add_tendencies` is called before the
  /// vertical diffusion, or after it with the monotone scheme, which fuses the two. Collective.
  void advance_tracers(double dt, bool is_reversed, const std::function<void()>& add_tendencies);

private:
  using Field = exec::Buffer<Real>;

  template <Axis axis>
  void sweep_axis(Tracers<Real> from, Real* volume, Tracers<Real> to, Real* new_volume);
  void sweep_axes(bool is_reversed);
  /// Lends volume to thin cells for a step of `dt` seconds, or returns it if `new_volume` is set.
  void transfer_loans(double dt, const Real* new_volume);
  /// Applies implicit vertical diffusion to `from`, which is the tracer state or the scratch field,
  /// and writes the tracer state.
  void diffuse_vertically(Tracers<Real> from, const Real* volume);
  /// Returns one scratch field for each tracer.
  Tracers<Real> get_scratch() const;
  /// Runs the upwind and antidiffusive passes from `old_volume`. Returns the new cell volumes.
  const Real* run_smolarkiewicz_passes(const exec::Triple<FaceCoefficients<Real>>& faces,
                                       const Real* old_volume, double dt);

  const ModelSetup& setup_;
  const DeviceMesh& device_mesh_;
  const Circulation<Real>& circulation_;
  TracerState<Real> full_state_;
  TracerState<Real> state_; ///< without residuals, unless `advection.compensate` is set
  GhostExchange& ghost_exchange_;
  int tracer_count_;
  int batch_size_; ///< number of tracers in each batch of Smolarkiewicz passes
  Field scratch_, zeros_;
  std::array<Field, 2> volumes_;
};

} // namespace barocline::ocean
