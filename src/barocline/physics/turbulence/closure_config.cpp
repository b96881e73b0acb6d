#include <barocline/physics/turbulence/closure_config.hpp>

namespace barocline::physics {

io::ParameterGroup<ClosureConfig> make_closure_parameters() {
  using C = ClosureConfig;
  return {
      {&C::kind,
       {.name = "closure.kind",
        .fallback = "deardorff",
        .choices = {"deardorff", "smagorinsky", "constant"},
        .help = "Subgrid-scale model: Deardorff's 1.5-order closure with a prognostic kinetic "
                "energy, the Smagorinsky-Lilly closure, or a constant viscosity."}},
      {&C::viscosity,
       {.name = "closure.viscosity",
        .unit = "m2 s-1",
        .range = io::non_negative,
        .help =
            "Kinematic viscosity; required with closure.kind = constant, and rejected otherwise."}},
      {&C::prandtl,
       {.name = "closure.prandtl",
        .range = io::positive,
        .help = "Prandtl number, the ratio of viscosity to scalar diffusivity; by default 1 with "
                "closure.kind = constant, and 1/3 with smagorinsky."}},
      {&C::smagorinsky_constant,
       {.name = "closure.smagorinsky",
        .fallback = "0.18",
        .range = io::positive,
        .help = "Smagorinsky constant, the ratio of mixing length to filter width, for "
                "closure.kind = smagorinsky."}},
      {&C::initial_tke,
       {.name = "closure.initial_energy",
        .unit = "m2 s-2",
        .fallback = "0",
        .range = io::non_negative,
        .help = "Initial subgrid turbulent kinetic energy, for closure.kind = deardorff."}},
      {&C::min_tke,
       {.name = "closure.least_energy",
        .unit = "m2 s-2",
        .fallback = "0",
        .range = io::non_negative,
        .help =
            "Lower bound of the subgrid turbulent kinetic energy, for closure.kind = deardorff."}},
      {&C::has_wall_limit,
       {.name = "closure.wall_limit",
        .fallback = "true",
        .help = "Whether the distance to the nearest wall limits the subgrid mixing length."}}};
}

ClosureConfig read_closure_config(const io::Case& settings) {
  using enum ClosureKind;
  const ClosureConfig config = make_closure_parameters().parse_config(settings);
  if (config.kind == constant && !*config.viscosity)
    config.viscosity.reject("expected a value with closure.kind = constant, got none");
  const std::string condition = "with closure.kind = " + settings.text("closure.kind");
  config.viscosity.require_default_unless(config.kind == constant, condition);
  config.has_wall_limit.require_default_unless(config.kind != constant, condition);
  config.smagorinsky_constant.require_default_unless(config.kind == smagorinsky, condition);
  config.prandtl.require_default_unless(config.kind != deardorff, condition);
  config.initial_tke.require_default_unless(config.kind == deardorff, condition);
  config.min_tke.require_default_unless(config.kind == deardorff, condition);
  return config;
}

} // namespace barocline::physics
