#pragma once

#include <cstdint>

namespace barocline::numerics {

/// A triangular truncation of the spherical harmonics at `degree`, and its grid. Only orders that
/// are multiples of `symmetry` are kept, and the longitudes span 2 pi / `symmetry`. Modes are
/// ordered by degree, then order; a coefficient a represents Re(a Y).
struct Sphere {
  int degree = 0, symmetry = 1;
  int latitude_count = 0;  ///< Gauss nodes, from south to north
  int longitude_count = 0; ///< even, with no prime factor above 5

  /// The smallest grid on which products of two fields are not aliased.
  static Sphere dealiased(int degree, int symmetry = 1);

  int count_orders(int l) const { return l / symmetry + 1; }
  int count_orders() const { return count_orders(degree); }
  int count_modes_below(int l) const {
    const int period_count = l / symmetry;
    return symmetry * period_count * (period_count + 1) / 2 + l % symmetry * (period_count + 1);
  }
  int count_modes() const { return count_modes_below(degree + 1); }
  int get_mode_index(int l, int order) const { return count_modes_below(l) + order / symmetry; }

  /// The latitudes of one hemisphere, including the equator if it is a node.
  int count_hemisphere_nodes() const { return (latitude_count + 1) / 2; }
  /// Ring rows are indexed (hemisphere, node from the pole), north first. An equator has two rows.
  int count_rows() const { return 2 * count_hemisphere_nodes(); }
  int get_latitude_index(int row) const {
    return row < count_hemisphere_nodes() ? latitude_count - 1 - row
                                          : row - count_hemisphere_nodes();
  }
  std::int64_t count_points() const { return std::int64_t{latitude_count} * longitude_count; }
};

} // namespace barocline::numerics
