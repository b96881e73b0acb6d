#include <barocline/models/shell/radial/dense_algebra.hpp>

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <vector>

#if defined(__x86_64__) && defined(__linux__) && !defined(__clang__) &&                            \
    !defined(__SANITIZE_THREAD__)
#define BAROCLINE_WIDEST_VECTORS [[gnu::target_clones("avx512f", "avx2", "default")]]
#else
#define BAROCLINE_WIDEST_VECTORS
#endif

namespace barocline::shell {
namespace {

constexpr int panel_rows = 32;

/// One column of a panel of rows, which stays in the cache while it is multiplied from the right.
struct alignas(64) PanelColumn {
  std::array<double, panel_rows> entries;
};
using Panel = std::vector<PanelColumn>;

/// A plane rotation of columns `column` and `column` + 1.
struct PlaneRotation {
  Index column;
  double cosine, sine;
};

BAROCLINE_WIDEST_VECTORS void combine_columns(std::span<const PanelColumn> columns,
                                              const double* weights, PanelColumn& result) {
  PanelColumn sum{};
  for (const PanelColumn& column : columns) {
    const double weight = *weights++;
#pragma GCC unroll panel_rows
    for (int n = 0; n < panel_rows; ++n) sum.entries[n] += weight * column.entries[n];
  }
  result = sum;
}

BAROCLINE_WIDEST_VECTORS void subtract_outer_product(std::span<PanelColumn> columns,
                                                     const double* weights,
                                                     const PanelColumn& column_factor) {
  const PanelColumn term = column_factor; // a copy cannot alias `columns`
  for (PanelColumn& column : columns) {
    const double weight = *weights++;
#pragma GCC unroll panel_rows
    for (int n = 0; n < panel_rows; ++n) column.entries[n] -= weight * term.entries[n];
  }
}

/// Two combinations in one pass over `columns`, with the weights `weights[0]` and `weights[1]`.
BAROCLINE_WIDEST_VECTORS void combine_columns_twice(std::span<const PanelColumn> columns,
                                                    std::array<const double*, 2> weights,
                                                    PanelColumn* results) {
  PanelColumn first{}, second{};
  for (const PanelColumn& column : columns) {
    const double first_weight = *weights[0]++, second_weight = *weights[1]++;
#pragma GCC unroll panel_rows
    for (int n = 0; n < panel_rows; ++n) first.entries[n] += first_weight * column.entries[n];
#pragma GCC unroll panel_rows
    for (int n = 0; n < panel_rows; ++n) second.entries[n] += second_weight * column.entries[n];
  }
  results[0] = first;
  results[1] = second;
}

/// The rotations of a sweep form a chain, whose shared column stays in registers.
BAROCLINE_WIDEST_VECTORS void rotate_columns(PanelColumn* columns,
                                             std::span<const PlaneRotation> rotations) {
  for (auto rotation = rotations.begin(); rotation != rotations.end();) {
    Index column = rotation->column;
    PanelColumn shared = columns[column];
    for (; rotation != rotations.end() && rotation->column == column; ++rotation, ++column) {
      const double cosine = rotation->cosine, sine = rotation->sine;
      PanelColumn* pair = columns + column;
#pragma GCC unroll panel_rows
      for (int n = 0; n < panel_rows; ++n) {
        const double first = shared.entries[n], second = pair[1].entries[n];
        pair[0].entries[n] = cosine * first + sine * second;
        shared.entries[n] = cosine * second - sine * first;
      }
    }
    columns[column] = shared;
  }
}

/// Applies `transform(panel)`, which leaves `column_count` columns, to all rows of `matrix`.
MatrixXd transform_panels(const ConstMatrixRef& matrix, Index column_count,
                          const std::function<void(Panel&)>& transform) {
  MatrixXd result(matrix.rows(), column_count);
  Panel panel;
  for (Index first = 0; first < matrix.rows(); first += panel_rows) {
    const Index row_count = std::min<Index>(panel_rows, matrix.rows() - first);
    panel.resize(matrix.cols());
    for (Index n = 0; n < matrix.cols(); ++n)
      std::copy_n(matrix.col(n).data() + first, row_count, panel[n].entries.begin());
    transform(panel);
    for (Index n = 0; n < column_count; ++n)
      std::copy_n(panel[n].entries.begin(), row_count, &result(first, n));
  }
  return result;
}

/// Multiplies `panel` by the inverse of the upper triangle of `upper`.
void divide_by_triangle(Panel& panel, const MatrixXd& upper) {
  for (Index n = 0; n < upper.cols(); ++n) {
    PanelColumn sum;
    combine_columns(std::span(panel).first(n), upper.col(n).data(), sum);
    const double factor = 1 / upper(n, n);
    for (int row = 0; row < panel_rows; ++row)
      panel[n].entries[row] = factor * (panel[n].entries[row] - sum.entries[row]);
  }
}

/// Multiplies `panel` by the Householder reflections of `reduction`.
void reflect_columns(Panel& panel, const Eigen::Tridiagonalization<MatrixXd>& reduction) {
  const VectorXd factors = reduction.householderCoefficients();
  VectorXd normal(std::ssize(panel));
  for (Index n = 0; n < factors.size(); ++n) {
    const Index count = factors.size() - n;
    normal.head(count) = reduction.packedMatrix().col(n).tail(count);
    normal[0] = 1;
    PanelColumn projection;
    combine_columns(std::span(panel).last(count), normal.data(), projection);
    for (double& entry : projection.entries) entry *= factors[n];
    subtract_outer_product(std::span(panel).last(count), normal.data(), projection);
  }
}

/// One implicit QR sweep with Wilkinson's shift over rows `first` to `last`.
void sweep_tridiagonal(VectorXd& diagonal, VectorXd& subdiagonal, Index first, Index last,
                       std::vector<PlaneRotation>& rotations) {
  const double half_gap = (diagonal[last - 1] - diagonal[last]) / 2,
               coupling = subdiagonal[last - 1];
  double entry =
      diagonal[first] - diagonal[last] +
      coupling * coupling / (half_gap + std::copysign(std::hypot(half_gap, coupling), half_gap));
  double bulge = subdiagonal[first];
  for (Index k = first; k < last; ++k) {
    const double norm = std::sqrt(entry * entry + bulge * bulge), c = entry / norm,
                 s = bulge / norm;
    if (k > first) subdiagonal[k - 1] = norm;
    const double upper = diagonal[k], lower = diagonal[k + 1], off = subdiagonal[k];
    diagonal[k] = c * c * upper + 2 * c * s * off + s * s * lower;
    diagonal[k + 1] = s * s * upper - 2 * c * s * off + c * c * lower;
    entry = subdiagonal[k] = c * s * (lower - upper) + (c * c - s * s) * off;
    if (k + 1 < last) {
      bulge = s * subdiagonal[k + 1];
      subdiagonal[k + 1] *= c;
    }
    rotations.push_back({k, c, s});
  }
}

/// Leaves the eigenvalues in `diagonal`, and returns the rotations whose product has the vectors.
std::optional<std::vector<PlaneRotation>> diagonalise_tridiagonal(VectorXd& diagonal,
                                                                  VectorXd subdiagonal) {
  constexpr int max_sweeps_per_value = 30;
  const auto is_negligible = [&](Index k) {
    return std::abs(subdiagonal[k]) <= std::numeric_limits<double>::epsilon() *
                                           (std::abs(diagonal[k]) + std::abs(diagonal[k + 1])) / 2;
  };
  std::vector<PlaneRotation> rotations;
  rotations.reserve(diagonal.size() * diagonal.size());
  for (Index last = diagonal.size() - 1; last > 0; --last)
    for (int sweep = 0; !is_negligible(last - 1); ++sweep) {
      if (sweep == max_sweeps_per_value) return std::nullopt;
      Index first = last - 1;
      while (first > 0 && !is_negligible(first - 1)) --first;
      if (first > 0) subdiagonal[first - 1] = 0;
      sweep_tridiagonal(diagonal, subdiagonal, first, last, rotations);
    }
  return rotations;
}

} // namespace

MatrixXd multiply_matrices(const ConstMatrixRef& left, const ConstMatrixRef& right) {
  Panel product;
  return transform_panels(left, right.cols(), [&](Panel& panel) {
    product.resize(right.cols() + 1);
    for (Index n = 0; n < right.cols(); n += 2)
      combine_columns_twice(
          panel, {right.col(n).data(), right.col(std::min(n + 1, right.cols() - 1)).data()},
          &product[n]);
    panel.swap(product);
  });
}

std::optional<Eigensystem> solve_symmetric_pencil(const MatrixXd& left, const MatrixXd& right) {
  const Index size = left.rows();
  const Eigen::LLT<MatrixXd> cholesky(right);
  if (cholesky.info() != Eigen::Success) return std::nullopt;
  const MatrixXd upper = cholesky.matrixLLT().transpose();
  const auto divide = [&](Panel& panel) { divide_by_triangle(panel, upper); };
  const Eigen::Tridiagonalization<MatrixXd> reduction(
      transform_panels(MatrixXd(transform_panels(left, size, divide).transpose()), size, divide));
  VectorXd values = reduction.diagonal();
  const auto rotations = diagonalise_tridiagonal(values, reduction.subDiagonal());
  if (!rotations) return std::nullopt;
  const MatrixXd vectors =
      transform_panels(MatrixXd(MatrixXd::Identity(size, size)), size, [&](Panel& panel) {
        divide(panel);
        reflect_columns(panel, reduction);
        rotate_columns(panel.data(), *rotations);
      });
  std::vector<Index> order(size);
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, std::greater<>{}, [&](Index n) { return values[n]; });
  return Eigensystem{values(order), vectors(Eigen::all, order)};
}

} // namespace barocline::shell
