#pragma once

#include "support/support.hpp"
#include <barocline/cli/model_registry.hpp>

namespace barocline::test {

/// A small shell at rest between radii 1 and 2, without rotation, buoyancy or heat.
inline TestSimulation make_resting_shell(exec::Device& device, const Overrides& overrides) {
  return {device,
          {"resting shell", R"(model = "shell"
                                     grid = { nr = 20, lmax = 5 }
                                     domain = { inner_radius = 1, outer_radius = 2 }
                                     physics.rotation = false
                                     numbers = { rayleigh = 0, ekman = 1 }
                                     inner.value = 0
                                     time.steps = 0)"},
          overrides,
          cli::get_model_types()};
}

/// Omits the statistics on request, of which each costs several transforms.
inline diagnostics::Statistics compute_default_statistics(TestSimulation& simulation) {
  const diagnostics::DiagnosticRegistry& registry = simulation.get_plan().get_diagnostics();
  std::vector<diagnostics::DiagnosticSpec> specs =
      registry.list_diagnostics(diagnostics::Kind::statistic);
  std::erase_if(specs, [](const auto& spec) { return !spec.options.is_default; });
  return diagnostics::evaluate_plan(registry.plan_evaluation(specs), simulation.get_simulation());
}

/// An anelastic dynamo in which every term is active, with 17 radii and lmax 10.
inline const Overrides full_physics_dynamo{"benchmark=none",
                                           "grid.nr=17",
                                           "grid.lmax=10",
                                           "physics.equations=anelastic",
                                           "polytrope.scale_heights=1",
                                           "numbers.ekman=0.02",
                                           "numbers.rayleigh=4000",
                                           "numbers.magnetic_prandtl=2",
                                           "inner.flow=stress-free",
                                           "outer.thermal=gradient",
                                           "outer.value=-0.3 + 0.1 * sin(theta) * cos(phi)",
                                           "heating.profile=0.01 * density",
                                           "diffusion.viscosity_profile=density^-0.5",
                                           "diffusion.magnetic_profile=r",
                                           "initial.thermal_noise=0.1",
                                           "initial.magnetic_noise=1",
                                           "output.stats_interval="};

} // namespace barocline::test
