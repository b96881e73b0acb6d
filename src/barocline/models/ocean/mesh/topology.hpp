#pragma once

#include <barocline/core/layout.hpp>

#include <cstdint>
#include <optional>

namespace barocline::ocean {

/// The staggered points of a cell: its centre, east face and north face.
enum class Point : std::uint8_t { t, u, v };

/// The indices at which a file stores a point, and the sign of a vector component there.
struct OriginalPoint {
  int i, j;
  int sign = 1;
};

/// The periodicity, north fold and symmetry of a mesh.
struct Topology {
  enum class Fold : std::uint8_t { none, t_pivot, f_pivot };

  int nx = 0, ny = 0;
  bool periodic_x = false, periodic_y = false;
  Fold fold = Fold::none;
  bool has_halos =
      false; ///< files duplicate a column or row at each connected edge, as before NEMO 4.2
  bool is_mirrored = false; ///< row 1 lies on an equator of symmetry

  /// Maps the point (i, j), which may lie outside the arrays, to the unique point that it
  /// duplicates. Returns nothing beyond a closed edge, or for a pivot point of the fold.
  std::optional<OriginalPoint> find_original_point(Point point, int i, int j) const {
    // Only points near an edge can be duplicates.
    if (i > 1 && j > 1 && i < nx - 2 && j < ny - 3) return OriginalPoint{i, j};
    // x and y are in half cells, from the centre of the first non-halo column.
    const int halo = has_halos ? 1 : 0;
    const int width = 2 * (nx - 2 * halo);
    const auto wrap_index = [](int index, int period) {
      return (index % period + period) % period;
    };
    const auto wrap_x = [&](int index) { return periodic_x ? wrap_index(index, width) : index; };
    int x = wrap_x(2 * (i - halo) + (point == Point::u ? 1 : 0));
    int y = 2 * j + (point == Point::v ? 1 : 0);
    int sign = 1;
    if (periodic_y) y = wrap_index(y - 2 * halo, 2 * (ny - 2 * halo)) + 2 * halo;
    if (is_mirrored && y == 1) return {};
    if (is_mirrored && y == 0) y = 4;
    if (fold != Fold::none) {
      const int shift = fold == Fold::f_pivot ? 1 : 0;
      const int fold_y = 2 * (ny - 1 - halo) + shift;
      const int folded_x = wrap_x(width - 2 * shift - x);
      if (y == fold_y && folded_x == x) return {};
      if (y > fold_y || (y == fold_y && folded_x < x)) {
        x = folded_x;
        y = 2 * fold_y - y;
        sign = point == Point::t ? 1 : -1;
      }
    }
    const OriginalPoint original{(x >> 1) + halo, y >> 1, sign};
    if (original.i < 0 || original.i >= nx || original.j < 0 || original.j >= ny) return {};
    return original;
  }

  bool is_original(int i, int j) const {
    const auto original = find_original_point(Point::t, i, j);
    return original && original->i == i && original->j == j;
  }

  /// Whether `index` along `axis` is an edge that is not periodic, folded or mirrored.
  bool is_at_edge(exec::Axis axis, int index) const {
    if (axis == exec::Axis::x) return !periodic_x && (index == 0 || index == nx - 1);
    return !periodic_y && ((index == 0 && !is_mirrored) || (index == ny - 1 && fold == Fold::none));
  }
  bool is_at_edge(int i, int j) const {
    return is_at_edge(exec::Axis::x, i) || is_at_edge(exec::Axis::y, j);
  }
};

} // namespace barocline::ocean
