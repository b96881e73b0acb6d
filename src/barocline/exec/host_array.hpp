#pragma once
// Large host arrays. A page fault costs far more than the computation of the page's values, and
// `std::vector::resize` takes all faults on one thread.

#include <cstddef>
#include <span>
#include <vector>

namespace barocline::exec {

/// Requests huge pages for `bytes`, whose contents become undefined, and faults them in parallel.
void prefault_pages(std::span<std::byte> bytes, int thread_count);

/// As `values.resize(size)`, with the page faults of an empty vector taken in parallel.
template <class T>
void resize_in_parallel(std::vector<T>& values, std::size_t size, int thread_count) {
  if (values.empty() && values.capacity() < size) {
    values.reserve(size);
    prefault_pages(std::as_writable_bytes(std::span(values.data(), size)), thread_count);
  }
  values.resize(size);
}

} // namespace barocline::exec
