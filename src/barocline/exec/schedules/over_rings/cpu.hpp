#pragma once
// OverRings on the CPU: one ring per SIMD lane.

#include <barocline/exec/cpu/launch.hpp>
#include <barocline/exec/cpu/scratch.hpp>
#include <barocline/exec/cpu/simd_vector.hpp>
#include <barocline/exec/schedules/over_rings/contract.hpp>
#include <barocline/exec/schedules/over_rings/fft.hpp>

#include <algorithm>

namespace barocline::exec::BAROCLINE_TARGET {

/// Consecutive rings, one per SIMD lane. The last ring is replicated into unused lanes.
class RingBatch {
public:
  using Value = SimdVector<double>;
  using Term = Complex<Value>;
  static constexpr int width = Value::width;

  struct Point {
    const RingBatch& batch;
    Value* values;
    int longitude;

    BAROCLINE_INLINE Value get(int field) const { return values[2 * batch.pitch_ * field]; }
    BAROCLINE_INLINE void set(int field, const Value& value) const {
      values[2 * batch.pitch_ * field] = value;
    }
    BAROCLINE_INLINE void store(double* grid, const Value& value) const {
      BAROCLINE_UNROLL
      for (int lane = 0; lane < width; ++lane)
        grid[batch.starts_[lane] + longitude] = value.lanes[lane];
    }
  };

  RingBatch(const Rings& rings, int first)
      : rings_(rings), first_(first), count_(std::min(width, rings.count() - first)),
        pitch_(rings.plan.pair_count + 1),
        terms_(get_thread_scratch<Term>(pitch_ * rings.get_field_count())) {
    for (int lane = 0; lane < width; ++lane) {
      const int ring = first + std::min(lane, count_ - 1);
      rows_[lane] = ring / rings.levels;
      levels_[lane] = rings.first_level + ring % rings.levels;
      starts_[lane] = rings.get_grid_offset(rows_[lane], levels_[lane]);
      max_orders_ = std::max(max_orders_, rings.rows[rows_[lane]].orders);
    }
  }

  Value load_row_value(const double* list) const {
    return Value::generate([&](int lane) { return list[rows_[lane]]; });
  }
  Value load_level_value(const double* list) const {
    return Value::generate([&](int lane) { return list[levels_[lane]]; });
  }
  BAROCLINE_INLINE Point get_point(int longitude) const {
    return {*this, &terms_->re + longitude, longitude};
  }

  void synthesise_inputs() const {
    const RingPlan& plan = rings_.plan;
    const RingSeries& series = rings_.inputs;
    const Value orders = load_row_member(&RingRow::orders),
                cosecant = load_row_member(&RingRow::cosecant);
    for (int k = 0; 2 * k <= plan.pair_count; ++k)
      for (int first = 0; first < series.fields; first += width / 2) {
        const Block lows = load_terms(k, first, orders),
                    highs = load_terms(plan.pair_count - k, first, orders);
        BAROCLINE_UNROLL
        for (int n = 0; n < width; n += 2) {
          const int field = first + n / 2;
          if (field == series.fields) break;
          const Value factor = series.is_tangential(field) ? cosecant : 1;
          Term low = Term{lows[n], lows[n + 1]}.scale_by(factor);
          Term high = Term{highs[n], highs[n + 1]}.scale_by(factor);
          convert_real_pair<TransformTarget::points>(plan, k, low, high);
          get_term(field, plan.pair_count - k) = high;
          get_term(field, k) = low;
        }
      }
    for (int field = 0; field < series.fields; ++field)
      transform_fields<TransformTarget::points>(field);
  }

  void analyse_outputs() const {
    const RingPlan& plan = rings_.plan;
    const RingSeries& series = rings_.outputs;
    for (int field = 0; field < series.fields; ++field)
      transform_fields<TransformTarget::series>(field);
    const Value weight = load_row_member(&RingRow::weight),
                cosecant = load_row_member(&RingRow::cosecant);
    for (int k = 0; 2 * k <= plan.pair_count && k < rings_.output_orders; ++k)
      for (int first = 0; first < series.fields; first += width / 2) {
        Block lows, highs;
        BAROCLINE_UNROLL
        for (int n = 0; n < width; n += 2) {
          const int field = std::min(first + n / 2, series.fields - 1);
          const Value factor = series.is_tangential(field) ? weight * cosecant : weight;
          Term low = get_term(field, k).scale_by(factor),
               high = get_term(field, plan.pair_count - k).scale_by(factor);
          convert_real_pair<TransformTarget::series>(plan, k, low, high);
          lows[n] = low.re, lows[n + 1] = low.im;
          highs[n] = high.re, highs[n + 1] = high.im;
        }
        store_terms(plan.pair_count - k, first, highs);
        store_terms(k, first, lows);
      }
  }

  /// Copies a field to `grid`, or from it for `TransformTarget::series`, in transposed blocks.
  template <TransformTarget target> void copy_grid(int field, double* grid) const {
    const int points = 2 * rings_.plan.pair_count;
    Value* values = &terms_[field * pitch_].re;
    int first = 0;
    for (Block block; first + width <= points; first += width) {
      BAROCLINE_UNROLL
      for (int n = 0; n < width; ++n)
        block[n] = target == TransformTarget::points ? values[first + n]
                                                     : Value::load(grid + starts_[n] + first);
      transpose<1, double>(block);
      BAROCLINE_UNROLL
      for (int n = 0; n < width; ++n)
        if (target == TransformTarget::points) block[n].store(grid + starts_[n] + first);
        else values[first + n] = block[n];
    }
    for (; first < points; ++first)
      if (target == TransformTarget::points) get_point(first).store(grid, values[first]);
      else values[first] = Value::generate([&](int lane) { return grid[starts_[lane] + first]; });
  }

private:
  using Block = std::array<Value, width>;
  static constexpr int prefetch_distance = 2;

