#pragma once

#include <barocline/core/layout.hpp>
#include <barocline/exec/stream.hpp>

#include <memory>
#include <string>

namespace barocline::exec {

/// The instruction sets for which every kernel is compiled, as far as the build enables them.
enum class Target : std::uint8_t { plain, avx2, avx512, cuda };

/// The lowest CPU target of this build. A build with BAROCLINE_NATIVE has no other.
#ifdef BAROCLINE_NATIVE_TARGET
inline constexpr Target baseline_target = Target::BAROCLINE_NATIVE_TARGET;
#else
inline constexpr Target baseline_target = Target::plain;
#endif

enum class Direction : std::uint8_t { to_device, to_host };

/// Bytes copied between host and GPU memory.
struct TransferCounts {
  std::uint64_t to_device = 0;
  std::uint64_t to_host = 0;
};

/// A CPU or a GPU: allocates memory and runs kernels. Functions without a `Stream` parameter use
/// the default stream. Streams and events must not outlive their device.
class Device {
public:
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  Target get_target() const { return target_; }
  bool is_gpu() const { return target_ == Target::cuda; }
  /// The number of host threads, for CPU kernels and for evaluating expressions.
  int threads() const { return thread_count_; }
  TransferCounts get_transfer_counts() const { return transfer_counts_; }

  virtual std::string get_name() const = 0;
  /// In bytes.
  virtual std::uint64_t get_free_memory() const = 0;
  /// The result is aligned to at least a cache line.
  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* memory) noexcept = 0;
  /// Enqueues a memset on the default stream.
  virtual void fill(void* memory, unsigned char byte, std::size_t bytes) = 0;
  /// Allocates host memory for staging copies; it is pinned on a GPU.
  virtual void* allocate_host(std::size_t bytes) { return allocate(bytes); }
  virtual void release_host(void* memory) noexcept { release(memory); }

  Stream& get_default_stream() { return *default_stream_; }
  /// A stream that is not ordered with any other, including the default stream on which a new
  /// `Buffer` is initialised. Its work has priority over that of the default stream.
  virtual std::unique_ptr<Stream> make_stream() { return std::make_unique<Stream>(); }
  virtual std::unique_ptr<Event> make_event() { return std::make_unique<Event>(); }

  /// Makes this the calling thread's current GPU, and blocks until all work on it has completed,
  /// including that of other libraries.
  virtual void synchronise() {}
  /// The index among the visible GPUs.
  virtual int get_gpu_index() const { return 0; }

  /// The minimum length, in cells, at which splitting a sweep into ranges is worth the overhead.
  virtual int get_min_sweep_length() const = 0;

  /// Copies `row_count` rows of `row_bytes` bytes, with pitches in bytes, and blocks until the copy
  /// has completed. All copies to and from a GPU use this class, so the transfer counts are
  /// complete.
  void copy(Direction direction, void* destination, std::size_t destination_pitch,
            const void* source, std::size_t source_pitch, std::size_t row_bytes,
            std::size_t row_count) {
    copy_and_count(
        {direction, destination, destination_pitch, source, source_pitch, row_bytes, row_count},
        *default_stream_);
    default_stream_->synchronise();
  }
  /// Enqueues a copy of `bytes` contiguous bytes. The host side must be from `allocate_host`.
  void enqueue_copy(Direction direction, void* destination, const void* source, std::size_t bytes,
                    Stream& stream) {
    copy_and_count({direction, destination, bytes, source, bytes, bytes, 1}, stream);
  }
  /// Copies `bytes` contiguous bytes after the earlier work on `stream`, and blocks until
  /// completion.
  void copy(Direction direction, void* destination, const void* source, std::size_t bytes,
            Stream& stream) {
    copy_and_count({direction, destination, bytes, source, bytes, bytes, 1}, stream);
    stream.synchronise();
  }
  void copy(Direction direction, void* destination, const void* source, std::size_t bytes) {
    copy(direction, destination, source, bytes, *default_stream_);
  }

  /// Adds a copy to the transfer counts, for which another thread calls `copy_uncounted` later.
  void count_transfer(Direction direction, std::size_t bytes);
  /// As `copy`, for any thread that has called `synchronise`.
  void copy_uncounted(Direction direction, void* destination, const void* source, std::size_t bytes,
                      Stream& stream) {
    copy_rows({direction, destination, bytes, source, bytes, bytes, 1}, stream);
    stream.synchronise();
  }

  /// Enqueues `kernel` on `stream`, under its schedule. A kernel with a result blocks until that is
  /// available. The kernel type must be listed with BAROCLINE_KERNEL (compile.hpp).
  template <class Kernel> typename Kernel::Result run(const Kernel& kernel, Stream& stream);
  template <class Kernel> typename Kernel::Result run(const Kernel& kernel) {
    return run(kernel, *default_stream_);
  }

protected:
  struct PitchedCopy {
    Direction direction;
    void* destination;
    std::size_t destination_pitch;
    const void* source;
    std::size_t source_pitch, row_bytes, row_count;
  };

  /// A `thread_count` of 0 selects the default.
  Device(Target target, int thread_count, std::unique_ptr<Stream> default_stream);

private:
  virtual void copy_rows(const PitchedCopy& copy, Stream& stream) = 0;
  void copy_and_count(const PitchedCopy& copy, Stream& stream);

  Target target_;
  int thread_count_;
  std::unique_ptr<Stream> default_stream_;
  TransferCounts transfer_counts_;
};

template <Target target, class Kernel>
typename Kernel::Result launch_kernel(Device& device, const Kernel& kernel, Stream& stream);

template <class Kernel> typename Kernel::Result Device::run(const Kernel& kernel, Stream& stream) {
#ifdef BAROCLINE_HAS_CUDA
  if (target_ == Target::cuda) return launch_kernel<Target::cuda>(*this, kernel, stream);
#endif
#ifdef BAROCLINE_HAS_X86_LEVELS
  if (target_ == Target::avx512) return launch_kernel<Target::avx512>(*this, kernel, stream);
  if (target_ == Target::avx2) return launch_kernel<Target::avx2>(*this, kernel, stream);
#endif
  return launch_kernel<baseline_target>(*this, kernel, stream);
}

} // namespace barocline::exec
