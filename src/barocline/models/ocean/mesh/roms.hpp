#pragma once

#include <barocline/models/ocean/mesh/mesh_files.hpp>

namespace barocline::ocean {

/// Sets up `mesh` from the grid, history or average files of ROMS or CROCO. The mesh has all rho
/// points; the outer rows are open boundaries, land or periodic duplicates. Throws InputError.
void read_roms_mesh(const FilePaths& files, Mesh& mesh);

/// Gives CF times to `records` of ROMS or CROCO, and removes a record that repeats the time of one
/// in another file, as the first record after a restart does. Throws InputError.
void normalise_roms_times(std::vector<io::Record>& records);

} // namespace barocline::ocean
