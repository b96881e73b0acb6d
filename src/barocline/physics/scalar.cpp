#include <barocline/physics/scalar.hpp>

#include <fmt/format.h>
#include <functional>

namespace barocline::physics {

io::ParameterGroup<ScalarConfig> make_scalar_parameters() {
  using C = ScalarConfig;
  return {
      {&C::name, io::member_name},
      {&C::initial,
       {.name = "initial", .fallback = "0", .help = "Initial value of a passive scalar."}},
      {&C::unit,
       {.name = "unit",
        .fallback = "1",
        .help = "Unit of a passive scalar, for the metadata of the output."}},
      {&C::is_positive,
       {.name = "positive",
        .fallback = "true",
        .format_1_value = "false",
        .help = "Whether a conservative flux limiter keeps a passive scalar non-negative. A scalar "
                "with substantial values of both signs is not limited."}},
      {&C::source,
       {.name = "source",
        .unit = "s-1",
        .help = "Volume source of a passive scalar, in the scalar's unit per second."}},
      {&C::surface_flux,
       {.name = "surface_flux",
        .unit = "m s-1",
        .variables = "x, y",
        .help = "Kinematic flux of a passive scalar at the surface, positive upward, in the "
                "scalar's unit times m s-1."}},
      {&C::surface_value,
       {.name = "surface_value",
        .variables = "t",
        .help = "Prescribed value of a passive scalar on the ground and on roofs; an alternative "
                "to its surface_flux."}},
      {&C::surface_value_offset,
       {.name = "surface_value_offset",
        .fallback = "0",
        .variables = "z",
        .format_1_value = "0",
        .help = "Offset added to a passive scalar's surface_value on roofs and raised terrain. z "
                "is the height of the centre of the solid cell below the surface."}},
      {&C::driver_flux,
       {.name = "driver_flux",
        .help = "Name of the variable in the file surface.driver, such as ssws, that contains the "
                "surface flux of a passive scalar."}},
      {&C::obstacle_flux,
       {.name = "obstacle_flux",
        .unit = "m s-1",
        .help = "Kinematic fluxes of a passive scalar into the air from the upward, west, east, "
                "south, north and downward faces of obstacles, in that order."}},
      {&C::lid,
       {.name = "lid",
        .fallback = "no-flux",
        .choices = {"initial-gradient", "no-flux", "initial-value"},
        .format_1_value = "initial-gradient",
        .help = "Boundary condition for a passive scalar at the lid: keep the initial vertical "
                "gradient, allow no flux, or keep the initial value half a cell above the lid."}},
      {&C::lid_gradient,
       {.name = "lid_gradient",
        .unit = "m-1",
        .help = "Initial vertical gradient of a passive scalar across the lid, which its lid "
                "condition uses; by default the gradient between the two top levels."}}};
}

Scalar::Scalar(ScalarConfig scalar_config, const numerics::BoxGrid& grid)
    : config(std::move(scalar_config)), initial(config.initial, grid),
      source(config.source, grid, /*can_resample=*/true), surface_flux(config.surface_flux, grid),
      ground_flux(surface_flux.get_field(), grid.cells), roof_flux(ground_flux),
      wall_flux(NAN, grid.cells) {
  if (config.long_name.empty()) config.long_name = config.name;
  if (source.needs_resampling() &&
      (source.get_field().varies_along(Axis::x) || source.get_field().varies_along(Axis::y)))
    config.source.field.reject(
        "expected time-dependent data to vary along z only, got data that vary along x or y");

  const std::string& value_key = config.surface_value.key;
  config.surface_flux.field.require_default_unless(!has_surface_value(), "with " + value_key);
  config.driver_flux.require_default_unless(!has_surface_value(), "with " + value_key);
  config.lid_gradient.require_default_unless(*config.lid != LidCondition::no_flux,
                                             "with " + config.lid.key + " = no-flux");
  if (!config.surface_value_offset.is_zero()) {
    config.surface_value_offset.require_default_unless(has_surface_value(), "without " + value_key);
    io::FieldSource(config.surface_value_offset, grid)
        .sample({{}, {1, 1, grid.cells.z}}, 1, surface_offsets);
    std::ranges::rotate(surface_offsets, surface_offsets.end() - 1);
    surface_offsets.front() = 0;
  }
  if (const auto& fluxes = *config.obstacle_flux) {
    const auto [up, west, east, south, north, down] = *fluxes;
    if (has_surface_value() && up != 0)
      config.obstacle_flux.reject(fmt::format(
          "expected 0 as the first number, which has no effect with {}, got {:g}", value_key, up));
    // An obstacle's west face is the east face of the adjacent fluid cell.
    obstacle_flux = {east, west, north, south, up, down};
    roof_flux = SurfaceMap(up, grid.cells);
  }
}

double Scalar::compute_source_factor(const InputTime& time) const {
  if (source.needs_resampling()) return 1;
  return time.evaluate_input(std::bind_front(&io::ForcingSource::compute_mean_factor, &source));
}

double Scalar::compute_level_source(int level, const InputTime& time) const {
  thread_local std::vector<double> values; // reused, so that a step does not allocate
  return time.evaluate_input([&](double start, double end) {
    source.sample_time_mean({{0, 0, level}, {1, 1, 1}}, start, end, values);
    return values.front();
  });
}

void Scalar::update_source_ranges(std::span<ValueRange> ranges, const InputTime& time) const {
  if (!source.needs_resampling()) return;
  for (int k = 0; k < std::ssize(ranges); ++k)
    ranges[k].min = ranges[k].max = compute_level_source(k, time);
}

double Scalar::compute_flux_factor(const InputTime& time) const {
  return time.evaluate_input(
      std::bind_front(&io::ForcingSource::compute_mean_factor, &surface_flux));
}

std::optional<double> Scalar::compute_surface_value(const InputTime& time) const {
  return config.surface_value->transform([&](const io::FieldInput& value) {
    return time.evaluate_input(std::bind_front(&io::FieldInput::compute_time_mean, &value)) -
           offset;
  });
}

void Scalar::overlay_fluxes(const numerics::ColumnReader& read_fluxes, bool includes_walls) {
  ground_flux.add_overlay(read_fluxes);
  roof_flux.add_overlay(read_fluxes);
  if (includes_walls) wall_flux.add_overlay(read_fluxes);
}

ValueRange Scalar::compute_obstacle_tendency_range(const numerics::BoxGrid& grid) const {
  ValueRange range{0, 0};
  for (int face = 0; face < face_count; ++face) {
    if (face == floor_face) continue; // included in `roof_flux`
    const double width =
        face == ceiling_face ? grid.get_thickness(0) : grid.spacing(exec::all_axes[face / 2]);
    const double flux = obstacle_flux ? (*obstacle_flux)[face] : 0;
    range.min += std::min({0.0, flux, wall_flux.get_range().min}) / width;
    range.max += std::max({0.0, flux, wall_flux.get_range().max}) / width;
  }
  return range;
}

} // namespace barocline::physics
