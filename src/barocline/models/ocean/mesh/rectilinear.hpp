#pragma once

#include <barocline/models/ocean/mesh/mesh_files.hpp>

namespace barocline::ocean {

/// Whether `files` have an eastward velocity on a rectilinear grid. Throws InputError.
bool has_rectilinear_currents(const FilePaths& files);

/// Sets up `mesh` from velocities at the points of a longitude-latitude grid, as Copernicus Marine
/// distributes them. Each point is the centre of a cell, which is wet if the first of `files` with
/// each field has a value there. `velocity_names` replace the names that are searched for u and v,
/// unless they are empty. Throws InputError.
void read_rectilinear_mesh(const FilePaths& files, const std::array<std::string, 2>& velocity_names,
                           Mesh& mesh);

} // namespace barocline::ocean
