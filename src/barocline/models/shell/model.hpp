#pragma once

#include <barocline/models/shell/checkpoint.hpp>
#include <barocline/models/shell/diagnostics/catalog.hpp>
#include <barocline/run/model.hpp>

namespace barocline::shell {

/// The identifiers of the checkpoint's fields in the field registry.
using FieldIds = std::vector<fields::ExternalFieldId>;

/// Declares all fields of the model, and its remaining device memory. `config` and `catalog` must
/// outlive `registry`.
FieldIds declare_model_fields(const Config& config, const DiagnosticCatalog& catalog,
                              fields::FieldRegistry& registry);

/// `initial_checkpoint` is null unless the case starts from one. All arguments must outlive the
/// model.
std::unique_ptr<run::Model> make_model(const Config& config, const DiagnosticCatalog& catalog,
                                       const InitialCheckpoint* initial_checkpoint,
                                       const fields::FieldRegistry& registry,
                                       const FieldIds& field_ids, const parallel::Context& context);

/// Returns `time.dt` if it is set, and otherwise the adaptive time step for `stability_rate`, which
/// is per unit time. `previous_dt` is 0 before the first step.
double compute_time_step(const TimeParameters& time, double stability_rate, double previous_dt);

} // namespace barocline::shell
