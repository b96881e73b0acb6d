#include <barocline/models/ocean/tracer.hpp>

#include <barocline/core/text.hpp>

#include <utility>

namespace barocline::ocean {

std::string_view get_term_name(BudgetTerm term) {
  constexpr std::array names{"initial", "surface", "rivers",  "releases", "source", "nudging",
                             "decay",   "ageing",  "sinking", "biology",  "bottom", "boundary"};
  return names.at(std::to_underlying(term));
}

io::Variable Tracer::make_metadata() const {
  io::Variable metadata{name, config->unit.value_or("1"), config->long_name.value_or(name)};
  // BFM's units include the substance, as in "mmol N/m3", where CF would read N as newtons.
  const std::string unit = metadata.unit;
  const std::vector<std::string> tokens = io::split(unit, " /");
  if (tokens.size() == 3 && unit.ends_with("/m3") && unit.find('/') == unit.rfind('/') &&
      (tokens[0].ends_with("mol") || tokens[0] == "mg")) {
    metadata.unit = tokens[0] + " m-3";
    metadata.long_name += ", as " + tokens[1];
  }
  if (config->kind == TracerKind::age) metadata.unit = "d";
  return metadata;
}

Tracer make_tracer(const io::Case& settings, const TracerConfig& config, const Mesh& mesh,
                   const io::TimeReference& time_reference) {
  Tracer tracer{.name = config.name, .config = &config, .terms = {BudgetTerm::initial}};
  const auto open_steady = [&](const io::FieldInput& input) {
    return std::make_shared<const MeshInput>(settings, input.key, mesh, Placement{});
  };
  const auto open_series = [&](const io::FieldInput& input, BudgetTerm term,
                               const Placement& placement) -> Tracer::Input {
    if (input.is_default) return {};
    tracer.terms.insert(term);
    if (input.find_expression() != nullptr && input.uses_variable("t")) {
      tracer.has_time_expression = true;
      return {};
    }
    return std::make_shared<const MeshInput>(settings, input.key, mesh, placement,
                                             SeriesOptions{time_reference, config.repeats});
  };
  const bool is_open = mesh.has_open_boundary();
  config.boundary.require_default_unless(is_open, "on a mesh without open boundaries");

  const double valid_above = config.valid_above->value_or(-HUGE_VAL);
  tracer.initial =
      std::make_shared<const MeshInput>(settings, config.initial.key, mesh, Placement{},
                                        SeriesOptions{time_reference, config.repeats, true});
  // A single level takes in water wherever its flow diverges, which would renew an initial patch.
  const bool is_patch_on_surface =
      mesh.format == MeshFormat::rectilinear && mesh.nz == 1 &&
      (config.initial.find_expression() == nullptr || !config.initial.is_constant());
  tracer.boundary =
      config.boundary.is_default && config.kind != TracerKind::age && !is_patch_on_surface
          ? tracer.initial
          : open_series(config.boundary, BudgetTerm::boundary, {});
  tracer.surface_flux = open_series(config.surface_flux, BudgetTerm::surface, {.is_2d = true});
  tracer.rivers =
      open_series(config.rivers, BudgetTerm::rivers, {.is_2d = true, .valid_above = valid_above});
  tracer.source = open_series(config.source, BudgetTerm::source, {});
  tracer.nudge_to = open_series(config.nudge_to, BudgetTerm::nudging, {.valid_above = valid_above});
  if (!config.nudge_to.is_default) tracer.nudge_rate = open_steady(config.nudge_rate);

  if (is_open) tracer.terms.insert(BudgetTerm::boundary);
  if (config.decay_time) tracer.terms.insert(BudgetTerm::decay);
  if (!config.sinking_speed.is_default) tracer.terms.insert(BudgetTerm::sinking);
  if (config.kind == TracerKind::age) tracer.terms.insert(BudgetTerm::ageing);
  return tracer;
}

} // namespace barocline::ocean
