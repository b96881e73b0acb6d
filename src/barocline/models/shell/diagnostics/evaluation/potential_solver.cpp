#include <barocline/models/shell/diagnostics/evaluation/potential_solver.hpp>

#include <Eigen/Eigenvalues>

namespace barocline::shell {

PotentialSolver::PotentialSolver(const SpectralState& state) : state_(state) {
  using Eigen::MatrixXd, Eigen::VectorXd;
  const Config& config = state.config;
  const Eigen::Index nr = config.nr, padded_nr = config.get_padded_nr();
  MatrixXd derivative(nr, nr);
  VectorXd r(nr), weights(nr), mass(nr);
  for (int k = 0; k < nr; ++k) {
    r[k] = config.radii.points[k];
    weights[k] = config.radii.weights[k];
    mass[k] = weights[k] * config.levels[k].density;
    derivative.row(k) =
        VectorXd::Map(config.basis.compute_interpolation_weights(r[k], 1).data(), nr);
  }
  // For degree l, the operator is the stiffness matrix plus l (l + 1) times the diagonal mass
  // matrix.
  const MatrixXd scaling = mass.cwiseSqrt().cwiseInverse().asDiagonal();
  const MatrixXd gradient = mass.cwiseSqrt().cwiseProduct(r).asDiagonal() * derivative * scaling;
  const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(MatrixXd(gradient.transpose() * gradient));
  const MatrixXd functions = scaling * solver.eigenvectors();

  // The columns of these matrices are the rows of the device arrays.
  MatrixXd projection = MatrixXd::Zero(padded_nr, 2 * padded_nr),
           synthesis = MatrixXd::Zero(padded_nr, padded_nr),
           inverse_eigenvalues = MatrixXd::Zero(padded_nr, config.sphere.degree + 1);
  projection.block(0, 0, nr, nr) = MatrixXd(derivative * functions).transpose() *
                                   weights.cwiseProduct(r).cwiseProduct(r).asDiagonal();
  projection.block(0, padded_nr, nr, nr) =
      functions.transpose() * VectorXd(-weights.cwiseProduct(r)).asDiagonal();
  synthesis.block(0, 0, nr, nr) = functions;
  for (int l = 0; l <= config.sphere.degree; ++l)
    for (int n = l == 0 ? 1 : 0; n < nr; ++n) // the first eigenfunction is a constant
      inverse_eigenvalues(n, l) = 1 / ((n == 0 ? 0 : solver.eigenvalues()[n]) + l * (l + 1.0));
  const auto upload_matrix = [&](const MatrixXd& matrix) {
    return exec::Buffer<double>(state.context.device,
                                std::span<const double>(matrix.data(), matrix.size()));
  };
  projection_ = upload_matrix(projection);
  synthesis_ = upload_matrix(synthesis);
  inverse_eigenvalues_ = upload_matrix(inverse_eigenvalues);
}

void PotentialSolver::solve_potential(SeriesTransform& transform, SlotView potential) const {
  const int nr = state_.config.nr, padded_nr = state_.config.get_padded_nr();
  const SlotView coefficients = transform.get_result(2);
  transform.scale_profiles(transform.get_result(1),
                           transform.get_degree_factors({.laplacian_power = 1}));
  transform.multiply_profiles(transform.get_result(0), 2 * padded_nr, projection_.data(),
                              coefficients);
  transform.scale_profiles(coefficients, {inverse_eigenvalues_.data(), {1, padded_nr}});
  transform.multiply_profiles(coefficients, padded_nr, synthesis_.data(), potential);
  if (!state_.degrees.contains(0)) return;
  std::vector<double> mean(nr);
  state_.context.device.copy(exec::Direction::to_host, mean.data(), potential.values,
                             nr * sizeof(double));
  for (double& value : mean) value -= mean.back();
  exec::upload(state_.context.device, potential.values, mean);
}

} // namespace barocline::shell
