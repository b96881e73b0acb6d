#pragma once
// The unit of work of one thread, and its copies to and from scratch memory.

#include <barocline/exec/axis_range.hpp>
#include <barocline/exec/schedules/over_lines/cpu_bundle.hpp>

namespace barocline::exec::BAROCLINE_TARGET {

inline constexpr int max_tile_length = 272; // a multiple of every vector width
inline constexpr int cache_line_bytes = 64;

/// `row_count` rows of `length` elements of a field, `pitch` elements apart.
struct Region {
  std::int64_t offset = 0, pitch = 0;
  int row_count = 0, length = 0;
};

/// Cells [`first`, `last`) of `count` line bundles.
template <class Real, Axis axis> struct Tile {
  using Lines = LineBundle<Real, axis>;
  using Value = SimdVector<Real>;
  static constexpr int width = Value::width;
  /// Lines along y or z touch a new page at every cell. Several bundles amortise the TLB misses.
  static constexpr int max_bundles = axis == Axis::x ? 1 : 4 * cache_line_bytes / vector_bytes;

  std::array<Lines, max_bundles> bundles;
  int count;
  int first, last;

  /// Cell i of bundle b is `start[b][(i - first) * step]`.
  struct Scratch {
    std::array<Value*, max_bundles> start;
    std::ptrdiff_t step;
  };

  /// Loads the tile and `halo_width` additional cells at each end.
  [[gnu::noinline]] void load_cells(const Real* field, AxisRange span, int halo_width,
                                    const Scratch scratch) const {
    const bool has_contiguous_lanes = is_contiguous();
    const int bundle_count = count;
    for (int i = -halo_width, end = last - first + halo_width; i < end; ++i) {
      const int source = span.get_cell(first + i);
      const bool is_in_order = (span.wraps || source == first + i) && source + width <= span.last;
      if (axis == Axis::x && is_in_order && i + width <= end) {
        bundles[0].load_transposed(field, source, scratch.start[0] + i * scratch.step,
                                   scratch.step);
        i += width - 1;
      } else if (has_contiguous_lanes) {
        const Real* row = field + bundles[0].get_offset(0, source);
        for (int b = 0; b < bundle_count; ++b)
          scratch.start[b][i * scratch.step] = Value::load(row + b * width);
      } else {
        for (int b = 0; b < count; ++b)
          scratch.start[b][i * scratch.step] = bundles[b].load(field, source);
      }
    }
  }

  [[gnu::noinline]] void store_cells(Real* field, const Scratch scratch) const {
    const int length = last - first;
    const int bundle_count = count;
    int i = 0;
    if constexpr (axis == Axis::x) {
      for (; i + width <= length; i += width)
        bundles[0].store_transposed(field, first + i, scratch.start[0] + i * scratch.step,
                                    scratch.step);
    } else if (is_contiguous()) {
      for (; i < length; ++i) {
        Real* row = field + bundles[0].get_offset(0, first + i);
        for (int b = 0; b < bundle_count; ++b)
          scratch.start[b][i * scratch.step].store(row + b * width);
      }
    }
    for (; i < length; ++i)
      for (int b = 0; b < count; ++b)
        bundles[b].store(field, first + i, scratch.start[b][i * scratch.step]);
  }

  /// Whether the lanes of all bundles are contiguous in memory.
  bool is_contiguous() const {
    return axis != Axis::x &&
           bundles[count - 1].get_offset(width - 1, 0) - bundles[0].get_offset(0, 0) ==
               count * width - 1 &&
           std::all_of(bundles.begin(), bundles.begin() + count,
                       [](const Lines& lines) { return lines.is_contiguous(); });
  }

  /// The approximate memory region of the tile and `halo_width` additional cells at each end.
  Region get_region(const Layout& layout, int halo_width) const {
    const int first_cell = std::max(first - halo_width, 0);
    const int length = std::min(last + halo_width, layout.cells[axis]) - first_cell;
    const std::int64_t offset = bundles[0].get_offset(0, first_cell);
    if constexpr (axis == Axis::x) return {offset, layout.row_pitch, width, length};
    else return {offset, layout.get_stride(axis), length, count * width};
  }
};

/// Partitions a grid into tiles, numbered in memory order.
template <class Real, Axis axis> class LineTiling {
  using TileType = Tile<Real, axis>;

public:
  /// Tiles get fewer bundles if there would otherwise be too few tiles for `thread_count` threads.
  LineTiling(const Layout& layout, const AxisRange& span, int thread_count)
      : layout_(layout), begin_(span.begin), end_(span.end),
        chunk_count_(ceil_divide(end_ - begin_, max_tile_length)),
        length_(ceil_divide(end_ - begin_, chunk_count_ * TileType::width) * TileType::width),
        bundle_count_(TileType::Lines::get_count(layout.cells)),
        bundles_per_tile_(std::clamp<std::int64_t>(bundle_count_ * chunk_count_ /
                                                       (std::int64_t{8} * thread_count),
                                                   1, TileType::max_bundles)),
        group_count_(ceil_divide(bundle_count_, bundles_per_tile_)) {}

  std::int64_t get_count() const { return group_count_ * chunk_count_; }

  TileType operator[](std::int64_t index) const {
    const std::int64_t group = axis == Axis::z ? index % group_count_ : index / chunk_count_;
    const auto chunk =
        static_cast<int>(axis == Axis::z ? index / group_count_ : index % chunk_count_);
    TileType tile{.count = static_cast<int>(
                      std::min(bundles_per_tile_, bundle_count_ - group * bundles_per_tile_)),
                  .first = begin_ + chunk * length_,
                  .last = std::min(begin_ + (chunk + 1) * length_, end_)};
    for (int b = 0; b < tile.count; ++b) tile.bundles[b] = {layout_, group * bundles_per_tile_ + b};
    return tile;
  }

private:
  Layout layout_;
  int begin_, end_, chunk_count_, length_;
  std::int64_t bundle_count_, bundles_per_tile_, group_count_;
};

/// Prefetches a region of `count` fields incrementally, interleaved with computation.
template <class Real, int count> class Prefetcher {
public:
  /// `call_count` calls of `prefetch_next` cover the region.
  Prefetcher(const std::array<const Real*, count>& fields, Region region, int call_count)
      : fields_(fields), region_(region), field_(region.row_count > 0 ? 0 : count),
        lines_per_call_(ceil_divide(
            count * region.row_count * ceil_divide(region.length, elements_per_line), call_count)) {
  }

  BAROCLINE_INLINE void prefetch_next() {
    constexpr int l2_locality = 2;
    for (int remaining = lines_per_call_; remaining > 0 && field_ < count;) {
      const Real* row = fields_[field_] + region_.offset + row_ * region_.pitch;
      int position = position_;
      for (; remaining > 0 && position < region_.length; --remaining, position += elements_per_line)
        __builtin_prefetch(row + position, 0, l2_locality);
      position_ = position < region_.length ? position : 0;
      if (position_ > 0 || ++row_ < region_.row_count) continue;
      row_ = 0;
      ++field_;
    }
  }

private:
  static constexpr int elements_per_line = cache_line_bytes / sizeof(Real);
  std::array<const Real*, count> fields_;
  Region region_;
  int field_, row_ = 0, position_ = 0;
  int lines_per_call_;
};

} // namespace barocline::exec::BAROCLINE_TARGET
