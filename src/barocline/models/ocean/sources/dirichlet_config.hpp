#pragma once

#include <barocline/config/parameter_group.hpp>

namespace barocline::ocean {

enum class BoundarySide : std::uint8_t { north, east, south, west };

/// One table [held.<name>]: boundary cells whose values are prescribed by files, as in OGSTM.
struct DirichletConfig {
  io::Setting<std::vector<std::string>> files, tracers;
  BoundarySide side{};
  double relaxation_time = 0; ///< in s
};

io::ParameterGroup<DirichletConfig> make_dirichlet_parameters();

} // namespace barocline::ocean
