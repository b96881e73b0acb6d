// This test passes on any number of ranks. tests/python/test_ranks.py runs it under mpirun.

#include "support/support.hpp"
#include <barocline/numerics/poisson/poisson.hpp>

#include <numbers>
#include <numeric>
#include <random>

namespace barocline::test {
namespace {

TEST_ON_BOTH_BACK_ENDS(PoissonOnRanks);

/// A random pressure whose lowest level has zero mean, and the corresponding right-hand side.
struct PoissonProblem {
  PoissonProblem(numerics::BoxGrid problem_grid, std::mt19937& random)
      : grid(std::move(problem_grid)), pressure(exec::volume(grid.cells)) {
    std::ranges::generate(pressure, [&] { return static_cast<double>(random() % 1000) / 1000; });
    const auto level = exec::volume({grid.cells.x, grid.cells.y, 1});
    const double mean =
        std::reduce(pressure.begin(), pressure.begin() + level) / static_cast<double>(level);
    for (double& value : pressure) value -= mean;
  }

  double get_pressure(exec::Index3 cell) const {
    const exec::Index3 n = grid.cells;
    return pressure[exec::get_linear_index(
        n, {(cell.x + n.x) % n.x, (cell.y + n.y) % n.y, std::clamp(cell.z, 0, n.z - 1)})];
  }

  double compute_rhs(exec::Index3 cell) const {
    double sum = 0;
    for (const int side : {-1, 1}) {
      for (const exec::Axis axis : {exec::Axis::x, exec::Axis::y})
        sum += (get_pressure(cell) - get_pressure(cell + exec::make_unit_offset(axis) * side)) *
               grid.get_thickness(cell.z) / std::pow(grid.spacing(axis), 2);
      sum += (get_pressure(cell) - get_pressure(cell + exec::Index3{0, 0, side})) /
             grid.get_centre_distance(cell.z + (side + 1) / 2);
    }
    return sum;
  }

  numerics::BoxGrid grid;
  Values pressure;
};

/// Draws the same grids and layouts on all ranks.
struct PoissonTrials {
  int draw_integer(int low, int high) {
    return low + static_cast<int>(random() % (high - low + 1));
  }

  numerics::BoxGrid draw_stretched_grid(exec::Index3 cells) {
    numerics::BoxGrid grid{cells, {30, 20, 0}, {0}};
    for (int n = 0; n < 2 * cells.z; ++n)
      grid.heights.push_back(grid.heights.back() + draw_integer(1, 9) / 4.0);
    grid.size.z = grid.heights.back();
    return grid;
  }

  /// At least one axis of `cells` must have as many cells as there are ranks.
  parallel::Context draw_context(exec::Device& device, exec::Index3 cells) {
    exec::Index3 counts{0, 0, 1};
    while (exec::volume(counts) != ranks.size() || counts.x > cells.x || counts.y > cells.y) {
      counts.x = draw_integer(0, 1) == 0 ? 1 : draw_integer(1, ranks.size());
      counts.y = ranks.size() / counts.x;
    }
    return {ranks, device, {{cells, {true, true, false}}, counts, ranks.get_rank()}, nullptr};
  }

