#pragma once

#include <barocline/diagnostics/sink.hpp>
#include <barocline/models/shell/diagnostics/evaluation/series_transform.hpp>

namespace barocline::shell {

/// A sentence for each direction in which the spectra of the current state decay too little.
/// `statistics` has the spectral statistics. Collective.
std::vector<std::string> check_resolution(const SpectralState& state, SeriesTransform& transform,
                                          const diagnostics::Statistics& statistics);

} // namespace barocline::shell
