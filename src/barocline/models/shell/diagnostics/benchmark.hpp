#pragma once

#include <barocline/models/shell/diagnostics/catalog.hpp>
#include <barocline/models/shell/diagnostics/evaluation/evaluator.hpp>

namespace barocline::shell {

/// Throws InputError if `benchmark` names a dynamo and magnetism is disabled.
void check_benchmark(const Config& config);

/// Returns the lines of a table that compares the current state with the published values, or no
/// lines if `benchmark` is "none". `statistics` has its energies and rates. Collective.
std::vector<std::string> format_benchmark_table(const SpectralState& state,
                                                const DiagnosticCatalog& catalog,
                                                Evaluator& evaluator,
                                                const diagnostics::Statistics& statistics);

} // namespace barocline::shell
