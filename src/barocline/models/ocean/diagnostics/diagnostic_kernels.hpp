#pragma once
// The kernels of time means and budgets.

#include <barocline/exec/ragged_columns.hpp>
#include <barocline/exec/schedules/over_items/contract.hpp>
#include <barocline/exec/schedules/reduction/contract.hpp>
#include <barocline/models/ocean/circulation/face_coefficients.hpp>
#include <barocline/models/ocean/tracer_state.hpp>
#include <barocline/numerics/sampling.hpp>

#include <array>
#include <limits>

namespace barocline::ocean {

/// Updates the running means of several fields in each cell: mean += `fraction` * (value - mean).
template <class Real> struct UpdateRunningMeans {
  using Schedule = exec::OverItems;
  using Result = void;

  struct Field {
    Real* values;
    int stored_count; ///< `Tracers::stored` of the array that contains `values`
    int mean_index;
  };

  std::int64_t count;
  Tracers<double> means;
  double fraction;
  int field_count = 0;
  std::array<Field, 96> fields{};

  BAROCLINE_INLINE void operator()(std::int64_t cell) const {
    // The loads of a batch precede its stores, so that a GPU has them all in flight.
    constexpr int batch_size = 4;
    for (int first = 0; first < field_count; first += batch_size) {
      std::array<double, batch_size> batch;
      for (int n = 0; n < batch_size; ++n) {
        const Field& field = fields[std::min(first + n, field_count - 1)];
        batch[n] = means(cell, field.mean_index);
        numerics::update_mean(
            batch[n], Tracers<Real>{field.values, field.stored_count, means.chunk}(cell), fraction);
      }
      for (int n = 0; n < batch_size; ++n)
        if (first + n < field_count) means(cell, fields[first + n].mean_index) = batch[n];
    }
  }
};

template <class Real> struct InterpolateRecords {
  using Schedule = exec::OverItems;
  using Result = void;

  std::int64_t count;
  TimeInterpolant<Real> input;
  Real* values;

  BAROCLINE_INLINE void operator()(std::int64_t index) const { values[index] = input[index]; }
};

enum class FlowQuantity : std::uint8_t {
  centre_velocity, ///< from the mean transport of two opposite faces
  face_velocity,   ///< through the east, north or top face; NaN if a lateral face is closed
  thickness
};

template <class R> struct ComputeFlowField {
  using Real = R;
  using Schedule = exec::OverRagged;
  using Result = void;
  static constexpr int count = 0;

  exec::RaggedColumns ragged_grid;
  StepForcing<Real> forcing;
  FlowQuantity quantity;
  Axis axis;
  bool has_continuity_at_surface; ///< whether w is integrated upward, which leaves a residual there
  const Real* volume;
  const Real* factor; ///< for each column: its length along `axis`, or -1 / area along z
  Real* values;
  Tracers<Real> to{};

  template <class Site, class Each>
  BAROCLINE_INLINE void operator()(const Site& at, const Each& /*each*/) const {
    using exec::select;
    using Value = typename Site::Value;
    const Value scale = at.load_column_value(factor);
    // Along each axis, through the face before the cell and through its own.
    const exec::Triple<Value> previous{
        forcing.compute_transport(forcing.x, at.template shift_by<Axis::x, -1>()),
        forcing.compute_transport(forcing.y, at.template shift_by<Axis::y, -1>()),
        forcing.downward(at.template shift_by<Axis::z, -1>())};
    const exec::Triple<Value> own{forcing.compute_transport(forcing.x, at),
                                  forcing.compute_transport(forcing.y, at), forcing.downward(at)};
    Value result = Value(0) - scale * at(volume);
    if (quantity == FlowQuantity::centre_velocity) {
      const Value sum = previous[axis] + own[axis];
      result =
          Value(Real(0.5)) * scale * (axis == Axis::z ? sum : sum * invert_or_zero(at(volume)));
    } else if (quantity == FlowQuantity::face_velocity && axis == Axis::z) {
      // The transport through the sea surface is not stored, and reads as 0.
      const Value outflow = own.z + (own.x - previous.x) + (own.y - previous.y);
      result =
          scale * (has_continuity_at_surface ? select(previous.z == Value(0), outflow, previous.z)
                                             : previous.z);
    } else if (quantity == FlowQuantity::face_velocity) {
      const Value area = axis == Axis::x ? forcing.x.area(at) : forcing.y.area(at);
      result = select(area > Value(0), own[axis] * invert_or_zero(area),
                      Value(std::numeric_limits<Real>::quiet_NaN()));
    }
    at.store(values, result + Value(0));
  }
};

/// Computes the volume integral, minimum and maximum of a tracer in each column.
template <class Real> struct IntegrateColumns {
  using Schedule = exec::OverItems;
  using Result = void;

  std::int64_t count;
  const exec::IndexRange* columns;
  TracerState<Real> state; ///< null to integrate the constant 1, which gives the volume
  const Real* volume;
  double *content, *minima, *maxima;

  BAROCLINE_INLINE void operator()(std::int64_t n) const {
    const exec::IndexRange column = columns[n];
    double sum = 0;
    double minimum = std::numeric_limits<double>::infinity();
    double maximum = -minimum;
    for (int cell = column.first; cell < column.first + column.count; ++cell) {
      const bool is_volume_integral = state.values.data == nullptr;
      const double value = is_volume_integral ? 1 : state.values(cell);
      sum += (is_volume_integral ? 1 : state.load(cell, 0)) * volume[cell];
      minimum = exec::min(minimum, value);
      maximum = exec::max(maximum, value);
    }
    content[n] = sum;
    minima[n] = minimum;
    maxima[n] = maximum;
  }
};

/// Reduces the column results. Its maxima are the negated minimum and the maximum.
struct ReduceColumns : exec::Reducing<1, 2> {
  using Real = double;

  exec::Layout layout;
  const double *content, *minima, *maxima;

  template <class Site> BAROCLINE_INLINE auto operator()(const Site& at) const {
    return exec::Totals<typename Site::Value, 1, 2>{{at.load(content)},
                                                    {-at.load(minima), at.load(maxima)}};
  }
};

} // namespace barocline::ocean
