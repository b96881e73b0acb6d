#include <barocline/exec/buffer.hpp>
#include <barocline/exec/cuda/gpu.cuh>
#include <barocline/exec/fourier.hpp>
#include <barocline/exec/shared_library.hpp>

#include <algorithm>
#include <cufft.h>
#include <cufftXt.h>
#include <deque>
#include <vector>

namespace barocline::exec {
namespace {

/// cuFFT is loaded at run time, so that a build with CUDA also starts on a machine without it.
struct Cufft {
  SharedLibrary library{("libcufft.so." + std::to_string(CUFFT_VER_MAJOR)).c_str()};
// NOLINTNEXTLINE(bugprone-macro-parentheses): the macro declares a member
#define BAROCLINE_LOAD(name) decltype(::name)* name = library.get_function<decltype(::name)>(#name)
  BAROCLINE_LOAD(cufftCreate);
  BAROCLINE_LOAD(cufftDestroy);
  BAROCLINE_LOAD(cufftSetAutoAllocation);
  BAROCLINE_LOAD(cufftSetStream);
  BAROCLINE_LOAD(cufftSetWorkArea);
  BAROCLINE_LOAD(cufftXtExec);
  BAROCLINE_LOAD(cufftXtMakePlanMany);
#undef BAROCLINE_LOAD
};

const Cufft& get_cufft() {
  static const Cufft cufft;
  return cufft;
}

void check_fft_status(cufftResult status) {
  if (status != CUFFT_SUCCESS)
    throw std::runtime_error("cuFFT returned error code " + std::to_string(status));
}

struct PlanHandle {
  const Cufft& cufft = get_cufft();
  cufftHandle id = 0;

  PlanHandle() { check_fft_status(cufft.cufftCreate(&id)); }
  PlanHandle(const PlanHandle&) = delete;
  PlanHandle& operator=(const PlanHandle&) = delete;
  ~PlanHandle() { cufft.cufftDestroy(id); }
};

/// Transforms the levels in batches, which bounds the size of cuFFT's work area.
template <class Real> class CufftFourier final : public Fourier {
public:
  CufftFourier(Device& device, FourierAxes axes, Real* field, const Layout& layout, int level_count)
      : device_(device), axes_(axes), layout_(layout) {
    constexpr std::int64_t batch_bytes = 256 << 20;
    const std::int64_t level_bytes = volume({layout.cells.x, layout.cells.y, sizeof(Real)});
    const auto max_batch_size =
        static_cast<int>(std::clamp<std::int64_t>(batch_bytes / level_bytes, 1, level_count));
    const int batch_size = ceil_divide(level_count, ceil_divide(level_count, max_batch_size));
    for (int first = 0; first < level_count; first += batch_size) {
      const int count = std::min(batch_size, level_count - first);
      Batch batch = first == 0 || count != batch_size
                        ? Batch{make_plan(CUFFT_FORWARD, count), make_plan(CUFFT_INVERSE, count)}
                        : batches_.back();
      batch.data = field + first * layout.level_pitch;
      batches_.push_back(batch);
    }
    if (work_bytes_ == 0) return;
    work_area_ = Buffer<std::byte>(device, work_bytes_);
    for (const PlanHandle& handle : handles_)
      check_fft_status(get_cufft().cufftSetWorkArea(handle.id, work_area_.data()));
  }

  void transform_forward() override {
    for (const Batch& batch : batches_)
      check_fft_status(
          get_cufft().cufftXtExec(batch.forward, batch.data, batch.data, CUFFT_FORWARD));
  }

  void transform_backward() override {
    for (const Batch& batch : batches_)
      check_fft_status(
          get_cufft().cufftXtExec(batch.backward, batch.data, batch.data, CUFFT_INVERSE));
  }

private:
  struct Batch {
    cufftHandle forward, backward;
    Real* data = nullptr;
  };

  /// The input or output layout of a transform, in cuFFT's terms.
  struct DataLayout {
    std::array<long long, 2> extents;
    long long stride, distance;
    cudaDataType type;
  };

  cufftHandle make_plan(int direction, long long level_count) {
    constexpr bool is_single_precision = std::is_same_v<Real, float>;
    constexpr cudaDataType real = is_single_precision ? CUDA_R_32F : CUDA_R_64F;
    constexpr cudaDataType complex = is_single_precision ? CUDA_C_32F : CUDA_C_64F;
    const long long row_pitch = layout_.row_pitch;
    const long long level_pitch = layout_.level_pitch;
    std::vector<long long> sizes{layout_.cells.y, layout_.cells.x};
    DataLayout input{{level_pitch / row_pitch, row_pitch}, 1, level_pitch, real};
    DataLayout output{{level_pitch / row_pitch, row_pitch / 2}, 1, level_pitch / 2, complex};
    long long count = level_count;
    if (axes_ == FourierAxes::rows) {
      sizes = {layout_.cells.x};
      input = {{row_pitch}, 1, row_pitch, real};
      output = {{row_pitch / 2}, 1, row_pitch / 2, complex};
      count = (level_count - 1) * (level_pitch / row_pitch) + layout_.cells.y;
    }
    if (direction == CUFFT_INVERSE) std::swap(input, output);

    const cufftHandle id = handles_.emplace_back().id;
    std::size_t bytes = 0;
    check_fft_status(get_cufft().cufftSetAutoAllocation(id, 0));
    check_fft_status(get_cufft().cufftXtMakePlanMany(
        id, static_cast<int>(sizes.size()), sizes.data(), input.extents.data(), input.stride,
        input.distance, input.type, output.extents.data(), output.stride, output.distance,
        output.type, count, &bytes, complex));
    check_fft_status(
        get_cufft().cufftSetStream(id, cuda::get_cuda_stream(device_.get_default_stream())));
    work_bytes_ = std::max(work_bytes_, bytes);
    return id;
  }

  Device& device_;
  FourierAxes axes_;
  Layout layout_;
  std::deque<PlanHandle> handles_;
  std::vector<Batch> batches_;
  std::size_t work_bytes_ = 0;
  Buffer<std::byte> work_area_;
};

} // namespace

std::string cuda::get_cufft_error() {
  try {
    get_cufft();
    return {};
  } catch (const std::runtime_error& error) {
    return std::string("the GPU needs NVIDIA's cuFFT library, which could not be loaded (") +
           error.what() +
           "); add its directory to LD_LIBRARY_PATH or, for the Python package, run "
           "`pip install 'barocline[cuda]'`";
  }
}

template <class Real>
std::unique_ptr<Fourier> plan_with_cufft(Device& device, FourierAxes axes, Real* field,
                                         const Layout& layout, int level_count) {
  return std::make_unique<CufftFourier<Real>>(device, axes, field, layout, level_count);
}

template std::unique_ptr<Fourier> plan_with_cufft(Device&, FourierAxes, float*, const Layout&, int);
template std::unique_ptr<Fourier> plan_with_cufft(Device&, FourierAxes, double*, const Layout&,
                                                  int);

} // namespace barocline::exec
