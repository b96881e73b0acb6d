#include <barocline/models/shell/host_work.hpp>

#include <barocline/exec/run_in_parallel.hpp>

#include <algorithm>
#include <cstring>
#include <thread>

namespace barocline::shell {

std::vector<double> allocate_zeros(std::size_t count, int thread_count) {
  constexpr std::size_t chunk_size = 1 << 20;
  std::vector<double> values;
  values.reserve(count);
  if (count > chunk_size)
    exec::run_in_parallel(thread_count, static_cast<int>(count / chunk_size), [&](int chunk) {
      std::memset(values.data() + chunk * chunk_size, 0, chunk_size * sizeof(double));
    });
  values.resize(count);
  return values;
}

void UploadPipeline::run_items(const std::function<void(int, int, int)>& compute,
                               const std::function<void(int, int)>& upload) const {
  const std::thread::id upload_thread = std::this_thread::get_id();
  int uploaded_count = 0;
  const auto upload_items = [&](int end) {
    for (; uploaded_count < end; ++uploaded_count)
      upload(uploaded_count, uploaded_count % count_buffers());
  };
  for (int first = 0; first < item_count; first += thread_count) {
    const int count = std::min(thread_count, item_count - first);
    exec::run_in_parallel(thread_count, count * tasks_per_item, [&](int task) {
      if (std::this_thread::get_id() == upload_thread) upload_items(first);
      const int item = first + task % count;
      compute(item, task / count, item % count_buffers());
    });
    upload_items(first); // this thread may have had no task
  }
  upload_items(item_count);
}

} // namespace barocline::shell
