#include <barocline/exec/schedules/over_lines/contract.hpp>
#include <barocline/models/weather/field_ids.hpp>
#include <barocline/models/weather/sweep.hpp>

namespace barocline::weather {
namespace {

/// In the order of `Unknown`.
constexpr std::array<const char*, max_unknown_count> unknown_names{
    "dens", "rho_theta", "x_momentum", "z_momentum", "y_momentum"};

/// Halos are wide enough for two sweeps along each axis where all local boxes can fill them.
exec::Layout make_layout(const Config& config, const fields::LayoutRequest& request) {
  Index3 halo;
  for (const Axis axis : config.grid.get_axes()) {
    const bool can_pair_sweeps = config.tracers.empty() && request.grid.get_min_local_extent(
                                                               axis) >= get_halo_width(config, 2);
    if (request.grid.is_exchanged(axis))
      halo[axis] = get_halo_width(config, can_pair_sweeps ? 2 : 1);
  }
  return exec::Layout::padded(request.grid.part().cells, halo, request.real_bytes);
}

} // namespace

int get_halo_width(const Config& config, int round_count) {
  return exec::stencil_radius_per_stage * stages_per_sweep * round_count +
         (config.tracers.empty() ? 0 : 1);
}

FieldIds declare_fields(const Config& config, fields::FieldRegistry& registry) {
  FieldIds ids;
  ids.volume =
      registry.add_volume({.make_layout = std::bind_front(make_layout, std::cref(config))});
  const auto add_derived = [&](const std::string& name) {
    return registry.add_field({{name}, ids.volume, fields::FieldRole::derived});
  };
  for (int n = 0; n < config.count_unknowns(); ++n)
    ids.unknowns[n] = registry.add_field(
        {.metadata = {unknown_names[n]}, .space = ids.volume, .has_next_register = true});
  for (const auto& [unknown, forcing] : config.forcing)
    ids.forcing[unknown] = add_derived(std::string("forcing_") + unknown_names[unknown]);
  if (!config.sponge.is_zero()) ids.sponge_rate = add_derived("sponge_rate");
  for (const Tracer& tracer : config.tracers)
    ids.tracers.push_back({registry.add_field({{"tracer_" + tracer.name}, ids.volume}),
                           tracer.source.get_field().is_zero()
                               ? fields::FieldId{}
                               : add_derived("source_" + tracer.name)});
  if (!config.tracers.empty()) {
    ids.tracer_buffer = add_derived("next_tracer");
    ids.mass_flux = add_derived("mass_flux");
  }
  return ids;
}

} // namespace barocline::weather
