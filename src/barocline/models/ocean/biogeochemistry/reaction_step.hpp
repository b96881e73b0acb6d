#pragma once
// The parts of a reaction step that do not call the reaction model, for one site of `DownColumns`.

#include <barocline/models/ocean/biogeochemistry/reaction_arguments.hpp>

namespace barocline::ocean {

/// The quantities that pass down a column. Those of the sinking tracers follow.
inline constexpr int depth_carry = 0, light_carry = 1, first_sinking_carry = 2;

/// Calls `visit(index, load(index))` for each index below `count`, with up to `max_size` loads in
/// flight. `load` must accept the indices up to the next multiple of `max_size`.
template <class Site, int max_size, class Load, class Visit>
BAROCLINE_INLINE void visit_in_batches(int count, const Load& load, const Visit& visit) {
  constexpr int size = Site::batches_loads ? max_size : 1;
  BAROCLINE_NO_UNROLL
  for (int first = 0; first < count; first += size) {
    std::array<decltype(load(0)), size> loaded;
    BAROCLINE_UNROLL
    for (int n = 0; n < size; ++n) loaded[n] = load(first + n);
    BAROCLINE_UNROLL
    for (int n = 0; n < size; ++n)
      if (first + n < count) visit(first + n, loaded[n]);
  }
}

/// `static_count` is the number of tracers, or 0 if it is known only at run time.
template <class Real, class Site, int static_count> class ReactionStep {
public:
  using Value = typename Site::Value;

  /// The values of a compiled model's tracers, which the compiler can keep in registers.
  using Registers = std::array<Value, static_count>;

  const Value volume;
  const Real area;
  /// Whether the reaction model reads Heun's predicted state.
  bool is_corrector = false;

  BAROCLINE_INLINE ReactionStep(const ReactionArguments<Real>& arguments, const Site& site)
      : volume(site.load(arguments.volume + site.cell)), area(arguments.area[site.column]),
        arguments_(arguments), layout_(arguments.layout), site_(site),
        values_(&arguments.state.values(site.cell)),
        top_level_(arguments.columns[site.column].top_level) {}

  BAROCLINE_INLINE int get_tracer_count() const {
    return static_count > 0 ? static_count : layout_.tracer_count;
  }
  BAROCLINE_INLINE CellArray<Value> get_rows(int first = 0) const {
    return CellArray<Value>{site_.rows, Site::row_stride}.get_subarray(first);
  }

  BAROCLINE_INLINE Value load_value(int tracer) const {
    return site_.load(get_address(values_, tracer));
  }

  /// The concentration that the reaction model reads.
  BAROCLINE_INLINE Value load_available(int tracer) const {
    using exec::fma;
    Value value = load_value(tracer);
    if (is_corrector)
      value = fma(Value(arguments_.step), get_rows(layout_.first_predictor)[tracer], value);
    return get_positive_part(value);
  }

  /// Sets `available` to those concentrations. Returns whether they differ from the stored ones.
  BAROCLINE_INLINE bool load_tracers(const CellArray<Value>& available) const {
    using exec::any, exec::logical_and, exec::select;
    if (is_corrector) {
      BAROCLINE_NO_UNROLL
      for (int tracer = 0; tracer < get_tracer_count(); ++tracer)
        available[tracer] = load_available(tracer);
      return true;
    }
    Mask<Value> is_unchanged = Value(0) <= Value(1);
    visit_tracers([&](int tracer) BAROCLINE_LAMBDA { return load_value(tracer); },
                  [&](int tracer, const Value& value) BAROCLINE_LAMBDA {
                    available[tracer] = select(Value(0) <= value, value, Value(0));
                    is_unchanged = logical_and(is_unchanged, Value(0) <= value);
                  });
    visit_boundary_fluxes([&](const TracerFlux& flux, bool /*is_surface*/) BAROCLINE_LAMBDA {
      get_rows()[flux.value_row] = available[flux.tracer];
    });
    const TracerFluxes& sinking = arguments_.sinking_tracers;
    visit_in_batches<Site, 4>(
        sinking.count, [&](int index) BAROCLINE_LAMBDA { return available[sinking[index].tracer]; },
        [&](int index, const Value& value)
            BAROCLINE_LAMBDA { get_rows()[sinking[index].value_row] = value; });
    return any(!is_unchanged);
  }

  BAROCLINE_INLINE Value get_thickness() const { return volume * exec::reciprocal(area); }

  /// Follows `load_rows`. Its `light` is that at the surface.
  BAROCLINE_INLINE Environment<Value> make_environment(const Value& depth) const {
    const auto get_forcing = [&](ForcingField field) BAROCLINE_LAMBDA {
      const auto index = static_cast<int>(field);
      return (arguments_.forcing_fields >> index & 1U) != 0 ? get_rows(layout_.first_forcing)[index]
                                                            : Value(0);
    };
    const Value level = site_.position + static_cast<Real>(top_level_);
    const Value light =
        top_level_ == 0 ? get_positive_part(get_forcing(ForcingField::light)) : Value(0);
    return {.temperature = get_forcing(ForcingField::temperature),
            .salinity = get_forcing(ForcingField::salinity),
            .surface_light = light,
            .light = light,
            .wind = get_forcing(ForcingField::wind),
            .ice = get_forcing(ForcingField::ice),
            .depth = depth,
            .thickness = get_thickness(),
            .level = level,
            .time = Value(arguments_.time),
            .dt = Value(arguments_.dt),
            .time_of_day = Value(arguments_.time_of_day),
            .is_surface = level == Value(0),
            .is_bottom = site_.is_bottom,
            .inputs = get_rows(layout_.first_input),
            .auxiliary = get_rows(layout_.first_auxiliary),
            .scratch = get_rows(layout_.first_scratch),
            .fault = arguments_.fault};
  }

  /// Fills the rows of the inputs and the auxiliary fields.
  BAROCLINE_INLINE void load_rows() const {
    const auto& inputs = arguments_.inputs;
    const auto load_records = [&](int index) BAROCLINE_LAMBDA {
      const auto& input = inputs[std::min(index, inputs.count - 1)];
      return std::array{site_.load_field(input.field.first, input.is_2d),
                        site_.load_field(input.field.second, input.is_2d)};
    };
    visit_in_batches<Site, (static_count > 16 ? 9 : 3)>(
        inputs.count, load_records, [&](int index, const auto& records) BAROCLINE_LAMBDA {
          get_rows()[inputs[index].row] = inputs[index].field.interpolate(records[0], records[1]);
        });
    BAROCLINE_NO_UNROLL
    for (int index = 0; index < layout_.count_auxiliary_fields(); ++index)
      get_rows(layout_.first_auxiliary)[index] = get_rows(layout_.first_next_auxiliary)[index] =
          site_.load(&arguments_.auxiliary(site_.cell, index));
  }

  /// Zeroes `rates`, the surface and bottom fluxes, and the speeds.
  BAROCLINE_INLINE void clear_results(const CellArray<Value>& rates) const {
    // The compiler can omit an addition to -0, but not one to +0.
    for_each_tracer([&](int tracer) BAROCLINE_LAMBDA { rates[tracer] = Value(Real(-0.0)); });
    BAROCLINE_NO_UNROLL
    for (int row = get_tracer_count(); row < layout_.first_input; ++row) get_rows()[row] = Value(0);
  }

  /// The concentration of `tracer` after an Euler step with the rate in its row.
  BAROCLINE_INLINE Value predict_value(int tracer, const Value& available) const {
    using exec::fma;
    return fma(Value(arguments_.step), get_rows()[tracer], available);
  }

  /// Copies `rates` to the rows, and `available`, which may be those rows, to `values`. Returns
  /// whether an Euler step would make any tracer negative.
  BAROCLINE_INLINE bool store_rates(const CellArray<Value>& rates,
                                    const CellArray<Value>& available, Registers& values) const {
    using exec::any, exec::fma, exec::logical_and;
    Mask<Value> is_valid = Value(0) == Value(0);
    for_each_tracer([&](int tracer) BAROCLINE_LAMBDA {
      const Value result = fma(Value(arguments_.step), rates[tracer], available[tracer]);
      is_valid = logical_and(is_valid, !(result < Value(0)));
      if constexpr (static_count > 0) values[tracer] = available[tracer];
      get_rows()[tracer] = rates[tracer];
    });
    return any(!is_valid);
  }

  BAROCLINE_INLINE void load_registers(Registers& values) const {
    if constexpr (static_count > 0)
      for_each_tracer([&](int tracer) BAROCLINE_LAMBDA { values[tracer] = load_value(tracer); });
  }

  BAROCLINE_INLINE void store_diagnostics() const {
    const Real weight =
        arguments_.diagnostic_weight * Real(arguments_.mode == ReactionMode::heun ? 0.5 : 1);
    const bool accumulates = arguments_.accumulates_diagnostics || is_corrector;
    BAROCLINE_NO_UNROLL
    for (int index = 0; index < arguments_.diagnostics.count; ++index) {
      const auto [values, location] = arguments_.diagnostics[index];
      const Value value = get_rows(layout_.first_diagnostic)[index] * weight;
      const bool is_surface = location == DiagnosticLocation::surface;
      if (location == DiagnosticLocation::volume)
        site_.store(values + site_.cell,
                    accumulates ? value + site_.load(values + site_.cell) : value);
      else if (is_surface ? site_.has_top : site_.has_bottom)
        values[site_.column] =
            (is_surface ? site_.get_top_lane(value) : site_.get_bottom_lane(value)) +
            (accumulates ? values[site_.column] : 0);
    }
  }

  /// Converts the surface and bottom fluxes to rates, which remove at most what the reactions
  /// leave.
  BAROCLINE_INLINE void convert_boundary_fluxes() const {
    using exec::max, exec::reciprocal, exec::select;
    if (!site_.has_top && !site_.has_bottom) return clear_boundary_fluxes();
    const Value inverse_thickness = reciprocal(get_thickness());
    visit_boundary_fluxes([&](const TracerFlux& flux, bool is_surface) BAROCLINE_LAMBDA {
      Value rate = get_rows()[flux.row] * inverse_thickness;
      if (arguments_.mode != ReactionMode::increments) {
        Value remainder = predict_value(flux.tracer, is_corrector ? load_available(flux.tracer)
                                                                  : get_rows()[flux.value_row]);
        if (const int row = layout_.surface_rows[flux.tracer];
            !is_surface && row != RowLayout::no_row)
          remainder = remainder + get_rows()[row] * arguments_.step;
        rate = max(-get_positive_part(remainder) * exec::reciprocal(arguments_.step), rate);
      }
      const bool is_open = !is_surface || top_level_ == 0;
      get_rows()[flux.row] =
          select(is_surface ? site_.is_top : site_.is_bottom, is_open ? rate : Value(0), Value(0));
    });
  }

  /// Keeps the rates of Heun's first stage.
  BAROCLINE_INLINE void start_corrector() {
    const CellArray<Value> predictor = get_rows(layout_.first_predictor);
    for (int row = 0; row < layout_.first_speed; ++row) predictor[row] = get_rows()[row];
    add_boundary_rates(predictor, 1);
    BAROCLINE_NO_UNROLL
    for (int index = 0; index < layout_.count_auxiliary_fields(); ++index)
      get_rows(layout_.first_auxiliary)[index] = get_rows(layout_.first_next_auxiliary)[index];
    is_corrector = true;
  }

  /// Adds the final rates to the budgets, and those of the boundary fluxes to their tracers.
  BAROCLINE_INLINE void complete_rates() const {
    const CellArray<Value> rows = get_rows();
    if (is_corrector) {
      const CellArray<Value> predictor = get_rows(layout_.first_predictor);
      add_boundary_rates(predictor, -1);
      for (int row = 0; row < layout_.first_speed; ++row)
        rows[row] = (rows[row] + predictor[row]) * Real(0.5);
    }
    add_to_budgets(volume * arguments_.step);
    add_boundary_rates(rows, 1);
  }

  /// `values` are the stored concentrations.
  BAROCLINE_INLINE void store_state(const Registers& values) const {
    if (!site_.has_cells()) return;
    store_tracers(values);
    BAROCLINE_NO_UNROLL
    for (int index = 0; index < layout_.count_auxiliary_fields(); ++index)
      site_.store(&arguments_.auxiliary(site_.cell, index),
                  get_rows(layout_.first_next_auxiliary)[index]);
  }

private:
  /// The indices are constants if their count is.
  template <class Visit> BAROCLINE_INLINE void for_each_tracer(const Visit& visit) const {
    [&]<int... tracer>(std::integer_sequence<int, tracer...>)
        BAROCLINE_LAMBDA { (visit(tracer), ...); }(std::make_integer_sequence<int, static_count>{});
    for (int tracer = static_count; tracer < get_tracer_count(); ++tracer) visit(tracer);
  }

  template <class Load, class Visit>
  BAROCLINE_INLINE void visit_tracers(const Load& load, const Visit& visit) const {
    if constexpr (static_count > 0 && Site::batches_loads) {
      std::array<decltype(load(0)), static_count> loaded;
      for_each_tracer([&](int tracer) BAROCLINE_LAMBDA { loaded[tracer] = load(tracer); });
      for_each_tracer([&](int tracer) BAROCLINE_LAMBDA { visit(tracer, loaded[tracer]); });
    } else {
      visit_in_batches<Site, 4>(get_tracer_count(), load, visit);
    }
  }

  /// Calls `visit(flux, is_surface)` for the surface fluxes, and then for the bottom fluxes.
  template <class Visit> BAROCLINE_INLINE void visit_boundary_fluxes(const Visit& visit) const {
    const int surface_count = arguments_.surface_fluxes.count;
    BAROCLINE_NO_UNROLL
    for (int index = 0; index < surface_count + arguments_.bottom_fluxes.count; ++index)
      visit(index < surface_count ? arguments_.surface_fluxes[index]
                                  : arguments_.bottom_fluxes[index - surface_count],
            index < surface_count);
  }

  /// `chunk` is the address of the site's first tracer. An offset in bytes saves GPU instructions.
  BAROCLINE_INLINE Real* get_address(Real* chunk, int tracer) const {
    return reinterpret_cast<Real*>(reinterpret_cast<char*>(chunk) +
                                   arguments_.state_offsets[tracer]);
  }

  BAROCLINE_INLINE void clear_boundary_fluxes() const {
    BAROCLINE_NO_UNROLL
    for (int row = get_tracer_count(); row < layout_.first_speed; ++row) get_rows()[row] = Value(0);
  }

  BAROCLINE_INLINE void add_boundary_rates(const CellArray<Value>& rows, Real sign) const {
    visit_boundary_fluxes([&](const TracerFlux& flux, bool /*is_surface*/) BAROCLINE_LAMBDA {
      rows[flux.tracer] = rows[flux.tracer] + rows[flux.row] * sign;
    });
  }

  /// `weight` converts a rate to a change of content.
  BAROCLINE_INLINE void add_to_budgets(const Value& weight) const {
    site_.add_column_sums(weight, [&](int tracer, int column) BAROCLINE_LAMBDA {
      return arguments_.get_budget_term(arguments_.budget_rows[tracer], column);
    });
    visit_boundary_fluxes([&](const TracerFlux& flux, bool is_surface) BAROCLINE_LAMBDA {
      const Value content = get_rows()[flux.row] * weight;
      if (is_surface ? site_.has_top : site_.has_bottom)
        site_.accumulate(arguments_.get_budget_term(flux.budget_row, site_.column),
                         is_surface ? site_.get_top_lane(content) : site_.get_bottom_lane(content));
    });
  }

  BAROCLINE_INLINE void store_tracers(const Registers& values) const {
    using exec::fma, exec::logical_and, exec::select;
    const Value step(arguments_.step);
    if (arguments_.mode == ReactionMode::increments) {
      BAROCLINE_NO_UNROLL
      for (int tracer = 0; tracer < get_tracer_count(); ++tracer)
        site_.store(&arguments_.increments(site_.cell, tracer), get_rows()[tracer] * step);
      return;
    }
    Real* residuals = is_compensated<Real> ? &arguments_.state.residuals(site_.cell) : nullptr;
    const auto load_state = [&](int tracer) BAROCLINE_LAMBDA {
      return std::array{static_count > 0 ? values[tracer] : load_value(tracer),
                        is_compensated<Real> ? site_.load(get_address(residuals, tracer))
                                             : Value(0)};
    };
    visit_tracers(load_state, [&](int tracer, const auto& state) BAROCLINE_LAMBDA {
      const Value& value = state[0];
      const Value increment = fma(step, get_rows()[tracer], state[1]);
      const Value sum = is_compensated<Real> ? value + increment : predict_value(tracer, value);
      // After the limiter, only a rounding error can make an exhausted tracer negative.
      const auto is_exhausted = logical_and(sum < Value(0), Value(0) <= value);
      if constexpr (is_compensated<Real>)
        site_.store(get_address(residuals, tracer),
                    select(is_exhausted, Value(0), increment - (sum - value)));
      site_.store(get_address(values_, tracer), select(is_exhausted, Value(0), sum));
    });
  }

  const ReactionArguments<Real>& arguments_;
  const RowLayout& layout_;
  const Site& site_;
  Real* values_;
  int top_level_;
};

} // namespace barocline::ocean
