#pragma once
// Streams and events, with the semantics of CUDA's. The base classes are the CPU implementation:
// there every kernel and copy completes before its call returns, so nothing needs to be ordered.

namespace barocline::exec {

/// A point in a stream's sequence of work. Created by `Device::make_event`.
class Event {
public:
  Event() = default;
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  virtual ~Event() = default;

  /// Blocks the host until the work before the last `Stream::record_event` has completed.
  virtual void synchronise() {}
};

/// A queue of kernels and copies, which execute in order. Work on different streams may run
/// concurrently unless an event orders it. Created by `Device::make_stream`.
class Stream {
public:
  Stream() = default;
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  virtual ~Stream() = default;

  /// Makes `event`, of the same device, refer to all work enqueued on this stream so far.
  virtual void record_event(Event& /*event*/) {}
  /// Delays work enqueued from now on until `event` has completed. Does not block the host.
  virtual void wait_for_event(const Event& /*event*/) {}
  /// Blocks the host until all work on this stream has completed.
  virtual void synchronise() {}
};

} // namespace barocline::exec
