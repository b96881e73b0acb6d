#pragma once

#include <barocline/exec/schedules/over_levels/contract.hpp>
#include <barocline/numerics/combine_totals.hpp>
#include <barocline/parallel/exchange_backend.hpp>

namespace barocline::numerics {

/// Reduces an OverLevels kernel over all its levels and all ranks into device memory, without
/// waiting for the host. The result is bitwise identical on all ranks. The level count may differ
/// between ranks.
template <class Kernel> class DeviceReduction {
public:
  DeviceReduction(const parallel::Context& context, int max_level_count)
      : context_(context), backend_(context, 2 * block_bytes * context.ranks.size()),
        levels_(context.device, std::size_t{total_count} * max_level_count),
        partials_(context.device,
                  std::size_t{total_count} * max_level_count * Kernel::max_partial_count),
        ranks_(context.device, std::size_t{total_count} * context.ranks.size()),
        totals_(context.device, total_count) {}

  /// Returns the device address of the sums, which the maxima follow. Collective.
  const double* reduce(Kernel kernel) {
    kernel.totals = levels_.data();
    kernel.partial = partials_.data();
    context_.device.run(kernel);
    combine_blocks(levels_.data(), kernel.levels.count(), 0, ranks_.data());
    const int rank_count = context_.ranks.size();
    if (rank_count == 1) return ranks_.data();
    gather_blocks();
    combine_blocks(ranks_.data(), rank_count, (rank_count - context_.ranks.get_rank()) % rank_count,
                   totals_.data());
    return totals_.data();
  }

private:
  static constexpr int total_count = Kernel::sum_count + Kernel::maximum_count;
  static constexpr std::size_t block_bytes = total_count * sizeof(double);

  // NOLINTNEXTLINE(readability-non-const-parameter): the kernel writes to `totals`
  void combine_blocks(const double* blocks, int block_count, int first_block, double* totals) {
    context_.device.run(
        CombineTotals{total_count, Kernel::sum_count, block_count, first_block, blocks, totals});
  }

  /// Bruck's all-gather, in ceil(log2(rank count)) exchanges. Block n is that of the n-th next
  /// rank.
  void gather_blocks() {
    constexpr int tag = 5; // halos and the Poisson solver use 0 to 4
    const int rank = context_.ranks.get_rank();
    const int rank_count = context_.ranks.size();
    for (int distance = 1; distance < rank_count; distance *= 2) {
      const std::size_t bytes = std::min(distance, rank_count - distance) * block_bytes;
      const parallel::Message send{(rank + rank_count - distance) % rank_count, tag, ranks_.data(),
                                   bytes};
      const parallel::Message receive{(rank + distance) % rank_count, tag,
                                      ranks_.data() + std::ptrdiff_t{distance} * total_count,
                                      bytes};
      backend_.start_exchange({&send, 1}, {&receive, 1});
      backend_.finish_exchange();
    }
  }

  const parallel::Context& context_;
  parallel::ExchangeBackend backend_;
  exec::Buffer<double> levels_, partials_, ranks_, totals_;
};

} // namespace barocline::numerics
