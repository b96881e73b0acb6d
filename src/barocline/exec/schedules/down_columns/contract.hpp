#pragma once

#include <barocline/exec/ragged_columns.hpp>

namespace barocline::exec {

/// Calls `kernel(site)` for the cells of `kernel.get_columns()`, from the top of each column down.
/// A site is one SIMD vector of a column on the CPU, and one cell on the GPU, where the threads of
/// a warp take consecutive cells. Lanes without a cell duplicate the loads of another lane, and do
/// not store. Results do not depend on the position of a column in memory. A site has:
///
/// - `cell`, `column`: indices; `position`: the number of cells above each lane;
/// - `is_top`, `is_bottom`: masks; `has_top`, `has_bottom`: whether any lane is set in them;
///   `get_top_lane(value)`, `get_bottom_lane(value)`;
/// - `load(address)`, `store(address, value)`, for the address of `cell` in a field;
/// - `load_field(field, is_2d)`, for a field with a value for each column or for each cell;
/// - `rows`, `row_stride`: `ColumnWorkspace::row_count` private values, which are undefined on
/// entry;
/// - `accumulate(address, amount)`, for a double that belongs to the column;
/// - `has_cells()`: whether any lane stores.
///
/// The following are collective: all sites must call them, in the same order. `carry` is an index
/// below `ColumnWorkspace::carry_count`, which identifies the quantity from one call to the next.
///
/// - `is_any_set(mask)`: over all `width` cells that are processed together;
/// - `sum_above(value, carry)`: the sum over the cells above, to an absolute precision of 2^-32;
/// - `shift_down(value, carry)`: the value of the cell above, or 0 in the top cell. It must be
///   followed by `set_carry(value, carry)`;
/// - `add_column_sums(weight, get_address)`: adds `weight` times row n, for each n below
///   `ColumnWorkspace::sum_count`, to the double at `get_address(n, column)`.
struct DownColumns {};

struct ColumnWorkspace {
  int row_count, carry_count, sum_count;
};

template <class Kernel, class Site>
concept DownColumnsKernel = requires(const Kernel& kernel, const Site& site) {
  { kernel.get_columns() } -> std::convertible_to<RaggedColumns>;
  { kernel.get_workspace() } -> std::convertible_to<ColumnWorkspace>;
  kernel(site);
};

} // namespace barocline::exec

#if defined(BAROCLINE_TARGET) && defined(__CUDACC__)
#include <barocline/exec/schedules/down_columns/cuda.cuh>
#elif defined(BAROCLINE_TARGET)
#include <barocline/exec/schedules/down_columns/cpu.hpp>
#endif
