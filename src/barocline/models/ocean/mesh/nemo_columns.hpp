#pragma once

#include <barocline/models/ocean/mesh/mesh.hpp>

namespace barocline::ocean {

/// The variables of NEMO's mesh files from which the columns of a region are read. The functions
/// throw InputError.
struct NemoColumns {
  using Variable = std::optional<io::RecordData>;
  struct PointVariables {
    Variable lon, lat; ///< if either is absent, both are distances from the south-west corner
    io::RecordData e1, e2;
  };

  std::array<PointVariables, 3> points;
  Variable mask;                    ///< tmask; if it is absent, the next two give the wet levels
  Variable bottom_level, top_level; ///< counted from 1; `top_level` may be absent
  Variable last_thickness;          ///< may be absent

  void read_points(MeshRegion& region, Point point) const;
  /// Also validates the coordinates of the wet columns.
  void read_wet_levels(MeshRegion& region) const;

private:
  void accumulate_distances(MeshRegion& region, Point point, Axis axis) const;
  void read_mask(MeshRegion& region, const io::RecordData& tmask) const;
};

} // namespace barocline::ocean
