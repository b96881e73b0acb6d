#include <barocline/physics/surface_layer/surface_properties.hpp>

#include <fmt/format.h>

namespace barocline::physics {
namespace {

enum class LidKind : std::uint8_t { free_slip, no_slip, geostrophic, velocity };

struct SurfaceConfig {
  WallLaw law;
  io::FieldInput roughness;
  io::Setting<double> heat_roughness_ratio, lid_u, lid_v;
  bool has_free_convection;
  LidKind lid;
};

io::ParameterGroup<SurfaceConfig> make_surface_parameters() {
  using C = SurfaceConfig;
  return {
      {&C::law,
       {.name = "surface.kind",
        .fallback = "monin-obukhov",
        .choices = {"monin-obukhov", "no-slip", "free-slip"},
        .help = "Boundary condition for the wind at the ground and on obstacles: a rough wall with "
                "Monin-Obukhov similarity, a smooth no-slip wall, or a wall without stress."}},
      {&C::roughness,
       {.name = "surface.roughness",
        .unit = "m",
        .fallback = "0.1",
        .variables = "x, y",
        .help = "Aerodynamic roughness length z0. It must be less than the distance from a wall to "
                "the nearest cell centre."}},
      {&C::heat_roughness_ratio,
       {.name = "surface.heat_roughness_ratio",
        .fallback = "1",
        .range = io::positive,
        .help = "Roughness length for heat and passive scalars, divided by that for momentum: z0h "
                "/ z0."}},
      {&C::has_free_convection,
       {.name = "surface.free_convection",
        .fallback = "true",
        .format_1_value = "false",
        .help = "Whether a warm surface exchanges heat and passive scalars with calm air by free "
                "convection. If false, those fluxes vanish with the resolved wind."}},
      {&C::lid,
       {.name = "lid.kind",
        .fallback = "free-slip",
        .choices = {"free-slip", "no-slip", "geostrophic", "velocity"},
        .help = "Boundary condition for the wind at the lid. The last two prescribe the wind half "
                "a cell above the lid: geostrophic takes the geostrophic wind of the top level, "
                "and velocity takes lid.u and lid.v."}},
      {&C::lid_u,
       {.name = "lid.u",
        .unit = "m s-1",
        .fallback = "0",
        .help =
            "Wind along x that is prescribed half a cell above the lid, for lid.kind = velocity."}},
      {&C::lid_v,
       {.name = "lid.v",
        .unit = "m s-1",
        .fallback = "0",
        .help = "Wind along y that is prescribed half a cell above the lid, for lid.kind = "
                "velocity."}}};
}

double find_min_wall_distance(const FlowSetup& setup) {
  const numerics::BoxGrid& grid = setup.grid;
  double distance = grid.get_centre(Axis::z, 0);
  for (int k = 0; k < std::min(setup.obstacles.get_level_count() + 1, grid.cells.z); ++k)
    distance = std::min({distance, grid.get_centre(Axis::z, k) - grid.get_face(Axis::z, k),
                         grid.get_face(Axis::z, k + 1) - grid.get_centre(Axis::z, k)});
  if (!setup.obstacles.has_obstacles()) return distance;
  return std::min({distance, grid.spacing(Axis::x) / 2, grid.spacing(Axis::y) / 2});
}

void check_roughness(const SurfaceProperties& surface, const io::KeyOrigin& origin) {
  const auto [min_momentum, max_momentum] = surface.roughness.get_range();
  const auto [min_base, max_base] = surface.base_roughness.get_range();
  const double min_length = std::min(min_momentum, min_base);
  const double max_length =
      std::max(max_momentum, max_base * surface.similarity.heat_roughness_ratio);
  if (min_length <= 0 || max_length >= surface.min_wall_distance)
    origin.reject(
        fmt::format("expected roughness lengths between 0 and half a cell ({:g} m), got {:g} m",
                    surface.min_wall_distance, min_length <= 0 ? min_length : max_length));
}

} // namespace

io::Schema make_surface_schema() { return make_surface_parameters().make_schema(); }

SurfaceProperties read_surface_properties(const io::Case& settings, const FlowSetup& setup) {
  const SurfaceConfig config = make_surface_parameters().parse_config(settings);
  const bool is_rough = config.law == WallLaw::rough;
  config.roughness.require_default_unless(is_rough, "unless surface.kind is monin-obukhov");
  config.heat_roughness_ratio.require_default_unless(is_rough,
                                                     "unless surface.kind is monin-obukhov");
  for (const auto* wind : {&config.lid_u, &config.lid_v})
    wind->require_default_unless(config.lid == LidKind::velocity, "unless lid.kind is velocity");

  constexpr std::array lid_laws{WallLaw::free_slip, WallLaw::no_slip, WallLaw::moving,
                                WallLaw::moving};
  const SurfaceMap roughness(io::FieldSource(config.roughness, setup.grid), setup.grid.cells);
  SurfaceProperties surface{.surface_law = config.law,
                            .lid_law = lid_laws.at(static_cast<std::size_t>(config.lid)),
                            .lid_wind = {config.lid_u, config.lid_v},
                            .similarity = {config.heat_roughness_ratio, config.has_free_convection},
                            .roughness = roughness,
                            .base_roughness = roughness,
                            .min_wall_distance = find_min_wall_distance(setup)};
  for (std::size_t c = 0; config.lid == LidKind::geostrophic && c < surface.lid_wind.size(); ++c) {
    const io::FieldInput& wind = setup.geostrophic_wind.at(c);
    if (wind.uses_variable("t"))
      wind.reject("expected a steady profile with lid.kind = \"geostrophic\", got one that depends "
                  "on time");
    surface.lid_wind.at(c) = setup.sample_profile(wind).back();
  }
  if (setup.roughness_overlay.read_values)
    surface.roughness.add_overlay(setup.roughness_overlay.read_values);
  if (setup.roughness_overlay.applies_to_scalars) surface.base_roughness = surface.roughness;
  if (is_rough) check_roughness(surface, config.roughness);
  return surface;
}

} // namespace barocline::physics
