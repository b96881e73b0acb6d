#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace barocline::io {

/// Reusable buffers for data that waits to be written. One thread acquires them, and any thread
/// releases them.
class StagingPool {
public:
  using Allocator = std::function<std::shared_ptr<std::byte>(std::size_t bytes)>;

  StagingPool(Allocator allocate, std::size_t capacity_bytes)
      : allocate_(std::move(allocate)), capacity_bytes_(capacity_bytes) {}

  /// Blocks while the buffers in use fill the capacity. One buffer alone may exceed it. The pool
  /// must outlive the result.
  std::shared_ptr<std::byte> acquire_buffer(std::size_t bytes);

private:
  struct Buffer {
    std::shared_ptr<std::byte> memory;
    std::size_t size;
  };

  Allocator allocate_;
  std::size_t capacity_bytes_, allocated_bytes_ = 0, used_count_ = 0;
  std::vector<Buffer> idle_buffers_;
  std::mutex mutex_;
  std::condition_variable buffer_released_;
};

} // namespace barocline::io
