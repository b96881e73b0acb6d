#pragma once

#include <barocline/exec/device.hpp>

#include <memory>
#include <span>
#include <vector>

namespace barocline::exec {

/// Copies `values` to device memory at `destination`, converting them to `T`.
template <class T, class Source>
void upload(Device& device, T* destination, const std::vector<Source>& values) {
  if constexpr (!std::is_same_v<T, Source>)
    upload(device, destination, std::vector<T>(values.begin(), values.end()));
  else if (!values.empty())
    device.copy(Direction::to_device, static_cast<void*>(destination),
                static_cast<const void*>(values.data()), values.size() * sizeof(T));
}

/// The byte with which a new buffer is filled. In a debug build `unset` gives NaN, to expose reads
/// of uninitialised memory.
enum class InitialContents : std::uint8_t {
  zero = 0,
#ifdef NDEBUG
  unset = 0
#else
  unset = 0xff
#endif
};

/// An owning array in device memory. The device must outlive it.
template <class T> class Buffer {
public:
  Buffer() = default;

  Buffer(Device& device, std::size_t size, InitialContents contents = InitialContents::unset)
      : memory_(static_cast<T*>(device.allocate(size * sizeof(T))), Deleter{&device}) {
    device.fill(static_cast<void*>(data()), static_cast<unsigned char>(contents), size * sizeof(T));
  }

  template <class Source>
  Buffer(Device& device, const std::vector<Source>& values) : Buffer(device, values.size()) {
    upload(device, data(), values);
  }

  Buffer(Device& device, std::span<const T> values)
      : Buffer(device, std::vector(values.begin(), values.end())) {}

  T* data() const { return memory_.get(); }

private:
  struct Deleter {
    Device* device;
    void operator()(T* memory) const noexcept { device->release(static_cast<void*>(memory)); }
  };
  std::unique_ptr<T, Deleter> memory_{nullptr, Deleter{nullptr}};
};

template <class T> Buffer(Device&, const std::vector<T>&) -> Buffer<T>;

/// A host buffer of `size` bytes for staging copies; it is pinned if the device is a GPU.
class HostBuffer {
public:
  HostBuffer() = default;
  HostBuffer(Device& device, std::size_t size)
      : memory_(static_cast<std::byte*>(device.allocate_host(size)), Deleter{&device}),
        size_(size) {}

  std::byte* data() const { return memory_.get(); }
  std::size_t size() const { return size_; }

private:
  struct Deleter {
    Device* device;
    void operator()(std::byte* memory) const noexcept { device->release_host(memory); }
  };
  std::unique_ptr<std::byte, Deleter> memory_{nullptr, Deleter{nullptr}};
  std::size_t size_ = 0;
};

} // namespace barocline::exec
