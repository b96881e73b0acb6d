#pragma once

#include <barocline/run/export.hpp>

namespace barocline::shell::rayleigh {

/// Writes Rayleigh's output directories from the streams of a converted case. For any other case,
/// it uses the variables of stats.nc and fields.nc that have a quantity code.
void export_output(const run::ExportSource& run, run::ExportDirectory& directory);

} // namespace barocline::shell::rayleigh
