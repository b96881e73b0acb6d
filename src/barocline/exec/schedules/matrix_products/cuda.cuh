#pragma once
// MatrixProducts on the GPU: tensor cores, with a multi-stage pipeline in shared memory.

#include <barocline/exec/cuda/async_copy.cuh>
#include <barocline/exec/cuda/launch.cuh>
#include <barocline/exec/schedules/matrix_products/contract.hpp>

#include <array>

namespace barocline::exec::cuda {

/// A warp adds A (16 by 4) times B (4 by 8) to C. Lane 4g + t has A[g][t], A[g + 8][t], B[t][g],
/// and C at rows g and g + 8 of columns 2t and 2t + 1.
__device__ __forceinline__ void multiply_add(std::array<double, 4>& c, double upper, double lower,
                                             double b) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
      "{%0,%1,%2,%3};"
      : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
      : "d"(upper), "d"(lower), "d"(b));
#elif __CUDA_ARCH__ >= 800
  BAROCLINE_UNROLL
  for (int n = 0; n < 4; n += 2)
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
        : "+d"(c[n]), "+d"(c[n + 1])
        : "d"(n == 0 ? upper : lower), "d"(b));
#elif defined(__CUDA_ARCH__)
  const int lane = threadIdx.x % warp_size;
  BAROCLINE_NO_UNROLL
  for (int k = 0; k < 4; ++k) {
    BAROCLINE_UNROLL
    for (int n = 0; n < 4; ++n)
      c[n] = fma(__shfl_sync(~0U, n < 2 ? upper : lower, lane / 4 * 4 + k),
                 __shfl_sync(~0U, b, (lane % 4 * 2 + n % 2) * 4 + k), c[n]);
  }
#endif
}

/// A warp accumulates two 32 x 32 blocks: for even and odd k with `Fold::spread`, otherwise for
/// even and odd rows. The pitches avoid shared-memory bank conflicts.
template <Fold fold> struct ProductTile {
  static constexpr bool is_spread = fold == Fold::spread;
  static constexpr int warp_row_count = is_spread ? 3 : 2, warp_column_count = 2;
  static constexpr int threads = warp_row_count * warp_column_count * warp_size;
  static constexpr int warp_rows = is_spread ? 32 : 64;
  static constexpr int rows = warp_row_count * warp_rows, columns = warp_column_count * 32;
  static constexpr int depth = is_spread ? 16 : 8;
  static constexpr int a_rows = is_spread ? depth : rows, a_columns = is_spread ? rows : depth;
  static constexpr int a_pitch = a_columns + 2, b_pitch = columns + (is_spread ? 2 : 4);
  static constexpr int a_size = a_rows * a_pitch, b_size = depth * b_pitch;
  static constexpr int size = a_size + (fold == Fold::gather ? 2 : 1) * b_size;
  static constexpr int stages = 3; // fits the 64 KiB of shared memory of the oldest supported GPUs

  using Sums = std::array<std::array<std::array<std::array<double, 4>, 4>, 2>, 2>;

  /// Starts copying `height` rows and `width` columns of a block, and fills the remainder with
  /// zeros.
  template <int max_rows, int max_columns, int pitch>
  __device__ __forceinline__ static void copy_block_async(double* destination, const double* source,
                                                          std::int64_t source_pitch, int height,
                                                          int width) {
    constexpr int threads_per_row = max_columns / 2, rows_per_pass = threads / threads_per_row;
    static_assert(threads % threads_per_row == 0);
    const int first = threadIdx.x / threads_per_row, column = threadIdx.x % threads_per_row * 2;
    destination += first * pitch + column;
    source += first * source_pitch + column;
    BAROCLINE_UNROLL
    for (int row = 0; row < max_rows; row += rows_per_pass)
      if (row + rows_per_pass <= max_rows || row + first < max_rows)
        copy_pair_async(destination + row * pitch, source + row * source_pitch,
                        row + first < height && column < width);
  }

  /// The row of lane group `group` of a fragment, relative to the warp's block of C.
  __device__ static constexpr int get_fragment_row(int parity, int fragment, int group) {
    return is_spread ? 16 * fragment + group : 32 * fragment + 2 * group + parity;
  }

  /// `a` and `b` point to the warp's blocks in a pipeline stage. `height` rows are computed.
  __device__ __forceinline__ static void
  accumulate_stage(Sums& sums, const double* a, const double* b, int height, int remaining_depth) {
    const int group = threadIdx.x % warp_size / 4, member = threadIdx.x % 4;
    BAROCLINE_UNROLL
    for (int half = 0; half < depth; half += depth / 2) {
      if (half >= remaining_depth) break;
      BAROCLINE_UNROLL
      for (int parity = 0; parity < 2; ++parity) {
        const int k = half + (is_spread ? 2 * member + parity : member);
        std::array<double, 4> b_values;
        BAROCLINE_UNROLL
        for (int n = 0; n < 4; ++n) {
          const double* offset = b + k * b_pitch + 8 * n + group;
          if constexpr (fold != Fold::gather) b_values[n] = *offset;
          else b_values[n] = parity == 0 ? *offset + offset[b_size] : *offset - offset[b_size];
        }
        BAROCLINE_UNROLL
        for (int fragment = 0; fragment < 2; ++fragment) {
          if (get_fragment_row(0, fragment, 0) >= height) break;
          const auto load_a = [&](int row) {
            return a[is_spread ? k * a_pitch + row : row * a_pitch + k];
          };
          const double upper = load_a(get_fragment_row(parity, fragment, group));
          const double lower = load_a(get_fragment_row(parity, fragment, group + 8));
          BAROCLINE_UNROLL
          for (int n = 0; n < 4; ++n)
            multiply_add(sums[parity][fragment][n], upper, lower, b_values[n]);
        }
      }
    }
  }

  __device__ __forceinline__ static void store(const Sums& sums, double* c, std::int64_t pitch,
                                               std::int64_t mirror, int height, int width) {
    const int group = threadIdx.x % warp_size / 4, member = threadIdx.x % 4;
    BAROCLINE_UNROLL
    for (int part = 0; part < 8; ++part) {
      const int parity = part % 2, lower = part / 2 % 2, fragment = part / 4;
      const int row = get_fragment_row(parity, fragment, group + 8 * lower);
      BAROCLINE_UNROLL
      for (int n = 0; n < 4; ++n) {
        const auto value = [&](int offset) {
          const double even = sums[0][fragment][n][offset], odd = sums[1][fragment][n][offset];
          if constexpr (is_spread) return parity == 0 ? even + odd : even - odd;
          else return parity == 0 ? even : odd;
        };
        if (const int column = 8 * n + 2 * member; row < height && column < width)
          *reinterpret_cast<double2*>(c + row * pitch + (is_spread ? parity * mirror : 0) +
                                      column) = {value(2 * lower), value(2 * lower + 1)};
      }
    }
  }
};

