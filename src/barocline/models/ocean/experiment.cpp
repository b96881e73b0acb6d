#include <barocline/models/ocean/experiment.hpp>

#include <barocline/models/ocean/circulation/transport_calculator.hpp>
#include <barocline/models/ocean/diagnostics/coordinates.hpp>
#include <barocline/models/ocean/diagnostics/output_fields.hpp>
#include <barocline/models/ocean/model.hpp>
#include <barocline/models/ocean/ogstm/convert.hpp>
#include <barocline/models/ocean/time_step.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace barocline::ocean {
namespace {

std::vector<std::string> describe_boundaries(const Mesh& mesh) {
  std::vector<std::string> notes;
  std::vector<const char*> properties;
  if (mesh.topology.periodic_x) properties.push_back("periodic in x");
  if (mesh.topology.periodic_y) properties.push_back("periodic in y");
  if (mesh.topology.fold != Topology::Fold::none) properties.push_back("folded in the north");
  if (mesh.topology.is_mirrored) properties.push_back("mirrored at the equator");
  if (!properties.empty())
    notes.push_back(fmt::format("the mesh is {}", fmt::join(properties, " and ")));
  if (const auto count = mesh.get_summary().open_column_count; count > 0)
    notes.push_back(fmt::format("{} columns are open lateral boundaries (mesh.open)", count));
  if (const auto count = mesh.get_summary().open_below_column_count; count > 0)
    notes.push_back(fmt::format("{} columns are open below the last level (mesh.floor)", count));
  return notes;
}

/// The tracers outside the ecosystem are listed, since a misspelt table name also defines one.
std::vector<std::string> describe_ecosystem(const ModelSetup& setup) {
  std::vector<std::string> notes = setup.ecosystem.spec.notes;
  std::set<std::string> passive_tables;
  for (const Tracer& tracer : setup.tracers)
    if (!tracer.terms.contains(BudgetTerm::biology)) passive_tables.insert(tracer.config->name);
  if (!setup.reactive_tracers.empty() && !passive_tables.empty())
    notes.push_back(fmt::format("tracers outside the ecosystem {}: {}", *setup.config.biology.model,
                                fmt::join(passive_tables, ", ")));
  return notes;
}

/// Of each time series, it validates only the records at time 0.
void check_first_records(const ModelSetup& setup, const Geometry& geometry, int thread_count) {
  const Forcing& forcing = setup.forcing;
  const CellSubset& cells = geometry.layout.owned;
  const auto check_first_record = [&](const MeshInput* input, const CellSubset& subset,
                                      MissingValuePolicy policy,
                                      std::span<const double> mask = {}) {
    if (input == nullptr) return;
    const std::int64_t record = input->get_timeline().find_interval(0).first;
    input->sample_values(subset, policy, {record, input->get_timeline().get_time(record)},
                         thread_count, mask);
  };
  check_first_record(forcing.diffusivity.get(), cells, forcing.missing_value_policy,
                     geometry.spacing_above);
  for (const auto* input : {&forcing.temperature, &forcing.salinity})
    check_first_record(input->get(), cells, MissingValuePolicy::reject);
  for (const TracerConfig* previous = nullptr; const Tracer& tracer : setup.tracers) {
    if (std::exchange(previous, tracer.config) == tracer.config) continue; // copies share inputs
    check_first_record(tracer.initial.get(), cells, MissingValuePolicy::reject);
    check_first_record(tracer.source.get(), cells, forcing.missing_value_policy);
    check_first_record(tracer.surface_flux.get(), cells.select_top_cells(),
                       forcing.missing_value_policy);
  }
}

/// Validates the inputs, and returns the first time step. Collective.
run::FirstStep check_subdomain(const ModelSetup& setup, const Subdomain& subdomain,
                               parallel::Communicator& ranks, int thread_count) {
  std::unique_ptr<Geometry> geometry;
  ranks.together([&] {
    geometry =
        std::make_unique<Geometry>(setup.mesh, subdomain, exec::CellPacking{1, 1}, thread_count);
    check_first_records(setup, *geometry, thread_count);
  });
  TransportCalculator calculator(setup, *geometry, ranks, thread_count);
  const StabilityLimit limit =
      calculator.compute_interval(setup.forcing.flow_timeline.find_interval(0)).stability;
  return {compute_time_step(setup, limit.rate, 0), limit.description};
}

class OceanExperiment final : public run::Experiment {
public:
  OceanExperiment(const io::Case& settings, const std::vector<EcosystemDefinition>& ecosystems,
                  const parallel::ExecutionResources* resources)
      : conversion_notes_(ogstm::list_notes(settings)), setup_(settings, ecosystems, resources) {}

