#pragma once

#include <barocline/core/box.hpp>
#include <barocline/exec/cpu/simd_vector.hpp>

#include <algorithm>

namespace barocline::exec::BAROCLINE_TARGET {

/// Adjacent lines along `axis`, one per SIMD lane. The last line is replicated into unused lanes.
template <class Real, Axis axis> class LineBundle {
public:
  using Value = SimdVector<Real>;
  static constexpr int width = Value::width;

  static std::int64_t get_count(Index3 cells) {
    const std::int64_t lines = volume(cells) / cells[axis];
    return axis == Axis::x ? ceil_divide<std::int64_t>(lines, width)
                           : lines / cells.x * ceil_divide(cells.x, width);
  }

  LineBundle() = default;
  LineBundle(const Layout& layout, std::int64_t index)
      : layout_(&layout), stride_(layout.get_stride(axis)) {
    const Index3 cells = layout.cells;
    const int bundles_per_row = ceil_divide(cells.x, width);
    const std::int64_t first =
        axis == Axis::x ? index * width
                        : index / bundles_per_row * cells.x + index % bundles_per_row * width;
    const std::int64_t remaining = axis == Axis::x ? volume(cells) / cells.x - first
                                                   : cells.x - index % bundles_per_row * width;
    lane_count_ = static_cast<int>(std::min<std::int64_t>(remaining, width));
    for (int lane = 0; lane < width; ++lane) {
      start_[lane] = get_line_start<axis>(cells, first + std::min(lane, lane_count_ - 1));
      offset_[lane] = layout.offset(start_[lane]);
    }
  }

  template <class Read> BAROCLINE_INLINE Value gather(int i, const Read& read_cell) const {
    return Value::generate([&](int lane) { return read_cell(get_cell(lane, i)); });
  }

  template <class Action>
  BAROCLINE_INLINE void run_where(typename Value::Mask mask, int i, const Action& action) const {
    if (any(mask)) [[unlikely]]
      for (int lane = 0; lane < lane_count_; ++lane)
        if (mask.bits[lane] != 0) action(get_cell(lane, i));
  }

  BAROCLINE_INLINE Value load(const Real* field, int i) const {
    if (is_contiguous()) return Value::load(field + get_offset(0, i));
    return Value::generate([&](int lane) { return field[get_offset(lane, i)]; });
  }

  BAROCLINE_INLINE void store(Real* field, int i, const Value& value) const {
    if (is_contiguous()) value.store(field + get_offset(0, i));
    else
      for (int lane = 0; lane < lane_count_; ++lane) field[get_offset(lane, i)] = value.lanes[lane];
  }

  /// Whether the lanes are contiguous in memory and all in use.
  BAROCLINE_INLINE bool is_contiguous() const { return axis != Axis::x && lane_count_ == width; }

  BAROCLINE_INLINE std::int64_t get_offset(int lane, int i) const {
    assert(layout_->contains(axis, i));
    return offset_[lane] + i * (axis == Axis::x ? 1 : stride_);
  }

  /// Loads cells [`i`, `i + width`) of lines along x, transposed, into every `step`-th vector of
  /// `destination`.
  BAROCLINE_INLINE void load_transposed(const Real* field, int i, Value* destination,
                                        std::ptrdiff_t step) const {
    std::array<Value, width> block;
    BAROCLINE_UNROLL
    for (int n = 0; n < width; ++n) block[n] = Value::load(field + get_offset(n, i));
    transpose(block);
    BAROCLINE_UNROLL
    for (int n = 0; n < width; ++n) destination[n * step] = block[n];
  }
  BAROCLINE_INLINE void store_transposed(Real* field, int i, const Value* source,
                                         std::ptrdiff_t step) const {
    std::array<Value, width> block;
    BAROCLINE_UNROLL
    for (int n = 0; n < width; ++n) block[n] = source[n * step];
    transpose(block);
    BAROCLINE_UNROLL
    for (int n = 0; n < width; ++n) block[n].store(field + get_offset(n, i));
  }

private:
  BAROCLINE_INLINE Index3 get_cell(int lane, int i) const {
    Index3 cell = start_[lane];
    cell[axis] = i;
    return cell;
  }

  const Layout* layout_ = nullptr; ///< for bounds checks
  std::int64_t stride_ = 0;
  int lane_count_ = 0;
  std::array<Index3, width> start_;
  std::array<std::int64_t, width> offset_{};
};

} // namespace barocline::exec::BAROCLINE_TARGET
