#pragma once

#include <barocline/models/ocean/mesh/mesh.hpp>
#include <barocline/run/model.hpp>

namespace barocline::ocean {

/// Returns the output coordinates depth, y, x, lon and lat at every `stride`-th cell.
std::vector<io::Coordinate> make_output_coordinates(const std::shared_ptr<const Mesh>& mesh,
                                                    int stride);

} // namespace barocline::ocean
