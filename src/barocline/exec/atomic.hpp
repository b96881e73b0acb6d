#pragma once

#include <barocline/core/values.hpp>

namespace barocline::exec {

/// Atomically sets `*address` to `min(*address, value)`.
// NOLINTNEXTLINE(readability-non-const-parameter): the builtins write through it
BAROCLINE_INLINE void atomic_min(std::uint64_t* address, std::uint64_t value) {
#ifdef __CUDA_ARCH__
  if (value < *address) atomicMin(reinterpret_cast<unsigned long long*>(address), value);
#else
  std::uint64_t current = __atomic_load_n(address, __ATOMIC_RELAXED);
  while (value < current && !__atomic_compare_exchange_n(address, &current, value, true,
                                                         __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {}
#endif
}

} // namespace barocline::exec
