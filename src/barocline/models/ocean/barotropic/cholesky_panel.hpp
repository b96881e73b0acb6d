#pragma once

#include <span>
#include <vector>

namespace barocline::ocean {

/// Adjacent columns of a dense symmetric matrix, or of its Cholesky factor, from the diagonal down.
/// The order of all operations is fixed by the matrix size and the column range, unlike in BLAS.
struct CholeskyPanel {
  static constexpr int max_width = 32;

  int first, end; ///< its columns
  int size;       ///< the order of the matrix
  int owner;      ///< the rank that stores `values`
  std::vector<double> values{};

  void allocate_values() { values.resize(get_offset(end)); }
  /// The rows from `column` to `size` of a column.
  std::span<double> get_column(int column) {
    return std::span(values).subspan(get_offset(column), size - column);
  }

  /// Replaces the columns by those of the factor L, with the reciprocals of its diagonal. Returns
  /// false if the matrix is not positive definite.
  bool factorise_columns();
  /// Subtracts the outer products of this panel of L from the later panel `target`.
  void update_panel(CholeskyPanel& target) const;
  /// The steps of these columns in solving L y = b and L^T x = y in place.
  void substitute_forward(std::span<double> vector) const;
  void substitute_backward(std::span<double> vector) const;

private:
  std::size_t get_offset(int column) const {
    return static_cast<std::size_t>(column - first) * (2 * size - first - column + 1) / 2;
  }
  /// Subtracts the columns of L before `source_end` from `target`, which is column `column`.
  void subtract_columns(std::span<double> target, int column, int source_end) const;
};

} // namespace barocline::ocean
