#pragma once
// Functions that are not inlined on a GPU. One copy serves all calls, which keeps a large kernel
// within the instruction cache.

#include <barocline/exec/exponential.hpp>
#include <barocline/exec/no_inline.hpp>

namespace barocline::exec::outlined {

#ifdef __CUDA_ARCH__
template <class Value> BAROCLINE_NO_INLINE Value fast_exp(Value x) { return exec::fast_exp(x); }
#else
using exec::fast_exp;
#endif

} // namespace barocline::exec::outlined
