#pragma once

#include <barocline/models/ocean/mesh/rectilinear_grid.hpp>

namespace barocline::ocean {

/// Returns, for each of the source's `points` (i, j), the nearest valid value of the top level of
/// `data`, or NaN if there is none within 1000 km. Throws InputError.
std::vector<double> find_nearest_values(const io::RecordData& data, const RectilinearGrid& grid,
                                        double valid_above,
                                        const std::vector<std::pair<int, int>>& points);

} // namespace barocline::ocean
