#pragma once

#include <barocline/config/case.hpp>

namespace barocline::run {

/// The keys that all models share. `models` are the valid values of the key `model`.
io::Schema make_shared_schema(const std::vector<std::string>& models);

/// The product of grid.nx, grid.ny and grid.nz, for a model that has those keys.
double count_grid_cells(const io::Case& settings);

} // namespace barocline::run
