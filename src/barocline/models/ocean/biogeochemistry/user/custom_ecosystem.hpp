#pragma once

#include <barocline/models/ocean/biogeochemistry/ecosystem.hpp>

namespace barocline::ocean {

/// The ecosystem "custom", which a case declares with expressions. Its formulas are resolved into
/// a `ReactionNetwork`, and compiled into a `ReactionProgram`, which `CustomModel` interprets.
EcosystemDefinition define_custom_ecosystem();

} // namespace barocline::ocean
