#include <barocline/exec/host_array.hpp>

#include <algorithm>
#include <cstdint>
#include <sys/mman.h>

namespace barocline::exec {

void prefault_pages(std::span<std::byte> bytes, int thread_count) {
  constexpr std::size_t small_page_bytes = 4096, large_page_bytes = std::size_t{2} << 20;
  if (bytes.size() < 2 * large_page_bytes) return;
  bytes = bytes.subspan(-reinterpret_cast<std::uintptr_t>(bytes.data()) % large_page_bytes);
#ifdef MADV_HUGEPAGE
  madvise(bytes.data(), bytes.size() / large_page_bytes * large_page_bytes, MADV_HUGEPAGE);
#endif
#pragma omp parallel for schedule(dynamic) num_threads(thread_count)
  for (std::size_t first = 0; first < bytes.size(); first += large_page_bytes)
    for (std::size_t offset = first; offset < std::min(bytes.size(), first + large_page_bytes);
         offset += small_page_bytes)
      bytes[offset] = {};
}

} // namespace barocline::exec
