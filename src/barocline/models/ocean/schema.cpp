#include <barocline/models/ocean/schema.hpp>

#include <barocline/models/ocean/ogstm/output_settings.hpp>
#include <barocline/run/unsupported_features.hpp>

namespace barocline::ocean {

io::ParameterGroup<Config> make_parameters(const std::vector<EcosystemDefinition>& ecosystems) {
  io::Schema ogstm_keys{{.name = "ogstm.notes",
                         .type = io::Type::text,
                         .may_change_on_restart = true,
                         .help = "Set by the converter of an OGSTM run directory: the notes that "
                                 "the run prints at its start, separated by semicolons."}};
  ogstm_keys.append_range(ogstm::make_export_keys());
  ogstm_keys.append_range(run::make_unsupported_feature_keys("ogstm", "OGSTM"));
  return {
      {&Config::precision, "precision"},
      {&Config::writes_wet_cells_only,
       {.name = "output.wet_cells_only",
        .fallback = "false",
        .help = "Whether record files store only the wet cells of 3-D fields, which makes them "
                "smaller and faster to write. open_run, plot and export expand them."}},
      {&Config::mesh, make_mesh_parameters()},
      {&Config::time, make_time_parameters()},
      {&Config::forcing, make_forcing_parameters()},
      {&Config::advection, make_advection_parameters()},
      {&Config::mixing, make_mixing_parameters()},
      {&Config::tracers, make_tracer_parameters(), "tracers"},
      {&Config::releases, make_release_parameters(), "releases"},
      {&Config::rivers, make_river_parameters(), "rivers"},
      {&Config::dirichlet_boundaries, make_dirichlet_parameters(), "held"},
      {ogstm_keys},
      {&Config::biology, make_biology_parameters(ecosystems)},
  };
}

io::Schema make_model_schema(const std::vector<EcosystemDefinition>& ecosystems) {
  return make_parameters(ecosystems).make_schema();
}

} // namespace barocline::ocean
