#pragma once

#include <barocline/models/ocean/biogeochemistry/bfm/kinetics.hpp>

namespace barocline::ocean::bfm {

/// The density in situ in kg/m3, rho_0 / (1 - z / K): the UNESCO equation of state with the secant
/// bulk modulus K as a function of potential temperature, salinity and the depth z in m. The
/// coefficients are single-precision numbers, as in OGSTM.
template <class Value>
BAROCLINE_INLINE Value compute_density(const Value& t, const Value& salinity, const Value& depth) {
  const Value root_s = sqrt(salinity);
  const Value surface_density =
      fma(salinity,
          evaluate_polynomial(
              root_s,
              evaluate_polynomial(t, 0.824493F, -4.0899e-3F, 7.6438e-5F, -8.2467e-7F, 5.3875e-9F),
              evaluate_polynomial(t, -5.72466e-3F, 1.0227e-4F, -1.6546e-6F), 4.8314e-4F),
          evaluate_polynomial(t, 999.842594F, 6.793952e-2F, -9.09529e-3F, 1.001685e-4F,
                              -1.120083e-6F, 6.536332e-9F));
  // K = K_0 + K_1 z + K_2 z^2
  const Value k0 =
      fma(salinity,
          fma(root_s, evaluate_polynomial(t, -55.87545F, 7.390729F, -0.1909078F),
              evaluate_polynomial(t, 1044.077F, -65.00517F, 1.55319F, 2.326469e-3F)),
          evaluate_polynomial(t, 190925.6F, 2098.925F, -30.41638F, -1.852732e-2F, -1.361629e-4F));
  const Value k1 = fma(
      salinity,
      evaluate_polynomial(root_s, evaluate_polynomial(t, -0.1571896F, -2.598241e-3F, 7.267926e-5F),
                          2.042967e-2F),
      evaluate_polynomial(t, 4.721788F, 0.1028859F, -2.512549e-3F, -5.93991e-6F));
  const Value k2 =
      fma(salinity, evaluate_polynomial(t, -2.595994e-6F, -1.248266e-8F, -3.508914e-8F),
          evaluate_polynomial(t, 1.045941e-4F, -5.782165e-9F, 1.296821e-6F));
  const Value modulus = evaluate_polynomial(depth, k0, k1, k2);
  return surface_density * modulus * reciprocal(modulus - depth);
}

} // namespace barocline::ocean::bfm
