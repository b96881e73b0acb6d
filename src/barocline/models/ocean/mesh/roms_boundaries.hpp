#pragma once

#include <barocline/models/ocean/mesh/mesh.hpp>

namespace barocline::ocean {

/// Whether the global attributes of a ROMS or CROCO file list a preprocessor option.
bool has_cpp_option(const io::NetcdfFile& file, const std::string& option);

/// Sets the periodicity and the open edges of `mesh`, which has its shape, from the attributes of
/// a history file and from the flow through its edges. Throws InputError.
void read_roms_boundaries(const io::NetcdfFile& history, Mesh& mesh);

} // namespace barocline::ocean
