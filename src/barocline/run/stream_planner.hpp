#pragma once

#include <barocline/run/model.hpp>
#include <barocline/run/output_config.hpp>

namespace barocline::run {

/// The default streams that `config` enables, followed by its own streams. Throws InputError.
std::vector<diagnostics::OutputStream> plan_streams(const OutputConfig& config,
                                                    const diagnostics::DiagnosticRegistry& registry,
                                                    const Experiment& experiment);

} // namespace barocline::run
