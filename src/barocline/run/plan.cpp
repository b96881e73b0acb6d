#include <barocline/run/plan.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>
#include <barocline/diagnostics/stream_sampler.hpp>
#include <barocline/parallel/transport.hpp>
#include <barocline/run/schema.hpp>
#include <barocline/run/stored_diagnostics.hpp>
#include <barocline/run/stream_planner.hpp>

#include <fmt/format.h>

namespace barocline::run {
namespace {

diagnostics::DiagnosticRegistry declare_all_diagnostics(const Experiment& experiment) {
  diagnostics::DiagnosticRegistry registry;
  declare_stored_diagnostics(experiment.get_field_registry(), registry);
  experiment.declare_diagnostics(registry);
  return registry;
}

std::vector<std::string> list_kept_settings(const io::Case& continued, const io::Case& new_run) {
  std::vector<std::string> kept;
  for (const io::Key& key : continued.get_keys()) {
    const io::Value* value = continued.find_value(key.name);
    const io::Value* new_value =
        new_run.is_declared(key.name) ? new_run.find_value(key.name) : nullptr;
    if (value != nullptr && (new_value == nullptr || *new_value != *value))
      kept.push_back(key.name + " = " + io::to_toml(*value));
  }
  return kept;
}

} // namespace

io::SchemaByModel build_schemas(const std::vector<ModelType>& models) {
  io::SchemaByModel schemas;
  for (const ModelType& model : models) {
    io::Schema& schema = schemas[model.name] = make_shared_schema({model.name});
    schema.insert(schema.end(), model.keys.begin(), model.keys.end());
  }
  return schemas;
}

Plan::Plan(const io::CaseText& text, const std::vector<std::string>& overrides,
           const std::vector<ModelType>& models, const parallel::ExecutionResources* resources,
           const std::optional<io::StoredCase>& stored) try
    : schemas_(build_schemas(models)),
      settings_(stored ? io::read_continued_case(text, overrides, schemas_, *stored)
                       : io::read_case(text, overrides, schemas_)),
      config_(parse_run_config(settings_)), output_config_(parse_output_config(settings_)),
      experiment_(
          make_experiment(*std::ranges::find(models, config_.model, &ModelType::name), resources)),
      description_(experiment_->describe()), diagnostics_(declare_all_diagnostics(*experiment_)),
      streams_(plan_streams(output_config_, diagnostics_, *experiment_)),
      case_source_(text.source) {
  if (settings_.is_default("time.end") && settings_.is_default("time.steps"))
    settings_.reject("time.end", "expected a value unless time.steps is set, got none");
  if (config_.end_time < description_.start_time)
    settings_.reject("time.end",
                     fmt::format("expected at least the start time {}, got {}",
                                 description_.epoch.format_time(description_.start_time),
                                 description_.epoch.format_time(config_.end_time)));
  if (stored)
    kept_settings_ = list_kept_settings(settings_, io::read_case(text, overrides, schemas_));
} catch (const InputError& error) {
  if (!stored || !text.is_generated) throw;
  throw InputError(
      fmt::format("{}\n{}", error.what(), explain_restart_from_checkpoint(stored->text.source)));
}

std::unique_ptr<Experiment>
Plan::make_experiment(const ModelType& model, const parallel::ExecutionResources* resources) const {
  if (resources != nullptr && model.estimate_min_bytes != nullptr) {
    const double min_bytes = model.estimate_min_bytes(settings_) /
                             std::max(resources->ranks.size(), get_requested_rank_count());
    if (const auto free_bytes = static_cast<double>(resources->device->get_free_memory());
        min_bytes > free_bytes)
      throw InputError(
          fmt::format("the grid is too large for memory: it needs at least {} of memory on {}, "
                      "which has {} free; use fewer cells or more devices",
                      io::format_bytes(min_bytes), resources->device->get_name(),
                      io::format_bytes(free_bytes)));
  }
  std::unique_ptr<Experiment> experiment = resources != nullptr && model.accept_collectively
                                               ? model.accept_collectively(settings_, *resources)
                                               : model.accept(settings_);
  experiment->declare_fields(experiment->field_registry_);
  return experiment;
}

int Plan::get_requested_rank_count() const {
  return static_cast<int>(
      std::clamp<std::int64_t>(exec::volume(config_.requested_rank_counts), 1, 1 << 24));
}

parallel::Decomposition Plan::decompose_grid(int rank_count, int rank) const try {
  const parallel::Splitting& grid = description_.splitting;
  return {grid, parallel::choose_rank_counts(grid, config_.requested_rank_counts, rank_count), rank,
          config_.uses_self_messages};
} catch (const InputError& error) {
  settings_.reject("parallel.ranks", error.what());
}

double Plan::estimate_model_bytes(const parallel::Decomposition& grid) const {
  const std::size_t real_bytes =
      in_precision(config_.precision, [](auto real) { return sizeof real; });
  return experiment_->get_field_registry().estimate_device_bytes(grid, real_bytes);
}

double Plan::estimate_device_bytes(const parallel::Decomposition& grid) const {
  double bytes = estimate_model_bytes(grid);
  for (const diagnostics::OutputStream& stream : streams_)
    bytes +=
        estimate_stream_bytes(stream, description_.splitting.cells, description_.count_cells()) /
        static_cast<double>(exec::volume(grid.get_rank_counts()));
  return bytes;
}

void Plan::check_device_memory(const parallel::Decomposition& grid, const exec::Device& device,
                               int ranks_on_device) const {
  const auto free_bytes = static_cast<double>(device.get_free_memory());
  const double required_bytes = (estimate_device_bytes(grid) +
                                 (device.is_gpu() ? 0 : experiment_->estimate_host_bytes(grid))) *
                                ranks_on_device;
  if (required_bytes > free_bytes)
    throw InputError(fmt::format(
        "the grid ({}) needs {} of memory on {}, which has {} free; use fewer cells{} or more "
        "devices",
        description_.grid, io::format_bytes(required_bytes), device.get_name(),
        io::format_bytes(free_bytes),
        config_.precision == Precision::float64 ? ", single precision" : ""));
}

parallel::Context Plan::make_context(const parallel::ExecutionResources& resources) const {
  parallel::Communicator& ranks = resources.ranks;
  if (!ranks.is_mpi() && config_.uses_self_messages)
    settings_.reject("parallel.self_messages",
                     "expected false without MPI, got true; start the run with mpirun");
  parallel::Context context{ranks, *resources.device,
                            decompose_grid(ranks.size(), ranks.get_rank())};
  ranks.together([&] {
    check_device_memory(context.grid, context.device, resources.count_ranks_on_device());
  });
  if (!ranks.is_mpi() || !context.device.is_gpu()) return context;
  try {
    context.transport = parallel::select_transport(ranks, context.device, config_.transport,
                                                   parallel::find_nodes(ranks),
                                                   resources.count_ranks_on_device() > 1);
  } catch (const InputError& error) {
    settings_.reject("parallel.transport", error.what());
  }
  return context;
}

io::Case Plan::parse_earlier_case(const std::string& toml,
                                  const std::filesystem::path& source) const {
  return io::read_case({source.string(), toml, source.parent_path()}, {}, schemas_);
}

io::Case Plan::read_stored_case(const io::StoredCase& stored) const {
  return io::read_stored_case(stored, schemas_);
}

std::string explain_restart_from_checkpoint(const std::filesystem::path& checkpoint_path) {
  return fmt::format("To continue with the stored settings, give the checkpoint as the case: "
                     "barocline run {} --out {} --restart",
                     checkpoint_path.string(), checkpoint_path.parent_path().string());
}

} // namespace barocline::run
