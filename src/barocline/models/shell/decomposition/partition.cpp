#include <barocline/models/shell/decomposition/partition.hpp>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace barocline::shell {
namespace {

/// Fills the ranks from the last to the first with degrees of total cost up to `max_cost`. The
/// first range begins above 0 if the degrees do not fit.
std::vector<DegreeRange> fill_ranks(const numerics::Sphere& sphere, int nr, int rank_count,
                                    std::int64_t max_cost) {
  // Costs are in modes. Each degree also has its own matrices, with `nr` rows.
  const int matrix_cost = exec::ceil_divide(nr, 8);
  std::vector<DegreeRange> ranges(rank_count);
  int begin = sphere.degree + 1;
  for (DegreeRange& range : ranges | std::views::reverse) {
    const int end = begin;
    for (std::int64_t cost = 0; begin > 0; --begin) {
      cost += sphere.count_orders(begin - 1) + matrix_cost;
      if (cost > max_cost) break;
    }
    range = DegreeRange::from_bounds(sphere, begin, end);
  }
  return ranges;
}

/// The cost of a transform on `ranks`, relative to perfect scaling. Splitting the orders adds two
/// transposes of several times the volume of the others. It is chosen if the radii cannot be
/// balanced, or if the Legendre table would exceed about a quarter of a rank's other memory.
double estimate_layout_cost(const numerics::Sphere& sphere, int nr, exec::Index3 ranks) {
  constexpr double cost_per_doubling = 0.5, table_weight = 4;
  constexpr double values_per_mode = 200; // on each level, in all arrays of a rank
  const auto compute_imbalance = [](int count, int part_count) {
    return 1.0 * exec::ceil_divide(count, part_count) * part_count / count;
  };
  const double table_fraction = sphere.count_hemisphere_nodes() / (values_per_mode * nr / ranks.z);
  return compute_imbalance(nr, ranks.z) * compute_imbalance(sphere.count_orders(), ranks.y) *
             (1 + cost_per_doubling * std::log2(ranks.y)) +
         table_weight * table_fraction;
}

} // namespace

DegreeRange DegreeRange::from_bounds(const numerics::Sphere& sphere, int begin, int end) {
  return {begin, end, sphere.count_modes_below(begin),
          sphere.count_modes_below(end) - sphere.count_modes_below(begin)};
}

std::vector<DegreeRange> partition_degrees(const numerics::Sphere& sphere, int nr, int rank_count) {
  const std::int64_t upper_bound = sphere.count_modes() + std::int64_t{nr} * (sphere.degree + 1);
  const auto costs = std::views::iota(std::int64_t{0}, upper_bound + 1);
  return fill_ranks(sphere, nr, rank_count,
                    *std::ranges::partition_point(costs, [&](std::int64_t cost) {
                      return fill_ranks(sphere, nr, rank_count, cost).front().begin > 0;
                    }));
}

double estimate_max_bytes(const Config& config, const parallel::Decomposition& grid,
                          const std::function<double(DegreeRange)>& estimate_bytes) {
  return std::ranges::max(
      partition_degrees(config.sphere, config.nr,
                        static_cast<int>(exec::volume(grid.get_rank_counts()))) |
      std::views::transform(estimate_bytes));
}

parallel::Splitting make_splitting(const Config& config) {
  const numerics::Sphere& sphere = config.sphere;
  return {.cells = {sphere.longitude_count, sphere.latitude_count, config.nr},
          .min_local_extent = 0,
          .split_cost = {HUGE_VAL, 0, 0},
          .estimate_layout_cost = std::bind_front(estimate_layout_cost, sphere, config.nr)};
}

} // namespace barocline::shell
