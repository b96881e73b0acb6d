// The CPU device: host memory.

#include <barocline/exec/cpu/cpu.hpp>

#include <barocline/exec/cpu/host_limits.hpp>
#include <barocline/exec/devices.hpp>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <sys/mman.h>

namespace barocline::exec {
namespace {

constexpr std::size_t page_bytes = 4096;
constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

class CpuDevice final : public Device {
public:
  CpuDevice(Target target, int thread_count, int process_count)
      : Device(target, thread_count, std::make_unique<Stream>()), process_count_(process_count) {}

  std::string get_name() const override {
    const std::string model = read_system_entry("/proc/cpuinfo", "model name\t: ");
    return (model.empty() ? "CPU" : model) + " (" + std::string(get_target_name(get_target())) +
           ")";
  }

  std::uint64_t get_free_memory() const override {
    const double process_bytes = get_free_address_space() * process_count_;
    return static_cast<std::uint64_t>(std::min(get_free_host_memory(), process_bytes));
  }

  // Successive allocations get different page offsets, so that the same cell of different fields
  // maps to different cache sets.
  void* allocate(std::size_t bytes) override {
    const std::size_t page_offset = allocation_count_++ * 7 * 64 % page_bytes;
    const std::size_t size = ceil_divide(bytes + page_offset + 1, page_bytes) * page_bytes;
    auto* block = static_cast<std::byte*>(std::aligned_alloc(page_bytes, size));
    if (block == nullptr) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
    if (size >= huge_page_bytes) madvise(block, size, MADV_HUGEPAGE);
#endif
    return block + page_offset;
  }

  void release(void* memory) noexcept override {
    std::free(static_cast<std::byte*>(memory) -
              reinterpret_cast<std::uintptr_t>(memory) % page_bytes);
  }

  // Parallel, because first touch determines the NUMA node of a page.
  void fill(void* memory, unsigned char byte, std::size_t bytes) override {
#pragma omp parallel for schedule(static) num_threads(threads()) if (bytes > huge_page_bytes)
    for (std::size_t offset = 0; offset < bytes; offset += page_bytes)
      std::memset(static_cast<std::byte*>(memory) + offset, byte,
                  std::min(page_bytes, bytes - offset));
  }

  int get_min_sweep_length() const override { return 256; }

private:
  void copy_rows(const PitchedCopy& copy, Stream& /*stream*/) override {
    for (std::size_t row = 0; row < copy.row_count; ++row)
      std::memcpy(static_cast<std::byte*>(copy.destination) + row * copy.destination_pitch,
                  static_cast<const std::byte*>(copy.source) + row * copy.source_pitch,
                  copy.row_bytes);
  }

  int process_count_;
  std::size_t allocation_count_ = 0;
};

} // namespace

std::unique_ptr<Device> open_cpu(int thread_count, Target target) {
  return std::make_unique<CpuDevice>(target, thread_count, 1);
}

std::unique_ptr<Device> open_shared_cpu(int thread_count, int process_count) {
  return std::make_unique<CpuDevice>(get_cpu_targets().back(), thread_count, process_count);
}

} // namespace barocline::exec
