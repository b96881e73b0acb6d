#pragma once

#include <barocline/models/ocean/circulation/forcing.hpp>
#include <barocline/models/ocean/config.hpp>
#include <barocline/models/ocean/sources/release.hpp>
#include <barocline/models/ocean/tracer.hpp>
#include <barocline/parallel/decomposition.hpp>

#include <deque>

namespace barocline::ocean {

/// Boundary cells whose values are prescribed by files, as at OGSTM's open boundaries.
struct DirichletBoundary {
  const DirichletConfig* config;
  Index3 inward_offset;              ///< from a boundary cell to its interior neighbour
  std::map<int, MeshInput> values{}; ///< by tracer index
  int mask_tracer_index = 0;         ///< the tracer whose first record defines the boundary cells
};

/// A validated ocean case, with its mesh read and its inputs opened. It is the same on all ranks,
/// and does not refer to the `io::Case`.
class ModelSetup {
public:
  /// `resources` are as for `Mesh`. Throws InputError.
  ModelSetup(const io::Case& settings, const std::vector<EcosystemDefinition>& ecosystems,
             const parallel::ExecutionResources* resources);
  ModelSetup(const ModelSetup&) = delete;
  ModelSetup& operator=(const ModelSetup&) = delete;

  Ecosystem ecosystem; ///< without tracers if biology.model is none
  Config config;
  std::shared_ptr<Mesh> shared_mesh; ///< for descriptions that may outlive this object
  const Mesh& mesh;
  Forcing forcing;
  std::optional<MeshInput> mixing_coefficient;
  std::vector<Tracer> tracers;   ///< with copies expanded
  std::vector<Release> releases; ///< with the river mouths
  std::deque<DirichletBoundary> dirichlet_boundaries;
  std::vector<int> reactive_tracers;      ///< indices, in the ecosystem's order
  std::deque<MeshInput> ecosystem_inputs; ///< those of `EcosystemSpec::inputs`
  /// The optional inputs whose files contain only missing values.
  std::vector<std::string> all_missing_inputs;
  /// The time range that all inputs cover.
  io::Timeline::Coverage coverage;
  /// Minimum interval between input records, in s; an upper bound on the time step.
  double min_record_interval = HUGE_VAL;
  /// The keys whose files contain time series.
  std::set<std::string> time_series_keys;

  /// Returns the time of the first record of any input after `time`, in s, or infinity.
  double find_next_record_time(double time) const;

  int get_tracer_count() const { return static_cast<int>(tracers.size()); }
  /// The number of ghost columns that the advection scheme reads along each axis.
  int get_halo_width() const { return config.advection.is_monotone() ? 2 : 1; }
  Subdomain get_subdomain(const parallel::Decomposition& grid) const {
    return {grid.get_local_boxes(), grid.get_rank(), get_halo_width()};
  }
  /// Whether there is advection, a volume change or lateral diffusion.
  bool has_transport() const {
    return forcing.has_flow() || forcing.has_varying_volumes() ||
           config.mixing.scheme != LateralMixingScheme::none;
  }

private:
  ModelSetup(const io::Case& settings, const std::vector<EcosystemDefinition>& ecosystems,
             const Ecosystem& selected, const parallel::ExecutionResources* resources);
  /// `settings` has a table for each tracer of `selected`.
  ModelSetup(const Ecosystem& selected, const io::Case& settings,
             const std::vector<EcosystemDefinition>& ecosystems,
             const parallel::ExecutionResources* resources);

  void add_ecosystem(const io::Case& settings);
  void validate_forcing() const;
  void validate_time_coverage() const;
  void add_forcing_series();
  void add_tracer_table(const io::Case& settings, const TracerConfig& table);
  void add_point_sources(const io::Case& settings, const std::vector<ReleaseConfig>& tables,
                         BudgetTerm term);
  void add_dirichlet_boundary(const io::Case& settings, const DirichletConfig& table);
  /// Ignores case. Rejects `referrer` if there is no such tracer.
  int get_tracer_index(const std::string& name, const io::KeyOrigin& referrer) const;
  /// `input` must outlive this object.
  void update_time_coverage(const MeshInput& input);

  std::vector<const io::Timeline*> timelines_;
};

} // namespace barocline::ocean
