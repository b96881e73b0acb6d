#pragma once

#include <barocline/models/ocean/mesh/mesh.hpp>
#include <barocline/models/ocean/mesh/mesh_config.hpp>

namespace barocline::ocean {

/// Sets up `mesh` from `mesh.files`, or else from the files of the currents, in the format that
/// they have. Duplicate columns are still wet in it, and no column is open. Throws InputError.
void read_mesh(const io::Case& settings, const MeshConfig& config, Mesh& mesh);

} // namespace barocline::ocean
