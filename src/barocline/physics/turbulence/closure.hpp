#pragma once

#include <barocline/physics/process.hpp>

namespace barocline::physics {

/// The subgrid closure that `closure.kind` selects: Deardorff, Smagorinsky or a constant viscosity.
/// It sets `FlowSetup::mixing`, and must follow the surface layer in the process list.
ProcessType make_closure_type();

} // namespace barocline::physics
