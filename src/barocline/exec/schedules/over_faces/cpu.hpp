#pragma once
// OverFaces on the CPU: a thread sweeps a strip of rows upward, and computes each flux once.

#include <barocline/exec/cpu/launch.hpp>
#include <barocline/exec/cpu/row_loop.hpp>
#include <barocline/exec/cpu/scratch.hpp>
#include <barocline/exec/schedules/over_faces/contract.hpp>

#include <unistd.h>

namespace barocline::exec::BAROCLINE_TARGET {

template <class Kernel> class FaceStrip {
public:
  using Real = typename Kernel::Real;
  using Value = SimdVector<Real>;
  using Accessor = SimdAccessor<Real>;
  using Fluxes = decltype(std::declval<Kernel>().template compute_flux<Axis::x>(Accessor{}));
  static constexpr int flux_count = std::tuple_size_v<Fluxes>;

  FaceStrip(const Kernel& kernel, int max_rows)
      : kernel_(kernel), cell_count_(get_aligned_box(kernel).cells.x),
        vector_count_(cell_count_ / Value::width + 1),
        x_fluxes_(
            get_thread_scratch<Value>(std::size_t{flux_count} * vector_count_ * (max_rows + 4))),
        y_fluxes_(x_fluxes_ + flux_count * vector_count_),
        net_y_(y_fluxes_ + flux_count * vector_count_), net_z_(net_y_ + flux_count * vector_count_),
        z_fluxes_(net_z_ + flux_count * vector_count_) {}

  void sweep_levels(int y, int rows, LevelRange levels) {
    const auto get_z_fluxes = [&](int row) {
      return z_fluxes_ + std::ptrdiff_t{row} * flux_count * vector_count_;
    };
    for (int row = 0; row < rows; ++row)
      compute_fluxes<Axis::z>(y + row, levels.begin, cell_count_, get_z_fluxes(row));
    for (int z = levels.begin; z < levels.end; ++z) {
      compute_fluxes<Axis::y>(y, z, cell_count_, y_fluxes_);
      for (int row = 0; row < rows; ++row) {
        compute_fluxes<Axis::x>(y + row, z, cell_count_ + 1, x_fluxes_);
        compute_fluxes<Axis::y>(y + row + 1, z, cell_count_, y_fluxes_, net_y_);
        compute_fluxes<Axis::z>(y + row, z + 1, cell_count_, get_z_fluxes(row), net_z_);
        update_row(y + row, z, get_z_fluxes(row));
      }
    }
  }

private:
  /// The x and y loops, whose inputs are cached, prefetch the inputs of the z and update loops.
  template <Axis axis>
  BAROCLINE_INLINE static void prefetch_inputs(const Kernel& kernel, const Accessor& site) {
    BAROCLINE_UNROLL
    for (int slot = 0; slot < (axis == Axis::x ? Kernel::input_count : 0); ++slot)
      prefetch_l2(kernel.get_input(slot).data +
                  site.shift_by({0, 1, Kernel::get_stencil_radius(slot)}).offset);
    BAROCLINE_UNROLL
    for (int n = 0; n < (axis == Axis::y ? Kernel::extra_count : 0); ++n)
      if (kernel.get_extra_field(n) != nullptr)
        prefetch_l2(kernel.get_extra_field(n) + site.offset);
  }

  /// Overwrites a row of `fluxes`. If `net` is given, it receives the new minus the old fluxes, or
  /// the old fluxes for a kernel that needs both faces.
  template <Axis axis, class Net = std::nullptr_t>
  [[gnu::flatten, gnu::noinline]] void
  compute_fluxes(int y, int z, int cells, Value* __restrict fluxes, Net net = nullptr) const {
    const Kernel kernel = kernel_;
    const int vector_count = vector_count_;
    for_each_vector<Real>(kernel.layout, {get_aligned_box(kernel).start.x, y, z}, cells,
                          [&](const Accessor& site, int vector_index) BAROCLINE_LAMBDA {
                            prefetch_inputs<axis>(kernel, site);
                            const Fluxes flux = kernel.template compute_flux<axis>(site);
                            BAROCLINE_UNROLL
                            for (int n = 0; n < flux_count; ++n) {
                              // Only the x fluxes are loaded across vector boundaries, so only they
                              // are stored by component.
                              const int index = axis == Axis::x ? n * vector_count + vector_index
                                                                : vector_index * flux_count + n;
                              if constexpr (std::is_pointer_v<Net>)
                                net[index] = NeedsFaceFluxes<Kernel> ? fluxes[index]
                                                                     : flux[n] - fluxes[index];
                              fluxes[index] = flux[n];
                            }
                          });
  }

  [[gnu::flatten, gnu::noinline]] void update_row(int y, int z, const Value* top_fluxes) const {
    const FaceStrip strip = *this;
    const Kernel kernel = kernel_;
    for_each_vector<Real>(
        kernel.layout, {get_aligned_box(kernel).start.x, y, z}, cell_count_,
        [&](const Accessor& site, int vector_index) BAROCLINE_LAMBDA {
          using Faces = std::conditional_t<NeedsFaceFluxes<Kernel>, OppositeFluxes<Fluxes>, Fluxes>;
          Faces net_x;
          Faces net_y;
          Faces net_z;
          BAROCLINE_UNROLL
          for (int n = 0; n < flux_count; ++n) {
            const Value* low = strip.x_fluxes_ + n * strip.vector_count_ + vector_index;
            const Value high = Value::load(reinterpret_cast<const Real*>(low) + 1);
            const int index = vector_index * flux_count + n;
            if constexpr (NeedsFaceFluxes<Kernel>) {
              net_x.low[n] = *low;
              net_x.high[n] = high;
              net_y.low[n] = strip.net_y_[index];
              net_y.high[n] = strip.y_fluxes_[index];
              net_z.low[n] = strip.net_z_[index];
              net_z.high[n] = top_fluxes[index];
            } else {
              net_x[n] = high - *low;
              net_y[n] = strip.net_y_[index];
              net_z[n] = strip.net_z_[index];
            }
          }
          std::array<Value, Kernel::extra_count> extras;
          BAROCLINE_UNROLL
          for (int n = 0; n < Kernel::extra_count; ++n)
            extras[n] =
                kernel.get_extra_field(n) != nullptr ? site(kernel.get_extra_field(n)) : Value(0);
          kernel.update_state(mask_stores(kernel, site, vector_index), extras, net_x, net_y, net_z);
        });
  }

  const Kernel& kernel_;
  int cell_count_, vector_count_;
  Value *x_fluxes_, *y_fluxes_, *net_y_, *net_z_, *z_fluxes_;
};

/// Cells per level of a strip. A narrow strip keeps its stencils in the L2 cache. If that cache is
/// too small anyway, a wide strip reads fewer halo rows, provided that a thread has enough levels.
inline int choose_strip_size(std::int64_t cells_per_thread) {
  constexpr int narrow_size = 2048, wide_size = 8192, min_cache_bytes = 1 << 20, min_levels = 16;
  static const long cache_bytes = sysconf(_SC_LEVEL2_CACHE_SIZE); // 0 if unknown
  return cache_bytes > 0 && cache_bytes < min_cache_bytes &&
                 cells_per_thread / wide_size >= min_levels
             ? wide_size
             : narrow_size;
}

template <class Kernel>
void visit_strips(const Device& device, const Kernel& kernel, LevelRange level_range) {
  constexpr int min_rows = 16;
  const Box box = get_column_box(kernel);
  const Index3 cells = box.cells;
  const int levels = level_range.count();
  const std::int64_t cell_count = volume({cells.x, cells.y, levels});
  if (cell_count <= 0) return;
  const int cells_per_level = choose_strip_size(cell_count / device.threads());
  const int strip_count = ceil_divide(cells.y, std::max(min_rows, cells_per_level / cells.x));
  const int rows = ceil_divide(cells.y, strip_count);
  parallel_for(device, std::int64_t{strip_count} * levels, cell_count,
               [&](std::int64_t first, std::int64_t last) {
                 FaceStrip<Kernel> strip(kernel, rows);
                 while (first < last) {
                   const int y = static_cast<int>(first / levels) * rows;
                   const int z = static_cast<int>(first % levels);
                   const int count =
                       static_cast<int>(std::min<std::int64_t>(levels - z, last - first));
                   const int begin = level_range.begin + z;
                   if (y < cells.y)
                     strip.sweep_levels(box.start.y + y, std::min(rows, cells.y - y),
                                        {begin, begin + count});
                   first += count;
                 }
               });
}

template <FaceKernel Kernel>
void run_schedule(OverFaces /*schedule*/, LaunchContext context, const Kernel& kernel) {
  for (const LevelRange levels : {kernel.levels, get_extra_levels(kernel)})
    visit_strips(context.device, kernel, clip_levels(kernel, levels));
}

} // namespace barocline::exec::BAROCLINE_TARGET