  template <class T> Value load_row_member(T RingRow::* member) const {
    return Value::generate(
        [&](int lane) { return static_cast<double>(rings_.rows[rows_[lane]].*member); });
  }
  BAROCLINE_INLINE Term& get_term(int field, int k) const {
    return terms_[field * pitch_ + rings_.plan.permutation[k]];
  }
  BAROCLINE_INLINE double* get_term_address(const RingSeries& series, int order, int lane,
                                            int field) const {
    return &series
                .terms[(std::int64_t{order} * rings_.count() + first_ +
                        std::min(lane, count_ - 1)) *
                           series.fields +
                       field]
                .re;
  }
  /// The two halves of a series are traversed in opposite directions.
  BAROCLINE_INLINE int get_prefetch_order(int order) const {
    return 2 * order > rings_.plan.pair_count ? order - prefetch_distance
                                              : order + prefetch_distance;
  }

  /// The real and imaginary parts of coefficient `order` of `width` / 2 fields, from `field` on.
  BAROCLINE_INLINE Block load_terms(int order, int field, const Value& orders) const {
    Block block;
    BAROCLINE_UNROLL
    for (int lane = 0; lane < width; ++lane) block[lane] = 0;
    if (order >= max_orders_) return block;
    BAROCLINE_UNROLL
    for (int lane = 0; lane < width; ++lane) {
      __builtin_prefetch(get_term_address(rings_.inputs, get_prefetch_order(order), lane, field));
      block[lane] = Value::load(get_term_address(rings_.inputs, order, lane, field));
    }
    transpose<1, double>(block);
    const auto is_stored = Value(order) < orders;
    BAROCLINE_UNROLL
    for (int n = 0; n < width; ++n) block[n] = select(is_stored, block[n], Value(0));
    return block;
  }

  BAROCLINE_INLINE void store_terms(int order, int field, Block& block) const {
    if (order >= std::min(max_orders_, rings_.output_orders)) return;
    transpose<1, double>(block);
    const int parts = 2 * (rings_.outputs.fields - field);
    BAROCLINE_UNROLL
    for (int lane = 0; lane < width; ++lane) {
      if (lane == count_) break;
      __builtin_prefetch(get_term_address(rings_.outputs, get_prefetch_order(order), lane, field),
                         1);
      double* destination = get_term_address(rings_.outputs, order, lane, field);
      if (parts >= width) block[lane].store(destination);
      else {
        BAROCLINE_UNROLL
        for (int n = 0; n < width - 2; n += 2)
          if (n < parts)
            std::memcpy(destination + n, reinterpret_cast<const double*>(&block[lane]) + n,
                        2 * sizeof(double));
      }
    }
  }

  template <TransformTarget target> [[gnu::noinline]] void transform_fields(int field) const {
    const RingPlan plan = rings_.plan;
    Term* terms = terms_ + field * pitch_;
    const auto pass = [&]<int radix>(int stride) BAROCLINE_LAMBDA {
      const int twiddle_stride = 2 * plan.pair_count / (stride * radix);
      for (int block = 0; block < plan.pair_count; block += stride * radix)
        for (int n = 0; n < stride; ++n)
          apply_pass_butterfly<radix, target>(plan, terms + block + n, stride, n * twiddle_stride);
    };
    for_each_pass<target>(plan, pass, RingRadices{});
  }

  const Rings rings_;
  const int first_, count_;
  const std::ptrdiff_t pitch_;
  Term* const terms_;
  int max_orders_ = 0;
  std::array<int, width> rows_{}, levels_{};
  std::array<std::int64_t, width> starts_{};
};

template <class Kernel>
[[gnu::flatten]] void visit_points(const Kernel& shared_kernel, const RingBatch& batch) {
  using Value = RingBatch::Value;
  const Kernel kernel = shared_kernel; // a local copy cannot alias the kernel's outputs
  const auto ring = kernel.get_physics(batch);
  const int points = 2 * kernel.rings.plan.pair_count;
  if constexpr (std::is_void_v<decltype(kernel(ring, batch.get_point(0)))>) {
    for (int n = 0; n < points; ++n) kernel(ring, batch.get_point(n));
  } else {
    Value maximum = 0;
    for (int n = 0; n < points; ++n)
      maximum = update_maximum(maximum, kernel(ring, batch.get_point(n)));
    for (int lane = 0; lane < Value::width; ++lane)
      store_maximum(kernel.rings, maximum.lanes[lane]);
  }
}

template <TransformTarget target>
void visit_points(const TransformRings<target>& kernel, const RingBatch& batch) {
  for (int field = 0; field < kernel.rings.get_field_count(); ++field)
    batch.copy_grid<target>(field, kernel.grids + field * kernel.grid_pitch);
}

template <RingKernel<RingBatch, RingBatch::Point> Kernel>
void run_schedule(OverRings /*schedule*/, LaunchContext context, const Kernel& kernel) {
  const Rings& rings = kernel.rings;
  parallel_for(context.device, ceil_divide(rings.count(), RingBatch::width),
               volume({rings.count(), rings.plan.pair_count, rings.get_field_count()}),
               [&](auto first, auto last) {
                 for (auto n = first; n < last; ++n) {
                   const RingBatch batch(rings, static_cast<int>(n) * RingBatch::width);
                   batch.synthesise_inputs();
                   visit_points(kernel, batch);
                   batch.analyse_outputs();
                 }
               });
}

} // namespace barocline::exec::BAROCLINE_TARGET
