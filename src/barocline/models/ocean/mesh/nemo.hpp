#pragma once

#include <barocline/models/ocean/mesh/mesh.hpp>

namespace barocline::ocean {

/// Sets up `mesh` from `files`. Duplicate columns are still wet in it, and no column is
/// open. `applies_metadata` is false if the files are read by index. Throws InputError.
void read_nemo_mesh(const std::vector<std::filesystem::path>& files, bool applies_metadata,
                    bool needs_topology, Mesh& mesh);

} // namespace barocline::ocean
