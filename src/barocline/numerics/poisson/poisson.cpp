#include <barocline/numerics/poisson/poisson.hpp>

#include <algorithm>

namespace barocline::numerics {
namespace {

using parallel::Decomposition;

/// The slabs of all ranks. A row of ranks that has fewer rows of cells than ranks leaves some
/// empty.
std::vector<Box> list_slabs(const Decomposition& grid) {
  std::vector<Box> slabs = grid.get_local_boxes();
  const int x_rank_count = grid.get_rank_counts().x;
  for (int rank = 0; rank < std::ssize(slabs); ++rank) {
    Box& slab = slabs[rank];
    const auto [first_row, row_count] =
        parallel::partition_range(slab.cells.y, x_rank_count, rank % x_rank_count);
    slab = {{0, slab.start.y + first_row, 0}, {grid.get_global_shape().x, row_count, slab.cells.z}};
  }
  return slabs;
}

SlabRing make_slab_ring(const std::vector<Box>& slabs, int own_rank) {
  SlabRing ring;
  for (int rank = 0; rank < std::ssize(slabs); ++rank) {
    if (slabs[rank].size() == 0) continue;
    if (rank == own_rank) ring.index = ring.size();
    ring.ranks.push_back(rank);
    ring.row_counts.push_back(slabs[rank].cells.y);
  }
  return ring;
}

/// The halo along x accommodates the spectrum of a row.
template <class Real> exec::Layout make_slab_layout(Index3 cells) {
  return exec::Layout::padded(cells, {2, 0, 0}, sizeof(Real), 128);
}

/// The most columns that any rank has in its subdomain or its slab.
std::int64_t count_max_columns(const Decomposition& grid) {
  return static_cast<std::int64_t>(
      std::max(grid.get_local_boxes().front().size(), list_slabs(grid).front().size()) /
      grid.get_global_shape().z);
}

template <class Real>
int count_chunk_levels(const Decomposition& grid, std::int64_t min_chunk_size) {
  const int level_count = grid.get_global_shape().z;
  if (grid.get_rank_counts().x == 1) return level_count;
  return exec::ceil_divide(level_count, static_cast<int>(std::clamp<std::int64_t>(
                                            count_max_columns(grid) * level_count / min_chunk_size,
                                            1, Poisson<Real>::max_chunk_count)));
}

} // namespace

template <class Real>
double Poisson<Real>::estimate_device_bytes(const Decomposition& grid, const exec::Layout& layout) {
  const std::vector<Box> slabs = list_slabs(grid);
  const bool has_several_slabs = make_slab_ring(slabs, 0).size() > 1;
  if (grid.get_rank_counts().x == 1)
    return SlabSolver<Real>::estimate_device_bytes(layout, has_several_slabs);
  const exec::Layout slab_layout = make_slab_layout<Real>(slabs.front().cells);
  const std::int64_t chunk_size =
      count_max_columns(grid) * count_chunk_levels<Real>(grid, default_min_chunk_size);
  // Each of the two transposes has a send buffer and a receive buffer.
  return static_cast<double>(slab_layout.size() + 4 * chunk_size) * sizeof(Real) +
         SlabSolver<Real>::estimate_device_bytes(slab_layout, has_several_slabs);
}

template <class Real>
Poisson<Real>::Poisson(const parallel::Context& context, const BoxGrid& grid,
                       const exec::Layout& layout, Real* field, std::int64_t min_chunk_size)
    : context_(context), subdomains_{context.grid.get_local_boxes(), layout, field},
      slabs_{list_slabs(context.grid), layout, field},
      levels_per_chunk_(count_chunk_levels<Real>(context.grid, min_chunk_size)) {
  const int rank = context.ranks.get_rank();
  if (is_x_split()) {
    slabs_.layout = make_slab_layout<Real>(slabs_.parts[rank].cells);
    slab_memory_ = exec::Buffer<Real>(context.device, slabs_.layout.size());
    slabs_.data = slab_memory_.data() + slabs_.layout.origin;
    for (int n = 0; n < (levels_per_chunk_ < grid.cells.z ? 2 : 1); ++n)
      transposes_.at(n) = std::make_unique<parallel::Transpose<Real>>(
          context, count_max_columns(context.grid) * levels_per_chunk_);
  }
  slab_solver_ = std::make_unique<SlabSolver<Real>>(context, PoissonOperator(grid),
                                                    make_slab_ring(slabs_.parts, rank),
                                                    slabs_.layout, slabs_.data);
  get_chunks(grid.cells.z);
}

template <class Real> auto Poisson<Real>::get_chunks(int level_count) -> const std::vector<Chunk>& {
  const auto [entry, is_new] = chunks_.try_emplace(level_count);
  for (int first = 0; is_new && first < level_count; first += levels_per_chunk_) {
    const exec::LevelRange levels{first, std::min(first + levels_per_chunk_, level_count)};
    entry->second.push_back(
        {levels, exec::plan_fourier(context_.device, exec::FourierAxes::planes,
                                    slabs_.data + first * slabs_.layout.level_pitch, slabs_.layout,
                                    levels.count())});
  }
  return entry->second;
}

template <class Real> void Poisson<Real>::transform_forward(const std::vector<Chunk>& chunks) {
  for (std::size_t n = 0; n <= chunks.size(); ++n) {
    if (is_x_split() && n < chunks.size())
      transposes_.at(n % 2)->start_redistribution(subdomains_, slabs_, chunks[n].levels);
    if (n == 0) continue;
    if (is_x_split()) transposes_.at((n - 1) % 2)->finish_redistribution();
    chunks[n - 1].transform->transform_forward();
  }
}

template <class Real> void Poisson<Real>::transform_backward(const std::vector<Chunk>& chunks) {
  for (std::size_t n = 0; n <= chunks.size(); ++n) {
    if (n < chunks.size()) chunks[n].transform->transform_backward();
    if (!is_x_split()) continue;
    if (n < chunks.size())
      transposes_.at(n % 2)->start_redistribution(slabs_, subdomains_, chunks[n].levels);
    if (n > 0) transposes_.at((n - 1) % 2)->finish_redistribution();
  }
}

template <class Real> void Poisson<Real>::solve(int level_count) {
  const std::vector<Chunk>& chunks = get_chunks(level_count);
  transform_forward(chunks);
  slab_solver_->solve(level_count);
  transform_backward(chunks);
  if (fills_y_halo()) slab_solver_->extend_solution(level_count);
}

template class Poisson<float>;
template class Poisson<double>;

} // namespace barocline::numerics
