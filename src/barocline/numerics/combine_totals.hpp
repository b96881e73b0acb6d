#pragma once

#include <barocline/exec/schedules/over_items/contract.hpp>

namespace barocline::numerics {

/// Combines `block_count` consecutive blocks of `count` totals, of which `sum_count` are sums and
/// the others maxima. The order is cyclic from `first_block`.
struct CombineTotals {
  using Schedule = exec::OverItems;
  using Result = void;

  std::int64_t count;
  int sum_count, block_count, first_block;
  const double* blocks;
  double* totals;

  BAROCLINE_INLINE void operator()(std::int64_t n) const {
    double total = blocks[first_block * count + n];
    for (int block = first_block + 1; block < first_block + block_count; ++block) {
      const double value = blocks[(block < block_count ? block : block - block_count) * count + n];
      total = n < sum_count ? total + value : exec::max(total, value);
    }
    totals[n] = total;
  }
};

} // namespace barocline::numerics
