#pragma once

#include <barocline/models/shell/diagnostics/evaluation/potential_solver.hpp>

#include <list>

namespace barocline::shell {

/// This rank's part of an array on (radius, latitude, longitude), in device memory.
struct GridArray {
  std::shared_ptr<double> values;
  exec::Triple<std::int64_t> strides; ///< 0 along an axis on which the array does not depend

  BroadcastView get_view() const { return {values.get(), strides}; }
};

/// Evaluates the nodes of a graph on the device, one operation at a time. Its memory is a pool of
/// a few arrays and a cache of bounded size, however many nodes are evaluated. All functions that
/// evaluate a node are collective.
class Evaluator {
public:
  /// Both arguments must outlive the evaluator, and the evaluator its arrays.
  Evaluator(const Graph& graph, SpectralState& state);

  /// An upper bound on the number of whole grids that evaluating `graph` needs.
  static int count_grids(const Graph& graph, const parallel::Decomposition& grid);

  /// Transforms `heating.relaxation_target`. It overwrites the state's projection profiles.
  void load_relaxation_target();
  /// Call it whenever the state has changed.
  void discard_results();
  /// Later evaluations are on these spheres: at most `Config::nr`, within the shell.
  void select_radii(const std::vector<double>& radii);
  /// The local part of the selected spheres; it may be empty.
  exec::Box get_local_box() const;

  /// With `is_retained`, later evaluations may reuse the result.
  GridArray evaluate_node(int node, bool is_retained = false);
  /// The result is dense, even if the node does not depend on every coordinate.
  GridArray evaluate_field(int node);
  /// The mean over each selected sphere, bitwise identical on any layout of ranks.
  std::vector<double> compute_sphere_means(int node);
  /// Leaves the harmonics of a scalar, or of the three components of a vector, in `get_transform`.
  void analyse_nodes(std::span<const int> nodes);

  SeriesTransform& get_transform() { return transform_; }
  const Graph& get_graph() const { return graph_; }

private:
  /// Arrays by node, from the most recently used.
  using Cache = std::list<std::pair<int, GridArray>>;

  GridArray allocate_array(exec::Index3 cells, int copy_count = 1);
  GridArray allocate_result(int node);
  GridArray upload_array(int node, const std::function<double(int)>& compute_value);
  void compute_potentials(int node);
  GridArray find_or_compute(int node, bool is_retained = false);
  GridArray compute_node(int index);
  GridArray compute_operation(int index);
  void average_along_rings(const GridArray& array, exec::Triple<bool> varies_along,
                           const GridArray& means);
  std::vector<double> average_over_spheres(const GridArray& array);
  void copy_array(const GridArray& source, double* destination);

  const Graph& graph_;
  SpectralState& state_;
  exec::Device& device_;
  SeriesTransform transform_;
  std::vector<numerics::GaussNode> latitudes_; ///< all of them, from south to north
  exec::Buffer<double> zonal_weights_;
  std::optional<PotentialSolver> potential_solver_;
  std::map<int, exec::Buffer<double>> potentials_;
  std::uint32_t valid_potential_mask_ = 0;
  std::multimap<std::size_t, exec::Buffer<double>> free_buffers_; ///< by size
  Cache grid_cache_, reduced_cache_; ///< arrays that depend on all coordinates, and the others
};

/// The Gauss latitudes from south to north, in the order of the rows of a field.
std::vector<numerics::GaussNode> compute_grid_latitudes(int count);

} // namespace barocline::shell
