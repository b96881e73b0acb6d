#pragma once

#include <barocline/exec/buffer.hpp>
#include <barocline/exec/schedules/over_levels/contract.hpp>
#include <barocline/parallel/context.hpp>

namespace barocline::parallel {

/// Runs OverLevels kernels over all ranks. Sums depend on the decomposition only through rounding.
class LevelSums {
public:
  static constexpr int max_total_count = 16;

  LevelSums(const Context& context, int max_level_count)
      : context_(context), capacity_(std::size_t{max_total_count} * max_level_count),
        buffer_(context.device, capacity_ * (1 + exec::ReducingLevels<0>::max_partial_count)) {}

  /// Returns the `Totals` of each of `kernel.levels`.
  template <class Kernel> auto reduce_by_level(const Kernel& kernel) {
    return reduce_over_ranks(reduce_locally(kernel));
  }

private:
  template <class Kernel> auto reduce_locally(Kernel kernel) {
    constexpr int count = Kernel::sum_count + Kernel::maximum_count;
    static_assert(count <= max_total_count);
    kernel.totals = buffer_.data();
    kernel.partial = buffer_.data() + capacity_;
    context_.device.run(kernel);
    std::vector<double> values(std::size_t{count} * kernel.levels.count());
    context_.device.copy(exec::Direction::to_host, values.data(), kernel.totals,
                         values.size() * sizeof(double));
    std::vector<exec::Totals<double, Kernel::sum_count, Kernel::maximum_count>> levels(
        kernel.levels.count());
    auto value = values.begin();
    for (auto& level : levels) {
      for (double& sum : level.sums) sum = *value++;
      for (double& maximum : level.maxima) maximum = *value++;
    }
    return levels;
  }

  template <class Level> std::vector<Level> reduce_over_ranks(std::vector<Level> levels) {
    const auto reduce_member = [&](auto member, ReduceOp operation) {
      std::vector<double> values;
      for (const Level& level : levels)
        values.insert(values.end(), (level.*member).begin(), (level.*member).end());
      if (!values.empty()) context_.ranks.all_reduce(values, operation);
      auto value = values.begin();
      for (Level& level : levels)
        for (double& total : level.*member) total = *value++;
    };
    reduce_member(&Level::sums, ReduceOp::sum);
    reduce_member(&Level::maxima, ReduceOp::max);
    return levels;
  }

  const Context& context_;
  std::size_t capacity_;
  exec::Buffer<double> buffer_;
};

} // namespace barocline::parallel
