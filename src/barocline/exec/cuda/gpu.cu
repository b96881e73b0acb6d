// The GPU device, its streams and events, and GPU discovery.

#include <barocline/exec/cuda/gpu.cuh>
#include <barocline/exec/devices.hpp>

namespace barocline::exec {
namespace {

using cuda::check_status, cuda::get_cuda_stream;

/// An empty kernel for the same architectures as all others, to test whether the GPU can load them.
__global__ void probe_kernel() {}

std::string format_version(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

cudaDeviceProp get_gpu_properties(int gpu_index) {
  cudaDeviceProp properties;
  check_status(cudaGetDeviceProperties(&properties, gpu_index), "cudaGetDeviceProperties");
  return properties;
}

int get_current_gpu() {
  int gpu_index = 0;
  check_status(cudaGetDevice(&gpu_index), "cudaGetDevice");
  return gpu_index;
}

struct CudaEvent final : Event {
  cudaEvent_t handle = nullptr;

  CudaEvent() {
    check_status(cudaEventCreateWithFlags(&handle, cudaEventDisableTiming),
                 "cudaEventCreateWithFlags");
  }
  ~CudaEvent() override { cudaEventDestroy(handle); }
  void synchronise() override {
    check_status(cudaEventSynchronize(handle), "cudaEventSynchronize");
  }
};

class CudaDevice final : public cuda::GpuDevice {
public:
  explicit CudaDevice(int thread_count) : GpuDevice(thread_count) {
    workspace = allocate(workspace_bytes);
    const cudaDeviceProp properties = get_gpu_properties(gpu_index_);
    multiprocessor_count = properties.multiProcessorCount;
    max_shared_bytes = static_cast<int>(properties.sharedMemPerBlockOptin);
  }
  ~CudaDevice() override { release(workspace); }

  std::string get_name() const override { return get_gpu_properties(gpu_index_).name; }

  std::uint64_t get_free_memory() const override {
    std::size_t free_bytes = 0, total_bytes = 0;
    check_status(cudaMemGetInfo(&free_bytes, &total_bytes), "cudaMemGetInfo");
    return free_bytes;
  }

  void* allocate(std::size_t bytes) override {
    void* memory = nullptr;
    check_status(cudaMalloc(&memory, bytes), "cudaMalloc");
    return memory;
  }

  void release(void* memory) noexcept override { cudaFree(memory); }

  void fill(void* memory, unsigned char byte, std::size_t bytes) override {
    check_status(cudaMemsetAsync(memory, byte, bytes, get_cuda_stream(get_default_stream())),
                 "cudaMemsetAsync");
  }

  void* allocate_host(std::size_t bytes) override {
    void* memory = nullptr;
    check_status(cudaMallocHost(&memory, bytes), "cudaMallocHost");
    return memory;
  }

  void release_host(void* memory) noexcept override { cudaFreeHost(memory); }

  std::unique_ptr<Stream> make_stream() override {
    int highest_priority = 0;
    check_status(cudaDeviceGetStreamPriorityRange(nullptr, &highest_priority),
                 "cudaDeviceGetStreamPriorityRange");
    return std::make_unique<cuda::CudaStream>(highest_priority);
  }
  std::unique_ptr<Event> make_event() override { return std::make_unique<CudaEvent>(); }

  void synchronise() override {
    check_status(cudaSetDevice(gpu_index_), "cudaSetDevice");
    check_status(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  }
  int get_gpu_index() const override { return gpu_index_; }
  int get_min_sweep_length() const override { return 16; }

private:
  void copy_rows(const PitchedCopy& copy, Stream& stream) override {
    const auto& [direction, destination, destination_pitch, source, source_pitch, row_bytes,
                 row_count] = copy;
    const cudaMemcpyKind kind =
        direction == Direction::to_device ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
    // A pitch is limited to cudaDevAttrMaxPitch, 2 GiB; a contiguous copy has no such limit.
    const bool is_contiguous =
        row_count == 1 || (destination_pitch == row_bytes && source_pitch == row_bytes);
    if (is_contiguous)
      check_status(cudaMemcpyAsync(destination, source, row_bytes * row_count, kind,
                                   get_cuda_stream(stream)),
                   "cudaMemcpyAsync");
    else
      check_status(cudaMemcpy2DAsync(destination, destination_pitch, source, source_pitch,
                                     row_bytes, row_count, kind, get_cuda_stream(stream)),
                   "cudaMemcpy2DAsync");
  }

  int gpu_index_ = get_current_gpu();
};

} // namespace

cuda::CudaStream::CudaStream(int priority) {
  check_status(cudaStreamCreateWithPriority(&handle_, cudaStreamNonBlocking, priority),
               "cudaStreamCreateWithPriority");
}

cuda::CudaStream::~CudaStream() { cudaStreamDestroy(handle_); }

void cuda::CudaStream::record_event(Event& event) {
  check_status(cudaEventRecord(static_cast<CudaEvent&>(event).handle, handle_), "cudaEventRecord");
}

void cuda::CudaStream::wait_for_event(const Event& event) {
  check_status(cudaStreamWaitEvent(handle_, static_cast<const CudaEvent&>(event).handle),
               "cudaStreamWaitEvent");
}

void cuda::CudaStream::synchronise() {
  check_status(cudaStreamSynchronize(handle_), "cudaStreamSynchronize");
}

GpuInventory query_gpus(int rank_in_node) {
  GpuInventory inventory;
  inventory.build = "CUDA " + format_version(CUDART_VERSION) + " for " BAROCLINE_CUDA_ARCHITECTURES;
  int driver_version = 0, gpu_count = 0;
  cudaDriverGetVersion(&driver_version);
  const cudaError_t count_status = cudaGetDeviceCount(&gpu_count);
  if (driver_version == 0)
    inventory.unavailable_reason = "no usable GPU: there is no NVIDIA driver";
  else if (count_status != cudaSuccess)
    inventory.unavailable_reason = std::string("no usable GPU: ") +
                                   cudaGetErrorString(count_status) + " (the driver is for CUDA " +
                                   format_version(driver_version) + ", this build is " +
                                   inventory.build + ")";
  if (!inventory.unavailable_reason.empty()) return inventory;

  for (int gpu_index = 0; gpu_index < gpu_count; ++gpu_index) {
    const cudaDeviceProp properties = get_gpu_properties(gpu_index);
    inventory.gpus.push_back(
        std::string(properties.name) + ", " + std::to_string(properties.totalGlobalMem >> 20) +
        " MiB, architecture " + std::to_string(10 * properties.major + properties.minor));
  }
  inventory.selected_index = select_gpu_index(rank_in_node, gpu_count);
  for (const char byte : get_gpu_properties(inventory.selected_index).uuid.bytes)
    inventory.uuid += std::to_string(byte) + '.';
  cudaFuncAttributes attributes;
  cudaError_t load_status = cudaSetDevice(inventory.selected_index);
  if (load_status == cudaSuccess) load_status = cudaFuncGetAttributes(&attributes, probe_kernel);
  if (load_status != cudaSuccess)
    inventory.unavailable_reason = "the GPU (" + inventory.gpus[inventory.selected_index] +
                                   ") cannot run this build (" + inventory.build +
                                   "): " + cudaGetErrorString(load_status);
  else
    inventory.gpus[inventory.selected_index] +=
        ", kernels for " + std::to_string(attributes.ptxVersion);
  if (inventory.unavailable_reason.empty()) inventory.unavailable_reason = cuda::get_cufft_error();
  return inventory;
}

std::unique_ptr<Device> open_gpu(int thread_count) {
  return std::make_unique<CudaDevice>(thread_count);
}

} // namespace barocline::exec
