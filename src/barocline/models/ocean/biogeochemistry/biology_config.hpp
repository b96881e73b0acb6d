#pragma once

#include <barocline/models/ocean/biogeochemistry/ecosystem.hpp>

namespace barocline::ocean {

/// The keys biology.*, apart from the parameters of each ecosystem.
struct BiologyConfig {
  io::Setting<std::string> model;
  io::Setting<double> max_dt; ///< in s
  io::Setting<std::optional<Integrator>> integrator;
};

/// Also declares the keys of `ecosystems`.
io::ParameterGroup<BiologyConfig>
make_biology_parameters(const std::vector<EcosystemDefinition>& ecosystems);

/// Returns the ecosystem that biology.model selects; it has no tracers for "none". Throws
/// InputError, also if `settings` has a parameter of another ecosystem.
Ecosystem configure_ecosystem(const io::Case& settings,
                              const std::vector<EcosystemDefinition>& ecosystems);

/// Returns `settings` with a table for each tracer of `spec`, whose defaults are those of `spec`.
io::Case add_ecosystem_tracers(io::Case settings, const EcosystemSpec& spec);

} // namespace barocline::ocean
