#pragma once

#include <barocline/models/ocean/mesh/copy_kernels.hpp>
#include <barocline/models/ocean/mesh/ghost_exchange.hpp>
#include <barocline/models/ocean/sources/source_inputs.hpp>
#include <barocline/models/ocean/sources/source_term_list.hpp>

namespace barocline::ocean {

/// Applies the boundaries [held.*]. Tracers with boundary data are prescribed in each boundary cell
/// and in its interior neighbour. The other tracers relax towards that neighbour.
template <class Real> class DirichletBoundaries {
public:
  /// Does not communicate. The arguments must outlive this object.
  DirichletBoundaries(const ModelSetup& setup, const DeviceMesh& device_mesh,
                      const TracerBudget& budget, GhostExchange& ghost_exchange)
      : setup_(setup), device_mesh_(device_mesh), ghost_exchange_(ghost_exchange),
        relaxations_(device_mesh.device, budget), prescribed_values_(device_mesh.device, budget) {}

  /// `inputs` must be destroyed before this object, since it prefetches into its cell subsets.
  void add_boundary(const DirichletBoundary& boundary, SourceInputs<Real>& inputs);

  /// Collective.
  void apply_boundaries(const SourceStep<Real>& step);

private:
  /// The columns that contain boundary cells, and a mask that is 1 in those cells and 0 in others.
  struct MaskedColumns {
    DeviceSubset cells;
    std::vector<double> mask;
    exec::Buffer<Real> device_mask;
  };
  /// The interior neighbour of each cell of the boundary columns.
  struct InteriorCells {
    exec::Buffer<int> indices;
    int cell_count;
    exec::Buffer<Real> values;           ///< of all tracers, gathered in each step
    exec::Buffer<Real> relaxation_rates; ///< in 1/s
  };

  const MaskedColumns& select_boundary_columns(const DirichletBoundary& boundary,
                                               const CellSubset& candidates);
  const InteriorCells& find_interior_cells(const DirichletBoundary& boundary,
                                           const MaskedColumns& edge);

  const ModelSetup& setup_;
  const DeviceMesh& device_mesh_;
  GhostExchange& ghost_exchange_;
  std::deque<MaskedColumns> columns_;
  std::deque<InteriorCells> interior_cells_;
  bool reads_ghosts_ = false; ///< whether an interior neighbour on this rank is a ghost cell
  std::optional<bool> needs_exchange_; ///< whether that holds on any rank; set by the first step
  SourceTermList<RelaxToTarget<Real>> relaxations_, prescribed_values_;
};

} // namespace barocline::ocean
