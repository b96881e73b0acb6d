#include <barocline/models/ocean/circulation/forcing_config.hpp>

#include <barocline/models/ocean/mesh/expression_variables.hpp>

namespace barocline::ocean {

io::ParameterGroup<ForcingConfig> make_forcing_parameters() {
  return {
      {&ForcingConfig::files,
       {.name = "forcing.files",
        .type = io::Type::paths,
        .may_change_on_restart = true,
        .help = "Output of NEMO, ROMS or CROCO, or currents on a longitude-latitude grid, as from "
                "Copernicus Marine. The velocities, cell thicknesses, vertical diffusivity and the "
                "fields "
                "that the ecosystem needs are found in them by name."}},
      {&ForcingConfig::prefers_transports,
       {.name = "forcing.transports",
        .fallback = "true",
        .format_1_value = "false",
        .help = "Whether NEMO's effective transports uocetr_eff and vocetr_eff are used instead of "
                "the velocities, if forcing.files has both."}},
      {&ForcingConfig::u,
       {.name = "forcing.u",
        .unit = "m/s",
        .variables = volume_time_variables,
        .help = "Velocity along x on the east face of each cell (U point), or the volume transport "
                "in m3/s. Found in forcing.files if not set."}},
      {&ForcingConfig::v,
       {.name = "forcing.v",
        .unit = "m/s",
        .variables = volume_time_variables,
        .help = "Velocity along y on the north face of each cell (V point), or the volume "
                "transport in m3/s. Found in forcing.files if not set."}},
      {&ForcingConfig::w,
       {.name = "forcing.w",
        .unit = "m/s",
        .variables = volume_time_variables,
        .help = "Upward velocity on the top face of each cell (W point), or the volume transport "
                "in m3/s. With forcing.correct, it is used only at open boundaries, and w follows "
                "from continuity elsewhere."}},
      {&ForcingConfig::e3t,
       {.name = "forcing.e3t",
        .unit = "m",
        .variables = volume_time_variables,
        .help = "Time-dependent thickness of each cell. If neither set nor found in forcing.files, "
                "it follows from forcing.ssh or the mesh."}},
      {&ForcingConfig::e3u,
       {.name = "forcing.e3u",
        .unit = "m",
        .variables = volume_time_variables,
        .help = "Time-dependent thickness of the east face of each cell. If neither set nor found "
                "in forcing.files, it follows from the two adjacent cells."}},
      {&ForcingConfig::e3v,
       {.name = "forcing.e3v",
        .unit = "m",
        .variables = volume_time_variables,
        .help = "Time-dependent thickness of the north face of each cell. If neither set nor found "
                "in forcing.files, it follows from the two adjacent cells."}},
      {&ForcingConfig::ssh,
       {.name = "forcing.ssh",
        .unit = "m",
        .variables = surface_time_variables,
        .help = "Sea surface height, which stretches all cells of a column in proportion (z* "
                "levels) if there is no forcing.e3t."}},
      {&ForcingConfig::diffusivity,
       {.name = "forcing.diffusivity",
        .unit = "m2/s",
        .variables = volume_time_variables,
        .help = "Vertical diffusivity on the top face of each cell (W point). If neither set nor "
                "found in forcing.files, it is 1e-5 m2/s."}},
      {&ForcingConfig::mixed_layer_depth,
       {.name = "forcing.mixed_layer_depth",
        .unit = "m",
        .variables = surface_time_variables,
        .help = "Mixed layer depth. If set, a Gaussian profile of that depth scale is added to the "
                "vertical diffusivity forcing.diffusivity, which must be steady."}},
      {&ForcingConfig::temperature,
       {.name = "forcing.temperature",
        .unit = "degC",
        .variables = volume_time_variables,
        .help =
            "Sea water temperature, for the ecosystem model. Found in forcing.files if not set."}},
      {&ForcingConfig::light,
       {.name = "forcing.light",
        .unit = "W/m2",
        .variables = surface_time_variables,
        .help = "Shortwave irradiance at the sea surface, for the ecosystem model. Found in "
                "forcing.files if not set."}},
      {&ForcingConfig::salinity,
       {.name = "forcing.salinity",
        .variables = volume_time_variables,
        .help = "Practical salinity, for the ecosystem model. Found in forcing.files if not set."}},
      {&ForcingConfig::wind,
       {.name = "forcing.wind",
        .unit = "m/s",
        .variables = surface_time_variables,
        .help = "Wind speed at 10 m, for the ecosystem model. Found in forcing.files if not set."}},
      {&ForcingConfig::stress_x,
       {.name = "forcing.stress_x",
        .unit = "N/m2",
        .variables = surface_time_variables,
        .help = "Wind stress along x, as { file, variable }. With forcing.stress_y, it gives the "
                "wind speed in place of forcing.wind, for a drag coefficient of 1.5e-3."}},
      {&ForcingConfig::stress_y,
       {.name = "forcing.stress_y",
        .unit = "N/m2",
        .variables = surface_time_variables,
        .help = "Wind stress along y, as { file, variable }."}},
      {&ForcingConfig::ice,
       {.name = "forcing.ice",
        .variables = surface_time_variables,
        .help = "Sea ice area fraction from 0 to 1, for the ecosystem model. If neither set nor "
                "found in forcing.files, it is 0."}},
      {&ForcingConfig::damping,
       {.name = "forcing.damping",
        .variables = surface_variables,
        .help = "Factor on the velocities and the vertical diffusivity, which damps the "
                "circulation in a sponge layer; 1 if not set."}},
      {&ForcingConfig::interval,
       {.name = "forcing.interval",
        .type = io::Type::duration,
        .unit = "s",
        .range = {1e-3},
        .help = "Interval at which forcing expressions that depend on t are sampled, and an upper "
                "bound on the time step. Required for such expressions."}},
      {&ForcingConfig::repeats,
       {.name = "forcing.repeat",
        .fallback = "false",
        .help = "Whether the forcing records are a climatology that repeats cyclically."}},
      // MeshInput reads this key when it opens a series.
      {io::Schema{
          {.name = "forcing.longest_gap",
           .type = io::Type::duration,
           .unit = "s",
           .range = io::positive,
           .may_change_on_restart = true,
           .help =
               "Maximum interval between consecutive records of an input; a longer one is reported "
               "as a missing record. If not set, 1.45 times the typical interval of that input."}}},
      {&ForcingConfig::interpolation,
       {.name = "forcing.interpolation",
        .fallback = "linear",
        .choices = {"linear", "next"},
        .help = "Interpolation in time between the records of every input: linear, or piecewise "
                "constant with the value of the following record (next)."}},
      {&ForcingConfig::is_corrected,
       {.name = "forcing.correct",
        .fallback = "true",
        .help = "Whether the transports are corrected to satisfy the continuity equation in each "
                "cell, so that a uniform tracer stays uniform. OGSTM does not correct them."}},
      {&ForcingConfig::missing_value_policy,
       {.name = "forcing.missing",
        .fallback = "stops",
        .choices = {"stops", "zero"},
        .may_change_on_restart = true,
        .help = "Treatment of a missing value in a wet cell of a velocity, diffusivity, flux or "
                "source: the run stops with an error, or uses zero."}},
      {&ForcingConfig::skipped_columns,
       {.name = "forcing.skip_columns",
        .fallback = "0",
        .range = {0, 1e6},
        .help = "Number of columns by which the forcing files extend west of the mesh; OGSTM's "
                "ingv_lon_shift. If non-zero, the files may also have more levels than the mesh."}},
  };
}

} // namespace barocline::ocean
