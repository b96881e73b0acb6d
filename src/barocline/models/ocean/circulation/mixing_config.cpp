#include <barocline/models/ocean/circulation/mixing_config.hpp>

#include <barocline/models/ocean/mesh/expression_variables.hpp>

namespace barocline::ocean {

io::ParameterGroup<MixingConfig> make_mixing_parameters() {
  return {
      {&MixingConfig::scheme,
       {.name = "mixing.lateral",
        .fallback = "laplacian",
        .choices = {"laplacian", "bilaplacian", "none"},
        .help = "Operator of the lateral tracer diffusion, which acts along model levels."}},
      {&MixingConfig::coefficient,
       {.name = "mixing.coefficient",
        .unit = "m2/s",
        .variables = surface_variables,
        .help = "Lateral diffusivity: positive, and in m4/s for a bilaplacian. If not set, it is U "
                "L / 2 for a Laplacian and U L^3 / 12 for a bilaplacian, with U = 0.01 m/s and L "
                "the larger horizontal spacing of the cell."}},
      {&MixingConfig::mixed_layer_diffusivity,
       {.name = "mixing.mixed_layer_diffusivity",
        .unit = "m2/s",
        .fallback = "1",
        .range = io::non_negative,
        .help = "Surface value of the Gaussian profile that forcing.mixed_layer_depth adds to the "
                "vertical diffusivity; OGSTM's DvMLD."}},
      {&MixingConfig::mixed_layer_sigma,
       {.name = "mixing.mixed_layer_sigma",
        .fallback = "0.3",
        .range = io::positive,
        .help = "Standard deviation of the Gaussian profile of vertical diffusivity, as a fraction "
                "of forcing.mixed_layer_depth; OGSTM's sigma."}},
      {&MixingConfig::has_deep_filter,
       {.name = "mixing.deep_filter",
        .fallback = "false",
        .help = "Whether spurious deep mixing is removed as in OGSTM 4.6.1 and later: below 150 m, "
                "a vertical diffusivity above 1e-4 m2/s becomes 1e-7 m2/s in columns where it is "
                "below 1e-5 m2/s somewhere between 50 and 150 m."}},
  };
}

} // namespace barocline::ocean
