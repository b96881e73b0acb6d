#pragma once
// A thin cell whose outflow in one step would exceed its volume borrows water from the cell above
// or below it before the sweeps, and returns the same volume after them. Both transfers are upwind
// fluxes within a column, so they are conservative and monotone, and need no communication.

#include <barocline/exec/schedules/over_items/contract.hpp>
#include <barocline/models/ocean/tracer_state.hpp>

namespace barocline::ocean {

struct VolumeLoan {
  int cell, donor_cell;
  double outflow;     ///< upper bound for the thin cell, by advection and diffusion, in m3/s
  double cell_volume; ///< lower bound for the thin cell, in m3
  double max_volume;  ///< the loan that gives both cells the same Courant number, in m3
};

template <class Real> struct TransferLoans {
  using Schedule = exec::OverItems;
  using Result = void;

  std::int64_t count;
  const VolumeLoan* loans;
  double outflow_time; ///< the time step divided by the target Courant number, in s
  TracerState<Real> state;
  int tracer_count;
  Real* old_volume;       ///< includes the loans during the sweeps
  Real* saved_volumes;    ///< of both cells of each loan, before it
  const Real* new_volume; ///< null to lend, and else to return; it may equal `old_volume`

  BAROCLINE_INLINE void operator()(std::int64_t item) const {
    const VolumeLoan loan = loans[item];
    const auto amount = static_cast<Real>(
        exec::min(loan.max_volume, loan.outflow * outflow_time - loan.cell_volume));
    if (amount <= 0) return;
    Real* const saved = saved_volumes + 2 * item;
    if (new_volume == nullptr) {
      saved[0] = old_volume[loan.cell];
      saved[1] = old_volume[loan.donor_cell];
      old_volume[loan.cell] += amount;
      old_volume[loan.donor_cell] -= amount;
      mix_cells(loan.donor_cell, loan.cell, double{amount} / old_volume[loan.cell]);
    } else {
      old_volume[loan.cell] = saved[0];
      old_volume[loan.donor_cell] = saved[1];
      mix_cells(loan.cell, loan.donor_cell, double{amount} / new_volume[loan.donor_cell]);
    }
  }

  /// The water from `source` makes up `fraction` of the volume of `destination`.
  BAROCLINE_INLINE void mix_cells(int source, int destination, double fraction) const {
    for (int tracer = 0; tracer < tracer_count; ++tracer) {
      const double value = state.load(destination, tracer);
      state.store(destination, tracer, value + fraction * (state.load(source, tracer) - value));
    }
  }
};

} // namespace barocline::ocean
