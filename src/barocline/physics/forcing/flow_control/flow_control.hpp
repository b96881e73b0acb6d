#pragma once

#include <barocline/physics/process.hpp>

namespace barocline::physics {

/// Maintains the volume flow along x and y that `forcing.fixed_flow` selects.
ProcessType make_flow_control_type();

} // namespace barocline::physics
