#pragma once
// The ways in which messages in device memory reach another rank.

#include <barocline/exec/device.hpp>
#include <barocline/exec/gpu_messaging.hpp>
#include <barocline/parallel/communicator.hpp>

namespace barocline::parallel {

/// The buffers and events for one exchange at a time. The messages, none of which is empty, must
/// stay valid until `finish_exchange` has returned. `ExchangeBackend` has the rest of the contract.
class Channel {
public:
  struct Exchange {
    std::vector<Message> sends, receives;
    exec::Stream* stream = nullptr;
  };

  Channel() = default;
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  virtual ~Channel() = default;

  virtual void start_exchange(const Exchange& exchange) = 0;
  virtual void finish_exchange(const Exchange& exchange) = 0;
};

/// A path must outlive its channels, and its communicator and device must outlive the path.
class MessagePath {
public:
  MessagePath() = default;
  MessagePath(const MessagePath&) = delete;
  MessagePath& operator=(const MessagePath&) = delete;
  virtual ~MessagePath() = default;

  /// The value of `parallel.transport` that selects this path.
  virtual std::string_view get_name() const = 0;
  /// Not collective. `capacity_bytes` bounds the bytes that one exchange sends and receives.
  virtual std::unique_ptr<Channel> open_channel(std::size_t capacity_bytes) = 0;
};

/// Passes the buffers to MPI, which must be CUDA-aware if `device` is a GPU.
std::unique_ptr<MessagePath> make_direct_path(Communicator& ranks, exec::Device& device);

/// Pipelines each message through pinned host memory and MPI, in chunks of `chunk_bytes`.
std::unique_ptr<MessagePath> make_staged_path(Communicator& ranks, exec::Device& device,
                                              std::size_t chunk_bytes = std::size_t{1} << 20);

/// Copies between the memories of the GPUs of one node. It connects the ranks with equal entries in
/// `node_by_rank`. `shares_gpu` is whether another rank uses this rank's GPU. Collective; throws
/// std::runtime_error on all ranks if any lacks the access.
std::unique_ptr<MessagePath> make_ipc_path(Communicator& ranks, exec::Device& device,
                                           std::span<const int> node_by_rank,
                                           std::unique_ptr<exec::PeerAccess> access,
                                           bool shares_gpu);

/// Collective; throws std::runtime_error on all ranks if any cannot load or initialise NCCL.
std::unique_ptr<MessagePath> make_nccl_path(Communicator& ranks, exec::Device& device);

} // namespace barocline::parallel
