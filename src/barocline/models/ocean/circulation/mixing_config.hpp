#pragma once

#include <barocline/config/parameter_group.hpp>
#include <barocline/io/input/field_input.hpp>

namespace barocline::ocean {

enum class LateralMixingScheme : std::uint8_t { laplacian, bilaplacian, none };

/// The keys mixing.*.
struct MixingConfig {
  LateralMixingScheme scheme{};
  io::FieldInput coefficient;                  ///< in m2/s, or m4/s for a bilaplacian
  io::Setting<double> mixed_layer_diffusivity; ///< in m2/s
  io::Setting<double> mixed_layer_sigma;
  bool has_deep_filter = false;
};

io::ParameterGroup<MixingConfig> make_mixing_parameters();

} // namespace barocline::ocean
