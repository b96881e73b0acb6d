#include <barocline/models/ocean/tracer_config.hpp>

#include <barocline/models/ocean/mesh/expression_variables.hpp>

namespace barocline::ocean {

io::ParameterGroup<TracerConfig> make_tracer_parameters() {
  return {
      {&TracerConfig::name, io::member_name},
      {&TracerConfig::kind,
       {.name = "kind",
        .fallback = "passive",
        .choices = {"passive", "age"},
        .help = "Tracer type. With age, the tracer is the ideal age: the time in days since the "
                "water was last in the top level."}},
      {&TracerConfig::unit,
       {.name = "unit",
        .may_change_on_restart = true,
        .help = "Unit of the concentration, such as mmol m-3; 1 if not set."}},
      {&TracerConfig::long_name,
       {.name = "long_name",
        .may_change_on_restart = true,
        .help = "Description of the tracer: its CF long_name attribute in the output files."}},
      {&TracerConfig::copy_count,
       {.name = "copies",
        .fallback = "1",
        .range = {1, 1024},
        .help = "Number of identical tracers that this table defines, for benchmarks. Their names "
                "have the suffixes _1, _2, ..."}},
      {&TracerConfig::initial,
       {.name = "initial",
        .fallback = "0",
        .variables = volume_variables,
        .help = "Initial concentration, in tracer units."}},
      {&TracerConfig::boundary,
       {.name = "boundary",
        .variables = volume_time_variables,
        .help =
            "Concentration of water that flows in through an open boundary. If not set, it is the "
            "initial concentration of the boundary cell, or its current value for an age tracer."}},
      {&TracerConfig::surface_flux,
       {.name = "surface_flux",
        .variables = surface_time_variables,
        .help = "Downward flux through the sea surface, such as atmospheric deposition, in tracer "
                "units times m/s."}},
      {&TracerConfig::surface_flux_factor,
       {.name = "surface_flux_factor",
        .fallback = "1",
        .variables = "t",
        .help = "Function of time that multiplies the tracer's surface_flux."}},
      {&TracerConfig::rivers,
       {.name = "rivers",
        .variables = surface_time_variables,
        .help = "River load per unit surface area, added to the top cell, in tracer units times "
                "m/s. A missing value means no river. Rivers add no water."}},
      {&TracerConfig::rivers_factor,
       {.name = "rivers_factor",
        .fallback = "1",
        .variables = "t",
        .help = "Function of time that multiplies the tracer's river load, rivers."}},
      {&TracerConfig::source,
       {.name = "source",
        .variables = volume_time_variables,
        .help = "Interior source, or sink if negative, in tracer units per second."}},
      {&TracerConfig::source_factor,
       {.name = "source_factor",
        .fallback = "1",
        .variables = "t",
        .help = "Function of time that multiplies the tracer's interior source."}},
      {&TracerConfig::nudge_to,
       {.name = "nudge_to",
        .variables = volume_time_variables,
        .help = "Concentration towards which the tracer is relaxed (restored) at nudge_rate. Cells "
                "with a missing value are not relaxed."}},
      {&TracerConfig::nudge_rate,
       {.name = "nudge_rate",
        .unit = "1/s",
        .variables = volume_variables,
        .help = "Inverse time scale of the relaxation towards nudge_to. A rate that is positive "
                "only near a boundary gives a sponge layer."}},
      {&TracerConfig::nudge_rate_factor,
       {.name = "nudge_rate_factor",
        .fallback = "1",
        .variables = "t",
        .help = "Function of time that multiplies the tracer's nudge_rate."}},
      {&TracerConfig::valid_above,
       {.name = "valid_above",
        .help = "Values at or below this threshold in the files of rivers and nudge_to are treated "
                "as missing, such as OGSTM's marker -1."}},
      {&TracerConfig::decay_time,
       {.name = "decay_time",
        .type = io::Type::duration,
        .unit = "s",
        .range = io::positive,
        .help = "E-folding time of first-order decay: the half-life divided by ln 2. The tracer "
                "does not decay if not set."}},
      {&TracerConfig::sinking_speed,
       {.name = "sinking",
        .unit = "m/d",
        .fallback = "0",
        .range = io::non_negative,
        .help = "Speed at which the tracer sinks relative to the water."}},
      {&TracerConfig::floor,
       {.name = "floor",
        .fallback = "keeps",
        .choices = {"keeps", "removes"},
        .help = "Bottom boundary condition of a sinking tracer: it accumulates in the bottom cell "
                "(keeps), or leaves through the sea floor (removes)."}},
      {&TracerConfig::repeats,
       {.name = "repeat",
        .fallback = "false",
        .help = "Whether the records in this tracer's input files are a climatology that repeats "
                "cyclically."}},
  };
}

} // namespace barocline::ocean
