#pragma once

#include <barocline/models/ocean/mesh/mesh.hpp>

namespace barocline::ocean {

/// Sets the levels of `mesh`, and its 3-D depths and thicknesses for a surface at rest, from the
/// s-coordinate in `file` and from `floor_depth`, which is ROMS's h. In both of ROMS's vertical
/// transforms, a moving surface scales all thicknesses of a column by 1 + zeta / h. Throws
/// InputError.
void read_roms_levels(const io::NetcdfFile& file, const io::RecordData& floor_depth, Mesh& mesh);

} // namespace barocline::ocean
