#pragma once

#include <barocline/run/model.hpp>

namespace barocline::ocean::ogstm {

/// Writes the time means of an ocean run as AVE_FREQ_1 and AVE_FREQ_2, its snapshots as RESTARTS,
/// and its mesh as meshmask.nc.
void export_files(const run::ExportSource& source, run::ExportDirectory& directory);

} // namespace barocline::ocean::ogstm
