#pragma once

#include <barocline/physics/process.hpp>

namespace barocline::physics {

/// The random perturbations of the `noise` keys, which trigger turbulence.
ProcessType make_perturbations_type();

} // namespace barocline::physics
