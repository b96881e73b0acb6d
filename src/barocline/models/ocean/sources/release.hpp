#pragma once

#include <barocline/models/ocean/mesh/geometry.hpp>
#include <barocline/models/ocean/sources/release_rate.hpp>
#include <barocline/models/ocean/tracer.hpp>

namespace barocline::ocean {

/// A point source of one tracer.
struct Release {
  const ReleaseConfig* config;
  int tracer_index;
  BudgetTerm term; ///< `releases` or `rivers`
  Index3 column;   ///< global position
  ReleaseRate rate;

  /// Returns the content that is released between `start` and `start + dt`, in s.
  double compute_amount(double start, double dt) const;
  /// Returns the cell at the depth of the source. This rank must own `column`. Throws InputError.
  CellSubset locate_cell(const Geometry& geometry) const;
};

/// Returns the position of the wet column nearest to each release. Throws InputError if one is more
/// than two cells away. Collective over the ranks of the mesh.
std::vector<Index3> find_release_columns(const std::vector<ReleaseConfig>& configs,
                                         const Mesh& mesh);

} // namespace barocline::ocean
