#include <barocline/parallel/exchange_backend.hpp>

#include <barocline/parallel/transport.hpp>

#include <fmt/format.h>
#include <stdexcept>
#include <utility>

namespace barocline::parallel {

struct ExchangeBackend::RouteState {
  std::unique_ptr<MessagePath> default_path; ///< null if the context has a transport
  std::unique_ptr<Channel> channel;
  Channel::Exchange exchange;

  bool has_messages() const { return !exchange.sends.empty() || !exchange.receives.empty(); }
};

ExchangeBackend::ExchangeBackend(const Context& context, std::size_t capacity_bytes)
    : context_(context), capacity_bytes_(capacity_bytes) {
  if (capacity_bytes == 0) return;
  if (context.transport) {
    for (const Route& route : context.transport->routes)
      routes_.push_back({.channel = route.path->open_channel(capacity_bytes)});
    return;
  }
  RouteState& route = routes_.emplace_back(context.device.is_gpu()
                                               ? make_staged_path(context.ranks, context.device)
                                               : make_direct_path(context.ranks, context.device));
  route.channel = route.default_path->open_channel(capacity_bytes);
}

ExchangeBackend::ExchangeBackend(ExchangeBackend&&) noexcept = default;
ExchangeBackend::~ExchangeBackend() = default;

void ExchangeBackend::start_exchange(std::span<const Message> sends,
                                     std::span<const Message> receives, exec::Stream& stream) {
  std::size_t total_bytes = 0;
  for (const auto messages : {sends, receives})
    for (const Message& message : messages) total_bytes += message.bytes;
  if (total_bytes > capacity_bytes_)
    throw std::logic_error(fmt::format("start_exchange: expected at most {} bytes, got {}",
                                       capacity_bytes_, total_bytes));
  if (std::exchange(is_in_flight_, true))
    throw std::logic_error("start_exchange: the previous exchange has not been finished");

  Transport* const transport = context_.transport.get();
  const auto find_route = [&](const Message& message) {
    return transport != nullptr ? transport->route_by_peer[message.peer] : 0;
  };
  for (const Message& message : sends) {
    if (message.bytes == 0) continue;
    routes_[find_route(message)].exchange.sends.push_back(message);
    if (transport != nullptr) transport->routes[find_route(message)].traffic += {message.bytes, 1};
  }
  for (const Message& message : receives)
    if (message.bytes > 0) routes_[find_route(message)].exchange.receives.push_back(message);
  for (RouteState& route : routes_) {
    route.exchange.stream = &stream;
    if (route.has_messages()) route.channel->start_exchange(route.exchange);
  }
}

void ExchangeBackend::finish_exchange() {
  if (!std::exchange(is_in_flight_, false))
    throw std::logic_error("finish_exchange: no exchange is in flight");
  for (RouteState& route : routes_) {
    if (route.has_messages()) route.channel->finish_exchange(route.exchange);
    route.exchange.sends.clear();
    route.exchange.receives.clear();
  }
}

} // namespace barocline::parallel
