#include "transports.hpp"

#include <atomic>
#include <cstring>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <thread>
#include <unistd.h>

namespace barocline::test {
namespace {

/// Each operation completes before it returns, as if CUDA serialised all streams.
class SharedMemoryAccess final : public exec::PeerAccess {
public:
  Allocation allocate_memory(std::size_t bytes) override {
    const int descriptor = memfd_create("barocline-test", 0);
    if (ftruncate(descriptor, static_cast<off_t>(bytes)) != 0)
      throw std::runtime_error("ftruncate failed");
    Handle handle{};
    fmt::format_to(handle.data(), "/proc/{}/fd/{}", getpid(), descriptor);
    const auto mapping = map_memory(handle);
    return {{mapping.get(), [descriptor, mapping](std::byte*) { close(descriptor); }}, handle};
  }
  std::shared_ptr<std::byte> map_memory(const Handle& handle) override {
    const int descriptor = open(handle.data(), O_RDWR);
    const off_t bytes = lseek(descriptor, 0, SEEK_END);
    void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    if (memory == MAP_FAILED) throw std::runtime_error("mmap failed");
    return {static_cast<std::byte*>(memory), [bytes](std::byte* data) { munmap(data, bytes); }};
  }
  void copy_memory(void* destination, const void* source, std::size_t bytes,
                   exec::Stream& /*stream*/) override {
    std::memcpy(destination, source, bytes);
  }
  void write_counter(std::uint32_t* counter, std::uint32_t value,
                     exec::Stream& /*stream*/) override {
    std::atomic_ref(*counter).store(value);
  }
  void wait_for_counter(std::uint32_t* counter, std::uint32_t value,
                        exec::Stream& /*stream*/) override {
    while (std::atomic_ref(*counter).load() < value) std::this_thread::yield();
  }
};

} // namespace

std::vector<std::shared_ptr<parallel::Transport>>
make_test_transports(parallel::Communicator& ranks, exec::Device& device) {
  if (!ranks.is_mpi()) return {nullptr};
  std::vector<std::shared_ptr<parallel::Transport>> transports;
  const std::vector<int> one_node(ranks.size());
  std::vector<int> pairs(ranks.size());
  for (int rank = 0; rank < ranks.size(); ++rank) pairs[rank] = rank / 2;
  const auto add_transport = [&](std::string_view request, const std::vector<int>& nodes) {
    return transports.emplace_back(parallel::select_transport(ranks, device, request, nodes));
  };

  // Small chunks, so that small messages take several rounds.
  const auto staged = add_transport("staged", one_node);
  staged->routes[0].path = parallel::make_staged_path(*staged->ranks, device, 4000);
  if (!device.is_gpu() || ranks.supports_device_pointers() == true)
    add_transport("direct", one_node);
  if (device.is_gpu()) {
    add_transport("ipc", one_node);
    transports.push_back(parallel::select_transport(ranks, device, "ipc", one_node, true));
    add_transport("auto", pairs);
    // NCCL accepts several ranks on one GPU only if each has its own NCCL_HOSTID.
    if (std::getenv("NCCL_HOSTID") != nullptr) add_transport("nccl", one_node);
    return transports;
  }
  for (const std::vector<int>& nodes : {one_node, pairs}) {
    const auto mixed = add_transport("staged", nodes);
    mixed->routes.push_back({parallel::make_ipc_path(
        *mixed->ranks, device, nodes, std::make_unique<SharedMemoryAccess>(), false)});
    for (int peer = 0; peer < ranks.size(); ++peer)
      mixed->route_by_peer[peer] = nodes[peer] == nodes[ranks.get_rank()] ? 1 : 0;
  }
  return transports;
}

} // namespace barocline::test
