#include <barocline/models/ocean/config.hpp>

namespace barocline::ocean {
namespace {

using Origins = std::initializer_list<io::KeyOrigin>;

void require_defaults_unless(bool has_effect, Origins keys, std::string_view condition) {
  for (const io::KeyOrigin& key : keys) key.require_default_unless(has_effect, condition);
}

void validate_forcing(const Config& config) {
  const ForcingConfig& forcing = config.forcing;
  forcing.ssh.require_default_unless(forcing.e3t.is_default, "with forcing.e3t");
  require_defaults_unless(!forcing.mixed_layer_depth.is_default,
                          {config.mixing.mixed_layer_diffusivity, config.mixing.mixed_layer_sigma},
                          "without forcing.mixed_layer_depth");
  if (!*forcing.is_corrected && config.advection.is_monotone())
    forcing.is_corrected.reject("expected true with the monotone scheme, got false; also set "
                                "advection.scheme = \"smolarkiewicz\"");
}

void validate_tracer(const TracerConfig& tracer) {
  const bool is_nudged = !tracer.nudge_to.is_default;
  require_defaults_unless(is_nudged, {tracer.nudge_rate, tracer.nudge_rate_factor},
                          "without nudge_to");
  tracer.valid_above.require_default_unless(is_nudged || !tracer.rivers.is_default,
                                            "without rivers or nudge_to");
  tracer.surface_flux_factor.require_default_unless(!tracer.surface_flux.is_default,
                                                    "without surface_flux");
  tracer.rivers_factor.require_default_unless(!tracer.rivers.is_default, "without rivers");
  tracer.source_factor.require_default_unless(!tracer.source.is_default, "without source");
  if (is_nudged && tracer.nudge_rate.is_default)
    tracer.nudge_rate.reject("expected a rate, since nudge_to is set, got none");
}

} // namespace

void validate_config(const Config& config) {
  const MeshConfig& mesh = config.mesh;
  require_defaults_unless(!mesh.has_files(),
                          {mesh.nx, mesh.ny, mesh.nz, mesh.shape, mesh.x_range, mesh.y_range,
                           mesh.depth, mesh.stretch_ratio, mesh.bathymetry},
                          "with mesh.files");
  mesh.floor.require_default_unless(mesh.has_files(), "without mesh.files");
  const AdvectionConfig& advection = config.advection;
  require_defaults_unless(!advection.is_monotone(),
                          {advection.pass_count, advection.strength, advection.epsilon},
                          "on the monotone scheme");
  config.mixing.coefficient.require_default_unless(
      config.mixing.scheme != LateralMixingScheme::none, "without lateral mixing");
  const TimeConfig& time = config.time;
  require_defaults_unless(!*time.dt && !*time.dt_by_record, {time.cfl, time.max_dt},
                          "on a prescribed time step");
  validate_forcing(config);
  std::ranges::for_each(config.tracers, validate_tracer);
  std::ranges::for_each(config.releases, validate_release);
  std::ranges::for_each(config.rivers, validate_release);
}

} // namespace barocline::ocean
