#pragma once
// The diagnostics that are the stored values of fields with `FieldSpec::output`.

#include <barocline/run/model.hpp>

namespace barocline::run {

/// Declares volumes and surfaces as fields, and lists as statistics.
void declare_stored_diagnostics(const fields::FieldRegistry& field_registry,
                                diagnostics::DiagnosticRegistry& registry);

/// Passes those that are requested to `sink`. Collective.
void compute_stored_diagnostics(const Experiment& experiment, const fields::AnyFieldStore& store,
                                diagnostics::DiagnosticSink& sink);

} // namespace barocline::run
