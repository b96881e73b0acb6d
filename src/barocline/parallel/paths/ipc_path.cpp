// A sender copies its messages into an outbox that the receivers have mapped, and they copy them
// out. Counters in GPU memory order these copies, so no host waits for a GPU. MPI carries only a
// descriptor for each message.
//
// Every wait for a counter is enqueued after the work that the peer needs in order to write it. The
// exchange therefore completes even if CUDA serialises a process's streams.

#include <barocline/parallel/paths/message_path.hpp>

#include <algorithm>
#include <map>

namespace barocline::parallel {
namespace {

using exec::PeerAccess;

/// Each rank holds a pair of counters for each peer, which that peer writes.
struct PeerCounters {
  std::uint32_t filled;  ///< the peer's exchanges that have filled an outbox for this rank
  std::uint32_t drained; ///< the peer's exchanges that have read an outbox of this rank
};

struct IpcPeer {
  std::shared_ptr<std::byte> counter_memory;
  PeerCounters *local_counters = nullptr, *remote_counters = nullptr;
  /// Counts of the exchanges with this peer. All ranks finish exchanges in the same order, so a
  /// sender's `finished_sends` equals the receiver's `finished_receives` after the same exchange.
  std::uint32_t started_sends = 0, finished_sends = 0, finished_receives = 0;
};

struct MessageDescriptor {
  PeerAccess::Handle outbox;
  std::uint64_t offset;       ///< in bytes
  std::uint64_t filled_count; ///< the value of `PeerCounters::filled` once the data is there
};

/// Calls `action(rank)` once for each distinct peer of `messages`.
void for_each_peer(const std::vector<Message>& messages, const auto& action) {
  for (auto message = messages.begin(); message != messages.end(); ++message)
    if (std::ranges::find(messages, message->peer, &Message::peer) == message)
      action(message->peer);
}

class IpcPath final : public MessagePath {
public:
  IpcPath(Communicator& ranks, exec::Device& device, std::span<const int> node_by_rank,
          std::unique_ptr<PeerAccess> access, bool shares_gpu)
      : ranks_(ranks), device_(device), access_(std::move(access)),
        send_stream_(select_stream(shares_gpu)), receive_stream_(select_stream(shares_gpu)) {
    PeerAccess::Allocation counters;
    ranks.together(
        [&] { counters = access_->allocate_memory(ranks.size() * sizeof(PeerCounters)); });
    const auto handles = ranks.gather({counters.handle.begin(), counters.handle.end()});
    ranks.together([&] {
      for (int rank = 0; rank < ranks.size(); ++rank) {
        if (node_by_rank[rank] != node_by_rank[ranks.get_rank()]) continue;
        PeerAccess::Handle handle{};
        handles[rank].copy(handle.data(), handle.size());
        IpcPeer& peer = peers_[rank];
        peer.counter_memory = map_memory(rank, handle, counters);
        peer.local_counters = reinterpret_cast<PeerCounters*>(counters.memory.get()) + rank;
        peer.remote_counters =
            reinterpret_cast<PeerCounters*>(peer.counter_memory.get()) + ranks.get_rank();
      }
    });
  }

  std::string_view get_name() const override { return "ipc"; }
  std::unique_ptr<Channel> open_channel(std::size_t capacity_bytes) override;

private:
  class IpcChannel;

  /// Streams of their own let the copies overlap kernels. Processes that share a GPU cannot overlap
  /// anyway, and one that waits on a second stream keeps the GPU for the rest of its time slice.
  exec::Stream& select_stream(bool shares_gpu) {
    return shares_gpu ? device_.get_default_stream()
                      : *own_streams_.emplace_back(device_.make_stream());
  }

  /// A process cannot map its own allocation, which is `local`.
  std::shared_ptr<std::byte> map_memory(int rank, const PeerAccess::Handle& handle,
                                        const PeerAccess::Allocation& local) {
    return rank == ranks_.get_rank() ? local.memory : access_->map_memory(handle);
  }

  Communicator& ranks_;
  exec::Device& device_;
  std::unique_ptr<PeerAccess> access_;
  std::map<int, IpcPeer> peers_; ///< by rank
  std::vector<std::unique_ptr<exec::Stream>> own_streams_;
  // All channels share these, so that each counter increases monotonically.
  exec::Stream &send_stream_, &receive_stream_;
};

class IpcPath::IpcChannel final : public Channel {
public:
  IpcChannel(IpcPath& path, std::size_t capacity_bytes)
      : path_(path), access_(*path.access_), capacity_bytes_(capacity_bytes),
        outbox_(access_.allocate_memory(capacity_bytes)) {}

  ~IpcChannel() override {
    for (Slot& slot : slots_) release_slot(slot);
    path_.send_stream_.synchronise();
    path_.receive_stream_.synchronise();
  }

