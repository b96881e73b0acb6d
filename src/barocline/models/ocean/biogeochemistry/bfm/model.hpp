#pragma once
// The pelagic Biogeochemical Flux Model (BFM) with 51 tracers, as a reaction model. It is written
// from the equations; docs/models/bfm.md summarises them. Rates are per day.

#include <barocline/models/ocean/biogeochemistry/bfm/bacteria.hpp>
#include <barocline/models/ocean/biogeochemistry/bfm/carbonate_system.hpp>
#include <barocline/models/ocean/biogeochemistry/bfm/chemistry.hpp>
#include <barocline/models/ocean/biogeochemistry/bfm/density.hpp>
#include <barocline/models/ocean/biogeochemistry/bfm/light.hpp>
#include <barocline/models/ocean/biogeochemistry/bfm/phytoplankton.hpp>
#include <barocline/models/ocean/biogeochemistry/bfm/zooplankton.hpp>

namespace barocline::ocean::bfm {

/// The index of the pH among the auxiliary fields.
inline constexpr int stored_ph = 0;

/// The indices of `Environment::inputs` in a run.
struct RunInput {
  static constexpr int extinction = 0, air_co2 = 1, mask = 2, surface_factor = 3;
};

/// Adds the fluxes of all living groups. Returns the anaerobic respiration of the bacteria.
template <class Cell> BAROCLINE_INLINE typename Cell::Value add_food_web_fluxes(Cell& cell) {
  using Value = typename Cell::Value;
  Zooplankton<Cell> zooplankton(cell);
  // Each prey is grazed directly after its own processes, so that few values are live at a time.
  repeat_unrolled<phytoplankton_count>([&](auto constant) BAROCLINE_LAMBDA {
    constexpr int index = decltype(constant)::value;
    Phytoplankton<index, Cell> phytoplankton(cell);
    phytoplankton.add_fluxes();
    const auto loss =
        zooplankton.template graze<first_phytoplankton_group + index>(phytoplankton.get_biomass());
    phytoplankton.add_grazing_loss(loss.carbon);
    cell.calcification =
        fma(phytoplankton.get_calcite_ratio(), loss.undissolved_carbon, cell.calcification);
  });
  Bacteria<Cell> bacteria(cell);
  const Value anaerobic_respiration = bacteria.add_fluxes();
  zooplankton.template graze<bacteria_group>(bacteria.get_biomass());
  zooplankton.add_fluxes();
  return anaerobic_respiration;
}

/// Sets the diagnostics that belong to no single process.
template <class Cell> BAROCLINE_INLINE void set_summary_diagnostics(Cell& cell) {
  auto& sink = cell.sink;
  const auto& conditions = cell.conditions;
  typename Cell::Value chlorophyll(0);
  repeat_unrolled<phytoplankton_count>([&](auto index) BAROCLINE_LAMBDA {
    chlorophyll = chlorophyll + cell.tracers[get_carbon_tracer(first_phytoplankton_group + index) +
                                             Constituent::chlorophyll];
  });
  sink.set_diagnostic(diagnostic::chlorophyll, chlorophyll);
  sink.set_diagnostic(diagnostic::gross_production, cell.gross_production);
  sink.set_diagnostic(diagnostic::phytoplankton_respiration, cell.phytoplankton_respiration);
  sink.set_diagnostic(diagnostic::temperature, conditions.temperature);
  sink.set_diagnostic(diagnostic::salinity, conditions.salinity);
  sink.set_diagnostic(diagnostic::density, conditions.density);
  sink.set_diagnostic(diagnostic::par, conditions.par);
  sink.set_diagnostic(diagnostic::pressure, conditions.depth);
  sink.set_diagnostic(diagnostic::thickness, conditions.thickness);
  sink.set_diagnostic(diagnostic::wind, conditions.wind);
  sink.set_diagnostic(diagnostic::ice, conditions.ice);
}

/// Passes all fluxes, sinking speeds and diagnostics of a cell to `sink`.
template <bool has_preset_switches = false, class Value, class Tracers, class Sink>
BAROCLINE_INLINE void add_cell_fluxes(const Parameters<ScalarType<Value>>& parameters,
                                      const Tracers& tracers, const Conditions<Value>& conditions,
                                      Sink& sink) {
  using Real = ScalarType<Value>;
  Cell<has_preset_switches, Value, Tracers, Sink> cell{parameters, tracers, conditions, sink};
  sink.set_auxiliary(stored_ph, add_carbonate_fluxes(cell));
  add_oxygen_exchange(cell);
  add_redox_reactions(cell, add_food_web_fluxes(cell));
  add_silica_dissolution(cell);
  add_semirefractory_decay(cell);
  sink.add_flux(tracer::oxygen, external, cell.oxygen_demand);
  cell.add_flux_with_alkalinity(tracer::inorganic_carbon, tracer::calcite, cell.calcification,
                                Real(-alkalinity_per_calcite));
  set_particle_sinking(cell);
  set_summary_diagnostics(cell);
}

/// Whether the kernel with preset switches provides a diagnostic. It has OGSTM's default output.
BAROCLINE_INLINE constexpr bool is_preset_diagnostic(int index) {
  return index <= diagnostic::co2_flux ||
         (index >= diagnostic::exudation && index < diagnostic::exudation + phytoplankton_count);
}

/// Omits the other diagnostics.
template <class Sink> struct PresetSink : Sink {
  template <class Value> BAROCLINE_INLINE void set_diagnostic(int index, const Value& value) const {
    if (is_preset_diagnostic(index)) Sink::set_diagnostic(index, value);
  }
};

/// BFM in a run, where the conditions of each cell follow from the forcing.
template <class Real, bool has_preset_switches = false> struct Model {
  static constexpr int tracer_count = tracer::count;

  Parameters<Real> parameters;

  template <class Value, class Tracers, class Sink>
  BAROCLINE_INLINE void compute_fluxes(const Tracers& tracers,
                                       const Environment<Value>& environment, Sink& sink) const {
    std::conditional_t<has_preset_switches, PresetSink<Sink>, Sink> selected_sink{sink};
    add_cell_fluxes<has_preset_switches>(parameters, tracers, compute_conditions(environment),
                                         selected_sink);
  }

  template <class Value>
  BAROCLINE_INLINE Conditions<Value>
  compute_conditions(const Environment<Value>& environment) const {
    const auto& inputs = environment.inputs;
    const Value salinity = get_positive_part(environment.salinity);
    const Value surface_factor = inputs[RunInput::surface_factor];
    // An explicit step of gas exchange overshoots the saturation if k dt exceeds the thickness.
    const Value max_transfer_velocity = parameters.has_corrections != 0
                                            ? environment.thickness *
                                                  reciprocal(max(environment.dt, Value(1))) *
                                                  Real(seconds_per_day)
                                            : Value(std::numeric_limits<Real>::max());
    return {.temperature = environment.temperature,
            .salinity = salinity,
            .density = compute_density(environment.temperature, salinity, environment.depth),
            .par = compute_par(parameters.light, surface_factor * environment.surface_light,
                               inputs[RunInput::extinction], environment.depth,
                               environment.time_of_day),
            .depth = environment.depth,
            .thickness = environment.thickness,
            .depth_factor = compute_depth_factor(environment.depth,
                                                 parameters.chemistry.semirefractory_decay_depth),
            .wind = surface_factor * environment.wind,
            .ice = environment.ice,
            .air_co2 = inputs[RunInput::air_co2],
            .ph_guess = environment.auxiliary[stored_ph],
            .activity = select(inputs[RunInput::mask] > Value(0), Value(1), Value(0)),
            .bottom_flux = select(environment.level < Value(parameters.sinking.first_closed_level),
                                  Value(parameters.sinking.bottom_flux), Value(0)),
            .max_transfer_velocity = max_transfer_velocity,
            .is_surface = environment.is_surface,
            .is_bottom = environment.is_bottom};
  }
};

} // namespace barocline::ocean::bfm
