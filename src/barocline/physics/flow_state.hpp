#pragma once

#include <barocline/diagnostics/sink.hpp>
#include <barocline/fields/field_store.hpp>
#include <barocline/grid/local_mask.hpp>
#include <barocline/parallel/level_sums.hpp>
#include <barocline/physics/deferred_halos.hpp>
#include <barocline/physics/flow_setup.hpp>
#include <barocline/physics/initial_profiles.hpp>
#include <barocline/physics/step_estimate.hpp>

#include <stdexcept>

namespace barocline::physics {

template <class Real> class Process;

/// The operations of the model that processes may call. Each is collective.
template <class Real> class DynamicalCore {
public:
  virtual ~DynamicalCore() = default;

  /// Removes the divergence of `velocity` by a pressure that acts for `duration`, in s. The
  /// pressure field is the initial guess and the result. The halos of `velocity` become stale.
  virtual void project_velocity(const Velocity<Real>& velocity, double duration) = 0;
  /// Adds the uniform horizontal `wind`, in m s-1, less `duration` * grad(`pressure`) to
  /// `velocity`, and sets it to 0 on walls.
  virtual void apply_pressure_gradient(const Velocity<Real>& velocity, const Real* pressure,
                                       double duration, std::array<double, 2> wind) = 0;
  /// The resolved kinetic energy about the mean wind profile, in m2 s-2.
  virtual double compute_perturbation_energy() = 0;
};

/// One rank's part of the flow: its fields and mesh, and the operations that processes share.
template <class Real> class FlowState {
public:
  /// Allocates the fields, and does not communicate. The arguments must outlive the state.
  FlowState(const FlowSetup& flow_setup, const fields::FieldRegistry& registry,
            const parallel::Context& rank_context, DynamicalCore<Real>& dynamical_core);

  /// Element (0, 0, 0) of a register, valid until the next stage; null for an absent field.
  Real* get_current(fields::FieldId id) const { return store.get_current(id).origin; }
  Real* get_next(fields::FieldId id) const { return store.get_next(id).origin; }
  Velocity<Real> get_velocity() const;
  Velocity<Real> get_next_velocity() const;
  /// Three volumes that are unused outside `add_tendencies` and the ends of the first two stages.
  /// They are the next registers of the velocity, and so need no memory of their own.
  Velocity<Real> get_idle_registers() const { return get_next_velocity(); }
  /// The potential temperature that determines the buoyancy; null in a neutral flow.
  const Real* get_buoyancy_theta() const { return get_current(setup.buoyancy_theta); }

  Mesh<Real> get_mesh() const;
  /// The base of a kernel that visits all cells.
  MeshKernel<Real> make_mesh_kernel() const { return {layout, {0, layout.cells.z}, get_mesh()}; }
  /// A device pointer, indexed from -1 to nz.
  const ReferenceLevel<Real>* get_reference_levels() const { return reference_levels_.data() + 1; }
  /// `theta` is the profile, less the storage offset, to which the buoyancy is relative.
  void set_reference_theta(const std::vector<double>& theta);

  /// Sets a field to `input` less `offset` at the open points of `component`, and to 0 elsewhere.
  void load_field(fields::FieldId id, const io::FieldSource& input, int component = centred,
                  double offset = 0);
  /// Sets all cells of a field to `value`.
  void fill_field(fields::FieldId id, double value);
  /// Sets the lowest `level_count` levels of a volume to 0, with their horizontal halos.
  void clear_levels(Real* field, int level_count) const;
  /// Fills `width` halo cells of volumes, with corners. Collective.
  void fill_halos(std::span<Real* const> volumes, int width);
  /// The same, except that rows from other ranks beyond `immediate_width` may be left to
  /// `deferred_halos`. `volumes` must be prognostic fields or eddy coefficients. Collective.
  void fill_halos_lazily(std::span<Real* const> volumes, int width, int immediate_width);
  /// The capacity of `deferred_halos`, in rows.
  static int count_deferred_rows(const FlowSetup& flow_setup,
                                 const fields::FieldRegistry& registry);

  /// The number of open points of `component` on each level of the global grid.
  const std::vector<double>& get_open_point_counts(int component) const {
    return setup.obstacles.get_open_point_counts(component);
  }
  /// Divides the `index`-th sum of each of `level_totals` by the open point count of `component`.
  template <class LevelTotals>
  std::vector<double> compute_level_means(const LevelTotals& level_totals, int index,
                                          int component) const {
    std::vector<double> profile(layout.cells.z);
    for (std::size_t k = 0; k < level_totals.size(); ++k)
      profile[k] = level_totals[k].sums[index] / std::max(1.0, get_open_point_counts(component)[k]);
    return profile;
  }
  /// The mean of a cell-centred volume over the fluid cells of each level. Collective.
  std::vector<double> compute_mean_profile(const Real* field);
  /// The range of a cell-centred volume over the fluid cells of each level. Collective.
  std::vector<ValueRange> find_level_ranges(const Real* field);

  /// The transformation of a stored volume for output: factor * value + offsets[level].
  struct OutputTransform {
    int component = centred;
    double factor = 1;
    std::vector<double> offsets{}; ///< empty for 0
  };
  /// Passes `field` to `sink` as the diagnostic `name`, with NaN inside obstacles.
  void set_output_field(diagnostics::DiagnosticSink& sink, const std::string& name,
                        const Real* field, OutputTransform transform = {});

  /// The process of type `Required`. During construction only the earlier ones in the list exist.
  template <class Required> Required& get_process() const {
    for (const auto& process : processes)
      if (auto* match = dynamic_cast<Required*>(process.get())) return *match;
    throw std::logic_error(
        "a required process is missing from the process list, or comes too late");
  }

  const FlowSetup& setup;
  const parallel::Context& context;
  DynamicalCore<Real>& core;
  fields::FieldStore<Real> store;
  exec::Layout layout; ///< of all fields in `FlowSetup::volume`
  /// The solid cells in and around the subdomain, by global and by local index.
  std::shared_ptr<const numerics::SolidMask> solid_mask;
  numerics::LocalMask local_mask;
  parallel::LevelSums level_sums;
  DeferredHalos<Real> deferred_halos; ///< exchanged before the next stage, and for diagnostics
  InitialProfiles initial_profiles;
  std::vector<LevelExtremes> extremes; ///< by level, of the latest complete state
  /// By scalar: the lower bound during the current step, if its fluxes are limited.
  std::vector<std::optional<double>> lower_bounds;
  std::vector<std::shared_ptr<Process<Real>>> processes; ///< in list order

private:
  exec::Buffer<std::uint32_t> flags_;
  exec::Buffer<LevelMetrics<Real>> level_metrics_;
  exec::Buffer<ReferenceLevel<Real>> reference_levels_;
  exec::Buffer<Real> output_offsets_;
};

} // namespace barocline::physics
