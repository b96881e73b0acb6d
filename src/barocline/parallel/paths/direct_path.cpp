#include <barocline/parallel/paths/message_path.hpp>

namespace barocline::parallel {
namespace {

class DirectChannel final : public Channel {
public:
  DirectChannel(Communicator& ranks, exec::Device& device)
      : ranks_(ranks), is_gpu_(device.is_gpu()), sends_ready_(device.make_event()) {}

  // MPI is not ordered with streams. Waiting here for a GPU to fill the send buffers would delay
  // the caller's kernels, so the messages are posted in `finish_exchange`.
  void start_exchange(const Exchange& exchange) override {
    if (is_gpu_) exchange.stream->record_event(*sends_ready_);
    else request_ = ranks_.start_exchange(exchange.sends, exchange.receives);
  }

  void finish_exchange(const Exchange& exchange) override {
    if (is_gpu_) {
      sends_ready_->synchronise();
      request_ = ranks_.start_exchange(exchange.sends, exchange.receives);
    }
    ranks_.finish_exchange(request_);
  }

private:
  Communicator& ranks_;
  bool is_gpu_;
  std::unique_ptr<exec::Event> sends_ready_;
  ExchangeRequest request_;
};

class DirectPath final : public MessagePath {
public:
  DirectPath(Communicator& ranks, exec::Device& device) : ranks_(ranks), device_(device) {}

  std::string_view get_name() const override { return "direct"; }
  std::unique_ptr<Channel> open_channel(std::size_t /*capacity_bytes*/) override {
    return std::make_unique<DirectChannel>(ranks_, device_);
  }

private:
  Communicator& ranks_;
  exec::Device& device_;
};

} // namespace

std::unique_ptr<MessagePath> make_direct_path(Communicator& ranks, exec::Device& device) {
  return std::make_unique<DirectPath>(ranks, device);
}

} // namespace barocline::parallel
