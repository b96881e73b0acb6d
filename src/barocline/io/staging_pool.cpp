#include <barocline/io/staging_pool.hpp>

#include <algorithm>

namespace barocline::io {

std::shared_ptr<std::byte> StagingPool::acquire_buffer(std::size_t bytes) {
  // An upper bound on the overhead of a buffer: page alignment, and its queued jobs.
  constexpr std::size_t overhead_bytes = 16 << 10;
  std::unique_lock lock(mutex_);
  const auto is_large_enough = [&](const Buffer& idle) { return idle.size >= bytes; };
  const auto can_reuse = [&] { return std::ranges::any_of(idle_buffers_, is_large_enough); };
  const bool is_full = allocated_bytes_ + bytes + overhead_bytes > capacity_bytes_;
  if (is_full) buffer_released_.wait(lock, [&] { return can_reuse() || used_count_ == 0; });
  if (!can_reuse()) {
    if (is_full) { // all buffers are idle and too small
      idle_buffers_.clear();
      allocated_bytes_ = 0;
    }
    idle_buffers_.push_back({allocate_(bytes), bytes});
    allocated_bytes_ += bytes + overhead_bytes;
  }
  const auto best_fit = std::ranges::min_element(idle_buffers_, {}, [&](const Buffer& idle) {
    return is_large_enough(idle) ? idle.size : SIZE_MAX;
  });
  const Buffer buffer = std::move(*best_fit);
  idle_buffers_.erase(best_fit);
  ++used_count_;
  lock.unlock();
  return {buffer.memory.get(), [this, buffer](std::byte*) {
            const std::scoped_lock release_lock(mutex_);
            idle_buffers_.push_back(buffer);
            --used_count_;
            buffer_released_.notify_all();
          }};
}

} // namespace barocline::io
