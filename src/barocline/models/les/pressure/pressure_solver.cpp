#include <barocline/models/les/pressure/pressure_solver.hpp>

#include <barocline/models/les/row_range.hpp>
#include <barocline/run/model.hpp>

#include <algorithm>
#include <fmt/format.h>

namespace barocline::les {
namespace {

constexpr int max_iteration_count = 1000;

std::vector<WallAdjacentCell> list_wall_adjacent_cells(const numerics::LocalMask& mask,
                                                       Index3 shape, int obstacle_level_count) {
  std::vector<WallAdjacentCell> cells;
  const exec::Box box{{}, {shape.x, shape.y, std::min(shape.z, obstacle_level_count + 1)}};
  for (std::int64_t n = 0; n < exec::volume(box.cells); ++n) {
    const Index3 cell = box.get_cell(n);
    const unsigned domain_faces =
        (cell.z == 0 ? 1U << floor_face : 0) | (cell.z == shape.z - 1 ? 1U << ceiling_face : 0);
    if (const unsigned faces = mask.find_wall_faces(cell) & ~domain_faces; faces != 0)
      cells.push_back({cell, faces});
  }
  return cells;
}

} // namespace

template <class Real>
PressureSolver<Real>::PressureSolver(FlowState<Real>& flow)
    : flow_(flow), pressure_(flow.get_current(flow.setup.pressure)),
      poisson_(flow.context, flow.setup.grid, flow.layout, pressure_) {
  if (!flow.setup.obstacles.has_obstacles()) return;
  const std::vector<WallAdjacentCell> cells = list_wall_adjacent_cells(
      flow.local_mask, flow.layout.cells, flow.setup.obstacles.get_level_count());
  wall_cells_ = {flow.context.device, cells};

  constexpr std::int64_t row_length = 256;
  const std::int64_t row_count = exec::ceil_divide(wall_cells_.count + 1, row_length);
  const auto level_count = std::min<std::int64_t>({row_count, 16, flow.layout.cells.z});
  vector_layout_ = exec::Layout::make_dense(
      {row_length, static_cast<int>(exec::ceil_divide(row_count, level_count)),
       static_cast<int>(level_count)});
  const std::array vectors{&vectors_.inverse_thickness, &vectors_.source,  &vectors_.residual,
                           &vectors_.pressure,          &vectors_.product, &vectors_.direction,
                           &vectors_.direction_product};
  std::vector<Real> values(vectors.size() * vector_layout_.size());
  for (std::size_t n = 0; n < cells.size(); ++n)
    values[n] = static_cast<Real>(1 / flow.setup.grid.get_thickness(cells[n].cell.z));
  vector_memory_ = {flow.context.device, values};
  for (std::size_t n = 0; n < vectors.size(); ++n)
    *vectors[n] = vector_memory_.data() + n * vector_layout_.size();
  reduction_ = std::make_unique<numerics::DeviceReduction<ComputeCgProducts<Real>>>(
      flow.context, vector_layout_.cells.z);
  scalars_ = exec::Buffer<CgScalars>(flow.context.device, 1);
}

template <class Real>
void PressureSolver<Real>::project_velocity(const Velocity<Real>& velocity, double duration) {
  if (flow_.setup.obstacles.has_obstacles()) {
    solve_with_obstacles(velocity, duration);
  } else {
    exchange_and_compute_rhs(velocity, duration);
    solve_poisson(flow_.layout.cells.z);
  }
  apply_pressure_gradient(velocity, pressure_, duration, {});
}

template <class Real> void PressureSolver<Real>::update_pressure_halo() {
  if (flow_.setup.obstacles.has_obstacles() && poisson_.fills_y_halo())
    flow_.deferred_halos.add_rows(pressure_, 0, 1);
}

template <class Real>
void PressureSolver<Real>::exchange_and_compute_rhs(const Velocity<Real>& velocity,
                                                    double duration) {
  parallel::HaloExchange<Real>& halos = flow_.store.get_halo_exchange(flow_.setup.volume);
  const int row_count = flow_.layout.cells.y;
  const auto v = std::span(velocity).subspan(1, 1);
  halos.fill(Axis::x, std::span(velocity).first(1), parallel::Corners::no, 1);
  if (!flow_.context.grid.is_exchanged(Axis::y)) {
    halos.fill(Axis::y, v, parallel::Corners::no, 1);
    compute_rhs(velocity, duration, 0, row_count);
    return;
  }
  halos.start_exchange(Axis::y, 1, v);
  compute_rhs(velocity, duration, 0, row_count - 1);
  halos.finish_exchange();
  compute_rhs(velocity, duration, row_count - 1, row_count);
}

template <class Real>
void PressureSolver<Real>::compute_rhs(const Velocity<Real>& velocity, double duration,
                                       int begin_row, int end_row) {
  ComputePoissonRhs<Real> kernel{flow_.make_mesh_kernel(), velocity, pressure_, Real(1 / duration)};
  auto& [u, v, w] = kernel.velocity;
  restrict_to_rows(kernel, begin_row, end_row, u, v, w, kernel.right_hand_side);
  flow_.context.device.run(kernel);
}

template <class Real> void PressureSolver<Real>::solve_poisson(int level_count) {
  poisson_.solve(level_count);
  const std::array fields{pressure_};
  if (poisson_.fills_y_halo())
    flow_.store.get_halo_exchange(flow_.setup.volume)
        .fill(Axis::x, fields, parallel::Corners::no, 1);
  else flow_.fill_halos(fields, 1);
}

template <class Real>
void PressureSolver<Real>::apply_pressure_gradient(const Velocity<Real>& velocity,
                                                   const Real* pressure, double duration,
                                                   std::array<double, 2> wind) {
  flow_.context.device.run(ApplyPressureGradient<Real>{flow_.make_mesh_kernel(),
                                                       velocity,
                                                       pressure,
                                                       Real(duration),
                                                       {Real(wind[0]), Real(wind[1]), 0},
                                                       flow_.setup.obstacles.get_level_count()});
}

template <class Real>
void PressureSolver<Real>::solve_with_obstacles(const Velocity<Real>& velocity, double duration) {
  const auto solve_with_sources = [&] {
    transfer_vectors(Operation::add_sources);
    solve_poisson(flow_.layout.cells.z);
  };
  transfer_vectors(Operation::estimate_sources);
  exchange_and_compute_rhs(velocity, duration);
  solve_with_sources();
  transfer_vectors(Operation::compute_initial_residual);
  update_scalars(CgPhase::start);

  // The host enqueues the iterations that it expects without waiting. Those after convergence
  // change nothing, so the result does not depend on the expectation.
  const int expected_count = std::ranges::min(recent_iteration_counts_);
  int enqueued_count = 0;
  for (; enqueued_count < expected_count; ++enqueued_count) iterate_wall_sources();
  CgScalars scalars{};
  for (;; ++enqueued_count) {
    if (enqueued_count > 0) update_scalars(CgPhase::test);
    flow_.context.device.copy(exec::Direction::to_host, &scalars, scalars_.data(), sizeof scalars);
    if (scalars.is_converged) break;
    if (enqueued_count == max_iteration_count)
      throw run::InstabilityError(
          0, fmt::format("the pressure solver did not converge at obstacles in {} iterations",
                         max_iteration_count));
    iterate_wall_sources();
  }
  statistics_ = {scalars.iteration_count, scalars.divergence_before * duration};
  std::ranges::shift_left(recent_iteration_counts_, 1);
  recent_iteration_counts_.back() = scalars.iteration_count;
  if (enqueued_count == 0) return;
  compute_rhs(velocity, duration, 0, flow_.layout.cells.y);
  solve_with_sources();
}

/// One iteration of conjugate gradients with the Poisson solver as preconditioner, in the form of
/// Chronopoulos and Gear (1989), which needs one reduction. The residual is nonzero only in the
/// cells adjacent to obstacles, so only their levels are transformed.
template <class Real> void PressureSolver<Real>::iterate_wall_sources() {
  const int level_count =
      std::min(flow_.setup.obstacles.get_level_count() + 1, flow_.layout.cells.z);
  flow_.clear_levels(pressure_, level_count);
  transfer_vectors(Operation::scatter_residual);
  solve_poisson(level_count);
  transfer_vectors(Operation::gather_product);
  update_scalars(CgPhase::iterate);
  flow_.context.device.run(UpdateCgVectors<Real>{wall_cells_.count, vectors_, scalars_.data()});
}

template <class Real> void PressureSolver<Real>::transfer_vectors(Operation operation) {
  flow_.context.device.run(TransferCgVectors<Real>{wall_cells_.count, flow_.layout,
                                                   flow_.get_mesh(), wall_cells_.items.data(),
                                                   pressure_, vectors_, operation});
}

template <class Real> void PressureSolver<Real>::update_scalars(CgPhase phase) {
  const numerics::BoxGrid& grid = flow_.setup.grid;
  flow_.context.device.run(UpdateCgScalars<Real>{
      reduction_->reduce({{}, vector_layout_, {0, vector_layout_.cells.z}, vectors_}),
      scalars_.data(), phase,
      std::min({grid.spacing(Axis::x), grid.spacing(Axis::y), grid.get_thickness(0)})});
}

template class PressureSolver<float>;
template class PressureSolver<double>;

} // namespace barocline::les
