#pragma once
// The names, units and descriptions of BFM's tracers and diagnostics. The names are OGSTM's.

#include <barocline/models/ocean/biogeochemistry/bfm/config.hpp>
#include <barocline/models/ocean/biogeochemistry/ecosystem_spec.hpp>

namespace barocline::ocean::bfm {

/// In the order of tracers.hpp, without initial values.
std::vector<TracerSpec> list_tracers();

/// Sets uniform initial values: those of the namelists or of the preset, with optimal quotas.
void set_initial_values(const Config& config, std::vector<TracerSpec>& tracers);

/// In the order of diagnostics.hpp.
std::vector<DiagnosticSpec> list_diagnostics();

} // namespace barocline::ocean::bfm
