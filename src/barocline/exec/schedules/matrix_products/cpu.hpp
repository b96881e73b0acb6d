#pragma once
// MatrixProducts on the CPU: register tiles of C, over packed panels of B.

#include <barocline/exec/cpu/launch.hpp>
#include <barocline/exec/cpu/scratch.hpp>
#include <barocline/exec/cpu/simd_vector.hpp>
#include <barocline/exec/schedules/matrix_products/contract.hpp>

#include <algorithm>
#include <atomic>

namespace barocline::exec::BAROCLINE_TARGET {

/// A range of columns of one product.
template <Fold fold> class ProductStrip {
public:
  using Value = SimdVector<double>;
  static constexpr int tile_rows = vector_bytes == 64 ? 8 : 6,
                       tile_vectors = vector_bytes == 64 ? 3 : 2;
  static constexpr int tile_columns = tile_vectors * Value::width;
  /// The packed panels of this many columns fit in the L2 cache.
  static constexpr int max_columns = 240;

  ProductStrip(const Multiply<fold>& batch, const Product& product, int first, int columns)
      : batch_(batch), rows_(product.rows), depth_(product.depth), columns_(columns),
        a_(batch.a + product.a), b_(batch.b + product.b_row * batch.b_pitch + first),
        c_(batch.c + product.c_row * batch.c_pitch + first),
        panel_size_(std::int64_t{depth_} * tile_vectors * panel_count),
        panels_(get_thread_scratch<Value>(panel_size_ * ceil_divide(columns, tile_columns))) {}

  void multiply_strip() const {
    for (int k = 0; k < depth_; ++k) pack_row(k);
    for (int row = 0; row < rows_; row += tile_rows * panel_count)
      for (int column = 0; column < columns_; column += tile_columns)
        dispatch_tile<tile_vectors>(row, column);
  }

private:
  /// `Fold::gather` packs two panels: the sums of mirror rows, then their differences.
  static constexpr int panel_count = fold == Fold::gather ? 2 : 1;
  template <int vector_count> using Tile = std::array<std::array<Value, vector_count>, tile_rows>;

  BAROCLINE_INLINE Value load(const double* row, int column) const {
    if (column + Value::width <= columns_) return Value::load(row + column);
    return Value::generate([&](int n) { return column + n < columns_ ? row[column + n] : 0; });
  }

  BAROCLINE_INLINE void store(const Value& value, double* row, int column) const {
    if (column + Value::width <= columns_) value.store(row + column);
    else
      for (int n = 0; column + n < columns_; ++n) row[column + n] = value.lanes[n];
  }

  void pack_row(int k) const {
    constexpr int prefetch_distance = 4;
    const double* row = b_ + k * batch_.b_pitch;
    const double* mirror = row + batch_.mirror * batch_.b_pitch;
    Value* panel = panels_ + std::int64_t{k} * tile_vectors;
    for (int first = 0; first < columns_; first += tile_columns, panel += panel_size_)
      for (int n = 0; n < tile_vectors && first + n * Value::width < columns_; ++n) {
        const int column = first + n * Value::width;
        __builtin_prefetch(row + prefetch_distance * batch_.b_pitch + column);
        panel[n] = load(row, column);
        if constexpr (fold == Fold::gather) {
          __builtin_prefetch(mirror + prefetch_distance * batch_.b_pitch + column);
          panel[panel_size_ / 2 + n] = panel[n] - load(mirror, column);
          panel[n] = panel[n] + load(mirror, column);
        }
      }
  }

  /// Sums over k from `first` (every other k for `Fold::spread`), for rows `panel_count` apart. The
  /// accumulators occupy all registers, so this function must not be inlined.
  template <int vector_count>
  [[gnu::noinline]] void accumulate_tile(Tile<vector_count>& result, int row, const Value* panel,
                                         int first) const {
    constexpr std::int64_t step = fold == Fold::spread ? 2 : 1;
    const std::int64_t row_stride = fold == Fold::spread ? 1 : batch_.a_pitch;
    const std::int64_t depth_stride = fold == Fold::spread ? batch_.a_pitch : 1;
    std::array<const double*, tile_rows> a;
    Tile<vector_count> tile;
    BAROCLINE_UNROLL
    for (int i = 0; i < tile_rows; ++i) {
      a[i] = a_ + std::min(row + i * panel_count, rows_ - 1) * row_stride;
      BAROCLINE_UNROLL
      for (int n = 0; n < vector_count; ++n) tile[i][n] = 0;
    }
    const Value* end = panel + std::int64_t{depth_} * tile_vectors;
    std::int64_t offset = first * depth_stride;
    for (const Value* b = panel + std::int64_t{first} * tile_vectors; b < end;
         b += step * tile_vectors, offset += step * depth_stride) {
      BAROCLINE_UNROLL
      for (int i = 0; i < tile_rows; ++i) {
        const Value factor = a[i][offset];
        BAROCLINE_UNROLL
        for (int n = 0; n < vector_count; ++n) tile[i][n] = fma(factor, b[n], tile[i][n]);
      }
    }
    BAROCLINE_UNROLL
    for (int i = 0; i < tile_rows; ++i) {
      BAROCLINE_UNROLL
      for (int n = 0; n < vector_count; ++n) result[i][n] = tile[i][n];
    }
  }

  /// Calls `visit(i, n, row of C, column)` for each vector of a tile.
  template <int vector_count, class Visit>
  BAROCLINE_INLINE void for_each_tile_vector(int row, int column, const Visit& visit) const {
    BAROCLINE_UNROLL
    for (int i = 0; i < tile_rows; ++i) {
      if (row + i * panel_count >= rows_) break;
      BAROCLINE_UNROLL
      for (int n = 0; n < vector_count; ++n)
        visit(i, n, c_ + (row + i * panel_count) * batch_.c_pitch, column + n * Value::width);
    }
  }

  /// Uses a narrower tile for the last columns, which matters with few levels per rank.
  template <int vector_count> void dispatch_tile(int row, int column) const {
    if constexpr (vector_count > 1) {
      if (columns_ - column <= (vector_count - 1) * Value::width)
        return dispatch_tile<vector_count - 1>(row, column);
    }
    compute_tile<vector_count>(row, column);
  }

  template <int vector_count> void compute_tile(int row, int column) const {
    const Value* panel = panels_ + column / tile_columns * panel_size_;
    const std::int64_t mirror = fold == Fold::spread ? batch_.mirror * batch_.c_pitch : 0;
    for (int parity = 0; parity < panel_count && row + parity < rows_; ++parity) {
      for_each_tile_vector<vector_count>(row + parity, column,
                                         [&](int, int, double* c, int offset) BAROCLINE_LAMBDA {
                                           __builtin_prefetch(c + offset, 1);
                                           if (fold == Fold::spread)
                                             __builtin_prefetch(c + mirror + offset, 1);
                                         });
      if constexpr (fold == Fold::spread) {
        Tile<vector_count> even, odd;
        accumulate_tile<vector_count>(even, row, panel, 0);
        accumulate_tile<vector_count>(odd, row, panel, 1);
        for_each_tile_vector<vector_count>(
            row, column, [&](int i, int n, double* c, int offset) BAROCLINE_LAMBDA {
              store(even[i][n] + odd[i][n], c, offset);
              store(even[i][n] - odd[i][n], c + mirror, offset);
            });
      } else {
        Tile<vector_count> tile;
        accumulate_tile<vector_count>(tile, row + parity, panel + parity * (panel_size_ / 2), 0);
        for_each_tile_vector<vector_count>(row + parity, column,
                                           [&](int i, int n, double* c, int offset)
                                               BAROCLINE_LAMBDA { store(tile[i][n], c, offset); });
      }
    }
  }

  const Multiply<fold> batch_;
  const int rows_, depth_, columns_;
  const double *a_, *b_;
  double* c_;
  const std::int64_t panel_size_;
  Value* panels_;
};

template <ProductKernel Kernel>
void run_schedule(MatrixProducts /*schedule*/, LaunchContext context, const Kernel& batch) {
  constexpr Fold fold = Kernel::fold_kind;
  constexpr int width = ProductStrip<fold>::max_columns;
  const int strip_count = ceil_divide(batch.columns, width);
  const std::int64_t task_count = std::int64_t{batch.count} * strip_count;
  if (task_count == 0) return;
  std::atomic<std::int64_t> next = 0; // dynamic scheduling, because the product sizes vary widely
  parallel_for(
      context.device, task_count, volume({batch.count, batch.rows, batch.columns}),
      [&](auto, auto) {
        for (std::int64_t task = next++; task < task_count; task = next++) {
          const Product& product = batch.products[task / strip_count];
          const int first = static_cast<int>(task % strip_count) * width;
          const int remaining = (product.columns > 0 ? product.columns : batch.columns) - first;
          if (remaining > 0)
            ProductStrip<fold>(batch, product, product.column + first, std::min(remaining, width))
                .multiply_strip();
        }
      });
}

} // namespace barocline::exec::BAROCLINE_TARGET
