#pragma once
// Makes the names of the physics layer and of the C grid visible in the model's namespace.

#include <barocline/physics/constants.hpp>

namespace barocline::les {

using namespace physics;

} // namespace barocline::les
