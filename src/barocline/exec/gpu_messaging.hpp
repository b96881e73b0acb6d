#pragma once
// The operations with which the GPUs of different processes exchange data. `parallel::Transport`
// builds its message paths from them.

#include <barocline/exec/stream.hpp>

#include <array>
#include <cstdint>
#include <memory>

namespace barocline::exec {

/// Access to the GPU memory of other processes on this node, through CUDA IPC. Functions with a
/// `stream` enqueue their work on it. All throw std::runtime_error on failure.
class PeerAccess {
public:
  /// Identifies an allocation in every process of the node.
  using Handle = std::array<char, 64>;
  struct Allocation {
    std::shared_ptr<std::byte> memory;
    Handle handle{};
  };

  PeerAccess() = default;
  PeerAccess(const PeerAccess&) = delete;
  PeerAccess& operator=(const PeerAccess&) = delete;
  virtual ~PeerAccess() = default;

  /// Allocates zeroed memory that other processes can map.
  virtual Allocation allocate_memory(std::size_t bytes) = 0;
  /// Maps an allocation of another process, for the lifetime of the result.
  virtual std::shared_ptr<std::byte> map_memory(const Handle& handle) = 0;
  virtual void copy_memory(void* destination, const void* source, std::size_t bytes,
                           Stream& stream) = 0;
  /// Sets `*counter` once the earlier work on `stream` is visible to other processes.
  virtual void write_counter(std::uint32_t* counter, std::uint32_t value, Stream& stream) = 0;
  /// Delays later work on `stream` until `*counter` has reached `value`, modulo 2^32.
  virtual void wait_for_counter(std::uint32_t* counter, std::uint32_t value, Stream& stream) = 0;
};

/// For the calling thread's current GPU.
std::unique_ptr<PeerAccess> open_peer_access();

/// Point-to-point messages through NCCL. All functions throw std::runtime_error on failure.
class NcclConnection {
public:
  using UniqueId = std::array<char, 128>;

  NcclConnection() = default;
  NcclConnection(const NcclConnection&) = delete;
  NcclConnection& operator=(const NcclConnection&) = delete;
  virtual ~NcclConnection() = default;

  /// Called on one rank, which distributes the result.
  virtual UniqueId create_unique_id() = 0;
  /// Collective.
  virtual void connect_ranks(const UniqueId& id, int rank, int rank_count) = 0;
  /// The messages between `start_group` and `end_group` progress concurrently. Those between two
  /// ranks match in the order of the calls.
  virtual void start_group() = 0;
  virtual void send_message(const void* data, std::size_t bytes, int peer, Stream& stream) = 0;
  virtual void receive_message(void* data, std::size_t bytes, int peer, Stream& stream) = 0;
  virtual void end_group() = 0;
};

/// Loads libnccl.so.2. Throws std::runtime_error if the dynamic linker does not find it.
std::unique_ptr<NcclConnection> load_nccl();

} // namespace barocline::exec
