#pragma once

#include <barocline/models/ocean/mesh/mesh.hpp>

namespace barocline::ocean {

/// Checks the coordinates of records that have the mesh's shape against the mesh, and reverses the
/// horizontal axes that are opposite to the mesh's. Throws InputError.
void match_coordinates(std::vector<io::Record>& records, const Mesh& mesh,
                       const Placement& placement);

} // namespace barocline::ocean
