#pragma once

#include <barocline/exec/schedules/down_columns/contract.hpp>
#include <barocline/models/ocean/biogeochemistry/flux_sink.hpp>
#include <barocline/models/ocean/biogeochemistry/variable_sinking.hpp>

namespace barocline::ocean {

/// Advances the reactions, surface and bottom fluxes and sinking of a reaction model by one step,
/// in one pass over the tracers. A program compiles it for float and double with BAROCLINE_KERNEL.
template <class Model, class R> struct React {
  using Real = R;
  using Schedule = exec::DownColumns;
  using Result = void;
  /// 0 if it is known only at run time.
  static constexpr int static_tracer_count = [] {
    if constexpr (requires { Model::tracer_count; }) return int{Model::tracer_count};
    else return 0;
  }();
  static_assert(static_tracer_count <= max_reactive_tracer_count);
  static constexpr bool is_static = static_tracer_count > 0;
  template <class Site> using Step = ReactionStep<Real, Site, static_tracer_count>;

  ReactionArguments<Real> arguments;
  Model model;

  BAROCLINE_INLINE const exec::RaggedColumns& get_columns() const { return arguments.ragged_grid; }
  BAROCLINE_INLINE exec::ColumnWorkspace get_workspace() const {
    const RowLayout& layout = arguments.layout;
    return {layout.row_count + (is_static ? 0 : layout.tracer_count),
            first_sinking_carry + arguments.sinking_tracers.count, layout.tracer_count};
  }

  template <class Site> BAROCLINE_INLINE void operator()(const Site& site) const {
    using Value = typename Site::Value;
    Step<Site> step(arguments, site);
    step.load_rows();
    const Value thickness = step.get_thickness();
    const Value depth = site.sum_above(thickness, depth_carry) + thickness * Real(0.5);
    // A compiled model sums its rates in registers, so their rows can hold its tracers until then.
    const CellArray<Value> tracers = step.get_rows(is_static ? 0 : arguments.layout.row_count);
    [[maybe_unused]] Value transmission(1);
    typename Step<Site>::Registers values;
    const int stage_count = arguments.mode == ReactionMode::heun ? 2 : 1;
    BAROCLINE_NO_UNROLL
    for (int stage = 0; stage < stage_count; ++stage) {
      if (stage > 0) step.start_corrector();
      Environment<Value> environment = step.make_environment(depth);
      const bool is_modified = step.load_tracers(tracers);
      if constexpr (requires { model.compute_attenuation(tracers, environment); }) {
        if (stage == 0) transmission = compute_transmission(site, tracers, environment);
        environment.light = environment.surface_light * transmission;
      }
      typename Step<Site>::Registers registers;
      const CellArray<Value> rates =
          is_static ? CellArray<Value>{registers.data(), 1} : step.get_rows();
      step.clear_results(rates);
      FluxSink<Value> sink{arguments.layout, rates, step.get_rows()};
      model.compute_fluxes(tracers, environment, sink);
      const bool needs_limiter = step.store_rates(rates, tracers, values);
      step.store_diagnostics();
      if (arguments.mode == ReactionMode::diagnostics) return;
      if (arguments.mode != ReactionMode::increments && needs_limiter) {
        limit_fluxes<Site>(site, step.is_corrector, depth, environment.light);
        step.load_registers(values); // so that the call need not preserve them
      } else if (is_modified) {
        step.load_registers(values);
      }
      step.convert_boundary_fluxes();
    }
    step.complete_rates();
    add_sinking_rates(arguments, site, step);
    step.store_state(values);
  }

  /// Returns the fraction of the surface light that reaches the cell centre.
  template <class Site, class Value>
  BAROCLINE_INLINE Value compute_transmission(const Site& site, const CellArray<Value>& tracers,
                                              const Environment<Value>& environment) const {
    if (arguments.reuses_transmission) return site.load(arguments.transmission + site.cell);
    const Value optical_thickness =
        get_positive_part(model.compute_attenuation(tracers, environment)) * environment.thickness;
    const Value transmission = exec::fast_exp(-site.sum_above(optical_thickness, light_carry) -
                                              optical_thickness * Real(0.5));
    if (arguments.transmission != nullptr)
      site.store(arguments.transmission + site.cell, transmission);
    return transmission;
  }

  /// Recomputes the rates. If a tracer would become negative, its losses are scaled so that they
  /// remove at most its content. That reduces the gains of others, so the test is repeated. The
  /// arguments are copies, so that the caller can keep its own in registers.
  template <class Site, class Value = typename Site::Value>
  BAROCLINE_NO_INLINE void limit_fluxes(const Site site, bool is_corrector, const Value depth,
                                        const Value light) const {
    using exec::any, exec::logical_and, exec::select;
    constexpr int capacity = is_static ? static_tracer_count : max_reactive_tracer_count;
    constexpr Real infinity = std::numeric_limits<Real>::infinity();
    Step<Site> step(arguments, site);
    step.is_corrector = is_corrector;
    Environment<Value> environment = step.make_environment(depth);
    environment.light = light;
    const CellArray<Value> rates = step.get_rows();
    const int count = step.get_tracer_count();
    std::array<Value, static_tracer_count> values;
    const CellArray<Value> tracers =
        is_static ? CellArray<Value>{values.data(), 1} : step.get_rows(arguments.layout.row_count);

    // Until the losses are known, `limits` has the unlimited result of the step.
    std::array<Value, capacity> factors, limits;
    BAROCLINE_NO_UNROLL
    for (int tracer = 0; tracer < count; ++tracer) {
      factors[tracer] = Value(1);
      tracers[tracer] = step.load_available(tracer);
      limits[tracer] = step.predict_value(tracer, tracers[tracer]);
    }
    BAROCLINE_NO_UNROLL
    for (bool sums_losses = true, has_changed = true; has_changed; sums_losses = false) {
      for (int tracer = 0; tracer < count; ++tracer) rates[tracer] = Value(0);
      LimitedFluxSink<Value> sink{rates, factors.data(), Value(sums_losses ? 0 : infinity)};
      model.compute_fluxes(tracers, environment, sink);
      has_changed = sums_losses;
      BAROCLINE_NO_UNROLL
      for (int tracer = 0; tracer < count; ++tracer) {
        const Value available = tracers[tracer];
        Value result = step.predict_value(tracer, available);
        if (sums_losses) {
          const Value limit =
              select(result < Value(0), available / (rates[tracer] * -arguments.step), Value(1));
          result = limits[tracer];
          limits[tracer] = limit;
        }
        const auto is_reduced = logical_and(result < Value(0), limits[tracer] < factors[tracer]);
        factors[tracer] = select(is_reduced, limits[tracer], factors[tracer]);
        has_changed |= any(is_reduced);
      }
    }
  }
};

} // namespace barocline::ocean