  run::Description describe() const override {
    const Mesh& mesh = setup_.mesh;
    const Forcing& forcing = setup_.forcing;
    const io::TimeReference& reference = forcing.time_reference;
    const int tracer_count = setup_.get_tracer_count();
    run::Description description{
        .splitting = {.cells = mesh.get_shape(),
                      .split_cost = {0, 0, HUGE_VAL},
                      .active_cells = std::bind_front(&Mesh::count_wet_cells, setup_.shared_mesh)},
        .time_step_interval = *setup_.config.time.dt || forcing.flow_timeline.is_steady() ? 0 : 1,
        .time_step_rule = describe_time_step(setup_.config.time),
        .notes = describe_boundaries(mesh),
        .epoch = {reference.format_time(0), reference.calendar.get_name()},
        .derived_constants = {{"start", reference.start},
                              {"calendar", reference.calendar.get_mean_year_length()},
                              {"first_record", forcing.flow_timeline.get_time(0)}},
        .time_series_keys = setup_.time_series_keys,
        .rate_unit = "wet-cell-tracer steps/s",
        .updates_per_cell = static_cast<double>(tracer_count)};
    description.grid = fmt::format(
        "{} x {} x {} cells, {} wet ({:.0f}%), {} tracer{}", mesh.topology.nx, mesh.topology.ny,
        mesh.nz, std::llround(description.count_cells()),
        100 * description.count_cells() / static_cast<double>(exec::volume(mesh.get_shape())),
        tracer_count, tracer_count == 1 ? "" : "s");
    description.notes.push_back(fmt::format("the run starts on {}, in the {} calendar",
                                            description.epoch.date, description.epoch.calendar));
    if (!setup_.all_missing_inputs.empty())
      description.notes.push_back(fmt::format("only missing values in the files of: {}",
                                              fmt::join(setup_.all_missing_inputs, ", ")));
    description.notes.append_range(mesh.get_notes());
    description.notes.append_range(forcing.notes);
    description.notes.append_range(describe_ecosystem(setup_));
    description.notes.append_range(conversion_notes_);
    return description;
  }

  std::vector<io::Coordinate> coordinates(int stride) const override {
    return make_output_coordinates(setup_.shared_mesh, stride);
  }

  void declare_fields(fields::FieldRegistry& registry) override {
    state_fields_.declare_fields(setup_, registry);
    registry.reserve_device_bytes([this](const parallel::Decomposition& grid) {
      return estimate_workspace_bytes(setup_, grid);
    });
  }

  void declare_diagnostics(diagnostics::DiagnosticRegistry& registry) const override {
    state_fields_.declare_diagnostics(registry);
    declare_output_fields(setup_, registry);
    declare_statistics(setup_, registry);
  }

  double estimate_host_bytes(const parallel::Decomposition& grid) const override {
    const SubdomainSize size(setup_.mesh, grid.part(), setup_.get_halo_width());
    // The segments of the cell subsets, the metrics and the connections of a wet column.
    constexpr double bytes_per_wet_column = 500;
    const bool has_solver = setup_.forcing.is_corrected &&
                            (setup_.forcing.has_flow() || setup_.forcing.has_varying_volumes());
    const auto row_count = static_cast<double>(setup_.mesh.get_summary().wet_column_count);
    return size.cell_count * TransportCalculator::count_fields(setup_) * sizeof(double) +
           size.column_count * bytes_per_wet_column +
           static_cast<double>(sizeof(MeshColumn)) * grid.part().cells.x * grid.part().cells.y +
           (has_solver ? DistributedCholesky::estimate_bytes(row_count) /
                             static_cast<double>(exec::volume(grid.get_rank_counts()))
                       : 0);
  }

  double check(int thread_count) const override { return check_global_mesh(thread_count).dt; }

  run::FirstStep check_first_step(const parallel::Context& context) const override {
    if (context.ranks.size() == 1) return check_global_mesh(context.device.threads());
    return check_subdomain(setup_, setup_.get_subdomain(context.grid), context.ranks,
                           context.device.threads());
  }

  std::unique_ptr<run::Model> build(const parallel::Context& context) const override {
    return make_model(setup_, state_fields_, get_field_registry(), context);
  }

private:
  run::FirstStep check_global_mesh(int thread_count) const {
    return check_subdomain(setup_, {{setup_.mesh.get_horizontal_box()}},
                           *parallel::make_serial_communicator(), thread_count);
  }

  std::vector<std::string> conversion_notes_;
  ModelSetup setup_;
  StateFields state_fields_;
};

} // namespace

std::unique_ptr<run::Experiment> make_experiment(const io::Case& settings,
                                                 const std::vector<EcosystemDefinition>& ecosystems,
                                                 const parallel::ExecutionResources* resources) {
  std::unique_ptr<run::Experiment> experiment;
  ogstm::report_all_problems(settings, [&] {
    experiment = std::make_unique<OceanExperiment>(settings, ecosystems, resources);
  });
  return experiment;
}

} // namespace barocline::ocean
