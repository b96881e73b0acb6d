#pragma once

#include <barocline/models/ocean/biogeochemistry/coupling_kernels.hpp>
#include <barocline/models/ocean/biogeochemistry/reactions.hpp>
#include <barocline/models/ocean/sources/dirichlet_boundaries.hpp>

namespace barocline::ocean {

/// Applies all source terms, boundary fluxes and reactions. All functions are collective.
template <class Real> class Sources {
public:
  /// Does not communicate. The arguments must outlive this object.
  Sources(const ModelSetup& setup, const DeviceMesh& device_mesh,
          const Circulation<Real>& circulation, TracerState<Real> state, Tracers<Real> auxiliary,
          const TracerBudget& budget, GhostExchange& ghost_exchange);

  /// Returns an upper bound on the number of per-cell device arrays that the constructor allocates.
  static int count_fields(const ModelSetup& setup);

  /// Loads the records around `time`, in s, so that invalid input is reported before any output.
  void load_records(double time) { inputs_.load_records(time); }
  TrackedInputs list_inputs() const { return inputs_.list_time_series(); }

  /// Null without an ecosystem.
  Reactions<Real>* get_reactions() const { return reactions_.get(); }

  // The step from `time` to `time + dt`, in s, must not cross a record time of any input.
  /// Applies surface fluxes, rivers and point releases, which diffusion mixes in the same step.
  void apply_before_transport(double time, double dt);
  /// With `Coupling::ogstm`, adds the reactions between advection and vertical diffusion. The terms
  /// of `apply_before_transport` are then applied here too, so that they are not advected.
  void apply_within_transport(double time, double dt);
  /// Applies all other terms.
  void apply_after_transport(double time, double dt);

private:
  using Step = SourceStep<Real>;
  /// The columns in which a tracer is nudged, and the rate in each of their cells, in 1/s.
  struct NudgingRegion {
    DeviceSubset cells;
    exec::Buffer<Real> rates;
  };

  void add_sources(int index);
  void add_open_boundary(int index);
  void add_nudging(int index);
  void add_column_terms(int index);
  void add_release(const Release& release);
  const NudgingRegion& get_nudging_region(const MeshInput& rate_input);
  bool has_coupling(Coupling coupling) const {
    return reactions_ && setup_.ecosystem.spec.coupling == coupling;
  }
  Step make_step(double time, double dt, const Real* volume) const;

  const ModelSetup& setup_;
  const DeviceMesh& device_mesh_;
  exec::Device& device_;
  const Circulation<Real>& circulation_;
  TracerState<Real> state_;
  const TracerBudget& budget_;

  DeviceSubset all_cells_, top_cells_, open_cells_;
  std::deque<DeviceSubset> release_cells_;
  std::map<const MeshInput*, NudgingRegion> nudging_regions_; ///< by rate input
  DirichletBoundaries<Real> dirichlet_boundaries_;
  /// Declared after the cell subsets, which its prefetch tasks read.
  SourceInputs<Real> inputs_;
  std::unique_ptr<Reactions<Real>> reactions_;

  SourceTermList<AddSource<Real>> surface_sources_{device_, budget_};
  SourceTermList<ApplyOpenBoundaryFlux<Real>> open_boundary_fluxes_{device_, budget_};
  SourceTermList<AddSource<Real>> volume_sources_{device_, budget_};
  SourceTermList<ApplySinking<Real>> sinking_{device_, budget_};
  SourceTermList<RelaxToTarget<Real>> relaxations_{device_, budget_};
  SourceTermList<AddAge<Real>> ageing_{device_, budget_};
  SourceTermList<ApplyFloor<Real>> floors_{device_, budget_};
};

} // namespace barocline::ocean
