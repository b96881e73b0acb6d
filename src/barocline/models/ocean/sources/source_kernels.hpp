#pragma once
// Source terms that act on one tracer in one column. Each one accumulates its change of tracer
// content for the budget.

#include <barocline/exec/schedules/in_teams/contract.hpp>
#include <barocline/exec/schedules/over_items/contract.hpp>
#include <barocline/models/ocean/mesh/column_segment.hpp>
#include <barocline/models/ocean/tracer_state.hpp>

namespace barocline::ocean {

/// Accesses one tracer in a column segment. A thread processes every `stride`-th cell.
template <class Real> struct SegmentAccessor {
  TracerState<Real> state;
  int tracer;
  const Real* volumes;
  Real area;
  ColumnSegment segment;
  int first, stride;
  double content_change = 0; ///< in tracer units times m3

  BAROCLINE_INLINE double get_value(int n) const {
    return state.load(segment.first_cell + n, tracer);
  }
  BAROCLINE_INLINE Real get_volume(int n) const { return volumes[segment.first_cell + n]; }
  BAROCLINE_INLINE void store(int n, double new_value) const {
    state.store(segment.first_cell + n, tracer, new_value);
  }
  /// Stores a value, and adds the change of content to `content_change`.
  BAROCLINE_INLINE void update_value(int n, double new_value) {
    const double old_value = get_value(n);
    store(n, new_value);
    content_change += (get_value(n) - old_value) * get_volume(n);
  }
};

/// Adds a source: `scale` times `amount` per unit area or volume, or a content of `scale` per cell.
template <class R> struct AddSource {
  using Real = R;
  enum class SourceUnit : std::uint8_t { area, volume, cell };

  TimeInterpolant<Real> amount;
  Real scale;
  SourceUnit unit;

  BAROCLINE_INLINE void operator()(SegmentAccessor<Real>& column) const {
    for (int n = column.first; n < column.segment.level_count; n += column.stride) {
      const Real increment =
          unit == SourceUnit::cell ? scale : scale * amount[column.segment.first_value + n];
      if (increment != 0)
        column.update_value(n, column.get_value(n) +
                                   (unit == SourceUnit::volume
                                        ? increment
                                        : increment * (unit == SourceUnit::area ? column.area : 1) /
                                              column.get_volume(n)));
    }
  }
};

/// Relaxes towards `target` with the exact exponential solution. Cells with a NaN target are
/// skipped.
template <class R> struct RelaxToTarget {
  using Real = R;

  TimeInterpolant<Real> target; ///< null for a target of 0
  int target_stride;
  const Real* rate; ///< in 1/s; null for a rate of 1
  Real time;        ///< in s; infinity imposes the target (Dirichlet condition)

  BAROCLINE_INLINE void operator()(SegmentAccessor<Real>& column) const {
    Real fraction = -std::expm1(-time);
    for (int n = column.first; n < column.segment.level_count; n += column.stride) {
      const std::int64_t value_index = column.segment.first_value + n;
      const Real target_value = target.first != nullptr ? target[value_index * target_stride] : 0;
      if (std::isnan(target_value) || (rate != nullptr && rate[value_index] == 0)) continue;
      if (rate != nullptr) fraction = -std::expm1(-time * rate[value_index]);
      column.update_value(n, fraction == 1 ? target_value
                                           : column.get_value(n) +
                                                 fraction * (target_value - column.get_value(n)));
    }
  }
};

/// Ideal age: adds `step`, in days, and resets the age to 0 in level 0.
template <class R> struct AddAge {
  using Real = R;

  Real step; ///< in days

  BAROCLINE_INLINE void operator()(SegmentAccessor<Real>& column) const {
    for (int n = column.first; n < column.segment.level_count; n += column.stride)
      column.update_value(n, column.segment.top_level + n == 0 ? 0 : column.get_value(n) + step);
  }
};

/// Applies the open-boundary flux to cells that already have their final volume. Outflow removes
/// content without changing the concentration.
template <class R> struct ApplyOpenBoundaryFlux {
  using Real = R;

  TimeInterpolant<Real> inflow;         ///< in m3/s
  TimeInterpolant<Real> boundary_value; ///< null for a zero-gradient condition
  Real dt;

  BAROCLINE_INLINE void operator()(SegmentAccessor<Real>& column) const {
    for (int n = column.first; n < column.segment.level_count; n += column.stride) {
      const Real inflow_volume = inflow[column.segment.first_value + n] * dt;
      const double old_value = column.get_value(n);
      column.content_change += double{inflow_volume} * old_value;
      if (inflow_volume > 0 && boundary_value.first != nullptr)
        column.update_value(
            n, old_value + inflow_volume / column.get_volume(n) *
                               (boundary_value[column.segment.first_value + n] - old_value));
    }
  }
};

/// Semi-Lagrangian sinking by any `distance`, in m. The reconstruction is piecewise linear, with
/// slopes limited so that it creates no new extrema.
template <class R> struct ApplySinking {
  using Real = R;

  Real distance;
  bool retains_at_floor;

  /// Integrates the old profile upward from the sea floor. It reads only cells that have not been
  /// overwritten yet.
  class Profile {
  public:
    BAROCLINE_INLINE explicit Profile(const SegmentAccessor<Real>& column)
        : column_(column), cell_(column.segment.level_count), above_(load_cell(cell_ - 1)) {}

    /// Returns the tracer content of the next `volume` m3.
    BAROCLINE_INLINE double integrate_upward(double volume) {
      double content = 0;
      for (; volume > remaining_volume_; move_up()) {
        content += remaining_volume_ * compute_mean_value(remaining_volume_);
        volume -= remaining_volume_;
        remaining_volume_ = 0;
        if (cell_ == 0) return content;
      }
      content += volume * compute_mean_value(volume);
      remaining_volume_ -= volume;
      return content;
    }

  private:
    struct Cell {
      double value = 0, volume = 0;
    };

    BAROCLINE_INLINE Cell load_cell(int n) const {
      return {column_.get_value(n), column_.get_volume(n)};
    }

    BAROCLINE_INLINE double compute_mean_value(double piece_volume) const {
      return current_.value + slope_ * (remaining_volume_ - (piece_volume + current_.volume) / 2);
    }

    BAROCLINE_INLINE void move_up() {
      const Cell below = current_;
      current_ = above_;
      if (--cell_ > 0) above_ = load_cell(cell_ - 1);
      remaining_volume_ = current_.volume;
      const double upper_difference = current_.value - above_.value;
      const double lower_difference = below.value - current_.value;
      // Slightly below twice the smaller difference, so that rounding cannot cause an overshoot.
      const double max_difference =
          1.999 * exec::min(exec::abs(upper_difference), exec::abs(lower_difference));
      const double span = current_.volume + (below.volume + above_.volume) / 2;
      const double slope_magnitude =
          exec::min(max_difference * span,
                    exec::abs(upper_difference + lower_difference) * current_.volume) *
          exec::reciprocal(current_.volume * span);
      slope_ = below.volume > 0 && (upper_difference > 0) == (lower_difference > 0)
                   ? std::copysign(slope_magnitude, upper_difference)
                   : 0;
    }

    const SegmentAccessor<Real>& column_;
    int cell_;
    Cell above_, current_;
    double slope_ = 0, remaining_volume_ = 0;
  };

  BAROCLINE_INLINE void operator()(SegmentAccessor<Real>& column) const {
    Profile profile(column);
    const double floor_content = profile.integrate_upward(double{distance} * column.area);
    double deposit = retains_at_floor ? floor_content : 0;
    for (int n = column.segment.level_count - 1; n >= 0; --n, deposit = 0) {
      const double volume = column.get_volume(n);
      column.store(n, (profile.integrate_upward(volume) + deposit) * exec::reciprocal(volume));
    }
    column.content_change = retains_at_floor ? 0 : -floor_content;
  }
};

/// Applies a source term to several tracers in one launch, each on its own cell subset. Each tracer
/// may occur in at most one job.
template <class Term> struct ApplySourceTerm {
  using Real = typename Term::Real;
  /// Sinking is sequential within a column.
  using Schedule =
      std::conditional_t<std::is_same_v<Term, ApplySinking<Real>>, exec::OverItems, exec::InTeams>;
  using Result = void;
  static constexpr int max_job_count = 32;

  struct Job {
    const ColumnSegment* segments;
    int segment_count, tracer;
    double* budget_term; ///< for each column
    Term term;
  };

  std::int64_t count = 0; ///< job count times the maximum segment count
  TracerState<Real> state{};
  const Real *volume = nullptr, *area = nullptr;
  int job_count = 0;
  std::array<Job, max_job_count> jobs{};

  template <class Team = exec::SerialTeam>
  BAROCLINE_INLINE void operator()(std::int64_t item, const Team& team = {}) const {
    const Job job = jobs[item % job_count];
    if (item / job_count >= job.segment_count) return;
    const ColumnSegment segment = job.segments[item / job_count];
    SegmentAccessor<Real> column{state,   job.tracer,  volume,    area[segment.column_index],
                                 segment, team.member, Team::size};
    job.term(column);
    if (const double content_change = team.sum(column.content_change); team.member == 0)
      job.budget_term[segment.column_index] += content_change;
  }
};

} // namespace barocline::ocean
