#pragma once

#include <barocline/exec/schedules/reduction/contract.hpp>
#include <barocline/parallel/context.hpp>

#include <bit>

namespace barocline::parallel {

/// Runs a Reduction kernel over all ranks, with a bitwise identical result for any decomposition
/// and thread count. Sums take two passes: the first finds max |summand|, which sets the parts'
/// units.
template <class Kernel> auto reduce(const Context& context, Kernel kernel) {
  constexpr int sums = Kernel::sum_count;
  constexpr int maxima = Kernel::maximum_count;
  auto accumulator = context.device.run(kernel);
  context.ranks.all_reduce(accumulator.maxima, ReduceOp::max);
  exec::Totals<double, sums, maxima> totals{};
  // Adding zero converts -0 to +0, because the sign of a zero maximum depends on the order.
  for (int n = 0; n < maxima; ++n) totals.maxima[n] = accumulator.maxima[n] + 0.0;
  if constexpr (sums > 0) {
    const int count_bits =
        std::bit_width(static_cast<std::uint64_t>(volume(context.grid.get_global_shape())));
    for (int sum = 0; sum < sums; ++sum) {
      int exponent = 0;
      std::frexp(accumulator.maxima[maxima + sum], &exponent);
      for (int part = 0; part < exec::parts_per_sum; ++part, exponent -= 52) {
        exponent += count_bits + 1;
        kernel.rounders[sum * exec::parts_per_sum + part] = std::ldexp(1.5, exponent);
      }
    }
    accumulator = context.device.run(kernel);
    context.ranks.all_reduce(accumulator.parts, ReduceOp::sum);
    for (int n = sums * exec::parts_per_sum - 1; n >= 0; --n)
      totals.sums[n / exec::parts_per_sum] += accumulator.parts[n];
  }
  return totals;
}

} // namespace barocline::parallel
