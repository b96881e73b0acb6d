#pragma once

#include <barocline/core/layout.hpp>
#include <barocline/numerics/spherical/sphere.hpp>

namespace barocline::numerics {

/// Part `index` of a partition of the orders into `count` parts. Orders are assigned cyclically, in
/// alternating directions, which balances their number, their modes and the work of their Legendre
/// sums. An order index is the order divided by `Sphere::symmetry`. The modes of a part are ordered
/// by degree, then order.
struct OrderPartition {
  int count = 1, index = 0;

  /// The order index of this part's order number `local_index`.
  BAROCLINE_INLINE int get_order_index(int local_index) const {
    return local_index * count + (local_index % 2 == 0 ? index : count - 1 - index);
  }
  /// The inverse of `get_order_index`.
  int get_local_index(int order_index) const { return order_index / count; }
  /// The index of the part that contains `order_index`.
  int find_part(int order_index) const {
    return get_local_index(order_index) % 2 == 0 ? order_index % count
                                                 : count - 1 - order_index % count;
  }

  /// The number of this part's orders up to `degree`, which is also its mode count of that degree.
  int count_orders(const Sphere& sphere, int degree) const {
    const int end = sphere.count_orders(degree), cycle_count = get_local_index(end);
    return cycle_count + (get_order_index(cycle_count) < end ? 1 : 0);
  }
  int count_orders(const Sphere& sphere) const { return count_orders(sphere, sphere.degree); }
  int count_modes_below(const Sphere& sphere, int degree) const {
    int mode_count = 0;
    for (int l = 0; l < degree; ++l) mode_count += count_orders(sphere, l);
    return mode_count;
  }
  int count_modes(const Sphere& sphere) const {
    return count_modes_below(sphere, sphere.degree + 1);
  }
};

} // namespace barocline::numerics
