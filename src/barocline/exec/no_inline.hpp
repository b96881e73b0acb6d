#pragma once

/// Marks a large function that a kernel calls from several sites. It must be a template of the
/// value type, so that each CPU target has its own instantiation.
#ifdef __CUDACC__
#define BAROCLINE_NO_INLINE __host__ __device__ __noinline__
#else
#define BAROCLINE_NO_INLINE [[gnu::noinline]]
#endif
