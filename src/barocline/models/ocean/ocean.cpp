#include <barocline/models/ocean/ocean.hpp>

#include <barocline/models/ocean/biogeochemistry/bfm/definition.hpp>
#include <barocline/models/ocean/biogeochemistry/npzd.hpp>
#include <barocline/models/ocean/biogeochemistry/user/custom_ecosystem.hpp>
#include <barocline/models/ocean/experiment.hpp>
#include <barocline/models/ocean/mesh/mesh_factory.hpp>
#include <barocline/models/ocean/ogstm/convert.hpp>
#include <barocline/models/ocean/ogstm/export.hpp>
#include <barocline/models/ocean/schema.hpp>

namespace barocline::ocean {
namespace {

/// A lower bound for a generated mesh. The factor 1/2 allows for errors in the wet-cell estimate.
double estimate_min_bytes(const io::Case& settings) {
  const MeshConfig mesh = make_mesh_parameters().parse_config(settings);
  if (mesh.has_files() || mesh.nx.is_default) return 0;
  constexpr std::int64_t min_shared_field_count = 16;
  std::int64_t field_count = min_shared_field_count;
  for (const std::string& name : settings.list_members("tracers"))
    field_count += settings.get<std::int64_t>("tracers." + name + ".copies");
  const double real_bytes =
      run::in_precision(settings, [](auto real) -> double { return sizeof real; });
  return estimate_wet_cells(settings, mesh) * static_cast<double>(field_count) * real_bytes / 2;
}

} // namespace

std::vector<EcosystemDefinition> list_ecosystems() {
  return {biology_of<Npzd>(), bfm::define_ecosystem(), define_custom_ecosystem()};
}

run::ModelType model_type(std::vector<EcosystemDefinition> ecosystems) {
  ecosystems.append_range(list_ecosystems());
  run::ModelType type{
      "ocean", make_model_schema(ecosystems),
      [ecosystems](const io::Case& settings) { return make_experiment(settings, ecosystems); },
      ogstm::convert_run_directory, estimate_min_bytes};
  type.export_files = ogstm::export_files;
  type.accept_collectively = [ecosystems](const io::Case& settings,
                                          const parallel::ExecutionResources& resources) {
    return make_experiment(settings, ecosystems, &resources);
  };
  return type;
}

} // namespace barocline::ocean
