#include <barocline/parallel/paths/message_path.hpp>

#include <algorithm>

namespace barocline::parallel {
namespace {

class NcclChannel final : public Channel {
public:
  NcclChannel(exec::NcclConnection& connection, exec::Stream& stream, exec::Device& device)
      : connection_(connection), stream_(stream), event_(device.make_event()) {}

  void start_exchange(const Exchange& exchange) override {
    exchange.stream->record_event(*event_);
    stream_.wait_for_event(*event_);
    connection_.start_group();
    for (const Message& message : sort_by_tag(exchange.sends))
      connection_.send_message(message.data, message.bytes, message.peer, stream_);
    for (const Message& message : sort_by_tag(exchange.receives))
      connection_.receive_message(message.data, message.bytes, message.peer, stream_);
    connection_.end_group();
    stream_.record_event(*event_);
  }

  void finish_exchange(const Exchange& exchange) override {
    exchange.stream->wait_for_event(*event_);
  }

private:
  /// NCCL has no tags, so both sides order their messages by tag. The sort is stable, and does not
  /// allocate once `sorted_` has grown.
  const std::vector<Message>& sort_by_tag(const std::vector<Message>& messages) {
    sorted_.clear();
    for (const Message& message : messages)
      sorted_.insert(std::ranges::upper_bound(sorted_, message.tag, {}, &Message::tag), message);
    return sorted_;
  }

  exec::NcclConnection& connection_;
  exec::Stream& stream_;
  std::unique_ptr<exec::Event> event_;
  std::vector<Message> sorted_;
};

class NcclPath final : public MessagePath {
public:
  NcclPath(Communicator& ranks, exec::Device& device) : device_(device) {
    ranks.together([&] { connection_ = exec::load_nccl(); });
    exec::NcclConnection::UniqueId id{};
    ranks.run_on_root([&] { id = connection_->create_unique_id(); });
    ranks.broadcast({id.begin(), id.end()}, 0).copy(id.data(), id.size());
    ranks.together([&] { connection_->connect_ranks(id, ranks.get_rank(), ranks.size()); });
  }
  ~NcclPath() override { stream_->synchronise(); }

  std::string_view get_name() const override { return "nccl"; }
  std::unique_ptr<Channel> open_channel(std::size_t /*capacity_bytes*/) override {
    return std::make_unique<NcclChannel>(*connection_, *stream_, device_);
  }

private:
  exec::Device& device_;
  std::unique_ptr<exec::Stream> stream_ = device_.make_stream();
  std::unique_ptr<exec::NcclConnection> connection_;
};

} // namespace

std::unique_ptr<MessagePath> make_nccl_path(Communicator& ranks, exec::Device& device) {
  return std::make_unique<NcclPath>(ranks, device);
}

} // namespace barocline::parallel
