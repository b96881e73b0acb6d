#pragma once

#include <barocline/numerics/spherical/order_partition.hpp>
#include <barocline/parallel/decomposition.hpp>

namespace barocline::numerics {

/// One rank's part of a spherical transform. The ranks along y of a decomposition have the same
/// levels, and form a group: they split the orders for the Legendre sums, and the latitudes for the
/// rings. The default is the whole sphere on one rank.
struct TransformLayout {
  OrderPartition orders{}; ///< the size of the group, and this rank's index in it
  int first_rank = 0;      ///< the ranks of a group are consecutive
  /// The maximum level count of any rank, or 0 if the transform is not distributed.
  int max_level_count = 0;

  /// `grid` has the axes (longitude, latitude, level), and is not split along x.
  static TransformLayout from_decomposition(const parallel::Decomposition& grid) {
    const exec::Index3 counts = grid.get_rank_counts();
    if (exec::volume(counts) == 1) return {};
    const int index = grid.get_rank() % counts.y;
    return {{counts.y, index},
            grid.get_rank() - index,
            exec::ceil_divide(grid.get_global_shape().z, counts.z)};
  }

  bool is_distributed() const { return max_level_count > 0; }
  bool has_split_orders() const { return orders.count > 1; }

  /// The first latitude and the latitude count of the group's rank number `index`.
  std::pair<int, int> get_latitudes(const Sphere& sphere, int index) const {
    return parallel::partition_range(sphere.latitude_count, orders.count, index);
  }

  /// The ring rows of the group's rank number `index`, in increasing order.
  std::vector<int> list_rows(const Sphere& sphere, int index) const {
    const auto [first, count] = get_latitudes(sphere, index);
    std::vector<int> rows;
    for (int row = 0; row < sphere.count_rows(); ++row)
      if (sphere.get_latitude_index(row) >= first && sphere.get_latitude_index(row) < first + count)
        rows.push_back(row);
    return rows;
  }
};

} // namespace barocline::numerics
