#include <barocline/models/les/config.hpp>

#include <barocline/run/start_date.hpp>
#include <barocline/run/unsupported_features.hpp>

namespace barocline::les {
namespace {

io::ParameterGroup<GridConfig> make_grid_parameters() {
  using C = GridConfig;
  const auto declare_length = [](const char* name, const char* help) {
    return io::Key{.name = name, .unit = "m", .range = {1e-6, 1e9}, .required = true, .help = help};
  };
  return {
      {&C::nx,
       {.name = "grid.nx",
        .range = {1, 1e6},
        .required = true,
        .help = "Number of cells along x."}},
      {&C::ny,
       {.name = "grid.ny",
        .range = {1, 1e6},
        .required = true,
        .help = "Number of cells along y. With 1, the run is 2-D in x and z."}},
      {&C::nz,
       {.name = "grid.nz",
        .range = {2, 1e5},
        .required = true,
        .help = "Number of cells along z."}},
      {&C::stretch,
       {.name = "grid.stretch",
        .unit = "m",
        .variables = "z",
        .help = "Vertical stretching, as a function that maps each height z of a uniform grid to "
                "its stretched height. It must increase, and leave 0 and domain.lz unchanged."}},
      {&C::centres,
       {.name = "grid.centres",
        .unit = "m",
        .range = io::positive,
        .help =
            "Heights of the cell centres of a stretched grid, with faces midway between them; an "
            "alternative to grid.stretch. The list is interpolated if its length is not grid.nz."}},
      {&C::lx, declare_length("domain.lx", "Length of the periodic domain along x.")},
      {&C::ly, declare_length("domain.ly", "Length of the periodic domain along y.")},
      {&C::lz, declare_length("domain.lz",
                              "Height of the domain, from the ground at z = 0 to the rigid lid.")}};
}

io::ParameterGroup<ObstacleConfig> make_obstacle_parameters() {
  using C = ObstacleConfig;
  return {{&C::height,
           {.name = "height",
            .unit = "m",
            .variables = "x, y",
            .help = "Height of terrain and buildings above z = 0. A cell whose centre is at or "
                    "below this height is solid."}},
          {&C::mask,
           {.name = "mask",
            .help = "Obstacles of any shape, including overhangs: a cell is solid where this field "
                    "exceeds 0.5."}},
          {&C::driver,
           {.name = "driver",
            .type = io::Type::path,
            .help = "PALM static driver whose terrain (zt) and buildings (buildings_2d, "
                    "buildings_3d) become obstacles."}},
          {&C::height_map,
           {.name = "height_map",
            .type = io::Type::path,
            .help = "Text file of obstacle heights in metres, like PALM's _topo file: one row for "
                    "each y, the northernmost first."}},
          {&C::height_map_offset,
           {.name = "height_map_offset",
            .unit = "m",
            .fallback = "0",
            .format_1_value = "0",
            .help = "Constant added to every height in the file obstacles.height_map."}},
          {&C::fills_holes,
           {.name = "fill_holes",
            .fallback = "false",
            .format_1_value = "true",
            .help = "Whether to apply PALM's topography filter. It makes solid each cell with four "
                    "or more solid neighbours, and cavities of up to 8 cells on a level, so it "
                    "also fills dead-end alleys that are one cell wide."}}};
}

io::ParameterGroup<SpongeConfig> make_sponge_parameters() {
  using C = SpongeConfig;
  return {
      {&C::rate,
       {.name = "rate",
        .unit = "s-1",
        .fallback = "0",
        .range = io::non_negative,
        .help = "Rayleigh damping rate on the top level, where the sponge relaxes the flow to the "
                "initial profiles. The rate falls to 0 at sponge.bottom; 0 means no sponge."}},
      {&C::bottom,
       {.name = "bottom",
        .unit = "m",
        .range = io::non_negative,
        .help = "Height at which the sponge layer begins; by default 2/3 of the height of the top "
                "level."}},
      {&C::acts_on_scalars,
       {.name = "scalars",
        .fallback = "true",
        .help = "Whether the sponge damps potential temperature and passive scalars, as well as "
                "the wind."}}};
}

io::ParameterGroup<ScalarConfig> make_theta_parameters() {
  using C = ScalarConfig;
  return {
      {&C::initial,
       {.name = "initial.theta",
        .unit = "K",
        .fallback = "300",
        .help = "Initial potential temperature: the full value, not a perturbation."}},
      {&C::source,
       {.name = "forcing.theta",
        .unit = "K s-1",
        .help = "Prescribed heating of the air, as a tendency of potential temperature."}},
      {&C::surface_flux,
       {.name = "surface.heat_flux",
        .unit = "K m s-1",
        .variables = "x, y",
        .help = "Kinematic sensible heat flux at the surface, positive upward. Divide a flux in W "
                "m-2 by the density and heat capacity of air, about 1200 J m-3 K-1."}},
      {&C::surface_value,
       {.name = "surface.temperature",
        .unit = "K",
        .variables = "t",
        .help = "Prescribed potential temperature of the ground and of roofs; an alternative to "
                "surface.heat_flux."}},
      {&C::surface_value_offset,
       {.name = "surface.temperature_offset",
        .unit = "K",
        .fallback = "0",
        .variables = "z",
        .format_1_value = "0",
        .help = "Offset added to surface.temperature on roofs and raised terrain. z is the height "
                "of the centre of the solid cell below the surface."}},
      {&C::obstacle_flux,
       {.name = "obstacles.heat_flux",
        .unit = "K m s-1",
        .help = "Kinematic heat fluxes into the air from the upward, west, east, south, north and "
                "downward faces of obstacles, in that order. By default upward faces have the flux "
                "of the ground, and the others have none."}},
      {&C::lid,
       {.name = "lid.theta",
        .fallback = "initial-gradient",
        .choices = {"initial-gradient", "no-flux", "initial-value"},
        .help =
            "Boundary condition for potential temperature at the lid: keep the initial vertical "
            "gradient, allow no flux, or keep the initial value half a cell above the lid."}},
      {&C::lid_gradient,
       {.name = "lid.theta_gradient",
        .unit = "K m-1",
        .help = "Initial vertical gradient of potential temperature across the lid, which the "
                "condition lid.theta uses; by default the gradient between the two top levels."}}};
}

io::ParameterGroup<Config> make_dynamics_parameters() {
  using C = Config;
  const auto declare_profile = [](const char* name, const char* unit, const char* help) {
    return io::Key{.name = name, .unit = unit, .fallback = "0", .variables = "z, t", .help = help};
  };
  return {
      {&C::momentum_order,
       {.name = "advection.momentum",
        .fallback = "fifth",
        .choices = {"fifth", "second"},
        .help = "Advection scheme for momentum: fifth-order upwind (Wicker-Skamarock) or "
                "second-order centred."}},
      {&C::scalar_order,
       {.name = "advection.scalars",
        .fallback = "fifth",
        .choices = {"fifth", "second"},
        .help = "Advection scheme for potential temperature, subgrid kinetic energy and passive "
                "scalars: fifth-order upwind (Wicker-Skamarock) or second-order centred."}},
      {&C::is_neutral,
       {.name = "physics.neutral",
        .fallback = "false",
        .help = "Whether the flow is neutrally stratified, so that buoyancy and the equation for "
                "potential temperature are omitted."}},
      {&C::reference,
       {.name = "physics.reference",
        .fallback = "initial",
        .choices = {"initial", "mean"},
        .help = "Reference profile of potential temperature in the buoyancy term: the horizontal "
                "mean of the initial state, or that of the current state."}},
      {&C::reference_theta,
       {.name = "physics.reference_theta",
        .unit = "K",
        .range = io::positive,
        .help = "Constant reference potential temperature in the buoyancy term; an alternative to "
                "the profile that physics.reference selects."}},
      {&C::f,
       {.name = "rotation.f",
        .unit = "s-1",
        .fallback = "0",
        .help = "Coriolis parameter, 2 Omega sin(latitude): the vertical component of twice the "
                "planet's angular velocity."}},
      {&C::f_y,
       {.name = "rotation.f_y",
        .unit = "s-1",
        .fallback = "0",
        .help = "Component along y of twice the planet's angular velocity: 2 Omega cos(latitude) "
                "if y points north."}},
      {&C::f_x,
       {.name = "rotation.f_x",
        .unit = "s-1",
        .fallback = "0",
        .help = "Component along x of twice the planet's angular velocity: 0 if x points east."}},
      {&C::ug, declare_profile("forcing.ug", "m s-1",
                               "Geostrophic wind along x. With rotation.f, it sets the large-scale "
                               "pressure gradient.")},
      {&C::vg, declare_profile("forcing.vg", "m s-1",
                               "Geostrophic wind along y. With rotation.f, it sets the large-scale "
                               "pressure gradient.")},
      {&C::u_acceleration, declare_profile("forcing.u", "m s-2",
                                           "Acceleration along x by a prescribed large-scale "
                                           "pressure gradient: -(dp/dx) / density.")},
      {&C::v_acceleration, declare_profile("forcing.v", "m s-2",
                                           "Acceleration along y by a prescribed large-scale "
                                           "pressure gradient: -(dp/dy) / density.")},
      {&C::time_sampling, io::declare_time_sampling()},
      {&C::sponge, make_sponge_parameters(), "sponge."},
      {&C::initial_u,
       {.name = "initial.u",
        .unit = "m s-1",
        .help = "Initial wind along x; by default forcing.ug at t = 0."}},
      {&C::initial_v,
       {.name = "initial.v",
        .unit = "m s-1",
        .help = "Initial wind along y; by default forcing.vg at t = 0."}},
      {&C::initial_w,
       {.name = "initial.w",
        .unit = "m s-1",
        .fallback = "0",
        .help = "Initial vertical velocity, positive upward."}},
      {&C::has_zero_wind_at_surfaces,
       {.name = "initial.zero_wind_at_surfaces",
        .fallback = "false",
        .format_1_value = "false",
        .help = "Whether the initial u and v are set to 0 in cells directly above or below a solid "
                "surface, as in PALM."}}};
}

} // namespace

io::ParameterGroup<Config> make_parameters() {
  using C = Config;
  io::ParameterGroup<Config> group{
      {&C::courant_number,
       {.name = "time.cfl",
        .fallback = "0.9",
        .range = {0, 1, true},
        .may_change_on_restart = true,
        .help = "Courant number: the adaptive time step as a fraction of the smallest stability "
                "limit, among those of advection, diffusion and the forcing."}},
      {&C::max_dt,
       {.name = "time.dt_max",
        .type = io::Type::duration,
        .unit = "s",
        .fallback = "20",
        .range = io::positive,
        .may_change_on_restart = true,
        .help = "Upper limit of the adaptive time step."}},
      {&C::fixed_dt, "time.dt"},
      {&C::start_date, run::declare_start_date()},
      {&C::grid, make_grid_parameters()},
      {&C::obstacles, make_obstacle_parameters(), "obstacles."},
      {&C::conventions,
       {.name = "palm.conventions",
        .fallback = "palm",
        .choices = {"palm", "format-1"},
        .format_1_value = "format-1",
        .help = "Rules by which static drivers and obstacles.fill_holes become solid cells: those "
                "of PALM, or those of Barocline 0.5.0 (format-1), which its stored runs keep."}}};
  group.add_group(make_dynamics_parameters());
  group.add_parameters(
      {{&C::theta, make_theta_parameters()},
       {&C::surface_driver,
        {.name = "surface.driver",
         .type = io::Type::path,
         .help = "PALM static driver with surface maps. Where they have values, its z0 replaces "
                 "the roughness length for momentum, and its shf replaces the heat flux from all "
                 "surfaces of a column."}},
       {&C::driver_density,
        {.name = "surface.driver_density",
         .unit = "kg m-3",
         .range = io::positive,
         .help = "Air density by which the fluxes in surface.driver are divided. Set it if they "
                 "are dynamic fluxes, with shf in W m-2; otherwise they are read as kinematic."}},
       {&C::scalars, make_scalar_parameters(), "scalars"},
       {run::make_unsupported_feature_keys("palm", "PALM")}});
  return group;
}

} // namespace barocline::les
