#pragma once
// Photosynthetically active radiation (PAR). The extinction coefficient is prescribed, so plankton
// do not shade each other, and the cells of a column are independent.

#include <barocline/models/ocean/biogeochemistry/bfm/kinetics.hpp>
#include <barocline/models/ocean/biogeochemistry/bfm/parameters.hpp>

namespace barocline::ocean::bfm {

/// cos x by its Taylor series from the term x^`power` on, divided by that term. The sum from 0 is
/// exact to rounding for |x| <= pi / 2, and negative from there to pi.
template <int power = 0, class Value>
BAROCLINE_INLINE Value sum_cosine_series(const Value& x_squared) {
  constexpr auto ratio = ScalarType<Value>(-1.0 / ((power + 1) * (power + 2)));
  if constexpr (power == 20) return Value(1);
  else return fma(sum_cosine_series<power + 2>(x_squared), x_squared * ratio, Value(1));
}

/// Returns the PAR at `depth` in umol photons/m2/s, for the surface irradiance `shortwave` in W/m2.
/// The diurnal cycle pi cos(hour angle) has 12 hours of daylight and a daily mean of 1.
template <class Value>
BAROCLINE_INLINE Value compute_par(const LightParameters<ScalarType<Value>>& p,
                                   const Value& shortwave, const Value& extinction,
                                   const Value& depth, const Value& time_of_day) {
  using Real = ScalarType<Value>;
  constexpr auto min_par = Real(1e-3);
  Value par = p.par_per_shortwave * get_positive_part(shortwave) * fast_exp(-(extinction * depth));
  if (p.has_diurnal_cycle != 0) {
    const Value hour_angle = p.pi * (time_of_day * Real(1.0 / 43200) - Real(1));
    par = par * p.pi * sum_cosine_series(hour_angle * hour_angle);
  }
  return max(par, Value(min_par));
}

} // namespace barocline::ocean::bfm
