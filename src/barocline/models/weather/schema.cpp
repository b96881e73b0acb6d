#include <barocline/models/weather/schema.hpp>

namespace barocline::weather {
namespace {

using io::ParameterGroup, io::positive;

ParameterGroup<TimeStepParameters> make_time_step_group() {
  using P = TimeStepParameters;
  return {
      {&P::courant_number,
       {.name = "time.cfl",
        .fallback = "1.2",
        .range = positive,
        .may_change_on_restart = true,
        .help = "Courant number of sound plus wind, which sets the time step. With the default "
                "hyperviscosity the scheme is stable up to 1.35; an unstable value is rejected."}},
      {&P::signal_speed,
       {.name = "time.signal_speed",
        .unit = "m/s",
        .range = positive,
        .may_change_on_restart = true,
        .help = "Assumed speed of sound plus wind. It fixes the time step at time.cfl times the "
                "smallest grid spacing over this speed; if not set, the step adapts to the flow."}},
      {&P::fixed_dt, "time.dt"}};
}

ParameterGroup<Parameters> make_grid_group() {
  using P = Parameters;
  constexpr io::Range cell_count{1, 1e9};
  constexpr io::Range length{1e-6, 1e9};
  const std::vector<std::string> sides{"periodic", "wall"};
  return {{&P::nx,
           {.name = "grid.nx",
            .range = cell_count,
            .required = true,
            .help = "Number of cells along x."}},
          {&P::ny,
           {.name = "grid.ny",
            .fallback = "1",
            .range = cell_count,
            .help = "Number of cells along y. With 1, the run is 2-D in x and z, and expressions "
                    "are evaluated at y = domain.ly / 2."}},
          {&P::nz,
           {.name = "grid.nz",
            .range = {4, cell_count.high},
            .required = true,
            .help = "Number of cells along z."}},
          {&P::lx,
           {.name = "domain.lx",
            .unit = "m",
            .range = length,
            .required = true,
            .help = "Length of the domain along x, which starts at x = 0."}},
          {&P::ly,
           {.name = "domain.ly",
            .unit = "m",
            .range = length,
            .help = "Length of the domain along y, which starts at y = 0; domain.lx if not set."}},
          {&P::lz,
           {.name = "domain.lz",
            .unit = "m",
            .range = length,
            .required = true,
            .help = "Height of the domain, from the ground at z = 0 to the lid."}},
          {&P::boundary_x,
           {.name = "boundary.x",
            .fallback = "periodic",
            .choices = sides,
            .help = "Boundary condition at both ends of the x axis. A wall is rigid, free-slip and "
                    "insulating."}},
          {&P::boundary_y,
           {.name = "boundary.y",
            .fallback = "periodic",
            .choices = sides,
            .help = "Boundary condition at both ends of the y axis. A wall is rigid, free-slip and "
                    "insulating."}},
          {&P::boundary_z,
           {.name = "boundary.z",
            .fallback = "wall",
            .choices = {"wall", "leaking-wall"},
            .help = "Boundary condition at the ground and the lid. A wall is rigid, free-slip and "
                    "insulating. The leaking wall is miniWeather's, through which hyperviscosity "
                    "transports momentum and heat."}}};
}

ParameterGroup<BackgroundParameters> make_background_group() {
  using P = BackgroundParameters;
  return {
      {&P::surface_theta,
       {.name = "theta",
        .unit = "K",
        .fallback = "300",
        .range = positive,
        .help = "Potential temperature of the hydrostatic background at z = 0."}},
      {&P::buoyancy_frequency,
       {.name = "buoyancy_frequency",
        .unit = "1/s",
        .fallback = "0",
        .range = {0, 1},
        .help = "Buoyancy (Brunt-Vaisala) frequency of the background, constant with height; 0 is "
                "neutral stratification."}},
      {&P::sounding_path,
       {.name = "sounding",
        .type = io::Type::path,
        .help =
            "Text table of the background profile, with the columns z and theta, and optionally u "
            "and v. It replaces background.theta and background.buoyancy_frequency."}},
      {&P::surface_pressure,
       {.name = "pressure",
        .unit = "Pa",
        .fallback = "100000",
        .range = positive,
        .help = "Pressure of the hydrostatic background at z = 0."}},
      {&P::u,
       {.name = "u",
        .unit = "m/s",
        .fallback = "0",
        .variables = "z",
        .help = "Background wind along x. The run starts with it, and the sponge relaxes the wind "
                "to it."}},
      {&P::v,
       {.name = "v",
        .unit = "m/s",
        .fallback = "0",
        .variables = "z",
        .help = "Background wind along y, in 3-D only. The run starts with it, and the sponge "
                "relaxes the wind to it."}}};
}

ParameterGroup<InitialParameters> make_initial_group() {
  using P = InitialParameters;
  return {{&P::theta,
           {.name = "theta",
            .unit = "K",
            .fallback = "0",
            .help = "Initial perturbation of potential temperature, added to the background."}},
          {&P::held_variable,
           {.name = "hold",
            .fallback = "pressure",
            .choices = {"pressure", "density"},
            .help = "The variable that keeps its background value where initial.theta is applied. "
                    "With density, as in miniWeather, a bubble starts with a pressure anomaly and "
                    "emits sound."}},
          {&P::density,
           {.name = "dens",
            .unit = "kg/m3",
            .fallback = "0",
            .help = "Initial perturbation of density, added after initial.theta at fixed potential "
                    "temperature."}},
          {&P::u,
           {.name = "u",
            .unit = "m/s",
            .fallback = "0",
            .help = "Initial wind along x, added to the background wind."}},
          {&P::v,
           {.name = "v",
            .unit = "m/s",
            .fallback = "0",
            .help = "Initial wind along y, added to the background wind; in 3-D only."}},
          {&P::w,
           {.name = "w",
            .unit = "m/s",
            .fallback = "0",
            .help = "Initial vertical velocity, positive upward."}}};
}

ParameterGroup<Parameters> make_damping_group() {
  using P = Parameters;
  return {{&P::viscosity,
           {.name = "physics.viscosity",
            .unit = "m2/s",
            .fallback = "0",
            .range = io::non_negative,
            .help = "Kinematic viscosity. It is also the diffusivity of tracers and of the "
                    "potential temperature perturbation."}},
          {&P::hyperviscosity,
           {.name = "physics.hyperviscosity",
            .fallback = "0.05",
            .range = {0, 1},
            .help = "Strength of the fourth-order numerical diffusion. A wave two cells long "
                    "decays at this number times 300 m/s over the grid spacing."}},
          {&P::scheme,
           {.name = "physics.scheme",
            .fallback = "balanced",
            .choices = {"balanced", "miniweather"},
            .format_1_value = "miniweather",
            .help = "Variant of the numerical scheme. With balanced, hyperviscosity uses the "
                    "spacing of each axis and hydrostatic air stays at rest. With miniweather, it "
                    "uses the smallest spacing, and a grid-scale wave in w can persist."}},
          {&P::sponge_rate,
           {.name = "sponge.rate",
            .unit = "1/s",
            .fallback = "0",
            .help = "Rate of Rayleigh damping, which relaxes the wind and potential temperature to "
                    "the background. Make it positive near the lid to absorb gravity waves."}}};
}

ParameterGroup<InflowParameters> make_inflow_group() {
  using P = InflowParameters;
  return {
      {&P::mask,
       {.name = "where",
        .fallback = "0",
        .variables = "y, z",
        .help = "Region of the plane x = 0 through which a jet enters: where this value is not 0. "
                "The jet adds mass, as in miniWeather, and requires boundary.x = periodic."}},
      {&P::u,
       {.name = "u",
        .unit = "m/s",
        .variables = "y, z",
        .help = "Velocity along x of the jet that enters at inflow.where."}},
      {&P::theta,
       {.name = "theta",
        .unit = "K",
        .variables = "y, z",
        .help = "Potential temperature of the jet that enters at inflow.where: the full value, not "
                "a perturbation."}}};
}

ParameterGroup<Parameters> make_forcing_group() {
  using P = Parameters;
  return {
      {&P::time_sampling, io::declare_time_sampling()},
      {&P::forcing_u,
       {.name = "forcing.u",
        .unit = "m/s2",
        .help = "Prescribed acceleration of the air along x."}},
      {&P::forcing_v,
       {.name = "forcing.v",
        .unit = "m/s2",
        .help = "Prescribed acceleration of the air along y; in 3-D only."}},
      {&P::forcing_w,
       {.name = "forcing.w", .unit = "m/s2", .help = "Prescribed upward acceleration of the air."}},
      {&P::forcing_theta,
       {.name = "forcing.theta",
        .unit = "K/s",
        .help = "Prescribed heating, as a tendency of potential temperature."}}};
}

ParameterGroup<TracerParameters> make_tracer_group() {
  using P = TracerParameters;
  return {
      {&P::name, io::member_name},
      {&P::initial,
       {.name = "initial", .fallback = "0", .help = "Initial mixing ratio of a passive tracer."}},
      {&P::source,
       {.name = "source",
        .unit = "1/s",
        .help = "Source of a passive tracer, as a tendency of its mixing ratio."}}};
}

} // namespace

ParameterGroup<Parameters> make_parameter_group() {
  using P = Parameters;
  ParameterGroup<P> group{{&P::time_step, make_time_step_group()},
                          {&P::start_date, run::declare_start_date()}};
  group.add_group(make_grid_group());
  group.add_parameters({{&P::background, make_background_group(), "background."},
                        {&P::initial, make_initial_group(), "initial."}});
  group.add_group(make_damping_group());
  group.add_parameters({{&P::inflow, make_inflow_group(), "inflow."}});
  group.add_group(make_forcing_group());
  group.add_parameters({{&P::tracers, make_tracer_group(), "tracers"}});
  return group;
}

} // namespace barocline::weather
