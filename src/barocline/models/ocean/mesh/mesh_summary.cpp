#include <barocline/models/ocean/mesh/mesh_summary.hpp>

#include <barocline/io/checkpoint/checksum.hpp>
#include <barocline/models/ocean/mesh/mesh.hpp>
#include <barocline/parallel/decomposition.hpp>
#include <barocline/parallel/list_exchange.hpp>

#include <numeric>
#include <ranges>

namespace barocline::ocean {
namespace {

using parallel::ReduceOp;

/// Selects the columns with the lowest hashes of their positions.
class ColumnSampler {
public:
  void add_column(int i, int j, const MeshColumn& column) {
    const std::uint64_t hash = io::hash_word(j, i);
    if (samples_by_hash_.size() == max_sample_count) {
      if (hash > samples_by_hash_.rbegin()->first) return;
      samples_by_hash_.erase(std::prev(samples_by_hash_.end()));
    }
    samples_by_hash_.emplace(hash, MeshSummary::Sample{{i, j, 0}, column});
  }

  /// Returns the selection among the columns of all ranks, in global index order. Collective.
  std::vector<MeshSummary::Sample> gather_samples(parallel::Communicator& ranks) {
    const auto hashes = samples_by_hash_ | std::views::keys | std::ranges::to<std::vector>();
    std::uint64_t max_hash = 0; // the highest that selects few enough columns, by bisection
    for (std::uint64_t bit = std::uint64_t{1} << 63; bit != 0; bit >>= 1)
      if (ranks.all_reduce_value<std::uint64_t>(
              std::ranges::lower_bound(hashes, max_hash | bit) - hashes.begin(), ReduceOp::sum) <
          max_sample_count)
        max_hash |= bit;
    samples_by_hash_.erase(samples_by_hash_.upper_bound(max_hash), samples_by_hash_.end());
    auto samples = parallel::gather_lists(ranks, samples_by_hash_ | std::views::values |
                                                     std::ranges::to<std::vector>()) |
                   std::views::join | std::ranges::to<std::vector>();
    std::ranges::sort(samples, {}, [](const MeshSummary::Sample& sample) {
      return std::pair(sample.position.y, sample.position.x);
    });
    return samples;
  }

private:
  static constexpr std::size_t max_sample_count = 4096;

  std::map<std::uint64_t, MeshSummary::Sample> samples_by_hash_;
};

} // namespace

Box get_rank_rows(Box box, const parallel::Communicator& ranks) {
  const auto [first_row, row_count] =
      parallel::partition_range(box.cells.y, ranks.size(), ranks.get_rank());
  box.start.y += first_row;
  box.cells.y = row_count;
  return box;
}

MeshSummary::MeshSummary(const Mesh& mesh, const Box& box, parallel::Communicator& ranks)
    : box_(box) {
  for (const Axis axis : {Axis::x, Axis::y}) {
    block_shape_[axis] = std::max(1, exec::ceil_divide(box.cells[axis], max_block_count));
    block_counts_[axis] = exec::ceil_divide(box.cells[axis], block_shape_[axis]);
  }
  cumulative_counts_.resize(get_corner_index(block_counts_.x, block_counts_.y) + 1);
  // Spacings are summed by row, so that their totals do not depend on the rank count.
  std::array<std::vector<double>, 2> row_spacing_sums;
  row_spacing_sums.fill(std::vector<double>(box.cells.y));
  ColumnSampler sampler;
  const auto add_column = [&](int i, int j, const MeshColumn& column) {
    if (!column.is_wet()) return;
    const Index3 offset = Index3{i, j, 0} - box.start;
    cumulative_counts_[get_corner_index(offset.x / block_shape_.x + 1,
                                        offset.y / block_shape_.y + 1)] += column.count_wet_cells();
    ++wet_column_count;
    open_column_count += column.is_open ? 1 : 0;
    open_below_column_count += column.is_open_below ? 1 : 0;
    wet_level_count = std::max(wet_level_count, column.bottom);
    row_spacing_sums[0][offset.y] += column.get_centre().e1;
    row_spacing_sums[1][offset.y] += column.get_centre().e2;
    sampler.add_column(i, j, column);
  };
  ranks.together([&] {
    mesh.for_each_band(get_rank_rows(box, ranks),
                       [&](const MeshRegion& band) { band.for_each_column(add_column); });
  });

  for (std::int64_t* count : {&wet_column_count, &open_column_count, &open_below_column_count})
    *count =
        static_cast<std::int64_t>(ranks.all_reduce_value<std::uint64_t>(*count, ReduceOp::sum));
  wet_level_count =
      static_cast<int>(ranks.all_reduce_value<double>(wet_level_count, ReduceOp::max));
  for (const auto& [total, row_sums] : std::views::zip(spacing_sums, row_spacing_sums)) {
    ranks.all_reduce(row_sums, ReduceOp::sum);
    total = std::accumulate(row_sums.begin(), row_sums.end(), 0.0);
  }
  samples = sampler.gather_samples(ranks);
  ranks.all_reduce(cumulative_counts_, ReduceOp::sum);
  for (int y = 1; y <= block_counts_.y; ++y)
    for (int x = 1; x <= block_counts_.x; ++x)
      cumulative_counts_[get_corner_index(x, y)] +=
          cumulative_counts_[get_corner_index(x - 1, y)] +
          cumulative_counts_[get_corner_index(x, y - 1)] -
          cumulative_counts_[get_corner_index(x - 1, y - 1)];
}

std::int64_t MeshSummary::interpolate_cumulative_count(int i, int j) const {
  // The block along an axis, and the fraction of it that lies before `index`.
  const auto locate_index = [&](Axis axis, int index) {
    const int block = std::min(index / block_shape_[axis], block_counts_[axis] - 1);
    const int first = block * block_shape_[axis];
    return std::pair(block, 1.0 * (index - first) /
                                std::min(block_shape_[axis], box_.cells[axis] - first));
  };
  const auto [x, x_fraction] = locate_index(Axis::x, i);
  const auto [y, y_fraction] = locate_index(Axis::y, j);
  const auto interpolate_row = [&](int row) {
    return std::lerp(static_cast<double>(cumulative_counts_[get_corner_index(x, row)]),
                     static_cast<double>(cumulative_counts_[get_corner_index(x + 1, row)]),
                     x_fraction);
  };
  return std::llround(std::lerp(interpolate_row(y), interpolate_row(y + 1), y_fraction));
}

std::int64_t MeshSummary::count_wet_cells(const Box& part) const {
  const Index3 low = part.start - box_.start, high = low + part.cells;
  return std::max<std::int64_t>(0, interpolate_cumulative_count(high.x, high.y) -
                                       interpolate_cumulative_count(low.x, high.y) -
                                       interpolate_cumulative_count(high.x, low.y) +
                                       interpolate_cumulative_count(low.x, low.y));
}

} // namespace barocline::ocean
