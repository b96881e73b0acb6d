#pragma once

#include <barocline/exec/math.hpp>
#include <barocline/exec/schedules/over_items/contract.hpp>
#include <barocline/exec/schedules/over_sites/contract.hpp>

namespace barocline::test {

template <class Value>
BAROCLINE_INLINE std::array<Value, 3> evaluate_math(const Value& x, const Value& y) {
  return {exec::exp(x), exec::log(x), exec::pow(x, y)};
}

/// Stores exp(x), log(x) and pow(x, y): from SIMD vectors with OverSites, from scalars with
/// OverItems.
template <class RealType, class ScheduleType> struct EvaluateMath {
  using Real = RealType;
  using Schedule = ScheduleType;
  using Result = void;

  std::int64_t count;
  exec::Layout layout;
  exec::LevelRange levels;
  const Real *x, *y;
  std::array<Real*, 3> results;

  template <class Site> BAROCLINE_INLINE void operator()(const Site& site) const {
    const auto values = evaluate_math(site(x), site(y));
    for (int n = 0; n < 3; ++n) site.store(results[n], values[n]);
  }
  BAROCLINE_INLINE void operator()(std::int64_t item) const {
    (*this)(exec::StencilAccessor<Real>{item, 0, 0, 0});
  }
};

} // namespace barocline::test
