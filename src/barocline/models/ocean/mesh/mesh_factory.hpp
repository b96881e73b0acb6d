#pragma once
// Reads or generates the mesh of a case. `settings` is the case from which `config` was parsed.

#include <barocline/models/ocean/mesh/mesh.hpp>
#include <barocline/models/ocean/mesh/mesh_config.hpp>

namespace barocline::ocean {

/// Returns the mesh with its topology and open boundaries. `resources` are as for `Mesh`. Throws
/// InputError.
std::shared_ptr<Mesh> make_mesh(const io::Case& settings, const MeshConfig& config,
                                const parallel::ExecutionResources* resources);

/// Estimates the wet-cell count of a generated mesh from a coarse sample. Returns 0 if there is no
/// estimate. Throws InputError.
double estimate_wet_cells(const io::Case& settings, const MeshConfig& config);

} // namespace barocline::ocean
