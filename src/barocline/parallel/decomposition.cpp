#include <barocline/parallel/decomposition.hpp>

#include <barocline/core/errors.hpp>

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <limits>

#include <utility>

namespace barocline::parallel {
namespace {

/// The fraction of a rank's cells on exchanged faces; infinity if a local extent is below the
/// minimum.
double compute_surface_fraction(const Splitting& grid, Index3 ranks) {
  double fraction = 0;
  for (const Axis axis : exec::all_axes) {
    if (ranks[axis] == 1) continue;
    if (grid.cells[axis] / ranks[axis] < grid.min_local_extent)
      return std::numeric_limits<double>::infinity();
    fraction += grid.split_cost[axis] + (ranks[axis] == 2 && !grid.periodic[axis] ? 1.0 : 2.0) *
                                            ranks[axis] / grid.cells[axis];
  }
  return grid.estimate_layout_cost && std::isfinite(fraction) ? grid.estimate_layout_cost(ranks)
                                                              : fraction;
}

std::optional<Index3> find_best_layout(const Splitting& grid, Index3 requested, int ranks) {
  std::optional<Index3> best;
  double min_fraction = std::numeric_limits<double>::infinity();
  // Ties go to the first candidate, which has the fewest ranks along x and so the longest rows.
  for (int x = 1; x <= ranks; ++x)
    for (int y = 1; ranks % x == 0 && y <= ranks / x; ++y) {
      const Index3 layout{x, y, ranks / x / y};
      bool is_allowed = exec::volume(layout) == ranks;
      for (const Axis axis : exec::all_axes)
        is_allowed = is_allowed && (requested[axis] == 0 || requested[axis] == layout[axis]);
      if (!is_allowed || compute_surface_fraction(grid, layout) >= min_fraction) continue;
      min_fraction = compute_surface_fraction(grid, layout);
      best = layout;
    }
  return best;
}

/// Like `partition_range`, but balances the active cells of `slice` along `axis`.
std::pair<int, int> partition_by_load(const Splitting& grid, Box slice, Axis axis, int part_count,
                                      int part_index) {
  const int cells = std::exchange(slice.cells[axis], 1);
  std::vector<std::int64_t> cumulative_load{0};
  for (; slice.start[axis] < cells; ++slice.start[axis])
    cumulative_load.push_back(cumulative_load.back() + grid.count_active_cells(slice));
  int start = 0;
  int end = 0;
  for (int n = 1; n <= part_index + 1; ++n) {
    const std::int64_t target_load = cumulative_load.back() * n / part_count;
    auto split_index = static_cast<int>(std::ranges::lower_bound(cumulative_load, target_load) -
                                        cumulative_load.begin());
    if (split_index > 0 &&
        target_load - cumulative_load[split_index - 1] < cumulative_load[split_index] - target_load)
      --split_index;
    start = end;
    end = n == part_count ? cells : std::clamp(split_index, start + 1, cells - (part_count - n));
  }
  return {start, end - start};
}

std::string format_unsplit_axes(const Splitting& grid) {
  std::string text;
  for (const Axis axis : exec::all_axes)
    if (std::isinf(grid.split_cost[axis]))
      text += fmt::format(" {} {}", text.empty() ? "and do not split" : "or",
                          "xyz"[std::to_underlying(axis)]);
  return text;
}

std::string format_rank_counts(Index3 ranks) {
  return fmt::format("[{}, {}, {}]", ranks.x, ranks.y, ranks.z);
}

} // namespace

std::int64_t Splitting::count_active_cells(const Box& box) const {
  return active_cells ? active_cells(box) : exec::volume(box.cells);
}

std::pair<int, int> partition_range(int cell_count, int part_count, int part_index) {
  const int length = cell_count / part_count, remainder = cell_count % part_count;
  return {part_index * length + std::min(part_index, remainder),
          length + (part_index < remainder ? 1 : 0)};
}

Index3 choose_rank_counts(const Splitting& grid, Index3 requested, int ranks) {
  if (const auto layout = find_best_layout(grid, requested, ranks)) return *layout;
  int valid_rank_count = ranks;
  while (!find_best_layout(grid, {}, valid_rank_count)) --valid_rank_count;
  throw InputError(fmt::format(
      "expected rank counts with product {} that leave at least {} cells per rank along each split "
      "axis of the {} x {} x {} grid{}, {}; {} works on {}",
      ranks, grid.min_local_extent, grid.cells.x, grid.cells.y, grid.cells.z,
      format_unsplit_axes(grid),
      requested == Index3{} ? "but there are none" : "got " + format_rank_counts(requested),
      format_rank_counts(find_best_layout(grid, {}, valid_rank_count).value_or(Index3{})),
      valid_rank_count));
}

Decomposition::Decomposition(Splitting grid, Index3 ranks, int rank, bool self_messages)
    : grid_(std::move(grid)), rank_counts_(ranks), rank_coordinates_(Box{{}, ranks}.get_cell(rank)),
      self_messages_(self_messages), local_box_(compute_local_box(rank)) {}

Box Decomposition::compute_local_box(int rank) const {
  const Index3 coordinates = Box{{}, rank_counts_}.get_cell(rank);
  Box box{{}, grid_.cells};
  for (const Axis axis : {Axis::z, Axis::y, Axis::x})
    std::tie(box.start[axis], box.cells[axis]) =
        grid_.active_cells && rank_counts_[axis] > 1
            ? partition_by_load(grid_, box, axis, rank_counts_[axis], coordinates[axis])
            : partition_range(grid_.cells[axis], rank_counts_[axis], coordinates[axis]);
  return box;
}

std::vector<Box> Decomposition::get_local_boxes() const {
  std::vector<Box> boxes(exec::volume(rank_counts_));
  for (int rank = 0; rank < std::ssize(boxes); ++rank) boxes[rank] = compute_local_box(rank);
  return boxes;
}

bool Decomposition::is_exchanged(Axis axis) const {
  return rank_counts_[axis] > 1 ||
         (self_messages_ && grid_.periodic[axis] && grid_.cells[axis] >= grid_.min_local_extent);
}

std::optional<int> Decomposition::find_neighbour_rank(Axis axis, Side side) const {
  Index3 coordinates = rank_coordinates_;
  coordinates[axis] += side == Side::low ? -1 : 1;
  if (!grid_.periodic[axis] && (coordinates[axis] < 0 || coordinates[axis] == rank_counts_[axis]))
    return {};
  coordinates[axis] = (coordinates[axis] + rank_counts_[axis]) % rank_counts_[axis];
  return static_cast<int>(exec::get_linear_index(rank_counts_, coordinates));
}

} // namespace barocline::parallel
