#pragma once

#include <barocline/exec/buffer.hpp>

namespace barocline::physics {

/// An array in device memory, with its length. The pointer of an empty list is null.
template <class T> struct DeviceList {
  exec::Buffer<T> items;
  std::int64_t count = 0;

  DeviceList() = default;
  DeviceList(exec::Device& device, const std::vector<T>& values)
      : items(values.empty() ? exec::Buffer<T>() : exec::Buffer<T>(device, values)),
        count(std::ssize(values)) {}
};

} // namespace barocline::physics
