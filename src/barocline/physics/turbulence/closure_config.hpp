#pragma once

#include <barocline/config/parameter_group.hpp>

namespace barocline::physics {

enum class ClosureKind : std::uint8_t { deardorff, smagorinsky, constant };

struct ClosureConfig {
  ClosureKind kind;
  io::Setting<std::optional<double>> viscosity; ///< m2 s-1
  io::Setting<std::optional<double>> prandtl;
  io::Setting<double> smagorinsky_constant;
  io::Setting<double> initial_tke, min_tke; ///< m2 s-2
  io::Setting<bool> has_wall_limit;
};

io::ParameterGroup<ClosureConfig> make_closure_parameters();
/// Also rejects keys that the selected closure does not use. Throws InputError.
ClosureConfig read_closure_config(const io::Case& settings);

} // namespace barocline::physics
