// Replaces the CUDA back end in a build without CUDA.

#include <barocline/exec/devices.hpp>
#include <barocline/exec/gpu_messaging.hpp>

#include <filesystem>
#include <stdexcept>

namespace barocline::exec {

GpuInventory query_gpus(int /*rank_in_node*/) {
  std::error_code ignored;
  // The device files of NVIDIA's driver, on Linux and under WSL.
  const bool has_driver = std::filesystem::exists("/dev/nvidiactl", ignored) ||
                          std::filesystem::exists("/dev/dxg", ignored);
  return {.unavailable_reason =
              has_driver ? "this machine has a GPU, but this build is CPU-only; put nvcc "
                           "on PATH and build again to use it"
                         : "this build is CPU-only, and no NVIDIA GPU was detected"};
}

std::unique_ptr<Device> open_gpu(int /*thread_count*/) {
  throw std::logic_error("open_gpu: this build is CPU-only");
}

std::unique_ptr<PeerAccess> open_peer_access() {
  throw std::runtime_error("this build is CPU-only");
}

std::unique_ptr<NcclConnection> load_nccl() { throw std::runtime_error("this build is CPU-only"); }

} // namespace barocline::exec
