#include <barocline/models/ocean/biogeochemistry/biology_config.hpp>

#include <barocline/core/text.hpp>

#include <algorithm>
#include <stdexcept>

namespace barocline::ocean {

io::ParameterGroup<BiologyConfig>
make_biology_parameters(const std::vector<EcosystemDefinition>& ecosystems) {
  io::Key model{.name = "biology.model",
                .fallback = "none",
                .choices = {"none"},
                .help = "Ecosystem model, which adds its tracers to the case; those of npzd are "
                        "nutrient, phytoplankton, zooplankton and detritus. A table "
                        "[tracers.<name>] sets the initial field and the inputs of one."};
  io::Schema ecosystem_keys;
  for (const EcosystemDefinition& ecosystem : ecosystems) {
    if (std::ranges::contains(model.choices, ecosystem.name))
      throw std::logic_error("ocean::model_type: expected unique ecosystem names, got a second " +
                             ecosystem.name);
    model.choices.push_back(ecosystem.name);
    ecosystem_keys.append_range(ecosystem.keys);
  }
  return {
      {&BiologyConfig::max_dt,
       {.name = "biology.max_dt",
        .type = io::Type::duration,
        .unit = "s",
        .fallback = "1h",
        .range = {1},
        .may_change_on_restart = true,
        .help = "Maximum time step of the ecosystem model. A longer transport step is divided into "
                "substeps for the reactions."}},
      {&BiologyConfig::integrator,
       {.name = "biology.integrator",
        .choices = {"euler", "heun"},
        .may_change_on_restart = true,
        .help =
            "Time integration of the reactions: forward Euler, or Heun's second-order method at "
            "twice the cost. If not set, it is euler for bfm and heun for the other models."}},
      {&BiologyConfig::model, model},
      {ecosystem_keys},
  };
}

Ecosystem configure_ecosystem(const io::Case& settings,
                              const std::vector<EcosystemDefinition>& ecosystems) {
  const BiologyConfig config = make_biology_parameters(ecosystems).parse_config(settings);
  for (const EcosystemDefinition& definition : ecosystems)
    for (const io::Key& key : definition.keys)
      for (const std::string& name : io::expand_name(key, settings.get_members()))
        settings.get_origin(name).require_default_unless(
            definition.name == *config.model, "unless biology.model is " + definition.name);
  const auto selected = std::ranges::find(ecosystems, *config.model, &EcosystemDefinition::name);
  const bool is_selected = selected != ecosystems.end();
  Ecosystem ecosystem = is_selected ? selected->configure(settings) : Ecosystem{};
  const EcosystemSpec& spec = ecosystem.spec;
  for (const io::KeyOrigin& key : std::array<io::KeyOrigin, 2>{config.max_dt, config.integrator}) {
    key.require_default_unless(is_selected, "without biology.model");
    key.require_default_unless(spec.coupling == Coupling::limited,
                               "with OGSTM's coupling, which takes one Euler step");
  }
  const auto require_at_most = [&](const auto& list, int max_count, const char* noun) {
    if (std::ssize(list) > max_count)
      config.model.reject(fmt::format("expected an ecosystem with at most {} {}, got {}", max_count,
                                      noun, list.size()));
  };
  require_at_most(spec.tracers, max_reactive_tracer_count, "tracers");
  require_at_most(spec.inputs, max_ecosystem_input_count, "input fields");
  require_at_most(spec.diagnostics, max_ecosystem_diagnostic_count, "diagnostics");
  return ecosystem;
}

io::Case add_ecosystem_tracers(io::Case settings, const EcosystemSpec& spec) {
  const std::vector<std::string> tables = settings.list_members("tracers");
  for (const TracerSpec& tracer : spec.tracers) {
    const auto found = std::ranges::find(tables, io::to_lower_case(tracer.name), io::to_lower_case);
    const std::string table = "tracers." + (found != tables.end() ? *found : tracer.name);
    settings.add_member(table);
    settings.set_default(table + ".initial", tracer.initial);
    if (!tracer.unit.empty()) settings.set_default(table + ".unit", tracer.unit);
    if (!tracer.long_name.empty()) settings.set_default(table + ".long_name", tracer.long_name);
    if (tracer.floor == FloorCondition::remove)
      settings.set_default(table + ".floor", std::string("removes"));
    for (const char* key : {".copies", ".kind"})
      settings.get_origin(table + key).require_default_unless(false, "on a tracer of an ecosystem");
  }
  return settings;
}

} // namespace barocline::ocean
