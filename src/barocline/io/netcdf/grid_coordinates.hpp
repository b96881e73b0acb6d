#pragma once

#include <barocline/grid/box_grid.hpp>
#include <barocline/io/netcdf/cf_variable.hpp>

namespace barocline::io {

/// Throws InputError unless an oriented variable has the grid's cells along `axes`, and coordinates
/// that match the grid. They may be staggered, and x and y may have any origin.
void check_against_grid(const CfVariable& variable, const numerics::BoxGrid& grid,
                        const std::vector<exec::Axis>& axes);

} // namespace barocline::io
