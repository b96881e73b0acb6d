#pragma once
// DownColumns on the GPU: each warp passes through the cells of consecutive columns, with its rows
// and carries in shared memory. The warps of a block advance together, so that they share the fetch
// of a kernel that exceeds the instruction cache.

#include <barocline/exec/cuda/launch.cuh>
#include <barocline/exec/schedules/down_columns/contract.hpp>

namespace barocline::exec::cuda {

template <class Real> struct ColumnSite {
  using Value = Real;
  /// The odd stride avoids bank conflicts when each lane sums a row.
  static constexpr int width = warp_size, row_stride = warp_size + 1;
  static constexpr bool batches_loads = true;
  static constexpr unsigned all_lanes = ~0U;

  int cell, column;
  int cell_count; ///< in this pass of the warp
  int cells_above;
  bool has_top, has_bottom, is_top, is_bottom;
  Real position;
  Real* rows;
  ColumnWorkspace sizes;

  /// Of one warp.
  __host__ __device__ static int count_shared_bytes(const ColumnWorkspace& sizes) {
    return static_cast<int>(count_rows(sizes) * row_stride * sizeof(Real) +
                            (sizes.carry_count + sizes.sum_count) * sizeof(double));
  }

  __device__ ColumnSite(const RaggedColumns& grid, const ColumnWorkspace& workspace, Real* shared,
                        int first_cell, int end_cell)
      : cell(std::min(first_cell + get_lane(), end_cell - 1)), column(grid.slot_columns[cell]),
        cell_count(std::min(int{width}, end_cell - first_cell)), rows(shared + get_lane()),
        sizes(workspace) {
    const IndexRange cells = grid.columns[column];
    cells_above = cell - cells.first;
    position = static_cast<Real>(cells_above);
    has_top = is_top = has_cells() && cells_above == 0;
    has_bottom = is_bottom = has_cells() && cells_above == cells.count - 1;
  }

  __device__ bool has_cells() const { return get_lane() < cell_count; }
  __device__ static Real get_top_lane(Real value) { return value; }
  __device__ static Real get_bottom_lane(Real value) { return value; }

  __device__ static Real load(const Real* address) { return *address; }
  __device__ Real load_field(const Real* field, bool is_2d) const {
    return field[is_2d ? column : cell];
  }
  __device__ void store(Real* address, Real value) const {
    if (has_cells()) *address = value;
  }
  /// The atomic operation does not wait for the old value.
  __device__ static void accumulate(double* address, double amount) { atomicAdd(address, amount); }

  __device__ bool is_any_set(bool mask) const { return __any_sync(all_lanes, mask && has_cells()); }

  /// The terms are rounded to a fixed point, so their sums are exact in any order.
  __device__ Real sum_above(Real value, int carry) const {
    const double term = rint(value * 0x1p32) * 0x1p-32;
    double sum = term;
    BAROCLINE_UNROLL
    for (int distance = 1; distance < width; distance *= 2) {
      const double other = __shfl_up_sync(all_lanes, sum, distance);
      if (std::min(get_lane(), cells_above) >= distance) sum += other;
    }
    if (cells_above > get_lane()) sum += get_carries()[carry];
    store_carry(sum, carry);
    return static_cast<Real>(
        __shfl_sync(all_lanes, sum - term, std::min(get_lane(), cell_count - 1)));
  }

  __device__ Real shift_down(Real value, int carry) const {
    const Real above = __shfl_up_sync(all_lanes, value, 1);
    const auto carried = static_cast<Real>(get_carries()[carry]);
    return cells_above == 0 ? 0 : get_lane() == 0 ? carried : above;
  }
  __device__ void set_carry(Real value, int carry) const { store_carry(value, carry); }

  /// Each lane sums one row at a time, in the order of the cells.
  template <class GetAddress>
  __device__ void add_column_sums(Real weight, const GetAddress& get_address) const {
    Real* weights = get_shared() + sizes.row_count * row_stride;
    weights[get_lane()] = weight;
    const unsigned bottom_lanes = __ballot_sync(all_lanes, is_bottom);
    const int first_column = __shfl_sync(all_lanes, column, 0);
    const bool is_continued = __shfl_sync(all_lanes, cells_above, 0) > 0;
    __syncwarp();
    double* sums = get_carries() + sizes.carry_count;
    BAROCLINE_NO_UNROLL
    for (int row = get_lane(); row < sizes.sum_count; row += width) {
      const Real* values = get_shared() + row * row_stride;
      double sum = is_continued ? sums[row] : 0;
      unsigned remaining = bottom_lanes;
      BAROCLINE_NO_UNROLL
      for (int lane = 0, current = first_column; lane < cell_count; ++current) {
        const int end = remaining != 0 ? __ffs(static_cast<int>(remaining)) : cell_count;
#pragma unroll 8
        for (; lane < end; ++lane) sum = fma(double{values[lane]}, double{weights[lane]}, sum);
        if (remaining == 0) break;
        accumulate(get_address(row, current), sum);
        sum = 0;
        remaining &= remaining - 1;
      }
      sums[row] = sum;
    }
    __syncwarp();
  }

private:
  /// With the weights of `add_column_sums`, and even, so that doubles can follow.
  __host__ __device__ static int count_rows(const ColumnWorkspace& sizes) {
    return (sizes.row_count + 2) / 2 * 2;
  }
  __device__ static int get_lane() { return static_cast<int>(threadIdx.x); }
  __device__ Real* get_shared() const { return rows - get_lane(); }
  __device__ double* get_carries() const {
    return reinterpret_cast<double*>(get_shared() + count_rows(sizes) * row_stride);
  }
  __device__ void store_carry(double value, int carry) const {
    __syncwarp();
    if (get_lane() == width - 1) get_carries()[carry] = value;
  }
};

inline constexpr int max_column_warp_count = 8;

/// The warps divide the cells equally, with each boundary moved to the top of its column.
template <class Kernel>
__global__ void __launch_bounds__(max_column_warp_count* warp_size)
    down_columns(const __grid_constant__ Kernel kernel, int cells_per_warp) {
  using Site = ColumnSite<typename Kernel::Real>;
  extern __shared__ double column_workspace[];
  const RaggedColumns& grid = kernel.get_columns();
  const auto find_boundary = [&](unsigned warp) {
    const std::int64_t offset = std::int64_t{cells_per_warp} * warp;
    return offset >= grid.cells.count
               ? grid.cells.first + grid.cells.count
               : grid.columns[grid.slot_columns[grid.cells.first + offset]].first;
  };
  const unsigned warp = blockIdx.x * blockDim.y + threadIdx.y;
  const int end_cell = find_boundary(warp + 1);
  auto* shared = reinterpret_cast<typename Kernel::Real*>(
      column_workspace +
      threadIdx.y * (Site::count_shared_bytes(kernel.get_workspace()) / sizeof(double)));
  BAROCLINE_NO_UNROLL
  for (int cell = find_boundary(warp); __syncthreads_or(cell < end_cell) != 0; cell += warp_size)
    if (cell < end_cell) kernel(Site(grid, kernel.get_workspace(), shared, cell, end_cell));
}

template <class Kernel>
  requires DownColumnsKernel<Kernel, ColumnSite<typename Kernel::Real>>
void run_schedule(DownColumns, LaunchContext context, const Kernel& kernel) {
  const RaggedColumns& grid = kernel.get_columns();
  if (grid.column_count == 0) return;
  const int max_bytes = context.device.max_shared_bytes;
  [[maybe_unused]] static const auto attribute_status = cudaFuncSetAttribute(
      down_columns<Kernel>, cudaFuncAttributeMaxDynamicSharedMemorySize, max_bytes);
  const int warp_bytes =
      ColumnSite<typename Kernel::Real>::count_shared_bytes(kernel.get_workspace());
  // Two half-size blocks wait less at their barriers than a full one. Each reserves 1 KiB.
  const int fitting_count = std::max(1, (max_bytes - 1024) / warp_bytes);
  const int warps_per_block =
      fitting_count >= max_column_warp_count ? max_column_warp_count / 2 : fitting_count;
  int blocks_per_multiprocessor = 0;
  check_status(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
                   &blocks_per_multiprocessor, down_columns<Kernel>, warps_per_block * warp_size,
                   warps_per_block * warp_bytes),
               "cudaOccupancyMaxActiveBlocksPerMultiprocessor");
  // All blocks are resident at once.
  const int block_count =
      std::max(1, blocks_per_multiprocessor) * context.device.multiprocessor_count;
  const int cells_per_warp =
      std::max(int{warp_size}, ceil_divide(grid.cells.count, block_count * warps_per_block));
  down_columns<<<ceil_divide(grid.cells.count, cells_per_warp * warps_per_block),
                 dim3(warp_size, warps_per_block), warps_per_block * warp_bytes,
                 context.cuda_stream>>>(kernel, cells_per_warp);
  check_launch();
}

} // namespace barocline::exec::cuda
