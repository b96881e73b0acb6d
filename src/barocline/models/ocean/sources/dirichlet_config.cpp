#include <barocline/models/ocean/sources/dirichlet_config.hpp>

namespace barocline::ocean {

io::ParameterGroup<DirichletConfig> make_dirichlet_parameters() {
  return {
      {&DirichletConfig::files,
       {.name = "files",
        .type = io::Type::paths,
        .required = true,
        .may_change_on_restart = true,
        .help = "Files with the prescribed concentrations of a Dirichlet boundary, in the format "
                "of OGSTM's OPE boundaries. The boundary consists of the cells where the first "
                "record of the first tracer exceeds 1e-6."}},
      {&DirichletConfig::tracers,
       {.name = "tracers",
        .required = true,
        .help = "Tracers whose concentrations are prescribed at this boundary. The variables in "
                "its files have the same names."}},
      {&DirichletConfig::side,
       {.name = "side",
        .choices = {"north", "east", "south", "west"},
        .required = true,
        .help = "Side of the domain on which this boundary lies, which determines the interior "
                "neighbour of each boundary cell."}},
      {&DirichletConfig::relaxation_time,
       {.name = "follow_time",
        .type = io::Type::duration,
        .unit = "s",
        .fallback = "600",
        .range = io::positive,
        .help = "Time scale on which tracers without prescribed values relax, in each boundary "
                "cell, towards its interior neighbour; OGSTM's damping_coeff."}},
  };
}

} // namespace barocline::ocean
