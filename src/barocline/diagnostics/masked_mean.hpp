#pragma once

#include <barocline/exec/schedules/over_cells/contract.hpp>
#include <barocline/numerics/sampling.hpp>

namespace barocline::diagnostics {

/// Adds a sample to the time mean of a field, omitting its NaN cells. `mean` and `weight_sums` are
/// dense. The mean of a cell that has had no value is NaN.
template <class Real> struct AddMaskedSample {
  using Schedule = exec::OverCells;
  using Result = void;

  exec::Index3 cells;
  exec::Layout layout;
  const Real* field;
  double* mean;
  double* weight_sums;
  double weight;
  bool is_first_sample;

  BAROCLINE_INLINE void operator()(exec::Index3 cell) const {
    const std::int64_t index = exec::get_linear_index(cells, cell);
    const double value = field[layout.offset(cell)];
    if (is_first_sample) {
      mean[index] = value;
      weight_sums[index] = std::isnan(value) ? 0 : weight;
    } else if (!std::isnan(value)) {
      weight_sums[index] += weight;
      numerics::update_mean(mean[index], value, weight / weight_sums[index]);
    }
  }
};

} // namespace barocline::diagnostics
