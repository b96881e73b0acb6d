#pragma once

#include <barocline/models/ocean/mesh/mesh.hpp>
#include <barocline/models/ocean/mesh/rectilinear_grid.hpp>

namespace barocline::ocean {

/// Interpolates fields from a rectilinear grid to the mesh: bilinearly within each source level,
/// and linearly in depth. Where a level has no value, a column takes the nearest values that are
/// connected to it by water at that depth, or else its own value of the level above. A result lies
/// within the range of the source, and does not depend on the other cells that are requested.
class Regridder {
public:
  /// Throws InputError if a sample of the wet columns lies outside `grid`, which is that of `data`.
  /// The mesh must outlive this object.
  Regridder(const Mesh& mesh, RectilinearGrid grid, const io::RecordData& data,
            const Placement& placement);

  /// Sets `values` for the cells of `subset`; to NaN if no source value is near. `data` has been
  /// oriented to the grid. Throws InputError.
  void interpolate_record(std::span<double> values, const io::RecordData& data,
                          const CellSubset& subset, int thread_count) const;

private:
  const Mesh* mesh_;
  RectilinearGrid grid_;
  Placement placement_;
};

} // namespace barocline::ocean
