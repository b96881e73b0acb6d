#pragma once
// An ecosystem that uses each part of the flux interface. All its rates are per day, and 0 by
// default.

#include <barocline/models/ocean/biogeochemistry/react.hpp>

namespace barocline::test {

struct Reactor {
  static constexpr const char* name = "reactor";
  enum Tracer : std::uint8_t { fuel, vapour, oxygen, left, right, particle };
  enum Diagnostic : std::uint8_t { centre_depth, call_count, gas_flux, bottom_depth };

  double evaporation = 0, oxidation = 0, exchange = 0, piston_velocity = 0, bottom_demand = 0;
  double speed = 0, speed_gradient = 0;

  static ocean::EcosystemSpec describe() {
    using ocean::DiagnosticLocation;
    return {.tracers = {{.name = "fuel", .initial = "1", .elements = {{"carbon", 1}}},
                        {.name = "vapour", .elements = {{"carbon", 1}}},
                        {.name = "oxygen", .has_surface_flux = true, .has_bottom_flux = true},
                        {.name = "left", .initial = "1"},
                        {.name = "right", .initial = "3"},
                        {.name = "particle", .elements = {{"carbon", 2}}, .sinking_group = 0}},
            .auxiliary_fields = {{"counter", 100}},
            .diagnostics = {{"centre_depth"},
                            {"call_count"},
                            {.name = "gas_flux", .location = DiagnosticLocation::surface},
                            {.name = "bottom_depth", .location = DiagnosticLocation::bottom}},
            .time_unit = ocean::seconds_per_day};
  }

  static std::array<ocean::Parameter<Reactor>, 7> parameters() {
    return {{{"evaporation", &Reactor::evaporation, "1/d", "Constant flux from fuel to vapour."},
             {"oxidation", &Reactor::oxidation, "1/d", "Rate of 2 vapour + 3 oxygen -> particle."},
             {"exchange", &Reactor::exchange, "1/d", "Exchange rate of left and right."},
             {"piston_velocity", &Reactor::piston_velocity, "m/d", "Relaxes oxygen to 5."},
             {"bottom_demand", &Reactor::bottom_demand, "m/d", "Constant loss of oxygen."},
             {"speed", &Reactor::speed, "m/d", "Sinking speed at the surface."},
             {"speed_gradient", &Reactor::speed_gradient, "1/d", "Its increase with depth."}}};
  }

  template <class Value>
  BAROCLINE_INLINE void compute_fluxes(const auto& c, const ocean::Environment<Value>& cell,
                                       auto& sink) const {
    sink.add_flux(fuel, vapour, Value(evaporation));
    sink.add_reaction(Value(oxidation) * c[vapour],
                      std::array<ocean::Term<Value>, 3>{
                          {{vapour, Value(-2)}, {oxygen, Value(-3)}, {particle, Value(1)}}});
    sink.add_flux(left, right, Value(exchange) * (c[left] - c[right]));
    const Value uptake = Value(piston_velocity) * (Value(5) - c[oxygen]);
    const Value lower_face = cell.depth + Value(0.5) * cell.thickness;
    sink.add_surface_flux(oxygen, uptake);
    sink.add_bottom_flux(oxygen, Value(-bottom_demand));
    sink.set_sinking_speed(0, Value(speed) + Value(speed_gradient) * lower_face);
    sink.set_auxiliary(0, cell.auxiliary[0] + Value(1));
    sink.set_diagnostic(centre_depth, cell.depth);
    sink.set_diagnostic(call_count, cell.auxiliary[0]);
    sink.set_diagnostic(gas_flux, uptake);
    sink.set_diagnostic(bottom_depth, lower_face);
  }
};

} // namespace barocline::test
