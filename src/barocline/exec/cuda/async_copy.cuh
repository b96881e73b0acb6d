#pragma once
// Prefetches, streaming loads, and asynchronous copies to shared memory.

#include <cuda_runtime.h>

namespace barocline::exec::cuda {

__device__ __forceinline__ void prefetch_l2(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/// Loads two doubles and bypasses the L1 cache, for data that is read once.
__device__ __forceinline__ double2 load_pair(const void* source) {
#ifdef __CUDA_ARCH__
  return __ldcg(static_cast<const double2*>(source));
#else
  return *static_cast<const double2*>(source);
#endif
}

/// Starts an asynchronous copy of two doubles to shared memory; writes zeros unless `is_valid`.
__device__ __forceinline__ void copy_pair_async(void* destination, const void* source,
                                                bool is_valid) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(
                   static_cast<unsigned>(__cvta_generic_to_shared(destination))),
               "l"(source), "r"(is_valid ? 16 : 0));
#else
  *static_cast<double2*>(destination) = is_valid ? *static_cast<const double2*>(source) : double2{};
#endif
}

__device__ __forceinline__ void commit_async_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;");
#endif
}

/// Waits until at most `pending_group_count` of this thread's committed groups are incomplete.
template <int pending_group_count> __device__ __forceinline__ void wait_for_async_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(pending_group_count));
#endif
}

} // namespace barocline::exec::cuda
