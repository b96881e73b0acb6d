#pragma once

#include <barocline/exec/buffer.hpp>

#include <algorithm>
#include <array>
#include <mutex>

namespace barocline::exec {

/// Copies large host arrays to a device on a stream of its own, so that kernels keep running. Host
/// threads fill one pinned buffer while the other is being transferred. Several threads may use it.
class Uploader {
public:
  /// `max_bytes` is the expected size of the largest array. The device must outlive this object.
  Uploader(Device& device, std::size_t max_bytes, int thread_count)
      : device_(device), thread_count_(thread_count), stream_(device.make_stream()) {
    constexpr std::size_t min_block_bytes = 4096, max_block_bytes = std::size_t{16} << 20;
    for (Block& block : blocks_)
      block = {{device, std::clamp(max_bytes / blocks_.size(), min_block_bytes, max_block_bytes)},
               device.make_event()};
  }

  /// Converts `values` to `T`, and blocks until they are at `destination`. No enqueued work may
  /// access that memory.
  template <class T, class Source> void upload(T* destination, const std::vector<Source>& values) {
    const std::scoped_lock lock(mutex_);
    const std::size_t block_size = blocks_.front().buffer.size() / sizeof(T);
    for (std::size_t first = 0; first < values.size(); first += block_size) {
      const Block& block = blocks_.at(first / block_size % blocks_.size());
      const std::size_t count = std::min(block_size, values.size() - first);
      T* const pinned = reinterpret_cast<T*>(block.buffer.data());
      constexpr std::size_t values_per_task = 1 << 14;
      block.transfer_end->synchronise();
#pragma omp parallel for schedule(dynamic) num_threads(thread_count_)
      for (std::size_t offset = 0; offset < count; offset += values_per_task)
        std::copy_n(&values[first + offset], std::min(values_per_task, count - offset),
                    pinned + offset);
      device_.enqueue_copy(Direction::to_device, destination + first, pinned, count * sizeof(T),
                           *stream_);
      stream_->record_event(*block.transfer_end);
    }
    stream_->synchronise();
  }

  /// Returns a new buffer with `values`. It is for the thread that uses the default stream.
  template <class T, class Source> Buffer<T> make_buffer(const std::vector<Source>& values) {
    Buffer<T> buffer(device_, values.size());
    device_.get_default_stream().synchronise();
    upload(buffer.data(), values);
    return buffer;
  }

private:
  struct Block {
    HostBuffer buffer;
    std::unique_ptr<Event> transfer_end;
  };

  Device& device_;
  int thread_count_;
  std::unique_ptr<Stream> stream_;
  std::array<Block, 2> blocks_;
  std::mutex mutex_;
};

} // namespace barocline::exec
