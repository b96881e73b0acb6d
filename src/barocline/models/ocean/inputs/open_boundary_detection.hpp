#pragma once

#include <barocline/models/ocean/inputs/mesh_input.hpp>
#include <barocline/models/ocean/mesh/geometry.hpp>

namespace barocline::ocean {

/// A regional NEMO mesh has a ring of land at its edges, even where its boundary is open, and the
/// files have no flow through that ring. The flow then converges in the columns next to the ring,
/// and not in the columns inside them. This opens each contiguous range of wet columns in which it
/// converges, based on the first two records. A component of the flow may be null. Throws
/// InputError.
void detect_open_boundaries(Mesh& mesh, const Lateral<const MeshInput*>& flow);

} // namespace barocline::ocean
