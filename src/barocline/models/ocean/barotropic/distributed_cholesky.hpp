#pragma once

#include <barocline/models/ocean/barotropic/cholesky_panel.hpp>
#include <barocline/models/ocean/barotropic/elimination_tree.hpp>
#include <barocline/parallel/list_exchange.hpp>

#include <array>
#include <atomic>

namespace barocline::ocean {

/// A row of a symmetric positive definite matrix with a five-point stencil.
struct MatrixRow {
  struct Entry {
    EliminationKey key = 0; ///< 0 if the entry is unused
    double value = 0;
  };

  EliminationKey key;
  double diagonal = 0;
  std::array<Entry, 4> entries{}; ///< those with the same key are added
};

/// A multifrontal Cholesky factorisation  along the tree of `TreeNode`. Each
/// rank stores whole subtrees. The dense front of a node above them is distributed, by panels, over
/// the ranks of its subtree. The keys alone fix the order of all floating-point operations, so the
/// solution is bitwise identical for any number of ranks. All functions are collective.
class DistributedCholesky {
public:
  /// Any rank may provide any row. Throws std::runtime_error if the matrix is not positive
  /// definite. `ranks` must outlive this object.
  DistributedCholesky(parallel::Communicator& ranks, std::vector<MatrixRow> rows,
                      int thread_count = 1);

  /// Replaces the right-hand side, in the order of this rank's `rows`, by the solution.
  void solve_in_place(std::vector<double>& values);

  /// Estimates the bytes of all ranks together, for `row_count` unknowns on a 2-D mesh.
  static double estimate_bytes(double row_count);

private:
  /// The dense matrix of a node: its pivots, followed by the later unknowns coupled to its subtree.
  struct Front {
    TreeNode node;
    int first_rank, rank_count;
    int leader; ///< the rank that holds the node's rows, right-hand side and solution
    std::vector<Front> children{};
    std::vector<EliminationKey> keys{}; ///< released once the parent is assembled
    int pivot_count = 0;
    std::size_t row_count = 0;    ///< this rank's rows in the subtree
    std::ptrdiff_t first_row = 0; ///< of the pivots, among the leader's sorted rows
    std::vector<CholeskyPanel> panels{};
    std::vector<int> parent_indices{}; ///< of the unknowns after the pivots
    std::vector<double> vector{};      ///< the workspace of a solve

    bool has_rank(int rank) const { return rank >= first_rank && rank < first_rank + rank_count; }
    /// Returns the panel that contains `column`.
    CholeskyPanel& find_panel(int column);
    int find_index(EliminationKey key) const;
  };

  void assign_ranks(const std::vector<MatrixRow>& rows);
  /// Sends each row to the leader of its node, and returns this rank's rows in key order.
  std::vector<MatrixRow> distribute_rows(std::vector<MatrixRow> rows);
  /// Calls `visit` for the children of `front` in which this rank takes part: concurrently if it
  /// stores all of a large subtree.
  void for_each_child(Front& front, bool is_reversed,
                      const std::function<void(Front&)>& visit) const;
  void factorise_subtree(Front& front, std::span<const MatrixRow> rows);
  /// Splits a front whose keys are known into panels, and allocates those of this rank.
  void create_panels(Front& front) const;
  void add_schur_complement(Front& child, Front& front);
  void eliminate_pivots(Front& front);
  void substitute_forward(Front& front);
  void substitute_backward(Front& front);

  /// Copies `values` from rank `source` to the ranks `destinations`, if this is one of them.
  template <class T> void send_values(std::span<T> values, int source, const auto& destinations);
  /// Copies a list of any length from rank `source` to all ranks of `front`.
  template <class T> void broadcast_list(std::vector<T>& list, int source, const Front& front);

  parallel::Communicator& ranks_;
  int rank_, thread_count_;
  Front root_;
  std::uint64_t block_size_ = 0; ///< the values in adjacent panels that one rank stores
  /// The indices of the caller's rows by leader, and of the sorted rows by providing rank.
  parallel::ListsByRank<int> provided_indices_, sorted_indices_;
  std::vector<double> sorted_values_;
  std::atomic<bool> is_positive_definite_ = true;
};

} // namespace barocline::ocean
