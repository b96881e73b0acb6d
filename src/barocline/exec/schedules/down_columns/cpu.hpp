#pragma once
// DownColumns on the CPU: one SIMD vector at a time, down each column.

#include <barocline/exec/cpu/launch.hpp>
#include <barocline/exec/cpu/scratch.hpp>
#include <barocline/exec/cpu/simd_vector.hpp>
#include <barocline/exec/schedules/down_columns/contract.hpp>

namespace barocline::exec::BAROCLINE_TARGET {

template <class Real> struct ColumnSite {
  using Value = SimdVector<Real>;
  static constexpr int width = Value::width, row_stride = 1;
  /// Whether a loop should issue several loads before it uses the first.
  static constexpr bool batches_loads = false;

  /// The state of a column that passes from one site to the next.
  struct Workspace {
    Value* rows;
    Real* carries;
    double* sums; ///< `width` partial sums for each row
    int sum_count;
  };

  int cell, column;
  int first_lane, last_lane; ///< of the cells of the column
  bool has_top, has_bottom;
  Value position;
  typename Value::Mask is_cell, is_top, is_bottom;
  Value* rows;
  const Workspace* workspace;

  BAROCLINE_INLINE ColumnSite(const Workspace& column_workspace, int column_index, IndexRange cells,
                              int first_cell)
      : cell(first_cell), column(column_index), first_lane(std::max(0, cells.first - cell)),
        last_lane(std::min(width, cells.first + cells.count - cell) - 1),
        has_top(cell <= cells.first), has_bottom(cell + width >= cells.first + cells.count),
        position(Value::generate([](int lane) { return static_cast<Real>(lane); }) +
                 static_cast<Real>(cell - cells.first)),
        is_cell(logical_and(Value(0) <= position, position < static_cast<Real>(cells.count))),
        is_top(position == Value(0)), is_bottom(position == static_cast<Real>(cells.count - 1)),
        rows(column_workspace.rows), workspace(&column_workspace) {}

  BAROCLINE_INLINE static bool has_cells() { return true; }
  BAROCLINE_INLINE Real get_top_lane(const Value& value) const { return value.lanes[first_lane]; }
  BAROCLINE_INLINE Real get_bottom_lane(const Value& value) const { return value.lanes[last_lane]; }

  BAROCLINE_INLINE Value load(const Real* address) const {
    return select(is_cell, Value::load(address), Value(address[last_lane]));
  }
  BAROCLINE_INLINE Value load_field(const Real* field, bool is_2d) const {
    return is_2d ? Value(field[column]) : load(field + cell);
  }
  BAROCLINE_INLINE void store(Real* address, const Value& value) const {
    select(is_cell, value, Value(0)).store_typed(address);
  }
  BAROCLINE_INLINE static void accumulate(double* address, double amount) { *address += amount; }

  BAROCLINE_INLINE bool is_any_set(typename Value::Mask mask) const {
    return any(logical_and(mask, is_cell));
  }

  BAROCLINE_INLINE Value sum_above(const Value& value, int carry) const {
    std::array<Real, width> terms, sums;
    select(is_cell, value, Value(0)).store(terms.data());
    Real total = has_top ? 0 : workspace->carries[carry];
    for (int lane = 0; lane < width; ++lane) sums[lane] = std::exchange(total, total + terms[lane]);
    workspace->carries[carry] = total;
    return load(sums.data());
  }

  BAROCLINE_INLINE Value shift_down(const Value& value, int carry) const {
    const Value shifted = [&]<int... lane>(std::integer_sequence<int, lane...>) BAROCLINE_LAMBDA {
      return __builtin_shufflevector(Value(workspace->carries[carry]).lanes, value.lanes,
                                     (width - 1 + lane)...);
    }(std::make_integer_sequence<int, width>{});
    return select(position > Value(0), shifted, Value(0));
  }
  BAROCLINE_INLINE void set_carry(const Value& value, int carry) const {
    workspace->carries[carry] = value.lanes[width - 1];
  }

  template <class GetAddress>
  BAROCLINE_INLINE void add_column_sums(const Value& weight, const GetAddress& get_address) const {
    using Sums [[gnu::vector_size(width * sizeof(double)), gnu::aligned(sizeof(double))]] = double;
    for (int row = 0; row < workspace->sum_count; ++row) {
      Sums sums =
          __builtin_convertvector(select(is_cell, rows[row] * weight, Value(0)).lanes, Sums);
      auto* stored = reinterpret_cast<Sums*>(workspace->sums + std::ptrdiff_t{row} * width);
      if (!has_top) sums += *stored;
      *stored = sums;
      if (!has_bottom) continue;
      double total = 0;
      for (int lane = 0; lane < width; ++lane) total += sums[lane];
      *get_address(row, column) += total;
    }
  }
};

template <class Kernel> void visit_columns_downward(const Kernel& kernel, int first, int last) {
  using Real = typename Kernel::Real;
  using Site = ColumnSite<Real>;
  const auto [row_count, carry_count, sum_count] = kernel.get_workspace();
  // One allocation holds all three arrays, since `Real` may be double.
  constexpr int vectors_per_sum = Site::Value::is_double ? 1 : 2;
  const int first_carry = row_count + sum_count * vectors_per_sum;
  auto* scratch = get_thread_scratch<typename Site::Value>(first_carry + carry_count);
  const typename Site::Workspace workspace{scratch, reinterpret_cast<Real*>(scratch + first_carry),
                                           reinterpret_cast<double*>(scratch + row_count),
                                           sum_count};
  for (int column = first; column < last; ++column) {
    const IndexRange cells = kernel.get_columns().columns[column];
    for (int cell = cells.first / Site::width * Site::width; cell < cells.first + cells.count;
         cell += Site::width)
      kernel(Site(workspace, column, cells, cell));
  }
}

template <class Kernel>
  requires DownColumnsKernel<Kernel, ColumnSite<typename Kernel::Real>>
void run_schedule(DownColumns /*schedule*/, LaunchContext context, const Kernel& kernel) {
  const RaggedColumns& grid = kernel.get_columns();
  if (grid.column_count == 0) return;
  parallel_for(context.device, grid.column_count,
               std::int64_t{grid.cells.count} * kernel.get_workspace().row_count,
               [&](auto first, auto last) {
                 visit_columns_downward(kernel, static_cast<int>(first), static_cast<int>(last));
               });
}

} // namespace barocline::exec::BAROCLINE_TARGET
