#pragma once

#include <rapidcheck.h>

namespace barocline::test {

/// Draws an integer from `low` to `high` inclusive, independently of RapidCheck's size parameter.
inline int draw_integer(int low, int high) {
  return *rc::gen::resize(100, rc::gen::inRange(low, high + 1));
}

} // namespace barocline::test
