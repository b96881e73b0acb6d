#pragma once

#include <barocline/models/ocean/state_fields.hpp>
#include <barocline/run/model.hpp>

namespace barocline::ocean {

/// Returns this rank's part of the model. The arguments must outlive it.
std::unique_ptr<run::Model> make_model(const ModelSetup& setup, const StateFields& state_fields,
                                       const fields::FieldRegistry& registry,
                                       const parallel::Context& context);

/// Declares the statistics that the model computes: the budgets and the group "circulation".
void declare_statistics(const ModelSetup& setup, diagnostics::DiagnosticRegistry& registry);

/// Returns the device bytes of one rank, excluding the tracer state.
double estimate_workspace_bytes(const ModelSetup& setup, const parallel::Decomposition& grid);

} // namespace barocline::ocean
