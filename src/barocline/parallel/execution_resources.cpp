#include <barocline/parallel/execution_resources.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/exec/cpu/cpu.hpp>
#include <barocline/exec/cpu/host_limits.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <iterator>
#include <map>
#include <omp.h>
#include <sched.h>
#include <sstream>
#include <unistd.h>

namespace barocline::parallel {
namespace {

std::vector<int> list_allowed_cpus() {
  // With OMP_PLACES or OMP_PROC_BIND this thread is pinned, so its affinity mask is incomplete.
  std::vector<int> cpus;
  for (int place = 0; place < omp_get_num_places(); ++place) {
    const std::size_t previous_count = cpus.size();
    cpus.resize(previous_count + omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, &cpus[previous_count]);
  }
  cpu_set_t mask;
  if (cpus.empty() && sched_getaffinity(0, sizeof mask, &mask) == 0)
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu)
      if (CPU_ISSET(cpu, &mask)) cpus.push_back(cpu);
  return cpus;
}

int choose_default_thread_count(Communicator& node) {
  std::vector<std::set<int>> cpus_by_rank;
  for (const std::string& list :
       node.gather(fmt::format("{}", fmt::join(list_allowed_cpus(), " ")))) {
    std::istringstream numbers(list);
    cpus_by_rank.emplace_back(std::istream_iterator<int>(numbers), std::istream_iterator<int>());
  }
  return exec::choose_thread_count(compute_thread_share(cpus_by_rank, node.get_rank()),
                                   node.size());
}

std::vector<RankPlacement> gather_placements(Communicator& ranks,
                                             const exec::GpuInventory& inventory) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  std::vector<RankPlacement> placements;
  for (const std::string& line : ranks.gather(
           fmt::format("{} {} {}", inventory.selected_index, host.data(), inventory.uuid))) {
    RankPlacement& placement = placements.emplace_back();
    std::istringstream(line) >> placement.gpu_index >> placement.host >> placement.gpu_uuid;
  }
  return placements;
}

} // namespace

int compute_thread_share(const std::vector<std::set<int>>& cpus_by_rank, int rank) {
  const std::set<int>& local = cpus_by_rank[rank];
  const auto sharing_rank_count =
      std::ranges::count_if(cpus_by_rank, [&](const std::set<int>& other_cpus) {
        return std::ranges::any_of(local, [&](int cpu) { return other_cpus.contains(cpu); });
      });
  return static_cast<int>(std::max<std::ptrdiff_t>(
      1, std::ssize(local) / std::max<std::ptrdiff_t>(1, sharing_rank_count)));
}

ExecutionResources choose_resources(Communicator& ranks, DeviceRequest request, int thread_count) {
  const auto node = ranks.split_by_node();
  const int default_thread_count = choose_default_thread_count(*node);
  if (thread_count == 0) thread_count = default_thread_count;

  exec::GpuInventory inventory{.unavailable_reason = "requested by --device cpu"};
  if (request != DeviceRequest::cpu) {
    ranks.together([&] { inventory = exec::query_gpus(node->get_rank()); });
    const std::vector<std::string> unavailable_reasons = ranks.gather(inventory.unavailable_reason);
    const auto first = std::ranges::find_if_not(unavailable_reasons, &std::string::empty);
    if (first != unavailable_reasons.end())
      inventory = {
          .unavailable_reason =
              first == unavailable_reasons.begin()
                  ? *first
                  : fmt::format("on rank {}, {}", first - unavailable_reasons.begin(), *first)};
  }
  const bool uses_gpu = inventory.unavailable_reason.empty();
  const bool is_gpu_required = request == DeviceRequest::gpu;
  if (is_gpu_required && !uses_gpu)
    throw InputError("--device gpu: " + inventory.unavailable_reason);

  ExecutionResources resources{ranks, nullptr, inventory.unavailable_reason,
                               gather_placements(ranks, inventory)};
  if (uses_gpu)
    resources.reason = is_gpu_required ? "requested by --device gpu" : "a usable GPU was found";
  ranks.together([&] {
    resources.device = uses_gpu
                           ? exec::open_gpu(thread_count)
                           : exec::open_shared_cpu(thread_count, resources.count_ranks_on_device());
  });
  return resources;
}

int ExecutionResources::count_ranks_on_device() const {
  const RankPlacement& local = placements.at(ranks.get_rank());
  return static_cast<int>(std::ranges::count_if(placements, [&](const RankPlacement& placement) {
    return placement.host == local.host && placement.gpu_uuid == local.gpu_uuid;
  }));
}

std::vector<std::string> describe_placements(const std::vector<RankPlacement>& placements) {
  std::vector<std::string> hosts;
  std::map<std::string, std::vector<std::string>> ranks_by_host;
  std::map<std::pair<std::string, std::string>, int> ranks_per_gpu;
  int max_ranks_per_gpu = 0;
  for (std::size_t rank = 0; rank < placements.size(); ++rank) {
    const auto& [host, uuid, gpu_index] = placements[rank];
    if (!ranks_by_host.contains(host)) hosts.push_back(host);
    ranks_by_host[host].push_back(uuid.empty() ? std::to_string(rank)
                                               : fmt::format("{} on GPU {}", rank, gpu_index));
    if (!uuid.empty())
      max_ranks_per_gpu = std::max(max_ranks_per_gpu, ++ranks_per_gpu[{host, uuid}]);
  }
  std::vector<std::string> lines;
  lines.reserve(hosts.size() + 1);
  for (const std::string& host : hosts)
    lines.push_back(fmt::format("{}: rank {}", host, fmt::join(ranks_by_host[host], ", ")));
  if (max_ranks_per_gpu > 1)
    lines.push_back(fmt::format("up to {} ranks share a GPU by time slicing", max_ranks_per_gpu));
  return lines;
}

} // namespace barocline::parallel