  parallel::Communicator& ranks = get_world_communicator();
  std::mt19937 random{1};
};

/// Returns the global solution for `compute_rhs(cell)` on the lowest `level_count` levels. With
/// `from_halo`, the first and last row of each subdomain come from its neighbours' halos, if the
/// solver fills them.
template <class Real>
Values solve_globally(const parallel::Context& context, const numerics::BoxGrid& grid,
                      const auto& compute_rhs, int level_count, bool from_halo = false) {
  const exec::Box box = context.grid.part();
  auto layout = exec::Layout::padded(box.cells, {3, 3, 3}, sizeof(Real));
  numerics::Field<Real> field(context.device, layout, box.start);
  Values rhs;
  for (std::int64_t n = 0; n < exec::volume(box.cells); ++n)
    rhs.push_back(box.get_cell(n).z < level_count ? compute_rhs(box.get_cell(n)) : NAN);
  field.assign(box, rhs);
  constexpr int min_chunk_size = 500; // so that transposes are pipelined
  numerics::Poisson<Real> solver(context, grid, layout, field.data(), min_chunk_size);
  solver.solve(level_count);

  Values solution(exec::volume({grid.cells.x, grid.cells.y, level_count}));
  std::vector<Real> values(box.size());
  const int shift_count = from_halo && solver.fills_y_halo() ? 2 : 1;
  for (int index = 0; index < shift_count; ++index) {
    const int shift = shift_count == 1 ? 0 : 2 * index - 1;
    numerics::FieldView<Real> view = field.view();
    view.origin += shift * layout.row_pitch;
    view.download(box, values.data());
    for (std::int64_t n = 0; n < exec::volume({box.cells.x, box.cells.y, level_count}); ++n) {
      exec::Index3 cell = box.get_cell(n);
      cell.y = (cell.y + shift + grid.cells.y) % grid.cells.y;
      solution[exec::get_linear_index(grid.cells, cell)] +=
          values[n] / static_cast<double>(shift_count);
    }
  }
  context.ranks.all_reduce(solution, parallel::ReduceOp::sum);
  return solution;
}

TEST_P(PoissonOnRanks, AnyStretchedGridInAnyLayoutIsSolvedToRounding) {
  PoissonTrials trials;
  const int rank_count = trials.ranks.size();
  for (int trial = 0; trial < 24; ++trial) {
    SCOPED_TRACE(trial);
    // Covers columns with more than the 256 levels of one GPU block.
    const int level_count =
        trial % 8 == 7 ? trials.draw_integer(257, 600) : trials.draw_integer(2, 40);
    // Covers levels whose columns the CPU transforms in several batches.
    const int width =
        trial % 8 == 3 ? trials.draw_integer(190, 400) : trials.draw_integer(rank_count, 41);
    const numerics::BoxGrid grid =
        trials.draw_stretched_grid({width, trials.draw_integer(rank_count, 23), level_count});
    const PoissonProblem problem(grid, trials.random);
    const Values actual = solve_globally<double>(
        trials.draw_context(get_device(), grid.cells), grid,
        std::bind_front(&PoissonProblem::compute_rhs, &problem), level_count, trial % 3 == 1);
    // Rounding errors of the right-hand side accumulate along a column.
    EXPECT_LT(compute_max_difference(actual, problem.pressure),
              1e-12 * std::max(1.0, level_count / 40.0));
  }
}

TEST_P(PoissonOnRanks, SolveOfLowestLevelsEqualsFullSolve) {
  PoissonTrials trials;
  for (int trial = 0; trial < 12; ++trial) {
    SCOPED_TRACE(trial);
    const numerics::BoxGrid grid = trials.draw_stretched_grid(
        {trials.draw_integer(trials.ranks.size(), 41), trials.draw_integer(1, 23), 20});
    const int level_count = trials.draw_integer(1, 19);
    const PoissonProblem noise(grid, trials.random);
    const auto compute_rhs = [&](exec::Index3 cell) {
      return cell.z < level_count
                 ? noise.get_pressure(cell) -
                       noise.get_pressure({cell.x + 1, cell.y + 1, (cell.z + 1) % level_count})
                 : 0;
    };
    const parallel::Context context = trials.draw_context(get_device(), grid.cells);
    const Values actual = solve_globally<double>(context, grid, compute_rhs, level_count, true);
    Values expected = solve_globally<double>(context, grid, compute_rhs, grid.cells.z);
    expected.resize(actual.size());
    EXPECT_LT(compute_max_difference(actual, expected), 1e-13 * compute_max_abs(expected));
  }
}

/// The maximum residual, relative to the operator's diagonal term.
template <class Real>
double compute_residual(const parallel::Context& context, const PoissonProblem& problem) {
  const numerics::BoxGrid& grid = problem.grid;
  PoissonProblem solved = problem;
  solved.pressure = solve_globally<Real>(
      context, grid, std::bind_front(&PoissonProblem::compute_rhs, &problem), grid.cells.z);
  Values residuals;
  for (std::int64_t n = 0; n < exec::volume(grid.cells); ++n) {
    const exec::Index3 cell = exec::Box{{}, grid.cells}.get_cell(n);
    double diagonal =
        1 / grid.get_centre_distance(cell.z) + 1 / grid.get_centre_distance(cell.z + 1);
    for (const exec::Axis axis : {exec::Axis::x, exec::Axis::y})
      diagonal += 2 * grid.get_thickness(cell.z) / std::pow(grid.spacing(axis), 2);
    residuals.push_back((solved.compute_rhs(cell) - problem.compute_rhs(cell)) / diagonal);
  }
  return compute_max_difference(residuals, Values(residuals.size())) /
         compute_max_abs(problem.pressure);
}

TEST_P(PoissonOnRanks, ResidualIsRoundingErrorOnExtremeGridsInBothPrecisions) {
  PoissonTrials trials;
  const int n = trials.ranks.size();
  // Refined at both walls, so that vertical modes have pairs of almost equal eigenvalues.
  numerics::BoxGrid channel{{24, 5 * n + 1, 64}, {6, 3, 2}};
  for (int k = 0; k <= 2 * channel.cells.z; ++k)
    channel.heights.push_back(1 + std::tanh(3 * (k / 64.0 - 1)) / std::tanh(3));
  const std::vector<numerics::BoxGrid> grids{
      channel,
      {{1024, 3 * n, 4}, {1024e2, 3.0 * n, 4}}, // waves far longer than a slab is wide
      {{8, 100 * n + 3, 9}, {8, 100.0 * n, 9}}, // modes that do not reach the second next slab
      {{16, 4 * n, 12}, {16e3, 4e3 * n, 12}},   // flat cells
      {{16, 4 * n, 12}, {16, 4.0 * n, 12e2}},   // tall cells
      {{1, 2 * n + 1, 7}, {1, 9, 7}},
      {{2, n, 1}, {2, 3, 1}},
      {{3 * n + 1, 1, 5}, {9, 1, 5}},
      {{3 * n, 2, 2}, {9, 2, 2}}};
  for (const numerics::BoxGrid& grid : grids) {
    SCOPED_TRACE(&grid - grids.data());
    // Noise, on a wave that is long along x and short along y.
    PoissonProblem problem(grid, trials.random);
    for (std::int64_t index = 0; index < exec::volume(grid.cells); ++index) {
      const exec::Index3 cell = exec::Box{{}, grid.cells}.get_cell(index);
      problem.pressure[index] += std::sin(2 * std::numbers::pi * cell.x / grid.cells.x + cell.y);
    }
    // The interface system has double precision, and amplifies the rounding error of long waves.
    const double max_wavelength = std::max(grid.size.x, grid.size.z) / grid.spacing(exec::Axis::y);
    const double interface_error =
        std::numeric_limits<double>::epsilon() * (2000 + max_wavelength * max_wavelength / 10);
    for (int trial = 0; trial < 2; ++trial) {
      const parallel::Context context = trials.draw_context(get_device(), grid.cells);
      EXPECT_LT(compute_residual<float>(context, problem),
                32 * std::numeric_limits<float>::epsilon() + interface_error);
      EXPECT_LT(compute_residual<double>(context, problem), interface_error);
    }
  }
}

} // namespace
} // namespace barocline::test
