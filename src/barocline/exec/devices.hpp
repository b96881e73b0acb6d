#pragma once
// Device discovery, selection and creation.

#include <barocline/exec/device.hpp>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace barocline::exec {

std::string_view get_target_name(Target target);

/// The CPU targets that both this build and this processor support, with the fastest last.
/// Throws InputError if there is none.
std::vector<Target> get_cpu_targets();

/// A `thread_count` of 0 selects the OpenMP default, limited by the CPU quota.
std::unique_ptr<Device> open_cpu(int thread_count = 0, Target target = get_cpu_targets().back());

/// Assigns GPUs round-robin, which is also correct if each rank sees only its own GPU.
inline int select_gpu_index(int rank_in_node, int visible_gpu_count) {
  return rank_in_node % visible_gpu_count;
}

struct GpuInventory {
  std::string build; ///< the CUDA version and architectures of this build; empty without CUDA
  std::vector<std::string> gpus; ///< a description of each visible GPU
  int selected_index = 0;
  std::string uuid;               ///< of the selected GPU; identical in every process
  std::string unavailable_reason; ///< empty if the selected GPU is usable
};
/// Lists the visible GPUs, and makes one of them current for the calling thread.
GpuInventory query_gpus(int rank_in_node = 0);

/// Opens the GPU that `query_gpus` selected, which must be usable.
std::unique_ptr<Device> open_gpu(int thread_count = 0);

} // namespace barocline::exec
