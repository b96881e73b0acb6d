#pragma once

#include <barocline/models/ocean/biogeochemistry/ecosystem.hpp>
#include <barocline/run/model.hpp>

namespace barocline::ocean {

/// Validates an ocean case. With `resources`, which must outlive the result, it is collective.
/// Throws InputError.
std::unique_ptr<run::Experiment>
make_experiment(const io::Case& settings, const std::vector<EcosystemDefinition>& ecosystems,
                const parallel::ExecutionResources* resources = nullptr);

} // namespace barocline::ocean
