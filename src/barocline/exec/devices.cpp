#include <barocline/exec/devices.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/exec/cpu/host_limits.hpp>

#include <array>
#include <atomic>
#include <fmt/format.h>
#include <omp.h>

namespace barocline::exec {
namespace {

bool is_supported_by_cpu(Target target) {
#ifdef __x86_64__
  if (target == Target::avx2)
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __builtin_cpu_supports("bmi2");
  if (target == Target::avx512)
    return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512bw");
#endif
  return target == Target::plain;
}

} // namespace

Device::Device(Target target, int thread_count, std::unique_ptr<Stream> default_stream)
    : target_(target),
      thread_count_(thread_count > 0 ? thread_count
                                     : choose_thread_count(omp_get_max_threads(), 1)),
      default_stream_(std::move(default_stream)) {}

void Device::copy_and_count(const PitchedCopy& copy, Stream& stream) {
  copy_rows(copy, stream);
  count_transfer(copy.direction, copy.row_bytes * copy.row_count);
}

void Device::count_transfer(Direction direction, std::size_t bytes) {
  if (!is_gpu()) return;
  // Threads that read input upload it themselves.
  std::atomic_ref(direction == Direction::to_device ? transfer_counts_.to_device
                                                    : transfer_counts_.to_host) += bytes;
}

std::string_view get_target_name(Target target) {
  constexpr std::array names{"plain", "AVX2", "AVX-512", "CUDA"};
  return names.at(static_cast<std::size_t>(target));
}

std::vector<Target> get_cpu_targets() {
  if (!is_supported_by_cpu(baseline_target))
    throw InputError(fmt::format(
        "processor: expected {} instructions, like the machine that this program was built on, got "
        "a processor without them; build it here, or for all processors with `cmake --preset "
        "release`",
        get_target_name(baseline_target)));
  std::vector targets{baseline_target};
#ifdef BAROCLINE_HAS_X86_LEVELS
  for (const Target target : {Target::avx2, Target::avx512})
    if (is_supported_by_cpu(target)) targets.push_back(target);
#endif
  return targets;
}

} // namespace barocline::exec
