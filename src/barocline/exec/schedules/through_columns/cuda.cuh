#pragma once
// ThroughColumns on the GPU: a block keeps a tile of whole columns in shared memory.

#include <barocline/exec/cuda/launch.cuh>
#include <barocline/exec/cuda/ragged_accessor.cuh>
#include <barocline/exec/schedules/through_columns/contract.hpp>

namespace barocline::exec::cuda {

/// One sweep of a recurrence in shared memory. Loads are issued ahead of the dependency chain.
template <int step, class Kernel, class Real>
__device__ __forceinline__ void sweep_recurrence(const Kernel& kernel, Real* values,
                                                 const Real* links, int count) {
  constexpr int load_distance = 4;
  Real carry = *values;
  BAROCLINE_NO_UNROLL
  for (; count > load_distance;
       count -= load_distance, values += load_distance * step, links += load_distance * step) {
    std::array<Real, load_distance> value, link;
    BAROCLINE_UNROLL
    for (int n = 0; n < load_distance; ++n) {
      value[n] = values[(n + 1) * step];
      link[n] = links[(n + 1) * step];
    }
    BAROCLINE_UNROLL
    for (int n = 0; n < load_distance; ++n)
      values[(n + 1) * step] = carry = kernel.apply_link(value[n], carry, link[n]);
  }
  BAROCLINE_NO_UNROLL
  for (int n = 1; n < count; ++n)
    values[n * step] = carry = kernel.apply_link(values[n * step], carry, links[n * step]);
}

/// The links and a batch of tracers of one block's columns, as rows in shared memory.
template <class Kernel> class ColumnTile {
public:
  using Real = typename Kernel::Real;

  __device__ ColumnTile(const Kernel& kernel, Real* memory)
      : kernel_(kernel),
        columns_(kernel.ragged_grid.columns + kernel.ragged_grid.tiles[blockIdx.x]),
        column_count_(kernel.ragged_grid.tiles[blockIdx.x + 1] -
                      kernel.ragged_grid.tiles[blockIdx.x]),
        first_(columns_->first),
        size_(columns_[column_count_ - 1].first + columns_[column_count_ - 1].count - first_),
        pitch_(kernel.ragged_grid.tiling.cells +
               1), // odd, so that tracers fall into different banks
        above_(memory), below_(above_ + pitch_), rows_(below_ + pitch_) {}

  /// If each thread has at most one cell, the terms common to all tracers are computed only once.
  __device__ void solve_recurrences(int batch_size) const {
    const int tracers_per_pass = size_ > Tiling::threads ? batch_size : kernel_.count;
    for (int first = 0; first < kernel_.count; first += tracers_per_pass)
      for (int start = 0; start < size_; start += Tiling::threads)
        evaluate_cells(start, first, ::min(first + tracers_per_pass, kernel_.count), batch_size);
  }

private:
  __device__ void evaluate_cells(int start, int first, int last, int batch_size) const {
    const int cell_index = start + threadIdx.x;
    const bool is_idle = cell_index >= size_;
    const bool is_last_pass = start + Tiling::threads >= size_;
    kernel_(RaggedAccessor<Real>{kernel_.ragged_grid, first_ + (is_idle ? 0 : cell_index), is_idle,
                                 true},
            [&](const std::array<Real, 2>& coefficients, const auto& compute_value) {
              if (first == 0) {
                above_[cell_index] = coefficients[0];
                below_[cell_index] = coefficients[1];
                if (is_last_pass) compute_links();
              }
              for (int tracer = first; tracer < last; tracer += batch_size) {
                const int count = ::min(batch_size, last - tracer);
                if (!is_idle)
                  for_each_tracer(tracer, tracer + count, compute_value, [&](int n, Real value) {
                    rows_[(n - tracer) * pitch_ + cell_index] = value;
                  });
                if (is_last_pass) solve_and_store(tracer, count);
              }
            });
  }

  /// Starts with the last warp, which is the most likely to be idle, while the others continue.
  __device__ void compute_links() const {
    __syncthreads();
    for (int n = Tiling::threads - 1 - threadIdx.x; n < column_count_; n += Tiling::threads) {
      double carry = 0;
      int k = columns_[n].first - first_;
      std::array next{above_[k], below_[k]};
      for (const int end = k + columns_[n].count; k < end; ++k) {
        const std::array coefficients = next;
        if (k + 1 < end) next = {above_[k + 1], below_[k + 1]};
        const auto links = kernel_.compute_links(coefficients[0], coefficients[1], carry);
        above_[k] = links.above_weight;
        below_[k] = links.below_weight;
      }
    }
  }

  /// Solves the recurrences, with one thread per tracer and column, and stores the results.
  __device__ void solve_and_store(int tracer, int count) const {
    __syncthreads();
    for (int task = threadIdx.x; task < column_count_ * count; task += Tiling::threads) {
      const IndexRange column = columns_[task / count];
      const int top = column.first - first_;
      const int bottom = top + column.count - 1;
      Real* row = rows_ + task % count * pitch_;
      sweep_recurrence<1>(kernel_, row + top, above_ + top, column.count);
      sweep_recurrence<-1>(kernel_, row + bottom, below_ + bottom, column.count);
    }
    __syncthreads();
    for (int cell = threadIdx.x; cell < size_; cell += Tiling::threads) {
      Real* destination =
          RaggedAccessor<Real>{kernel_.ragged_grid, first_ + cell}.get_address(kernel_.to, tracer);
#pragma unroll 4
      for (int n = 0; n < count; ++n)
        destination[n * gpu_chunk_size] = rows_[n * pitch_ + cell] + Real(0);
    }
  }

  const Kernel& kernel_;
  const IndexRange* columns_;
  int column_count_, first_, size_, pitch_;
  Real *above_, *below_, *rows_;
};

template <class Kernel>
__global__ void __launch_bounds__(Tiling::threads, 3)
    through_columns(const __grid_constant__ Kernel kernel, int batch_size) {
  extern __shared__ double tile_memory[]; // NOLINT(modernize-avoid-c-arrays)
  ColumnTile(kernel, reinterpret_cast<typename Kernel::Real*>(tile_memory))
      .solve_recurrences(batch_size);
}

template <class Kernel>
  requires ColumnKernel<Kernel, RaggedAccessor<typename Kernel::Real>>
void run_schedule(ThroughColumns, LaunchContext context, const Kernel& kernel) {
  const RaggedColumns& water = kernel.ragged_grid;
  if (water.tile_count == 0) return;
  const int row_bytes = (water.tiling.cells + 1) * sizeof(typename Kernel::Real);
  const int batch_size =
      ceil_divide(kernel.count, ceil_divide(kernel.count, Tiling::max_bytes / row_bytes - 2));
  through_columns<<<water.tile_count, Tiling::threads, (batch_size + 2) * row_bytes,
                    context.cuda_stream>>>(kernel, batch_size);
  check_launch();
}

} // namespace barocline::exec::cuda
