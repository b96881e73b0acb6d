#pragma once
// The dense linear algebra of the set-up. Eigen is compiled for the baseline instruction set only,
// so the operations that dominate at high resolution are written here for the widest vectors that
// the processor has. The results do not depend on the vector width.

#include <Eigen/Core>
#include <optional>

namespace barocline::shell {

using Eigen::Index, Eigen::MatrixXd, Eigen::VectorXd;
using ConstMatrixRef = Eigen::Ref<const MatrixXd, 0, Eigen::OuterStride<>>;
/// A column-major map of row-major data: each row in memory is a column of the matrix.
using MatrixView = Eigen::Map<MatrixXd, 0, Eigen::OuterStride<>>;
using ConstMatrixView = Eigen::Map<const MatrixXd, 0, Eigen::OuterStride<>>;

MatrixXd multiply_matrices(const ConstMatrixRef& left, const ConstMatrixRef& right);

struct Eigensystem {
  VectorXd values;  ///< descending
  MatrixXd vectors; ///< one per column
};

/// Solves `left` v = value `right` v for symmetric matrices, with v' `right` v = 1. Returns nothing
/// unless `right` is positive definite and the iteration converges. The relative accuracy of small
/// eigenvalues is best if the largest entries of the reduced problem come first.
std::optional<Eigensystem> solve_symmetric_pencil(const MatrixXd& left, const MatrixXd& right);

} // namespace barocline::shell
