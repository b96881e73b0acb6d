#pragma once
// Upwind sinking at the speeds that a reaction model has set. At a Courant number C > 1 a cell
// loses its whole content, and the fraction 1 - 1/C of its inflow, so the scheme is positive and
// keeps the mean speed at any C.

#include <barocline/models/ocean/biogeochemistry/reaction_step.hpp>

namespace barocline::ocean {

/// With `is_stable`, the coupling must be `limited`, and no Courant number may exceed 1.
template <bool is_stable, class Real, class Site, class Step>
BAROCLINE_INLINE void sink_tracers(const ReactionArguments<Real>& arguments, const Site& site,
                                   const Step& step) {
  using Value = typename Site::Value;
  const CellArray<Value> rows = step.get_rows();
  const Value volume = step.volume;
  using exec::fma, exec::min, exec::reciprocal, exec::select;
  const TracerFluxes& fluxes = arguments.sinking_tracers;
  const bool is_limited = is_stable || arguments.mode != ReactionMode::increments;
  const Value rate_per_content = reciprocal(volume * arguments.step);
  BAROCLINE_NO_UNROLL
  for (int index = 0; index < fluxes.count; ++index) {
    const TracerFlux flux = fluxes[index];
    const int carry = first_sinking_carry + index;
    Value swept = rows[flux.row];
    if (flux.budget_row < 0) swept = select(site.is_bottom, Value(0), swept);
    const Value own_outflow =
        is_limited ? (is_stable ? swept : min(swept, volume)) *
                         get_positive_part(step.predict_value(flux.tracer, rows[flux.value_row]))
                   : swept * step.load_value(flux.tracer);
    Value outflow = own_outflow;
    Value inflow = site.shift_down(outflow, carry);
    if (!is_stable && is_limited) {
      const Value passed = select(swept > volume, (swept - volume) * reciprocal(swept), Value(0));
      // Each iteration completes the recurrence in at least one more cell.
      BAROCLINE_NO_UNROLL
      for (int iteration = 0; iteration < Site::width; ++iteration) {
        const Value previous = outflow;
        outflow = fma(passed, inflow, own_outflow);
        if (!site.is_any_set(outflow > previous)) break;
        inflow = site.shift_down(outflow, carry);
      }
    }
    site.set_carry(outflow, carry);
    rows[flux.tracer] = fma(inflow - outflow, rate_per_content, rows[flux.tracer]);
    if (site.has_bottom && flux.budget_row >= 0)
      site.accumulate(arguments.get_budget_term(flux.budget_row, site.column),
                      -site.get_bottom_lane(outflow));
  }
}

/// Adds the sinking of the tracers to their rates in `step`, a `ReactionStep`.
template <class Real, class Site, class Step>
BAROCLINE_INLINE void add_sinking_rates(const ReactionArguments<Real>& arguments, const Site& site,
                                        const Step& step) {
  using exec::max;
  if (arguments.sinking_tracers.count == 0) return;
  using Value = typename Site::Value;
  const CellArray<Value> rows = step.get_rows();
  const Value volume = step.volume;
  // The speeds become the volumes that pass through the lower face.
  Value max_swept(0);
  BAROCLINE_NO_UNROLL
  for (int row = arguments.layout.first_speed; row < arguments.layout.first_input; ++row) {
    rows[row] = rows[row] * (step.area * arguments.step);
    max_swept = max(rows[row], max_swept);
  }
  if (arguments.mode != ReactionMode::increments && !site.is_any_set(max_swept > volume))
    sink_tracers<true>(arguments, site, step);
  else sink_tracers<false>(arguments, site, step);
}

} // namespace barocline::ocean
