#pragma once
// The maps of the PALM static driver that surface.driver names. The functions throw InputError.

#include <barocline/models/les/config.hpp>
#include <barocline/physics/flow_setup.hpp>

namespace barocline::les {

/// `setup` has its grid and obstacles.
RoughnessOverlay read_driver_roughness(const Config& config, const FlowSetup& setup);

/// Overlays the driver's fluxes on those of the scalars of `setup`.
void apply_driver_fluxes(const Config& config, FlowSetup& setup);

} // namespace barocline::les
