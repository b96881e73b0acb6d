#pragma once
// The statistics of an inner core that rotates or conducts.

#include <barocline/diagnostics/sink.hpp>
#include <barocline/models/shell/equations/inner_core.hpp>

namespace barocline::shell {

void declare_core_statistics(const Config& config, diagnostics::DiagnosticRegistry& registry);
/// Sets those that `sink` requests. `core` may be null. Collective.
void compute_core_statistics(const InnerCore* core, diagnostics::DiagnosticSink& sink);

} // namespace barocline::shell
