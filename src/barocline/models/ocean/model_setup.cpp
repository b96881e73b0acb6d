#include <barocline/models/ocean/model_setup.hpp>

#include <barocline/core/file_glob.hpp>
#include <barocline/core/text.hpp>
#include <barocline/models/ocean/mesh/mesh_factory.hpp>
#include <barocline/models/ocean/schema.hpp>

#include <fmt/format.h>
#include <ranges>

namespace barocline::ocean {
namespace {

constexpr std::size_t max_tracer_count = 1024;

Config parse_valid_config(const io::Case& settings,
                          const std::vector<EcosystemDefinition>& ecosystems) {
  Config config = make_parameters(ecosystems).parse_config(settings);
  validate_config(config);
  return config;
}

} // namespace

ModelSetup::ModelSetup(const io::Case& settings, const std::vector<EcosystemDefinition>& ecosystems,
                       const parallel::ExecutionResources* resources)
    : ModelSetup(settings, ecosystems, configure_ecosystem(settings, ecosystems), resources) {}

ModelSetup::ModelSetup(const io::Case& settings, const std::vector<EcosystemDefinition>& ecosystems,
                       const Ecosystem& selected, const parallel::ExecutionResources* resources)
    : ModelSetup(selected, add_ecosystem_tracers(settings, selected.spec), ecosystems, resources) {}

// NOLINTNEXTLINE(modernize-pass-by-value): another argument of its caller reads `selected`
ModelSetup::ModelSetup(const Ecosystem& selected, const io::Case& settings,
                       const std::vector<EcosystemDefinition>& ecosystems,
                       const parallel::ExecutionResources* resources)
    : ecosystem(selected), config(parse_valid_config(settings, ecosystems)),
      shared_mesh(make_mesh(settings, config.mesh, resources)), mesh(*shared_mesh),
      forcing(settings, config, ecosystem.spec, *shared_mesh) {
  validate_forcing();
  if (const io::FieldInput& coefficient = config.mixing.coefficient; !coefficient.is_default)
    mixing_coefficient.emplace(settings, coefficient.key, mesh, Placement{.is_2d = true});
  add_forcing_series();

  if (config.tracers.empty() || config.tracers.size() > max_tracer_table_count)
    settings.reject("tracers",
                    fmt::format("expected from 1 to {} tables such as [tracers.dye], got {}",
                                max_tracer_table_count, config.tracers.size()));
  for (const TracerConfig& table : config.tracers) add_tracer_table(settings, table);
  add_point_sources(settings, config.releases, BudgetTerm::releases);
  add_point_sources(settings, config.rivers, BudgetTerm::rivers);
  for (const DirichletConfig& table : config.dirichlet_boundaries)
    add_dirichlet_boundary(settings, table);
  add_ecosystem(settings);
  for (const Tracer& tracer : tracers)
    tracer.config->floor.require_default_unless(tracer.terms.contains(BudgetTerm::sinking),
                                                "without sinking");
  validate_time_coverage();
}

void ModelSetup::add_ecosystem(const io::Case& settings) {
  for (const TracerSpec& spec : ecosystem.spec.tracers) {
    reactive_tracers.push_back(get_tracer_index(spec.name, config.biology.model));
    std::set<BudgetTerm>& terms = tracers[reactive_tracers.back()].terms;
    terms.insert(BudgetTerm::biology);
    if (spec.has_surface_flux) terms.insert(BudgetTerm::surface);
    if (spec.has_bottom_flux) terms.insert(BudgetTerm::bottom);
    if (spec.sinking_group < 0) continue;
    terms.insert(BudgetTerm::sinking);
    if (const auto& speed = tracers[reactive_tracers.back()].config->sinking_speed;
        !speed.is_default)
      speed.reject_value("no value, since the ecosystem computes the sinking speed");
  }
  for (const InputSpec& input : ecosystem.spec.inputs)
    update_time_coverage(ecosystem_inputs.emplace_back(
        settings, input.key, mesh,
        Placement{.is_2d = input.is_2d,
                  .skipped_columns =
                      input.is_in_forcing_files ? config.forcing.skipped_columns : 0},
        SeriesOptions{forcing.time_reference, input.repeats}));
}

void ModelSetup::validate_forcing() const {
  const auto& dt_by_record = config.time.dt_by_record;
  if (const std::size_t record_count = forcing.flow_timeline.get_record_count();
      *dt_by_record && (*dt_by_record)->size() != record_count)
    dt_by_record.reject(fmt::format("expected {} values, one for each circulation record, got {}",
                                    record_count, (*dt_by_record)->size()));
  config.forcing.w.require_default_unless(!forcing.w || !forcing.is_corrected || forcing.u ||
                                              forcing.v,
                                          "without u or v, from which w is diagnosed");
  if (forcing.damping && mesh.topology.fold != Topology::Fold::none)
    config.forcing.damping.reject("expected no damping on a mesh with a north fold, got a field");
  if (!forcing.is_corrected && mesh.has_open_boundary())
    config.forcing.is_corrected.reject(
        "expected true on a mesh with open boundaries, got false; to close them, set mesh.open = 0 "
        "and mesh.floor = \"closed\"");
}

void ModelSetup::validate_time_coverage() const {
  const TimeConfig& time = config.time;
  double end = time.end->value_or(HUGE_VAL);
  if (*time.step_count && *time.dt)
    end = std::min(end, static_cast<double>(**time.step_count) * **time.dt);
  // With a step count and an adaptive time step, the end time is unknown and `end` is infinite.
  if (end <= coverage.time + io::time_tolerance ||
      (std::isinf(end) && !coverage.is_gap && coverage.time > 0))
    return;
  const std::string problem =
      fmt::format("expected input records that cover the run{}, got incomplete input: {}",
                  std::isfinite(end) ? " until " + forcing.time_reference.format_time(end) : "",
                  coverage.cause);
  if (*time.end) time.end.reject(problem);
  time.step_count.reject(problem);
}

void ModelSetup::update_time_coverage(const MeshInput& input) {
  const io::Timeline& timeline = input.get_timeline();
  if (timeline.get_coverage().time < coverage.time) coverage = timeline.get_coverage();
  min_record_interval = std::min(min_record_interval, timeline.get_spacing());
  if (!input.get_records().empty()) time_series_keys.insert(input.get_key());
  if (!timeline.is_steady()) timelines_.push_back(&timeline);
}

void ModelSetup::add_forcing_series() {
  if (config.forcing.has_wind_stress())
    time_series_keys.insert({config.forcing.stress_x.key, config.forcing.stress_y.key});
  for (const auto* input :
       {&forcing.u, &forcing.v, &forcing.w, &forcing.e3t, &forcing.e3u, &forcing.e3v, &forcing.ssh})
    if (*input) update_time_coverage(**input);
  // The circulation fields are all read at the times of one timeline.
  timelines_ = {&forcing.flow_timeline};
  for (const auto* input :
       {&forcing.diffusivity, &forcing.temperature, &forcing.salinity, &forcing.light,
        &forcing.wind, &forcing.ice, &forcing.mixed_layer_depth})
    if (*input) update_time_coverage(**input);
}

double ModelSetup::find_next_record_time(double time) const {
  double next_time = HUGE_VAL;
  for (const io::Timeline* timeline : timelines_)
    next_time = std::min(next_time, timeline->find_interval(time).end);
  return next_time;
}

void ModelSetup::add_tracer_table(const io::Case& settings, const TracerConfig& table) {
  Tracer tracer = make_tracer(settings, table, mesh, forcing.time_reference);
  if (tracer.has_time_expression)
    min_record_interval = std::min(min_record_interval, config.forcing.interval.value_or(HUGE_VAL));
  for (const Tracer::Input& series :
       {tracer.boundary, tracer.surface_flux, tracer.rivers, tracer.source, tracer.nudge_to})
    if (series && series != tracer.initial) update_time_coverage(*series);
  for (const Tracer::Input& input : {tracer.rivers, tracer.nudge_to, tracer.nudge_rate})
    if (input && input->is_entirely_missing()) all_missing_inputs.push_back(input->get_key());

  for (int copy = 1; copy <= table.copy_count; ++copy) {
    if (table.copy_count > 1) tracer.name = fmt::format("{}_{}", table.name, copy);
    const std::string lower_name = io::to_lower_case(tracer.name);
    if (std::ranges::contains(io::split("time depth y x lon lat cell_volume", " "), lower_name) ||
        std::ranges::any_of(tracers, [&](const Tracer& other) {
          return io::to_lower_case(other.name) == lower_name;
        }))
      table.initial.reject(fmt::format(
          "expected a unique tracer name, got {}, which a coordinate or another tracer has",
          tracer.name));
    if (tracers.size() == max_tracer_count)
      table.copy_count.reject(
          fmt::format("expected at most {} tracers in total, got more", max_tracer_count));
    tracers.push_back(tracer);
  }
}

void ModelSetup::add_point_sources(const io::Case& settings,
                                   const std::vector<ReleaseConfig>& tables, BudgetTerm term) {
  for (const auto& [table, column] : std::views::zip(tables, find_release_columns(tables, mesh))) {
    const int index = get_tracer_index(table.tracer, table.tracer);
    tracers[index].terms.insert(term);
    const ReleaseRate rate(settings, table, tracers[index].config->name, forcing.time_reference);
    if (rate.get_coverage().time < coverage.time) coverage = rate.get_coverage();
    releases.push_back({&table, index, term, column, rate});
  }
}

int ModelSetup::get_tracer_index(const std::string& name, const io::KeyOrigin& referrer) const {
  for (int index = 0; index < get_tracer_count(); ++index)
    if (io::to_lower_case(tracers[index].name) == io::to_lower_case(name)) return index;
  referrer.reject(fmt::format("expected a table [tracers.{}], got none", name));
}

void ModelSetup::add_dirichlet_boundary(const io::Case& settings, const DirichletConfig& table) {
  // In the order of BoundarySide.
  constexpr std::array<Index3, 4> inward_offsets{{{0, -1, 0}, {-1, 0, 0}, {0, 1, 0}, {1, 0, 0}}};
  DirichletBoundary& boundary = dirichlet_boundaries.emplace_back(
      DirichletBoundary{&table, inward_offsets.at(std::to_underlying(table.side))});
  if (table.tracers->empty()) table.tracers.reject("expected at least one tracer name, got none");
  const std::string& key = table.files.key;
  const io::Dataset dataset =
      MeshInput::open_dataset(settings, key, table.files, table.tracers, true);
  for (const std::string& name : *table.tracers) {
    const MeshInput input(settings, key, mesh, {}, dataset.find_records({name}),
                          SeriesOptions{forcing.time_reference},
                          std::ranges::all_of(*table.files, io::has_name_list));
    if (input.is_entirely_missing())
      all_missing_inputs.push_back(fmt::format("{} of {}", name, key));
    update_time_coverage(
        boundary.values.emplace(get_tracer_index(name, table.tracers), input).first->second);
  }
  boundary.mask_tracer_index = get_tracer_index(table.tracers->front(), table.tracers);
  for (Tracer& tracer : tracers) tracer.terms.insert(BudgetTerm::boundary);
}

} // namespace barocline::ocean
