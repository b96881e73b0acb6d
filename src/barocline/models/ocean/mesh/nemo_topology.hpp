#pragma once

#include <barocline/io/input/dataset.hpp>
#include <barocline/models/ocean/mesh/mesh.hpp>

namespace barocline::ocean {

/// Returns the T points and the wet levels of a box, as the files store them.
using CentreReader = std::function<MeshRegion(const Box&)>;

/// Sets the periodicity, fold and halos of `mesh` from the global attributes of `files`, from
/// jperio, or from the coordinates. `dataset` has their variables jperio and jpiglo, if any. Throws
/// InputError.
void read_nemo_topology(const std::vector<std::filesystem::path>& files, const io::Dataset& dataset,
                        bool applies_metadata, const CentreReader& read_centres, Mesh& mesh);

} // namespace barocline::ocean
