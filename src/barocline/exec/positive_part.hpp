#pragma once

#include <barocline/core/values.hpp>

#include <type_traits>

namespace barocline::exec {

/// Returns max(x, 0).
template <class Value> BAROCLINE_INLINE Value get_positive_part(const Value& x) {
#ifdef __CUDA_ARCH__
  // nvcc compiles `max` with a constant to max.f64, which takes twice as many instructions.
  if constexpr (std::is_same_v<Value, double>) return x <= 0 ? 0 : x;
#endif
  return max(x, Value(0));
}

} // namespace barocline::exec
