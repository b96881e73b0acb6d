#pragma once

#include <barocline/exec/buffer.hpp>
#include <barocline/parallel/context.hpp>

namespace barocline::parallel {

/// Exchanges messages in device memory between ranks, over the context's transport. One object has
/// at most one exchange in flight, but those of different objects may overlap. All ranks must start
/// such exchanges in the same order, and finish them in the same order.
class ExchangeBackend {
public:
  /// `capacity_bytes` bounds the bytes that one exchange sends and receives in total. CUDA IPC
  /// allocates that much device memory, and staging that much pinned host memory.
  ExchangeBackend(const Context& context, std::size_t capacity_bytes);
  ExchangeBackend(ExchangeBackend&&) noexcept;
  ~ExchangeBackend();

  /// Sends the data that the work enqueued on `stream` so far produces. Does not block. Throws
  /// std::logic_error if an exchange is in flight, or if the messages exceed the capacity.
  void start_exchange(std::span<const Message> sends, std::span<const Message> receives,
                      exec::Stream& stream);
  void start_exchange(std::span<const Message> sends, std::span<const Message> receives) {
    start_exchange(sends, receives, context_.device.get_default_stream());
  }
  /// Work enqueued on the exchange's stream from now on may read the received messages and
  /// overwrite the sent ones. Kernels enqueued since `start_exchange` keep running, and the host
  /// need not wait for a GPU. Throws std::logic_error if no exchange is in flight.
  void finish_exchange();

private:
  struct RouteState;

  const Context& context_;
  std::size_t capacity_bytes_;
  std::vector<RouteState> routes_;
  bool is_in_flight_ = false;
};

} // namespace barocline::parallel
