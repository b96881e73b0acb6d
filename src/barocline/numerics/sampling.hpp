#pragma once
// Kernels that compute sections and time means of a field.

#include <barocline/exec/schedules/over_cells/contract.hpp>
#include <barocline/numerics/field.hpp>

namespace barocline::numerics {

/// The base of a kernel that visits the local cells among every `stride`-th cell of the global
/// grid.
struct Coarse {
  using Schedule = exec::OverCells;
  using Result = void;

  Index3 cells;
  Index3 first{}; ///< local index of the first visited cell
  int stride = 1;
  Index3 start{}; ///< index of that cell in the global coarse grid

  static Coarse from_local_box(const Box& local_box, int stride) {
    const Box box = coarsen_box(local_box, stride);
    return {box.cells, box.start * stride - local_box.start, stride, box.start};
  }
  BAROCLINE_INLINE Index3 to_local_cell(Index3 cell) const { return first + cell * stride; }
  /// The index of a coarse cell in a dense array of extent `cells`.
  BAROCLINE_INLINE std::int64_t get_dense_index(Index3 cell) const {
    return exec::get_linear_index(cells, cell);
  }

  template <class Real> FieldView<Real> view(exec::Device& device, Real* values) const {
    return {&device, values, exec::Layout::make_dense(cells), start};
  }
};

template <class Real> struct Gather : Coarse {
  exec::Layout source_layout, destination_layout;
  const Real* source;
  Real* destination;

  BAROCLINE_INLINE void operator()(Index3 cell) const {
    destination[destination_layout.offset(cell)] =
        source[source_layout.offset(to_local_cell(cell))];
  }
};

template <class Real>
FieldView<Real> gather(const FieldView<Real>& source, int stride, Real* destination) {
  const auto coarse = Coarse::from_local_box(source.part(), stride);
  const FieldView<Real> view = coarse.view(*source.device, destination);
  source.device->run(Gather<Real>{coarse, source.layout, view.layout, source.origin, destination});
  return view;
}

/// The base of a kernel that reduces each line along an axis to two numbers. It skips NaN cells.
template <class Real> struct LineReduction {
  using Schedule = exec::OverCells;
  using Result = void;

  exec::Index3 cells; ///< the local extent, with 1 along `axis`
  exec::Axis axis;
  exec::Layout layout;
  const Real* field;
  double* pairs;

  template <class Visit>
  BAROCLINE_INLINE void visit_line(exec::Index3 cell, const Visit& visit) const {
    const Real* line = field + layout.offset(cell);
    for (int n = 0; n < layout.cells[axis]; ++n)
      if (const double value = line[n * layout.get_stride(axis)]; !std::isnan(value)) visit(value);
  }
  BAROCLINE_INLINE double* get_pair(exec::Index3 cell) const {
    return pairs + 2 * exec::get_linear_index(cells, cell);
  }
};

/// Stores each line's maximum absolute value and its cell count.
template <class Real> struct MeasureAlong : LineReduction<Real> {
  BAROCLINE_INLINE void operator()(exec::Index3 cell) const {
    double max_magnitude = 0;
    double count = 0;
    this->visit_line(cell, [&](double value) BAROCLINE_LAMBDA {
      max_magnitude = exec::max(max_magnitude, exec::abs(value));
      ++count;
    });
    this->get_pair(cell)[0] = max_magnitude;
    this->get_pair(cell)[1] = count;
  }
};

/// Stores each line's sum as a high and a low part, which add without rounding and so in any order.
/// On entry a pair holds two rounding constants, as in `exec::ReproducibleAccumulator`.
template <class Real> struct SumAlong : LineReduction<Real> {
  BAROCLINE_INLINE void operator()(exec::Index3 cell) const {
    double* pair = this->get_pair(cell);
    const std::array rounders{pair[0], pair[1]};
    std::array<double, 2> sums{};
    this->visit_line(cell, [&](double value) BAROCLINE_LAMBDA {
      const double high = (value + rounders[0]) - rounders[0];
      sums[0] += high;
      sums[1] += ((value - high) + rounders[1]) - rounders[1];
    });
    pair[0] = sums[0];
    pair[1] = sums[1];
  }
};

/// Updates a running mean with a sample `value` of relative `weight`, which is 1 for the first
/// sample.
BAROCLINE_INLINE void update_mean(double& mean, double value, double weight) {
  mean = weight == 1 ? value : mean + weight * (value - mean);
}

/// Applies `update_mean` to every cell of `field`; `mean` is a dense array.
template <class Real> struct UpdateMean {
  using Schedule = exec::OverCells;
  using Result = void;

  exec::Index3 cells;
  exec::Layout layout;
  const Real* field;
  double* mean;
  double weight;

  BAROCLINE_INLINE void operator()(exec::Index3 cell) const {
    update_mean(mean[exec::get_linear_index(cells, cell)], field[layout.offset(cell)], weight);
  }
};

} // namespace barocline::numerics
