#pragma once
// The sinks that a reaction model writes to. reaction_model.hpp describes their members.

#include <barocline/exec/no_inline.hpp>
#include <barocline/models/ocean/biogeochemistry/reaction_arguments.hpp>

namespace barocline::ocean {

/// Sums the net rate of each tracer, and stores all other results in their rows.
template <class Value> struct FluxSink {
  const RowLayout& layout;
  CellArray<Value> rates, rows;

  BAROCLINE_INLINE void add_flux(int from, int to, const Value& rate) const {
    if (from != external) rates[from] = rates[from] - rate;
    if (to != external) rates[to] = rates[to] + rate;
  }

  template <class Terms>
  BAROCLINE_INLINE void add_reaction(const Value& rate, const Terms& terms) const {
    using exec::fma;
    for (int index = 0; index < static_cast<int>(terms.size()); ++index) {
      const Term<Value>& term = terms[index];
      rates[term.tracer] = fma(term.coefficient, rate, rates[term.tracer]);
    }
  }

  BAROCLINE_INLINE void add_surface_flux(int tracer, const Value& flux) const {
    add_boundary_flux(tracer, layout.surface_rows[tracer], flux);
  }
  BAROCLINE_INLINE void add_bottom_flux(int tracer, const Value& flux) const {
    add_boundary_flux(tracer, layout.bottom_rows[tracer], flux);
  }
  BAROCLINE_INLINE void set_sinking_speed(int group, const Value& speed) const {
    rows[layout.first_speed + group] = get_positive_part(speed);
  }
  BAROCLINE_INLINE void set_auxiliary(int index, const Value& value) const {
    rows[layout.first_next_auxiliary + index] = value;
  }
  BAROCLINE_INLINE bool is_requested(int index) const {
    return layout.diagnostic_rows[index] != layout.unused_row;
  }
  BAROCLINE_INLINE void set_diagnostic(int index, const Value& value) const {
    rows[layout.diagnostic_rows[index]] = value;
  }

private:
  /// A flux that the `TracerSpec` does not declare makes the tracer NaN, which stops the run.
  BAROCLINE_INLINE void add_boundary_flux(int tracer, int row, const Value& flux) const {
    constexpr auto nan = std::numeric_limits<exec::ScalarType<Value>>::quiet_NaN();
    if (row == RowLayout::no_row) rates[tracer] = Value(nan);
    else rows[row] = rows[row] + flux;
  }
};

/// Sums the net rates again, with each flux multiplied by the smallest factor of its donors. With
/// factors of 1 the sums are bitwise identical to those of `FluxSink`. It is rarely used, so it
/// is not inlined, which shortens the compilation.
template <class Value> struct LimitedFluxSink {
  CellArray<Value> rates;
  const Value* factors; ///< by tracer
  Value max_gain;       ///< infinity, or 0 to sum only the losses

  BAROCLINE_NO_INLINE void add_flux(int from, int to, const Value rate) const {
    using exec::select;
    const Value limited = rate * select(rate > Value(0), get_factor(from), get_factor(to));
    if (from != external) add_product(from, Value(-1), limited);
    if (to != external) add_product(to, Value(1), limited);
  }

  template <class Terms>
  BAROCLINE_NO_INLINE void add_reaction(const Value rate, const Terms terms) const {
    using exec::min, exec::select;
    const auto count = static_cast<int>(terms.size());
    Value factor(1);
    for (int index = 0; index < count; ++index) {
      const Term<Value>& term = terms[index];
      factor =
          select(term.coefficient * rate < Value(0), min(factor, factors[term.tracer]), factor);
    }
    for (int index = 0; index < count; ++index) {
      const Term<Value>& term = terms[index];
      add_product(term.tracer, term.coefficient, rate * factor);
    }
  }

  BAROCLINE_INLINE static void add_surface_flux(int /*tracer*/, const Value& /*flux*/) {}
  BAROCLINE_INLINE static void add_bottom_flux(int /*tracer*/, const Value& /*flux*/) {}
  BAROCLINE_INLINE static void set_sinking_speed(int /*group*/, const Value& /*speed*/) {}
  BAROCLINE_INLINE static void set_auxiliary(int /*index*/, const Value& /*value*/) {}
  BAROCLINE_INLINE static bool is_requested(int /*index*/) { return false; }
  BAROCLINE_INLINE static void set_diagnostic(int /*index*/, const Value& /*value*/) {}

private:
  BAROCLINE_INLINE Value get_factor(int tracer) const {
    return tracer == external ? Value(1) : factors[tracer];
  }
  BAROCLINE_INLINE void add_product(int tracer, const Value& coefficient, const Value& rate) const {
    using exec::fma, exec::select;
    rates[tracer] =
        fma(coefficient, select(coefficient * rate > max_gain, Value(0), rate), rates[tracer]);
  }
};

} // namespace barocline::ocean
