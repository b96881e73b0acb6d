#pragma once
// The indices of BFM's diagnostics. variables.cpp has their names and units.

#include <barocline/models/ocean/biogeochemistry/bfm/tracers.hpp>

namespace barocline::ocean::bfm::diagnostic {

// NOLINTNEXTLINE(performance-enum-size): indices for arithmetic
enum : int {
  chlorophyll,
  gross_production,
  phytoplankton_respiration,
  anaerobic_mineralisation,
  nitrification,
  denitrification,
  oxygen_saturation,
  relative_oxygen_saturation,
  inorganic_carbon,
  alkalinity,
  ph,
  co2,
  bicarbonate,
  carbonate,
  co2_fugacity,
  co2_pressure,
  calcite_saturation,
  aragonite_saturation,
  air_co2_pressure,
  co2_flux,
  temperature,
  salinity,
  density,
  par,
  pressure,
  thickness,
  wind,
  ice,
  diatom_silicon_quota,
  detritus_silicon_quota,
  // Each of the following is the first of a series with one index for each phytoplankton group.
  light_limitation,
  specific_net_production = light_limitation + phytoplankton_count,
  exudation = specific_net_production + phytoplankton_count,
  calcite_ratio = exudation + phytoplankton_count,
  sinking_speed = calcite_ratio + phytoplankton_count,
  chlorophyll_quota = sinking_speed + phytoplankton_count,
  // These have one index for each living group, followed by labile matter and detritus.
  nitrogen_quota = chlorophyll_quota + phytoplankton_count,
  phosphorus_quota = nitrogen_quota + group_count + 2,
  count = phosphorus_quota + group_count + 2
};

} // namespace barocline::ocean::bfm::diagnostic
