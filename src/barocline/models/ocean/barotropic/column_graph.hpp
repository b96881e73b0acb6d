#pragma once

#include <barocline/models/ocean/mesh/geometry.hpp>
#include <barocline/models/ocean/mesh/ghost_plan.hpp>

namespace barocline::ocean {

/// The lateral connections between a rank's columns and their neighbours. Arrays are indexed by
/// local column.
class ColumnGraph {
public:
  struct Face {
    int neighbour;      ///< the column itself if it has no neighbour there
    double conductance; ///< open area divided by grid spacing, in m
  };

  /// Collective. The arguments must outlive this object.
  ColumnGraph(const Geometry& geometry, parallel::Communicator& communicator, int thread_count);

  const WetCellLayout& layout;
  parallel::Communicator& ranks;
  std::vector<std::array<Face, 4>> faces; ///< of each owned column: west, east, south and north

  /// Extends the `values` of the owned columns by those of the ghost columns. Collective.
  template <class T> void fill_ghosts(std::vector<T>& values) const {
    values.resize(layout.all.segments.size());
    parallel::copy_between_ranks(ranks, values, ghost_plan_.sources, values,
                                 ghost_plan_.destinations);
  }

private:
  GhostPlan ghost_plan_;
};

} // namespace barocline::ocean
