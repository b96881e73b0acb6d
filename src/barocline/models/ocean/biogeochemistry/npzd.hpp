#pragma once

#include <barocline/models/ocean/biogeochemistry/react.hpp>

namespace barocline::ocean {

/// Nitrogen in four pools, in mmol/m3, after Oschlies and Garcon (1999, Global Biogeochem. Cycles
/// 13). Every flux is a transfer between pools, so total nitrogen is conserved.
struct Npzd {
  static constexpr const char* name = "npzd";
  enum Pool : std::uint8_t { nutrient, phytoplankton, zooplankton, detritus, tracer_count };

  double max_growth = 0.6, temperature_coefficient = 0.0639, light_slope = 0.025,
         par_fraction = 0.43, half_saturation = 0.5;
  double water_attenuation = 0.04, phytoplankton_attenuation = 0.03;
  double grazing = 2, capture = 1, assimilation = 0.75;
  double phytoplankton_mortality = 0.03, zooplankton_mortality = 0.2, excretion = 0.03,
         remineralisation = 0.05;

  static EcosystemSpec describe() {
    EcosystemSpec spec{.forcing = {ForcingField::temperature, ForcingField::light},
                       .diagnostics = {{"primary_production", "mmol m-3 d-1",
                                        "uptake of nutrient by phytoplankton, as N"},
                                       {"grazing", "mmol m-3 d-1",
                                        "grazing of zooplankton on phytoplankton, as N"}},
                       .time_unit = seconds_per_day};
    for (const char* pool : {"nutrient", "phytoplankton", "zooplankton", "detritus"})
      spec.tracers.push_back({.name = pool, .unit = "mmol N/m3", .elements = {{"nitrogen", 1}}});
    return spec;
  }

  static std::array<Parameter<Npzd>, 14> parameters() {
    return {{{"growth", &Npzd::max_growth, "1/d",
              "Maximum growth rate of phytoplankton at 0 degrees Celsius."},
             {"warming", &Npzd::temperature_coefficient, "1/K",
              "Temperature dependence of phytoplankton growth, whose maximum rate is growth * "
              "exp(warming * temperature)."},
             {"light_slope", &Npzd::light_slope, "m2/W/d",
              "Initial slope of the photosynthesis-irradiance curve of phytoplankton."},
             {"usable_light", &Npzd::par_fraction, "",
              "Photosynthetically active fraction of shortwave radiation."},
             {"half_saturation", &Npzd::half_saturation, "mmol/m3",
              "Half-saturation constant of nutrient uptake."},
             {"water_shading", &Npzd::water_attenuation, "1/m",
              "Light attenuation coefficient of water."},
             {"plant_shading", &Npzd::phytoplankton_attenuation, "m2/mmol",
              "Specific light attenuation coefficient of phytoplankton."},
             {"grazing", &Npzd::grazing, "1/d",
              "Maximum rate at which zooplankton grazes on phytoplankton."},
             {"capture", &Npzd::capture, "m6/mmol2/d",
              "Prey capture rate of the Holling type III grazing function."},
             {"assimilation", &Npzd::assimilation, "",
              "Fraction of the grazed phytoplankton that zooplankton assimilates; the rest becomes "
              "detritus."},
             {"plant_mortality", &Npzd::phytoplankton_mortality, "1/d",
              "Linear mortality rate of phytoplankton."},
             {"animal_mortality", &Npzd::zooplankton_mortality, "m3/mmol/d",
              "Quadratic mortality coefficient of zooplankton."},
             {"excretion", &Npzd::excretion, "1/d", "Excretion rate of zooplankton to nutrient."},
             {"remineralisation", &Npzd::remineralisation, "1/d",
              "Remineralisation rate of detritus to nutrient."}}};
  }

  template <class Value>
  BAROCLINE_INLINE Value compute_attenuation(const auto& c,
                                             const Environment<Value>& /*cell*/) const {
    using Real = exec::ScalarType<Value>;
    return Real(water_attenuation) + Real(phytoplankton_attenuation) * c[phytoplankton];
  }

  template <class Value>
  BAROCLINE_INLINE void compute_fluxes(const auto& c, const Environment<Value>& cell,
                                       auto& sink) const {
    using Real = exec::ScalarType<Value>;
    using exec::min, exec::sqrt;
    const Value &n = c[nutrient], &p = c[phytoplankton], &z = c[zooplankton], &d = c[detritus];
    const Value max_growth_rate =
        Real(max_growth) * exec::fast_exp(Real(temperature_coefficient) * cell.temperature);
    const Value light_growth_rate = Real(light_slope * par_fraction) * cell.light;
    const Value limitation =
        min(light_growth_rate * invert_or_zero(sqrt(max_growth_rate * max_growth_rate +
                                                    light_growth_rate * light_growth_rate)),
            n * invert_or_zero(Real(half_saturation) + n));
    const Value uptake = max_growth_rate * limitation * p;
    const Value capture_rate = Real(capture) * p * p;
    const Value grazed =
        Real(grazing) * capture_rate * invert_or_zero(Real(grazing) + capture_rate) * z;
    const Value assimilated = Real(assimilation) * grazed;
    sink.add_flux(nutrient, phytoplankton, uptake);
    sink.add_flux(phytoplankton, zooplankton, assimilated);
    sink.add_flux(phytoplankton, detritus,
                  grazed - assimilated + Real(phytoplankton_mortality) * p);
    sink.add_flux(zooplankton, detritus, Real(zooplankton_mortality) * z * z);
    sink.add_flux(zooplankton, nutrient, Real(excretion) * z);
    sink.add_flux(detritus, nutrient, Real(remineralisation) * d);
    sink.set_diagnostic(0, uptake);
    sink.set_diagnostic(1, grazed);
  }
};

} // namespace barocline::ocean
