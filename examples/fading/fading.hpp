#pragma once
// An ecosystem for the ocean model: sunlight converts the dye `c` into `ash`.

#include <barocline/models/ocean/biogeochemistry/react.hpp>

struct Fading {
  static constexpr const char* name = "fading";
  enum Tracer : std::uint8_t { dye, ash, tracer_count };

  double yield = 1e-7; // the default of the key biology.fading.yield

  static barocline::ocean::EcosystemSpec describe() {
    return {.tracers = {{"c"}, {"ash"}}, .forcing = {barocline::ocean::ForcingField::light}};
  }

  static std::array<barocline::ocean::Parameter<Fading>, 1> parameters() {
    return {{{"yield", &Fading::yield, "m2/J", "Photobleaching rate per unit irradiance."}}};
  }

  /// The light attenuation coefficient, in 1/m.
  template <class Value>
  BAROCLINE_INLINE Value compute_attenuation(
      const auto& /*tracers*/, const barocline::ocean::Environment<Value>& /*cell*/) const {
    return Value(0.05);
  }

  /// The fluxes between the tracers, per second.
  template <class Value>
  BAROCLINE_INLINE void compute_fluxes(const auto& tracers,
                                       const barocline::ocean::Environment<Value>& cell,
                                       auto& sink) const {
    sink.add_flux(dye, ash, Value(yield) * cell.light * tracers[dye]);
  }
};
