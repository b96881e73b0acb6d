#pragma once

#include <vector>

namespace barocline::exec::BAROCLINE_TARGET {

/// Thread-local scratch memory for `count` values, reused between launches. Its contents are
/// undefined.
template <class Value> Value* get_thread_scratch(std::size_t count) {
  thread_local std::vector<Value> scratch;
  if (scratch.size() < count) scratch.resize(count);
  return scratch.data();
}

} // namespace barocline::exec::BAROCLINE_TARGET
