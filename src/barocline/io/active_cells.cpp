#include <barocline/io/active_cells.hpp>

#include <barocline/io/gather_kernels.hpp>

#include <cstring>
#include <numeric>

namespace barocline::io {
namespace {

using RowCounts = std::vector<std::uint64_t>; ///< for each level and local row

/// The active cells of each row that lie on the earlier ranks of this rank's band.
RowCounts count_cells_to_the_west(parallel::Communicator& ranks, const exec::Box& local_box,
                                  const RowCounts& counts) {
  const auto band = ranks.split_by_group(counts.empty() ? 0 : local_box.start.y + 1);
  const std::vector<std::string> packed_counts = band->gather(
      {reinterpret_cast<const char*>(counts.data()), counts.size() * sizeof(std::uint64_t)});
  RowCounts sums(counts.size()), rank_counts(counts.size());
  for (int rank = 0; rank < band->get_rank() && !counts.empty(); ++rank) {
    std::memcpy(rank_counts.data(), packed_counts[rank].data(), packed_counts[rank].size());
    std::ranges::transform(sums, rank_counts, sums.begin(), std::plus());
  }
  return sums;
}

} // namespace

ActiveCells::ActiveCells(std::string name, parallel::Communicator& ranks, exec::Device& device,
                         exec::Index3 global_shape, const exec::Box& local_box,
                         const std::vector<LevelRange>& columns)
    : name_(std::move(name)), device_(device), global_shape_(global_shape), local_box_(local_box) {
  for (const LevelRange& levels : columns) local_count_ += levels.end - levels.first;
  std::vector<std::int64_t> offsets;
  offsets.reserve(local_count_);
  const exec::Index3 shape = local_box.cells;
  RowCounts counts;
  for (std::int64_t level = 0, offset = 0; level < shape.z; ++level)
    for (std::int64_t row = 0; row < shape.y; ++row) {
      const std::size_t previous_count = offsets.size();
      for (const LevelRange& levels : std::span(columns).subspan(row * shape.x, shape.x)) {
        if (level >= levels.first && level < levels.end) offsets.push_back(offset);
        ++offset;
      }
      counts.push_back(offsets.size() - previous_count);
    }
  offsets_ = exec::Buffer(device, offsets);

  const auto get_global_row = [&](std::size_t row) {
    return row / shape.y * global_shape.y + local_box.start.y + row % shape.y;
  };
  RowCounts row_starts(exec::volume({1, global_shape.y, global_shape.z}) + 1);
  for (std::size_t row = 0; row < counts.size(); ++row)
    row_starts[get_global_row(row) + 1] = counts[row];
  ranks.all_reduce(row_starts, parallel::ReduceOp::sum);
  std::partial_sum(row_starts.begin(), row_starts.end(), row_starts.begin());
  global_count_ = row_starts.back();

  const RowCounts western_counts = count_cells_to_the_west(ranks, local_box, counts);
  std::vector<ListRange> ranges(counts.size());
  for (std::size_t row = 0; row < counts.size(); ++row)
    ranges[row] = {row_starts[get_global_row(row)] + western_counts[row], counts[row]};
  split_into_chunks(ranks, ranges);
}

void ActiveCells::split_into_chunks(parallel::Communicator& ranks,
                                    const std::vector<ListRange>& ranges) {
  // Large enough for a collective write to be efficient.
  constexpr std::size_t target_chunk_size = 1 << 20;
  for (std::size_t offset = 0; const ListRange& range : ranges) {
    if (range.count == 0) continue;
    if (chunks_.empty() || chunks_.back().count >= target_chunk_size) chunks_.push_back({offset});
    std::vector<ListRange>& merged = chunks_.back().ranges;
    if (merged.empty() || merged.back().start + merged.back().count != range.start)
      merged.push_back({range.start, 0});
    merged.back().count += range.count;
    chunks_.back().count += range.count;
    offset += range.count;
  }
  chunks_.resize(ranks.all_reduce_value<std::uint64_t>(chunks_.size(), parallel::ReduceOp::max));
}

template <class Real, class Stored>
void ActiveCells::gather_values(const numerics::FieldView<Real>& dense, double scale,
                                Stored* list) const {
  device_.run(GatherActiveCells<Real, Stored>{static_cast<std::int64_t>(local_count_),
                                              offsets_.data(), dense.origin, scale, list});
}

template <class Real>
void ActiveCells::scatter_values(const Real* list, const numerics::FieldView<Real>& dense) const {
  device_.run(ScatterActiveCells<Real>{static_cast<std::int64_t>(local_count_), offsets_.data(),
                                       list, dense.origin});
}

// NOLINTNEXTLINE(readability-non-const-parameter): the kernel writes through it
void ActiveCells::compute_global_indices(std::int64_t* list) const {
  device_.run(ComputeGlobalIndices{static_cast<std::int64_t>(local_count_), offsets_.data(),
                                   local_box_, global_shape_, list});
}

template void ActiveCells::gather_values(const numerics::FieldView<float>&, double, float*) const;
template void ActiveCells::gather_values(const numerics::FieldView<float>&, double, double*) const;
template void ActiveCells::gather_values(const numerics::FieldView<double>&, double, float*) const;
template void ActiveCells::gather_values(const numerics::FieldView<double>&, double, double*) const;
template void ActiveCells::scatter_values(const float*, const numerics::FieldView<float>&) const;
template void ActiveCells::scatter_values(const double*, const numerics::FieldView<double>&) const;

} // namespace barocline::io
