#include <barocline/exec/fourier.hpp>

#include <barocline/exec/cpu/parallel_for.hpp>

#include <algorithm>
#include <array>
#include <fftw3.h>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace barocline::exec {
namespace {

/// Executing FFTW plans is thread-safe, but creating and destroying them is not.
std::mutex planner_mutex;

template <class Real> struct Fftw;
template <> struct Fftw<double> {
  using Plan = fftw_plan;
  using Complex = fftw_complex;
  static constexpr auto plan = fftw_plan_guru64_dft;
  static constexpr auto execute = fftw_execute_dft;
  static constexpr auto destroy = fftw_destroy_plan;
};
template <> struct Fftw<float> {
  using Plan = fftwf_plan;
  using Complex = fftwf_complex;
  static constexpr auto plan = fftwf_plan_guru64_dft;
  static constexpr auto execute = fftwf_execute_dft;
  static constexpr auto destroy = fftwf_destroy_plan;
};

/// Forward and backward complex FFTs of a batch of lines, for arrays aligned like `input` and
/// `output`.
template <class Real> class LineTransforms {
public:
  LineTransforms(fftw_iodim64 line, fftw_iodim64 lines, Real* input, Real* output) {
    const std::scoped_lock lock(planner_mutex);
    for (const int sign : {FFTW_FORWARD, FFTW_BACKWARD})
      plans_[sign == FFTW_BACKWARD] = Library::plan(1, &line, 1, &lines, cast_to_complex(input),
                                                    cast_to_complex(output), sign, FFTW_ESTIMATE);
    if (plans_[0] == nullptr || plans_[1] == nullptr)
      throw std::runtime_error("FFTW cannot create a plan for " + std::to_string(lines.n) +
                               " transforms of length " + std::to_string(line.n));
  }
  LineTransforms(const LineTransforms&) = delete;
  LineTransforms& operator=(const LineTransforms&) = delete;
  ~LineTransforms() {
    const std::scoped_lock lock(planner_mutex);
    for (auto* plan : plans_) Library::destroy(plan);
  }

  void transform_forward(Real* input, Real* output) const {
    Library::execute(plans_[0], cast_to_complex(input), cast_to_complex(output));
  }
  void transform_backward(Real* input, Real* output) const {
    Library::execute(plans_[1], cast_to_complex(input), cast_to_complex(output));
  }

private:
  using Library = Fftw<Real>;
  static auto* cast_to_complex(Real* reals) {
    return reinterpret_cast<typename Library::Complex*>(reals);
  }

  std::array<typename Library::Plan, 2> plans_{};
};

/// Transforms two real rows as the real and imaginary parts of one complex row. With FFTW_ESTIMATE,
/// FFTW uses SIMD only for complex transforms, and real ones can take twice as long.
template <class Real> class RowPairs {
public:
  explicit RowPairs(const Layout& layout)
      : length_(layout.cells.x), row_count_(layout.cells.y), pitch_(layout.row_pitch),
        level_pitch_(layout.level_pitch),
        batch_size_(std::clamp<int>(points_per_batch / length_, 1, ceil_divide(row_count_, 2))),
        lines_({length_, 1, 1}, {batch_size_, length_, length_}, get_scratch().input.data(),
               get_scratch().output.data()) {}

  int get_batch_count() const { return ceil_divide(row_count_, 2 * batch_size_); }
  void transform_forward(Real* level, int batch) {
    transform_batch(level, batch, &RowPairs::interleave_rows,
                    &LineTransforms<Real>::transform_forward, &RowPairs::split_spectra);
  }
  void transform_backward(Real* level, int batch) {
    transform_batch(level, batch, &RowPairs::merge_spectra,
                    &LineTransforms<Real>::transform_backward, &RowPairs::deinterleave_rows);
  }

private:
  static constexpr int points_per_batch = 512;
  struct Scratch {
    std::vector<Real> input, output;
  };

  Scratch& get_scratch() const {
    thread_local Scratch scratch;
    for (std::vector<Real>* lines : {&scratch.input, &scratch.output})
      lines->resize(2 * length_ * batch_size_);
    return scratch;
  }

  template <class Pack, class Transform, class Unpack>
  void transform_batch(Real* level, int batch, Pack pack_rows, Transform transform,
                       Unpack unpack_rows) {
    auto& [input, output] = get_scratch();
    const int first = 2 * batch_size_ * batch;
    // With an odd row count, the last row is paired with itself.
    const auto for_each_pair = [&](auto operation, Real* line) {
      for (int row = first; row < std::min(row_count_, first + 2 * batch_size_);
           row += 2, line += 2 * length_)
        (this->*operation)(level + row * pitch_, level + std::min(row + 1, row_count_ - 1) * pitch_,
                           line);
    };
    for_each_pair(pack_rows, input.data());
    prefetch_rows(level + level_pitch_ + first * pitch_);
    (lines_.*transform)(input.data(), output.data());
    for_each_pair(unpack_rows, output.data());
  }

  /// Prefetches a batch of the next level. `rows` need not be a valid address.
  void prefetch_rows(const Real* rows) const {
    constexpr std::ptrdiff_t line = 64 / sizeof(Real);
    for (std::ptrdiff_t n = 0; n < 2 * pitch_ * batch_size_; n += line)
      __builtin_prefetch(rows + n, 0, 2);
  }

  void interleave_rows(const Real* a, const Real* b, Real* z) const {
#pragma omp simd
    for (std::ptrdiff_t n = 0; n < length_; ++n) z[2 * n] = a[n], z[2 * n + 1] = b[n];
  }

  void deinterleave_rows(Real* a, Real* b, const Real* z) const {
#pragma omp simd
    for (std::ptrdiff_t n = 0; n < length_; ++n) b[n] = z[2 * n + 1], a[n] = z[2 * n];
  }

  /// Recovers the spectra A and B from Z[k] = A[k] + i B[k] and Z[-k] = conj(A[k]) + i conj(B[k]).
  void split_spectra(Real* a, Real* b, const Real* z) const {
    b[0] = z[1], a[0] = z[0], a[1] = b[1] = 0;
    for (std::ptrdiff_t k = 2; k <= length_; k += 2) {
      const Real re = z[k], im = z[k + 1];
      const Real mirrored_re = z[2 * length_ - k], mirrored_im = z[2 * length_ - k + 1];
      b[k] = (im + mirrored_im) / 2, b[k + 1] = (mirrored_re - re) / 2;
      a[k] = (re + mirrored_re) / 2, a[k + 1] = (im - mirrored_im) / 2;
    }
  }

  void merge_spectra(const Real* a, const Real* b, Real* z) const {
    for (std::ptrdiff_t k = 2; k < length_; k += 2) {
      const Real a_re = a[k], a_im = a[k + 1], b_re = b[k], b_im = b[k + 1];
      z[k] = a_re - b_im, z[k + 1] = a_im + b_re;
      z[2 * length_ - k] = a_re + b_im, z[2 * length_ - k + 1] = b_re - a_im;
    }
    z[0] = a[0], z[1] = b[0];
    if (length_ % 2 == 0) z[length_] = a[length_], z[length_ + 1] = b[length_];
  }

  std::ptrdiff_t length_;
  int row_count_;
  std::ptrdiff_t pitch_, level_pitch_;
  int batch_size_; ///< row pairs per batch
  LineTransforms<Real> lines_;
};

/// Transforms complex columns in batches. The last batch includes the remainder.
template <class Real> class ColumnBatches {
public:
  ColumnBatches(Real* level, const Layout& layout, int columns)
      : batch_count_(std::max(1, columns / width)),
        regular_plan_(make_plan(level, layout, columns, width)),
        last_plan_(make_plan(level, layout, columns, columns - (batch_count_ - 1) * width)) {}

  int get_batch_count() const { return batch_count_; }
  void transform_forward(Real* level, int batch) const {
    get_plan(batch).transform_forward(get_batch_start(level, batch), get_batch_start(level, batch));
  }
  void transform_backward(Real* level, int batch) const {
    get_plan(batch).transform_backward(get_batch_start(level, batch),
                                       get_batch_start(level, batch));
  }

private:
  /// Independent of the thread count, because FFTW's rounding may depend on the batch size.
  static constexpr int width = 48;

  static LineTransforms<Real> make_plan(Real* level, const Layout& layout, int columns,
                                        int batch_size) {
    const std::ptrdiff_t pitch = layout.row_pitch / 2;
    return {{layout.cells.y, pitch, pitch}, {std::min(columns, batch_size), 1, 1}, level, level};
  }
  static Real* get_batch_start(Real* level, std::ptrdiff_t batch) {
    return level + 2 * batch * width;
  }
  const LineTransforms<Real>& get_plan(int batch) const {
    return batch + 1 < batch_count_ ? regular_plan_ : last_plan_;
  }

  int batch_count_;
  LineTransforms<Real> regular_plan_, last_plan_;
};

/// Distributes levels over threads. All levels must have the alignment of the first.
template <class Real> class FftwFourier final : public Fourier {
public:
  FftwFourier(const Device& device, FourierAxes axes, Real* field, const Layout& layout,
              int level_count)
      : device_(device), field_(field), level_pitch_(layout.level_pitch),
        cells_{layout.cells.x, layout.cells.y, level_count} {
    rows_.emplace(layout);
    if (axes == FourierAxes::planes)
      columns_.emplace(field, layout, get_spectral_row_length(cells_.x) / 2);
  }

  void transform_forward() override {
    run_passes(make_pass(rows_, &RowPairs<Real>::transform_forward),
               make_pass(columns_, &ColumnBatches<Real>::transform_forward));
  }

  void transform_backward() override {
    run_passes(make_pass(columns_, &ColumnBatches<Real>::transform_backward),
               make_pass(rows_, &RowPairs<Real>::transform_backward));
  }

private:
  /// The transforms of one level along one axis.
  struct Pass {
    int batch_count;
    std::function<void(Real* level, int batch)> transform;
  };

  static Pass make_pass(auto& lines, auto transform) {
    return lines ? Pass{lines->get_batch_count(), std::bind_front(transform, &*lines)} : Pass{};
  }

  /// One thread runs both passes of a level, for cache reuse, unless that would leave threads idle.
  void run_passes(const Pass& first, const Pass& second) const {
    constexpr int min_levels_per_thread = 3;
    if (cells_.z < min_levels_per_thread * (device_.threads() - 1)) {
      run_pass(first);
      run_pass(second);
      return;
    }
    run_pass({1, [&](Real* level, int) {
                for (const Pass* pass : {&first, &second})
                  for (int batch = 0; batch < pass->batch_count; ++batch)
                    pass->transform(level, batch);
              }});
  }

  void run_pass(const Pass& pass) const {
    parallel_for(device_, std::int64_t{cells_.z} * pass.batch_count, volume(cells_),
                 [&](std::int64_t task, std::int64_t last) {
                   for (; task < last; ++task)
                     pass.transform(field_ + task / pass.batch_count * level_pitch_,
                                    static_cast<int>(task % pass.batch_count));
                 });
  }

  const Device& device_;
  Real* field_;
  std::int64_t level_pitch_;
  Index3 cells_;
  std::optional<RowPairs<Real>> rows_;
  std::optional<ColumnBatches<Real>> columns_;
};

struct EmptyFourier final : Fourier {
  void transform_forward() override {}
  void transform_backward() override {}
};

} // namespace

template <class Real>
std::unique_ptr<Fourier> plan_fourier(Device& device, FourierAxes axes, Real* field,
                                      const Layout& layout, int level_count) {
  if (volume({layout.cells.x, layout.cells.y, level_count}) == 0)
    return std::make_unique<EmptyFourier>();
#ifdef BAROCLINE_HAS_CUDA
  if (device.is_gpu()) return plan_with_cufft(device, axes, field, layout, level_count);
#endif
  return std::make_unique<FftwFourier<Real>>(device, axes, field, layout, level_count);
}

template std::unique_ptr<Fourier> plan_fourier(Device&, FourierAxes, float*, const Layout&, int);
template std::unique_ptr<Fourier> plan_fourier(Device&, FourierAxes, double*, const Layout&, int);

} // namespace barocline::exec