  void start_exchange(const Exchange& exchange) override {
    exec::Stream& stream = path_.send_stream_;
    exchange.stream->record_event(*started_);
    stream.wait_for_event(*started_);
    std::size_t offset = acquire_slot(exchange.sends);
    descriptors_.resize(exchange.sends.size() + exchange.receives.size());
    descriptor_messages_.clear();
    for (const auto* messages : {&exchange.sends, &exchange.receives})
      for (const Message& message : *messages)
        descriptor_messages_.push_back({message.peer, message.tag,
                                        &descriptors_[descriptor_messages_.size()],
                                        sizeof(MessageDescriptor)});
    for (auto descriptor = descriptors_.begin(); const Message& message : exchange.sends) {
      access_.copy_memory(outbox_.memory.get() + offset, message.data, message.bytes, stream);
      *descriptor++ = {outbox_.handle, offset, path_.peers_.at(message.peer).started_sends + 1};
      offset += message.bytes;
    }
    for_each_peer(exchange.sends, [&](int rank) {
      IpcPeer& peer = path_.peers_.at(rank);
      access_.write_counter(&peer.remote_counters->filled, ++peer.started_sends, stream);
    });
    stream.record_event(*filled_);
    const std::span messages(descriptor_messages_);
    request_ = path_.ranks_.start_exchange(messages.first(exchange.sends.size()),
                                           messages.last(exchange.receives.size()));
  }

  void finish_exchange(const Exchange& exchange) override {
    path_.ranks_.finish_exchange(request_);
    exec::Stream& stream = path_.receive_stream_;
    stream.wait_for_event(*filled_);
    auto descriptor = descriptors_.begin() + std::ssize(exchange.sends);
    for (const Message& message : exchange.receives) {
      const auto& [handle, offset, filled_count] = *descriptor++;
      std::shared_ptr<std::byte>& outbox = peer_outboxes_[handle];
      if (!outbox) outbox = path_.map_memory(message.peer, handle, outbox_);
      access_.wait_for_counter(&path_.peers_.at(message.peer).local_counters->filled,
                               static_cast<std::uint32_t>(filled_count), stream);
      access_.copy_memory(message.data, outbox.get() + offset, message.bytes, stream);
    }
    stream.record_event(*received_);
    exchange.stream->wait_for_event(*received_);
    for_each_peer(exchange.receives, [&](int rank) {
      IpcPeer& peer = path_.peers_.at(rank);
      access_.write_counter(&peer.remote_counters->drained, ++peer.finished_receives, stream);
    });
    for_each_peer(exchange.sends, [&](int rank) {
      slots_.at(slot_index_).readers.emplace_back(rank, ++path_.peers_.at(rank).finished_sends);
    });
  }

private:
  /// Exchanges alternate between the two ends of the outbox, so that a sender need not wait for the
  /// receivers of its previous exchange.
  struct Slot {
    std::size_t bytes = 0;
    std::vector<std::pair<int, std::uint32_t>>
        readers; ///< ranks, and their `drained` after reading
  };

  /// Returns the offset in the outbox for `sends`.
  std::size_t acquire_slot(const std::vector<Message>& sends) {
    Slot& previous = slots_.at(slot_index_);
    slot_index_ = 1 - slot_index_;
    Slot& slot = slots_.at(slot_index_);
    release_slot(slot);
    for (const Message& message : sends) slot.bytes += message.bytes;
    if (slot.bytes + previous.bytes > capacity_bytes_) release_slot(previous);
    return slot_index_ == 0 ? 0 : capacity_bytes_ - slot.bytes;
  }

  void release_slot(Slot& slot) {
    for (const auto& [rank, count] : slot.readers)
      access_.wait_for_counter(&path_.peers_.at(rank).local_counters->drained, count,
                               path_.send_stream_);
    slot.readers.clear();
    slot.bytes = 0;
  }

  IpcPath& path_;
  PeerAccess& access_;
  std::size_t capacity_bytes_;
  PeerAccess::Allocation outbox_;
  std::map<PeerAccess::Handle, std::shared_ptr<std::byte>> peer_outboxes_; ///< mapped on first use
  std::array<Slot, 2> slots_;
  int slot_index_ = 1;
  std::vector<MessageDescriptor> descriptors_; ///< of the sends, then of the receives
  std::vector<Message> descriptor_messages_;
  ExchangeRequest request_;
  std::unique_ptr<exec::Event> started_ = path_.device_.make_event(),
                               filled_ = path_.device_.make_event(),
                               received_ = path_.device_.make_event();
};

std::unique_ptr<Channel> IpcPath::open_channel(std::size_t capacity_bytes) {
  return std::make_unique<IpcChannel>(*this, capacity_bytes);
}

} // namespace

std::unique_ptr<MessagePath> make_ipc_path(Communicator& ranks, exec::Device& device,
                                           std::span<const int> node_by_rank,
                                           std::unique_ptr<PeerAccess> access, bool shares_gpu) {
  return std::make_unique<IpcPath>(ranks, device, node_by_rank, std::move(access), shares_gpu);
}

} // namespace barocline::parallel
