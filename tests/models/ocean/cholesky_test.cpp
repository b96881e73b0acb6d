#include <barocline/models/ocean/barotropic/distributed_cholesky.hpp>

#include <cmath>
#include <gtest/gtest.h>
#include <random>

namespace barocline::test::ocean_model {
namespace {

/// A Laplacian with random conductances on a doubly periodic mesh, plus a small diagonal, and the
/// right-hand side of a known solution.
struct PeriodicSystem {
  std::vector<ocean::MatrixRow> rows;
  std::vector<double> solution, right_hand_side;

  PeriodicSystem(exec::Index3 shape, unsigned seed) {
    std::mt19937 generator(seed);
    std::uniform_real_distribution<double> uniform;
    const auto shift_column = [&](exec::Index3 column, int dx, int dy) {
      return exec::Index3{(column.x + dx + shape.x) % shape.x, (column.y + dy + shape.y) % shape.y,
                          0};
    };
    const exec::Box box{{}, shape};
    for (std::int64_t n = 0; n < exec::volume(shape); ++n) {
      const exec::Index3 column = box.get_cell(n);
      const std::array neighbours{shift_column(column, -1, 0), shift_column(column, 1, 0),
                                  shift_column(column, 0, -1), shift_column(column, 0, 1)};
      rows.push_back({ocean::compute_elimination_key(shape, column, neighbours), 0.01});
      solution.push_back(uniform(generator));
      right_hand_side.push_back(0.01 * solution.back());
    }
    for (std::int64_t n = 0; n < exec::volume(shape); ++n)
      for (const int axis : {0, 1}) {
        const auto other =
            exec::get_linear_index(shape, shift_column(box.get_cell(n), 1 - axis, axis));
        const double conductance = std::max(0.0, uniform(generator) - 0.3);
        if (other == n) continue;
        add_coupling(n, other, axis, conductance);
        add_coupling(other, n, 2 + axis, conductance);
      }
  }

  void add_coupling(std::int64_t row, std::int64_t other, int entry, double conductance) {
    rows[row].diagonal += conductance;
    rows[row].entries.at(entry) = {rows[other].key, -conductance};
    right_hand_side[row] += conductance * (solution[row] - solution[other]);
  }
};

TEST(OceanCholesky, RecoversAKnownSolutionOnMeshesOfAnyShape) {
  const auto ranks = parallel::make_serial_communicator();
  for (unsigned seed = 0;
       const exec::Index3 shape :
       {exec::Index3{1, 1, 1}, {2, 2, 1}, {1, 97, 1}, {131, 2, 1}, {5, 5, 1}, {67, 41, 1}}) {
    PeriodicSystem system(shape, ++seed);
    ocean::DistributedCholesky(*ranks, system.rows).solve_in_place(system.right_hand_side);
    for (std::size_t n = 0; n < system.solution.size(); ++n)
      ASSERT_NEAR(system.right_hand_side[n], system.solution[n], 1e-12) << "seed " << seed;
  }
}

TEST(OceanCholesky, RejectsAnIndefiniteMatrix) {
  PeriodicSystem system({9, 9, 1}, 1);
  system.rows[40].diagonal = -1;
  EXPECT_THROW(ocean::DistributedCholesky(*parallel::make_serial_communicator(), system.rows),
               std::runtime_error);
}

} // namespace
} // namespace barocline::test::ocean_model
