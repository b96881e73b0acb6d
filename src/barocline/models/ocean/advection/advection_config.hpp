#pragma once

#include <barocline/config/parameter_group.hpp>

namespace barocline::ocean {

enum class AdvectionScheme : std::uint8_t { monotone, smolarkiewicz };

/// The keys advection.*.
struct AdvectionConfig {
  AdvectionScheme scheme{};
  // The parameters of the Smolarkiewicz scheme.
  io::Setting<int> pass_count;
  io::Setting<double> strength, epsilon;
  bool is_compensated = true; ///< applies in single precision only

  bool is_monotone() const { return scheme == AdvectionScheme::monotone; }
};

io::ParameterGroup<AdvectionConfig> make_advection_parameters();

} // namespace barocline::ocean
