// Round n of an exchange carries chunk n of every message. While MPI transfers one round, the
// device copies later rounds to the host and earlier ones from it.

#include <barocline/exec/buffer.hpp>
#include <barocline/parallel/paths/message_path.hpp>

#include <algorithm>
#include <cassert>

namespace barocline::parallel {
namespace {

class StagedChannel final : public Channel {
public:
  StagedChannel(Communicator& ranks, exec::Device& device, std::size_t capacity_bytes,
                std::size_t chunk_bytes)
      : ranks_(ranks), device_(device), chunk_bytes_(chunk_bytes),
        staging_buffer_(device, capacity_bytes), rounds_(capacity_bytes / chunk_bytes + 1) {
    for (Round& round : rounds_) round.downloaded = device.make_event();
  }
  ~StagedChannel() override { stream_->synchronise(); }

  // The stream is in order, so a round's event also means that the previous exchange's uploads have
  // released the staging buffer.
  void start_exchange(const Exchange& exchange) override {
    exchange.stream->record_event(*event_);
    stream_->wait_for_event(*event_);
    std::byte* staging = staging_buffer_.data();
    const auto stage_chunks = [&](const std::vector<Message>& messages, Chunks& chunks) {
      chunks.staged.clear();
      chunks.device_addresses.clear();
      const std::size_t offset = round_count_ * chunk_bytes_;
      for (const Message& message : messages) {
        if (message.bytes <= offset) continue;
        const std::size_t bytes = std::min(chunk_bytes_, message.bytes - offset);
        chunks.staged.push_back({message.peer, message.tag, staging, bytes});
        chunks.device_addresses.push_back(static_cast<std::byte*>(message.data) + offset);
        staging += bytes;
      }
    };
    for (round_count_ = 0; round_count_ < rounds_.size(); ++round_count_) {
      auto& [sends, receives, downloaded, request] = rounds_[round_count_];
      stage_chunks(exchange.sends, sends);
      stage_chunks(exchange.receives, receives);
      if (sends.staged.empty() && receives.staged.empty()) break;
      for (std::size_t n = 0; n < sends.staged.size(); ++n)
        device_.enqueue_copy(exec::Direction::to_host, sends.staged[n].data,
                             sends.device_addresses[n], sends.staged[n].bytes, *stream_);
      stream_->record_event(*downloaded);
    }
  }

  void finish_exchange(const Exchange& exchange) override {
    for (std::size_t n = 0; n <= round_count_; ++n) {
      if (n < round_count_) post_round(rounds_[n]);
      if (n > 0) complete_round(rounds_[n - 1]);
    }
    stream_->record_event(*event_);
    exchange.stream->wait_for_event(*event_);
  }

private:
  struct Chunks {
    std::vector<Message> staged;
    std::vector<void*> device_addresses;
  };
  struct Round {
    Chunks sends, receives;
    std::unique_ptr<exec::Event> downloaded;
    ExchangeRequest request;
  };

  void post_round(Round& round) {
    round.downloaded->synchronise();
    round.request = ranks_.start_exchange(round.sends.staged, round.receives.staged);
  }

  void complete_round(const Round& round) {
    ranks_.finish_exchange(round.request);
    const auto& [staged, device_addresses] = round.receives;
    for (std::size_t n = 0; n < staged.size(); ++n)
      device_.enqueue_copy(exec::Direction::to_device, device_addresses[n], staged[n].data,
                           staged[n].bytes, *stream_);
  }

  Communicator& ranks_;
  exec::Device& device_;
  std::size_t chunk_bytes_;
  exec::HostBuffer staging_buffer_;
  std::vector<Round> rounds_;
  std::size_t round_count_ = 0; ///< of the current exchange
  std::unique_ptr<exec::Stream> stream_ = device_.make_stream();
  std::unique_ptr<exec::Event> event_ = device_.make_event();
};

class StagedPath final : public MessagePath {
public:
  StagedPath(Communicator& ranks, exec::Device& device, std::size_t chunk_bytes)
      : ranks_(ranks), device_(device), chunk_bytes_(chunk_bytes) {}

  std::string_view get_name() const override { return "staged"; }
  std::unique_ptr<Channel> open_channel(std::size_t capacity_bytes) override {
    return std::make_unique<StagedChannel>(ranks_, device_, capacity_bytes, chunk_bytes_);
  }

private:
  Communicator& ranks_;
  exec::Device& device_;
  std::size_t chunk_bytes_;
};

} // namespace

std::unique_ptr<MessagePath> make_staged_path(Communicator& ranks, exec::Device& device,
                                              std::size_t chunk_bytes) {
  return std::make_unique<StagedPath>(ranks, device, chunk_bytes);
}

} // namespace barocline::parallel
