#pragma once
// The kernels that only `Coupling::ogstm` uses.

#include <barocline/models/ocean/biogeochemistry/reaction_model.hpp>
#include <barocline/models/ocean/sources/source_kernels.hpp>

namespace barocline::ocean {

template <class Real> struct AddIncrements {
  using Schedule = exec::InTeams;
  using Result = void;

  std::int64_t count;
  const exec::IndexRange* columns;
  Tracers<Real> increments;
  TracerState<Real> state;
  std::array<int, max_reactive_tracer_count> state_indices{}; ///< of each increment

  template <class Team = exec::SerialTeam>
  BAROCLINE_INLINE void operator()(std::int64_t column, const Team& team = {}) const {
    const exec::IndexRange cells = columns[column];
    for (int cell = cells.first + team.member; cell < cells.first + cells.count; cell += Team::size)
      for (int tracer = 0; tracer < increments.count; ++tracer)
        state.store(cell, state_indices[tracer],
                    state.load(cell, state_indices[tracer]) + increments(cell, tracer));
  }
};

/// A source term that replaces values <= 0 by `floor_value`.
template <class R> struct ApplyFloor {
  using Real = R;

  double floor_value;

  BAROCLINE_INLINE void operator()(SegmentAccessor<Real>& column) const {
    for (int n = column.first; n < column.segment.level_count; n += column.stride)
      if (column.get_value(n) <= 0) column.update_value(n, floor_value);
  }
};

} // namespace barocline::ocean
