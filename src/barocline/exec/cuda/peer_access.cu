// CUDA IPC, with the driver's stream memory operations as counters.

#include <barocline/exec/cuda/gpu.cuh>
#include <barocline/exec/gpu_messaging.hpp>
#include <barocline/exec/shared_library.hpp>

#include <bit>
#include <cuda.h>

namespace barocline::exec {
namespace {

using cuda::check_status, cuda::get_cuda_stream;

class CudaPeerAccess final : public PeerAccess {
public:
  Allocation allocate_memory(std::size_t bytes) override {
    // A smaller allocation would share its block, which a handle exposes, with unrelated buffers.
    constexpr std::size_t block_bytes = std::size_t{2} << 20;
    bytes = (bytes / block_bytes + 1) * block_bytes;
    void* memory = nullptr;
    check_status(cudaMalloc(&memory, bytes), "cudaMalloc");
    std::shared_ptr<std::byte> owner(static_cast<std::byte*>(memory), cudaFree);
    check_status(cudaMemset(memory, 0, bytes), "cudaMemset");
    check_status(cudaStreamSynchronize(nullptr), "cudaStreamSynchronize");
    cudaIpcMemHandle_t handle;
    check_status(cudaIpcGetMemHandle(&handle, memory), "cudaIpcGetMemHandle");
    return {std::move(owner), std::bit_cast<Handle>(handle)};
  }

  std::shared_ptr<std::byte> map_memory(const Handle& handle) override {
    void* memory = nullptr;
    check_status(cudaIpcOpenMemHandle(&memory, std::bit_cast<cudaIpcMemHandle_t>(handle),
                                      cudaIpcMemLazyEnablePeerAccess),
                 "cudaIpcOpenMemHandle");
    return {static_cast<std::byte*>(memory), cudaIpcCloseMemHandle};
  }

  void copy_memory(void* destination, const void* source, std::size_t bytes,
                   Stream& stream) override {
    check_status(
        cudaMemcpyAsync(destination, source, bytes, cudaMemcpyDefault, get_cuda_stream(stream)),
        "cudaMemcpyAsync");
  }

  void write_counter(std::uint32_t* counter, std::uint32_t value, Stream& stream) override {
    check_result(write_value_(get_cuda_stream(stream), reinterpret_cast<CUdeviceptr>(counter),
                              value, CU_STREAM_WRITE_VALUE_DEFAULT),
                 "cuStreamWriteValue32");
  }

  void wait_for_counter(std::uint32_t* counter, std::uint32_t value, Stream& stream) override {
    check_result(wait_value_(get_cuda_stream(stream), reinterpret_cast<CUdeviceptr>(counter), value,
                             CU_STREAM_WAIT_VALUE_GEQ),
                 "cuStreamWaitValue32");
  }

private:
  using ValueOperation = CUresult(CUstream, CUdeviceptr, cuuint32_t, unsigned);

  static void check_result(CUresult result, const char* operation) {
    if (result != CUDA_SUCCESS)
      throw std::runtime_error(std::string("CUDA driver error in ") + operation + ": code " +
                               std::to_string(result));
  }

  SharedLibrary driver_{"libcuda.so.1"};
  ValueOperation* write_value_ = driver_.get_function<ValueOperation>("cuStreamWriteValue32_v2");
  ValueOperation* wait_value_ = driver_.get_function<ValueOperation>("cuStreamWaitValue32_v2");
};

} // namespace

std::unique_ptr<PeerAccess> open_peer_access() { return std::make_unique<CudaPeerAccess>(); }

} // namespace barocline::exec
