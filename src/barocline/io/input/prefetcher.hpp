#pragma once

#include <barocline/io/worker.hpp>

#include <future>
#include <optional>

namespace barocline::io {

/// Computes the value for the next key on a worker thread, before it is requested.
template <class Key, class Value> class Prefetcher {
public:
  /// If `worker` is null, `take_value` computes each value.
  Prefetcher(std::function<Value(const Key&)> compute_value, Worker* worker)
      : compute_value_(std::move(compute_value)), worker_(worker) {}
  Prefetcher(const Prefetcher&) = delete;
  Prefetcher& operator=(const Prefetcher&) = delete;
  ~Prefetcher() { discard_pending(); }

  void prefetch_value(const Key& key) {
    if (worker_ == nullptr || pending_key_ == key) return;
    discard_pending();
    const auto task =
        std::make_shared<std::packaged_task<Value()>>([this, key] { return compute_value_(key); });
    pending_value_ = task->get_future();
    pending_key_ = key;
    worker_->submit_job([task] { (*task)(); });
  }

  /// Waits for the prefetched value, or else computes it. Rethrows the computation's exception.
  Value take_value(const Key& key) {
    if (std::exchange(pending_key_, std::nullopt) == key) return pending_value_.get();
    discard_pending();
    return compute_value_(key);
  }

private:
  /// At most one computation runs at a time.
  void discard_pending() {
    if (pending_value_.valid()) std::exchange(pending_value_, {}).wait();
  }

  std::function<Value(const Key&)> compute_value_;
  Worker* worker_;
  std::optional<Key> pending_key_;
  std::future<Value> pending_value_;
};

} // namespace barocline::io
