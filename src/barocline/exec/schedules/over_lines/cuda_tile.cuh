#pragma once
// The distribution of grid lines over thread blocks.

#include <barocline/exec/axis_range.hpp>
#include <barocline/exec/schedules/over_lines/contract.hpp>

namespace barocline::exec::cuda {

/// Consecutive cells per thread.
inline constexpr int segment_length = 4;

/// The block size and occupancy, tuned on an H100.
template <class Kernel> struct Tuning {
  static constexpr bool is_along_x = Kernel::axis == Axis::x;
  static constexpr int state_bytes = Kernel::inputs * sizeof(typename Kernel::Real);
  /// Limits the registers per thread, so that more blocks are resident.
  static constexpr int resident_threads = state_bytes <= 24 ? 768 : 512;
  /// Adjacent lines along y or z are processed together, so that loads fill whole memory sectors.
  /// That shortens the tile, which a larger block compensates.
  static constexpr int lines_in_sector = is_along_x ? 1 : 32 / sizeof(typename Kernel::Real);
  static constexpr int threads = is_along_x ? 128 : 256;
  /// A tile with fewer lines is efficient only if it covers their full length.
  static constexpr int min_lines_if_split = is_along_x ? 1 : 8;
  static constexpr int resident_blocks = resident_threads / threads;
};

/// A block covers one chunk of `lines` adjacent lines, with `segments` threads per line.
struct LineTile {
  int lines, segments;
  int overlap;     ///< segments at each end of a chunk that are computed redundantly
  int chunk_count; ///< per line
  unsigned line_count, group_count;
  int first; ///< first cell of chunk 0: a multiple of `segment_length`, so that loads are aligned
  bool is_periodic; ///< the first and the last segment are periodic neighbours

  BAROCLINE_INLINE int get_first_cell(int chunk) const {
    return first + chunk * (segments - 2 * overlap) * segment_length;
  }
  BAROCLINE_INLINE bool is_owned(int chunk, int position) const {
    return (chunk == 0 || position >= overlap) &&
           (chunk == chunk_count - 1 || position < segments - overlap);
  }
  std::int64_t count_blocks() const { return std::int64_t{group_count} * chunk_count; }
};

/// The tile shape that covers the grid with the fewest blocks.
template <class Kernel> LineTile choose_tile(const Kernel& kernel) {
  using Block = Tuning<Kernel>;
  const AxisRange& span = kernel.span;
  const auto line_count = static_cast<unsigned>(volume(kernel.layout.cells) / span.cells);
  const int overlap =
      ceil_divide(stencil_radius_per_stage * Kernel::stages * kernel.rounds, segment_length);
  const bool from_start = span.begin == 0, to_end = span.end == span.cells;
  // A closed boundary needs no overlap, but its upper face needs a thread.
  const int first = (span.begin & -segment_length) -
                    (from_start && span.is_closed_below() ? 0 : overlap * segment_length);
  const int last = span.end + (to_end && span.is_closed_above() ? 1 : overlap * segment_length);
  const int required_count = ceil_divide(last - first, segment_length);
  const bool can_wrap = span.wraps && from_start && to_end && span.cells % segment_length == 0;
  LineTile best{};
  for (int lines = Block::lines_in_sector; lines <= Block::threads;
       lines += Block::lines_in_sector) {
    const int max_segments = Block::threads / lines;
    LineTile tile{lines, required_count, overlap,
                  1,     line_count,     ceil_divide<unsigned>(line_count, lines),
                  first};
    if (can_wrap && span.cells / segment_length <= max_segments) {
      tile.segments = span.cells / segment_length;
      tile.first = 0;
      tile.is_periodic = true;
    } else if (required_count > max_segments) {
      if (max_segments <= 2 * overlap || lines < Block::min_lines_if_split) continue;
      tile.chunk_count = ceil_divide(required_count - 2 * overlap, max_segments - 2 * overlap);
      tile.segments = ceil_divide(required_count - 2 * overlap, tile.chunk_count) + 2 * overlap;
    }
    if (best.lines == 0 || tile.count_blocks() < best.count_blocks()) best = tile;
  }
  return best;
}

} // namespace barocline::exec::cuda
