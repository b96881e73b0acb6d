#pragma once
// ThroughColumns on the CPU.

#include <barocline/exec/cpu/launch.hpp>
#include <barocline/exec/cpu/ragged_accessor.hpp>
#include <barocline/exec/cpu/scratch.hpp>
#include <barocline/exec/schedules/through_columns/contract.hpp>

#include <span>

namespace barocline::exec::BAROCLINE_TARGET {

/// Adjacent columns, transposed so that each SIMD lane contains one column.
template <class Kernel> class TransposedColumns {
public:
  using Real = typename Kernel::Real;
  using Accessor = RaggedAccessor<Real>;
  using Value = SimdVector<Real>;
  static constexpr int width = Value::width;

  explicit TransposedColumns(const Kernel& kernel)
      : kernel_(kernel), field_count_(kernel.count + 2),
        vectors_(get_thread_scratch<Value>(
            static_cast<std::size_t>(kernel.ragged_grid.tiling.levels + 2 * width) *
            field_count_)) {}

  /// Solves the recurrences of at most `width` columns.
  BAROCLINE_INLINE void solve_recurrences(std::span<const IndexRange> columns) {
    Lanes begin{}, end{};
    for (std::size_t lane = 0; lane < columns.size(); ++lane) {
      begin[lane] = columns[lane].first % width;
      end[lane] = begin[lane] + columns[lane].count;
    }
    const int levels = std::ranges::max(end);
    const auto get_slot = [&](int lane, int level) {
      return columns[lane].first - begin[lane] + level;
    };
    for (int lane = 0; lane < width; ++lane)
      for (int top = 0; top < levels; top += width)
        if (top < end[lane]) evaluate_slot(get_slot(lane, top), &get_vector(top, 0) + lane);
        else
          for (int field = 0; field < field_count_; ++field)
            get_vector(top + lane, field) = Value(0);
    std::array<double, width> carry{};
    for (int top = 0; top < levels; top += width) {
      for (int field = 0; field < field_count_; ++field) transpose_block(top, field);
      for (int level = top; level < std::min(levels, top + width); ++level) {
        compute_links(level, begin, end, carry);
        if (level > 0) apply_link(level, level - 1, get_vector(level, 0));
      }
    }
    for (int level = levels - 2; level >= 0; --level)
      apply_link(level, level + 1, get_vector(level, 1));
    for (int top = 0; top < levels; top += width)
      for (int tracer = 0; tracer < kernel_.count; ++tracer) {
        const auto block = load_transposed(top, tracer + 2);
        BAROCLINE_UNROLL
        for (int lane = 0; lane < width; ++lane)
          if (top < end[lane])
            (block[lane] + Value(0))
                .store_typed(Accessor{kernel_.ragged_grid, get_slot(lane, top)}.get_address(
                    kernel_.to, tracer));
      }
  }

private:
  using Lanes = std::array<int, width>;

  /// Fields 0 and 1 are the kernel's coefficients, and the tracers follow.
  BAROCLINE_INLINE Value& get_vector(unsigned level, int field) const {
    return vectors_[(level / width * field_count_ + field) * width + level % width];
  }

  BAROCLINE_INLINE void evaluate_slot(int cell, Value* destination) const {
    kernel_(Accessor{kernel_.ragged_grid, cell, true},
            [&](const std::array<Value, 2>& coefficients, const auto& compute_value)
                BAROCLINE_LAMBDA {
                  destination[0] = coefficients[0];
                  destination[width] = coefficients[1];
                  for (int n = 0; n < kernel_.count; ++n)
                    destination[std::ptrdiff_t{n + 2} * width] = compute_value(n);
                });
  }

  BAROCLINE_INLINE auto load_transposed(int top, int field) const {
    std::array<Value, width> block;
    BAROCLINE_UNROLL
    for (int n = 0; n < width; ++n) block[n] = (&get_vector(top, field))[n];
    transpose(block);
    return block;
  }

  BAROCLINE_INLINE void transpose_block(int top, int field) const {
    const auto block = load_transposed(top, field);
    BAROCLINE_UNROLL
    for (int n = 0; n < width; ++n) (&get_vector(top, field))[n] = block[n];
  }

  /// The links are 0 outside the level range [`begin`, `end`) of each lane.
  BAROCLINE_INLINE void compute_links(int level, const Lanes& begin, const Lanes& end,
                                      std::array<double, width>& carry) const {
    auto* first = reinterpret_cast<Real*>(&get_vector(level, 0));
    auto* second = reinterpret_cast<Real*>(&get_vector(level, 1));
#pragma omp simd
    for (int lane = 0; lane < width; ++lane) {
      double next = carry[lane];
      const auto [above, below] = kernel_.compute_links(first[lane], second[lane], next);
      // Unlike &&, this compiles without a branch.
      const bool is_inside = std::min(level - begin[lane], end[lane] - 1 - level) >= 0;
      first[lane] = is_inside ? above : 0;
      second[lane] = is_inside ? below : 0;
      carry[lane] = is_inside ? next : 0;
    }
  }

  BAROCLINE_INLINE void apply_link(int level, int neighbour, Value link) const {
    Value* values = &get_vector(level, 2);
    const Value* others = &get_vector(neighbour, 2);
    for (int n = 0; n < kernel_.count * width; n += width)
      values[n] = kernel_.apply_link(values[n], others[n], link);
  }

  Kernel kernel_; ///< a local copy cannot alias the kernel's outputs
  int field_count_;
  Value* vectors_;
};

template <class Kernel>
[[gnu::flatten]] void visit_columns(const Kernel& kernel, int first_cell, int last_cell) {
  const std::span columns(kernel.ragged_grid.columns, kernel.ragged_grid.column_count);
  const auto find_column = [&](int cell) {
    return std::ranges::lower_bound(columns, cell, {}, &IndexRange::first);
  };
  TransposedColumns<Kernel> solver(kernel);
  for (std::span remaining(find_column(first_cell), find_column(last_cell)); !remaining.empty();) {
    const std::size_t count = std::min<std::size_t>(solver.width, remaining.size());
    solver.solve_recurrences(remaining.first(count));
    remaining = remaining.subspan(count);
  }
}

template <class Kernel>
  requires ColumnKernel<Kernel, RaggedAccessor<typename Kernel::Real>>
void run_schedule(ThroughColumns /*schedule*/, LaunchContext context, const Kernel& kernel) {
  const IndexRange cells = kernel.ragged_grid.cells;
  if (cells.count == 0) return;
  parallel_for(context.device, cells.count, std::int64_t{cells.count} * kernel.count,
               [&](auto first, auto last) {
                 visit_columns(kernel, cells.first + static_cast<int>(first),
                               cells.first + static_cast<int>(last));
               });
}

} // namespace barocline::exec::BAROCLINE_TARGET
