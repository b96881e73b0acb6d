#include <barocline/numerics/poisson/operator.hpp>

#include <Eigen/Eigenvalues>
#include <cmath>
#include <numbers>
#include <stdexcept>

namespace barocline::numerics {

PoissonOperator::PoissonOperator(const BoxGrid& grid)
    : cells(grid.cells), dx(grid.spacing(Axis::x)), dy(grid.spacing(Axis::y)), weights(cells.z),
      couplings(cells.z + 1) {
  for (int k = 0; k < cells.z; ++k) {
    weights[k] = grid.get_thickness(k);
    if (k > 0) couplings[k] = 1 / grid.get_centre_distance(k);
  }
}

std::vector<double> compute_fourier_eigenvalues(int count, int length, double spacing) {
  std::vector<double> values(count);
  for (int n = 0; n < count; ++n)
    values[n] = std::pow(2 * std::sin(std::numbers::pi * n / length) / spacing, 2);
  return values;
}

VerticalModes::VerticalModes(const PoissonOperator& poisson) : eigenvalues(poisson.cells.z) {
  const int level_count = poisson.cells.z;
  const std::vector<double>& weights = poisson.weights;
  const std::vector<double>& couplings = poisson.couplings;
  Eigen::VectorXd diagonal(level_count);
  Eigen::VectorXd subdiagonal(level_count - 1);
  for (int k = 0; k < level_count; ++k) {
    diagonal[k] = (couplings[k] + couplings[k + 1]) / weights[k];
    if (k > 0) subdiagonal[k - 1] = -couplings[k] / std::sqrt(weights[k - 1] * weights[k]);
  }
  // Eigen's deflation criterion assumes entries of order 1.
  const double scale = level_count > 1 ? diagonal.maxCoeff() : 1;
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
  solver.computeFromTridiagonal(diagonal / scale, subdiagonal / scale);
  if (solver.info() != Eigen::Success)
    throw std::runtime_error("the eigenvalues of the vertical pressure operator did not converge");

  values.reserve(eigenvalues.size() * eigenvalues.size());
  for (int mode = 0; mode < level_count; ++mode) {
    for (int k = 0; k < level_count; ++k)
      values.push_back(solver.eigenvectors()(k, mode) / std::sqrt(weights[k]));
    // Unlike the solver's value, this Rayleigh quotient has a small relative error in every mode.
    for (int k = 1; mode > 0 && k < level_count; ++k)
      eigenvalues[mode] += couplings[k] * std::pow(get_value(mode, k) - get_value(mode, k - 1), 2);
  }
}

} // namespace barocline::numerics
