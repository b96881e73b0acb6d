#pragma once

#include <barocline/exec/device.hpp>

#include <cuda_runtime.h>
#include <stdexcept>
#include <string>

namespace barocline::exec::cuda {

/// Loads cuFFT. Returns why that failed, or an empty string.
std::string get_cufft_error();

/// Throws std::runtime_error, naming `operation`, unless `status` is cudaSuccess.
inline void check_status(cudaError_t status, const char* operation) {
  if (status != cudaSuccess)
    throw std::runtime_error(std::string("CUDA error in ") + operation + ": " +
                             cudaGetErrorString(status));
}

/// A non-blocking stream: the legacy default stream would synchronise with MPI's internal copies.
class CudaStream final : public Stream {
public:
  explicit CudaStream(int priority = 0);
  ~CudaStream() override;

  void record_event(Event& event) override;
  void wait_for_event(const Event& event) override;
  void synchronise() override;
  cudaStream_t get_handle() const { return handle_; }

private:
  cudaStream_t handle_ = nullptr;
};

/// `stream` must belong to a GPU device.
inline cudaStream_t get_cuda_stream(Stream& stream) {
  return static_cast<CudaStream&>(stream).get_handle();
}

/// The properties and resources of a GPU that the schedules use.
class GpuDevice : public Device {
public:
  static constexpr std::size_t workspace_bytes = std::size_t{256} << 10;
  void* workspace = nullptr; ///< partial results of a Reduction, which blocks until it completes
  int multiprocessor_count = 0;
  int max_shared_bytes = 0; ///< per block, with opt-in

protected:
  explicit GpuDevice(int thread_count)
      : Device(Target::cuda, thread_count, std::make_unique<CudaStream>()) {}
};

} // namespace barocline::exec::cuda
