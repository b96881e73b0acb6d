#pragma once

#include <barocline/models/ocean/config.hpp>

namespace barocline::ocean {

inline constexpr std::size_t max_tracer_table_count = 256;

/// Declares all keys of the model, in the order of the key reference.
io::ParameterGroup<Config> make_parameters(const std::vector<EcosystemDefinition>& ecosystems);

/// Returns those keys without their bindings.
io::Schema make_model_schema(const std::vector<EcosystemDefinition>& ecosystems);

} // namespace barocline::ocean
