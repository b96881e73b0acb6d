#pragma once
// Selection of each rank's device and thread count.

#include <barocline/exec/devices.hpp>
#include <barocline/parallel/communicator.hpp>

#include <set>

namespace barocline::parallel {

enum class DeviceRequest : std::uint8_t { automatic, cpu, gpu };

struct RankPlacement {
  std::string host;
  std::string gpu_uuid; ///< empty on the CPU
  int gpu_index = 0;    ///< among the GPUs visible to the rank
};

struct ExecutionResources {
  Communicator& ranks;
  std::unique_ptr<exec::Device> device;
  std::string reason;                                     ///< why this kind of device was selected
  std::vector<RankPlacement> placements{RankPlacement{}}; ///< indexed by rank

  /// The number of ranks that allocate from this rank's device memory, including this one.
  int count_ranks_on_device() const;
};

/// Selects GPUs for all ranks or for none. A `thread_count` of 0 divides a node's cores among its
/// ranks. Throws InputError if `request` is `gpu` and a rank has no usable GPU.
ExecutionResources choose_resources(Communicator& ranks, DeviceRequest request, int thread_count);

/// The default thread count of `rank`, given the CPU affinity of each rank of its node.
int compute_thread_share(const std::vector<std::set<int>>& cpus_by_rank, int rank);

/// One line per host, and an additional line if ranks share a GPU.
std::vector<std::string> describe_placements(const std::vector<RankPlacement>& placements);

} // namespace barocline::parallel
