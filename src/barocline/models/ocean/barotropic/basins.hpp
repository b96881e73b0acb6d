#pragma once

#include <barocline/models/ocean/barotropic/column_graph.hpp>

namespace barocline::ocean {

/// The closed basins: the connected sets of columns that have no open boundary. Sums are formed in
/// fixed-point arithmetic, so they do not depend on the decomposition. All functions are
/// collective, and their arrays are indexed by local column.
class Basins {
public:
  using Values = std::vector<double>;

  /// `graph` must outlive this object.
  explicit Basins(const ColumnGraph& graph);

  /// Whether an owned column has the lowest global index in a closed basin.
  bool is_first_column(int column) const { return is_first_column_[column]; }
  /// Returns, for each owned column, the sum of `values` over its basin; 0 in open basins.
  Values sum_over_basins(const Values& values) const;
  /// Returns the sum of `values` over all columns of the mesh.
  double sum_over_mesh(const Values& values) const;

private:
  const ColumnGraph& graph_;
  /// For each owned column, the local index of its basin, or -1 if that is open. The basins that
  /// may span several ranks come first, with the same indices on all ranks.
  std::vector<int> basin_indices_;
  std::size_t basin_count_ = 0, shared_basin_count_ = 0;
  std::vector<bool> is_first_column_;
};

} // namespace barocline::ocean
