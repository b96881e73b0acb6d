#include <barocline/models/ocean/advection/advection_config.hpp>

namespace barocline::ocean {

io::ParameterGroup<AdvectionConfig> make_advection_parameters() {
  return {
      {&AdvectionConfig::scheme,
       {.name = "advection.scheme",
        .fallback = "monotone",
        .choices = {"monotone", "smolarkiewicz"},
        .help = "Tracer advection scheme: monotone is third order with a flux limiter; "
                "smolarkiewicz is OGSTM's upwind scheme with antidiffusive passes."}},
      {&AdvectionConfig::pass_count,
       {.name = "advection.corrections",
        .fallback = "1",
        .range = {1, 10},
        .help = "Number of antidiffusive passes of the smolarkiewicz scheme; OGSTM's ncor."}},
      {&AdvectionConfig::strength,
       {.name = "advection.strength",
        .fallback = "1",
        .range = {0, 1.5},
        .help = "Factor on the antidiffusive fluxes of the smolarkiewicz scheme, where 0 gives "
                "plain upwind advection; OGSTM's rsc."}},
      {&AdvectionConfig::epsilon,
       {.name = "advection.epsilon",
        .fallback = "1e-25",
        .range = {1e-35, 1},
        .help = "Small concentration that prevents a division by zero in the antidiffusive "
                "velocity of the smolarkiewicz scheme; OGSTM's rtrn."}},
      {&AdvectionConfig::is_compensated,
       {.name = "advection.compensate",
        .fallback = "true",
        .format_1_value = "false",
        .help = "Whether advection and diffusion in single precision use compensated summation, as "
                "sources always do. Without it a step is faster, but relative changes below 6e-8 "
                "are lost."}},
  };
}

} // namespace barocline::ocean
