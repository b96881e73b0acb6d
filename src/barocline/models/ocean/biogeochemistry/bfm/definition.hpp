#pragma once

#include <barocline/models/ocean/biogeochemistry/ecosystem.hpp>

namespace barocline::ocean::bfm {

/// The ecosystem that `biology.model = "bfm"` selects.
EcosystemDefinition define_ecosystem();

} // namespace barocline::ocean::bfm
