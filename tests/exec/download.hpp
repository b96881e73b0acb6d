#pragma once

#include <barocline/exec/buffer.hpp>

namespace barocline::test {

/// The first `count` values of `buffer`, after the work on the default stream.
template <class T>
std::vector<T> download_buffer(exec::Device& device, const exec::Buffer<T>& buffer,
                               std::size_t count) {
  std::vector<T> values(count);
  device.copy(exec::Direction::to_host, values.data(), buffer.data(), count * sizeof(T));
  return values;
}

} // namespace barocline::test
