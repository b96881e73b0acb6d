#include <barocline/models/ocean/biogeochemistry/user/custom_config.hpp>

#include <fmt/format.h>

namespace barocline::ocean {
namespace {

io::ParameterGroup<FluxConfig> make_flux_parameters() {
  return {
      {&FluxConfig::name, io::member_name},
      {&FluxConfig::from,
       {.name = "from",
        .help = "The tracers that the flux consumes: a name, or a sum with stoichiometric "
                "coefficients such as \"detritus + 8.6 * oxygen\". If not set, the flux is a "
                "source."}},
      {&FluxConfig::to,
       {.name = "to",
        .help = "The tracers that the flux produces: a name, or a sum with yields such as "
                "\"0.75 * zooplankton + 0.25 * detritus\". If not set, the flux is a sink."}},
      {&FluxConfig::rate,
       {.name = "rate",
        .required = true,
        .help = "Rate of the flux, in tracer units per biology.time_unit; at the surface or the "
                "bottom, in tracer units times m per biology.time_unit. A negative rate reverses "
                "the flux."}},
      {&FluxConfig::location,
       {.name = "location",
        .fallback = "volume",
        .choices = {"volume", "surface", "bottom"},
        .help = "Where the flux acts: in every cell, at the sea surface, or at the sea floor."}},
  };
}

io::ParameterGroup<CustomDiagnosticConfig> make_custom_diagnostic_parameters() {
  using Config = CustomDiagnosticConfig;
  return {
      {&Config::name, io::member_name},
      {&Config::value,
       {.name = "value",
        .required = true,
        .help = "The value of a diagnostic, which is written as an output variable."}},
      {&Config::unit,
       {.name = "unit",
        .may_change_on_restart = true,
        .help = "Unit of the diagnostic, such as mmol m-3 d-1; 1 if not set."}},
      {&Config::long_name,
       {.name = "long_name",
        .may_change_on_restart = true,
        .help = "Description of the diagnostic: its CF long_name attribute in the output files."}},
      {&Config::location,
       {.name = "location",
        .fallback = "volume",
        .choices = {"volume", "surface", "bottom"},
        .help = "Whether the diagnostic is a 3-D field, or the 2-D field of its values in the top "
                "or the bottom cells."}},
  };
}

} // namespace

Formula::Formula(const io::Case& settings, const std::string& key_name)
    : KeyOrigin(settings.get_origin(key_name)) {
  const io::Value* value = settings.find_value(key_name);
  if (const auto* number = std::get_if<double>(value)) text = fmt::format("{}", *number);
  else if (value != nullptr) text = std::get<std::string>(*value);
}

void Formula::append_keys(io::Schema& schema, io::Key key) {
  key.type = io::Type::formula;
  schema.push_back(std::move(key));
}

NamedFormulas::NamedFormulas(const io::Case& settings, const std::string& table) {
  for (const std::string& name : settings.list_members(table))
    if (Formula formula(settings, fmt::format("{}.{}", table, name)); !formula.text.empty())
      entries.emplace(name, std::move(formula));
}

void NamedFormulas::append_keys(io::Schema& schema, io::Key key) {
  key.name += ".*";
  Formula::append_keys(schema, std::move(key));
}

io::ParameterGroup<CustomConfig> make_custom_parameters() {
  return {
      {&CustomConfig::time_unit,
       {.name = "biology.time_unit",
        .type = io::Type::duration,
        .unit = "s",
        .fallback = "1d",
        .range = io::positive,
        .help = "The unit of time in the rates and speeds of a custom ecosystem."}},
      {&CustomConfig::attenuation,
       {.name = "biology.attenuation",
        .unit = "1/m",
        .help = "Light attenuation coefficient of a custom ecosystem, from which its variable "
                "light is computed."}},
      {&CustomConfig::parameters,
       {.name = "biology.parameters",
        .help = "A constant of a custom ecosystem. It may depend on other parameters."}},
      {&CustomConfig::definitions,
       {.name = "biology.definitions",
        .help = "An intermediate result, which other expressions use by its name."}},
      {&CustomConfig::fluxes, make_flux_parameters(), "biology.fluxes"},
      {&CustomConfig::sinking_speeds,
       {.name = "biology.sinking",
        .help = "Sinking speed of the tracer of this name, in m per biology.time_unit."}},
      {&CustomConfig::diagnostics, make_custom_diagnostic_parameters(), "biology.diagnostics"},
  };
}

} // namespace barocline::ocean
