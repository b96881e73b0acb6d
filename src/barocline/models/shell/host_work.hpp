#pragma once
// Keeps all host threads busy while the set-up prepares large arrays for the device.

#include <functional>
#include <vector>

namespace barocline::shell {

/// `count` zeros, whose pages `thread_count` threads have mapped. One thread would need seconds.
std::vector<double> allocate_zeros(std::size_t count, int thread_count);

/// Work on items whose results wait in reusable buffers until they are copied to the device.
struct UploadPipeline {
  int thread_count, item_count;
  int tasks_per_item = 1;

  int count_buffers() const { return 2 * thread_count; }
  /// Calls `compute(item, task, buffer)` on any thread, and then `upload(item, buffer)` on this
  /// one, while the others compute later items.
  void run_items(const std::function<void(int, int, int)>& compute,
                 const std::function<void(int, int)>& upload) const;
};

} // namespace barocline::shell