template <Fold fold>
__global__ void __launch_bounds__(ProductTile<fold>::threads, 384 / ProductTile<fold>::threads)
    multiply_tiles(const __grid_constant__ Multiply<fold> batch) {
  using Tile = ProductTile<fold>;
  extern __shared__ double2 product_stages[]; // NOLINT(modernize-avoid-c-arrays)
  const Product product = batch.products[blockIdx.z];
  const int row = blockIdx.y * Tile::rows, first = blockIdx.x * Tile::columns;
  const int height = product.rows - row;
  const int width = (product.columns > 0 ? product.columns : batch.columns) - first;
  if (height <= 0 || width <= 0) return;
  const double* a = batch.a + product.a + (Tile::is_spread ? row : row * batch.a_pitch);
  const double* b = batch.b + product.b_row * batch.b_pitch + product.column + first;
  const auto get_stage = [](int chunk) {
    return reinterpret_cast<double*>(product_stages) + chunk % Tile::stages * Tile::size;
  };
  const auto copy_block_async = [&](int chunk) {
    const int k = chunk * Tile::depth, remaining = product.depth - k;
    if (double* stage = get_stage(chunk); remaining > 0) {
      Tile::template copy_block_async<Tile::a_rows, Tile::a_columns, Tile::a_pitch>(
          stage, a + (Tile::is_spread ? k * batch.a_pitch : k), batch.a_pitch,
          Tile::is_spread ? remaining : height, Tile::is_spread ? height : remaining);
      BAROCLINE_UNROLL
      for (int mirror = 0; mirror < (fold == Fold::gather ? 2 : 1); ++mirror)
        Tile::template copy_block_async<Tile::depth, Tile::columns, Tile::b_pitch>(
            stage + Tile::a_size + mirror * Tile::b_size,
            b + (k + mirror * batch.mirror) * batch.b_pitch, batch.b_pitch, remaining, width);
    }
    commit_async_copies();
  };

  const int warp = threadIdx.x / warp_size;
  const int warp_row = warp / Tile::warp_column_count * Tile::warp_rows;
  const int warp_column = warp % Tile::warp_column_count * 32;
  typename Tile::Sums sums{};
  BAROCLINE_UNROLL
  for (int chunk = 0; chunk < Tile::stages - 1; ++chunk) copy_block_async(chunk);
  BAROCLINE_NO_UNROLL
  for (int chunk = 0; chunk * Tile::depth < product.depth; ++chunk) {
    wait_for_async_copies<Tile::stages - 2>();
    __syncthreads();
    copy_block_async(chunk + Tile::stages - 1);
    const double* stage = get_stage(chunk);
    const auto accumulate_stage = [&](int rows, int depth) {
      Tile::accumulate_stage(sums, stage + (Tile::is_spread ? warp_row : warp_row * Tile::a_pitch),
                             stage + Tile::a_size + warp_column, rows, depth);
    };
    // With constant bounds, the loop's loads can be issued ahead of its multiplications.
    const int remaining = product.depth - chunk * Tile::depth;
    if (warp_column >= width || warp_row >= height) continue;
    if (remaining > Tile::depth * 3 / 4 && height - warp_row > Tile::warp_rows / 2)
      accumulate_stage(Tile::warp_rows, Tile::depth);
    else accumulate_stage(height - warp_row, remaining);
  }
  Tile::store(sums,
              batch.c + (product.c_row + row + warp_row) * batch.c_pitch + product.column + first +
                  warp_column,
              batch.c_pitch, batch.mirror * batch.c_pitch, height - warp_row, width - warp_column);
}

template <ProductKernel Kernel>
void run_schedule(MatrixProducts, LaunchContext context, const Kernel& batch) {
  constexpr Fold fold = Kernel::fold_kind;
  using Tile = ProductTile<fold>;
  constexpr int bytes = Tile::stages * Tile::size * sizeof(double);
  if (volume({batch.count, batch.rows, batch.columns}) == 0) return;
  [[maybe_unused]] static const auto attribute_status = cudaFuncSetAttribute(
      multiply_tiles<fold>, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  const dim3 tiles(ceil_divide(batch.columns, Tile::columns), ceil_divide(batch.rows, Tile::rows),
                   batch.count);
  multiply_tiles<fold><<<tiles, Tile::threads, bytes, context.cuda_stream>>>(batch);
  check_launch();
}

} // namespace barocline::exec::cuda
