#pragma once
// The elimination order of a nested dissection  that depends on the mesh alone.
//
// The rectangle of all columns is bisected recursively along its longer side. A column is
// eliminated at the first node that has it in the lower half and one of its neighbours in the upper
// half, or else at its leaf. This rule needs only the column's own neighbours, and also separates
// periodic edges and the north fold.

#include <barocline/core/layout.hpp>

#include <algorithm>
#include <span>

namespace barocline::ocean {

/// Identifies an unknown. Keys are positive, and increase in elimination order: by the post-order
/// of the nodes, and then by global column index.
using EliminationKey = std::uint64_t;

/// A node of the bisection tree, and the keys that belong to it.
struct TreeNode {
  /// These allow 2^27 columns.
  static constexpr int path_bits = 30, depth_bits = 5, column_bits = 27;

  std::uint64_t path = 0; ///< a bit for each bisection from the root: 1 for the upper half
  int depth = 0;

  TreeNode get_child(int half) const { return {2 * path + half, depth + 1}; }
  /// The keys of the subtree are [`get_first_key`, `get_end_key`).
  EliminationKey get_first_key() const {
    return path << (path_bits - depth + depth_bits + column_bits);
  }
  /// The keys that the node itself eliminates start here.
  EliminationKey get_first_pivot_key() const {
    return TreeNode{path + 1, depth}.get_first_key() - ((depth + 1ULL) << column_bits);
  }
  EliminationKey get_end_key() const { return get_first_pivot_key() + (1ULL << column_bits); }
};

/// Returns the key of `column` in a mesh of `shape`. `neighbours` are the columns coupled to it,
/// with their indices inside the mesh; that relation must be symmetric.
inline EliminationKey compute_elimination_key(exec::Index3 shape, exec::Index3 column,
                                              std::span<const exec::Index3> neighbours) {
  constexpr int max_leaf_size = 24;
  TreeNode node;
  for (exec::Index3 low{}, high = shape; (high.x - low.x) * (high.y - low.y) > max_leaf_size;) {
    const exec::Axis axis = high.x - low.x >= high.y - low.y ? exec::Axis::x : exec::Axis::y;
    const int middle = (low[axis] + high[axis]) / 2;
    const auto is_in_upper_half = [&](exec::Index3 other) {
      return other[axis] >= middle && other.x >= low.x && other.x < high.x && other.y >= low.y &&
             other.y < high.y;
    };
    const bool is_upper = column[axis] >= middle;
    if (!is_upper && std::ranges::any_of(neighbours, is_in_upper_half)) break;
    (is_upper ? low : high)[axis] = middle;
    node = node.get_child(is_upper ? 1 : 0);
  }
  return node.get_first_pivot_key() + exec::get_linear_index(shape, column);
}

} // namespace barocline::ocean
