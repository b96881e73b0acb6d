#pragma once
// The grid and the obstacles of a case.

#include <barocline/models/les/config.hpp>
#include <barocline/physics/flow_setup.hpp>

namespace barocline::les {

/// Throws InputError.
numerics::BoxGrid make_grid(const GridConfig& config);

/// Sets the obstacles of `setup`, which has its grid. They refer to it and to `config`. Throws
/// InputError.
void add_obstacles(const Config& config, FlowSetup& setup);

} // namespace barocline::les
