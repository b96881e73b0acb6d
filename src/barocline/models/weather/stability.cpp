#include <barocline/models/weather/stability.hpp>

#include <barocline/models/weather/sweep.hpp>

#include <complex>
#include <numbers>

namespace barocline::weather {
namespace {

/// `tendency` is the eigenvalue of advection and viscosity times dt.
double compute_amplification(std::complex<double> tendency, double damping) {
  std::complex<double> amplitude = 1;
  for (int divisor = stages_per_sweep; divisor > 0; --divisor)
    amplitude = 1.0 + (tendency / static_cast<double>(divisor) - damping) * amplitude;
  return std::abs(amplitude);
}

bool is_stable(const SweepNumbers& numbers) {
  if (numbers.diffusion > 0.5) return false; // tracers diffuse in one forward Euler step
  constexpr int wavenumber_count = 64;
  for (int n = 1; n <= wavenumber_count; ++n) {
    const double phase = std::numbers::pi * n / wavenumber_count;
    const double frequency = numbers.courant * (8 * std::sin(phase) - std::sin(2 * phase)) / 6;
    const double curvature = std::pow(std::sin(phase / 2), 2);
    const double decay = 4 * numbers.diffusion * curvature;
    const double damping = numbers.damping * curvature * curvature;
    // Viscosity acts on half the energy of a sound wave, and on all that of a shear wave.
    if (compute_amplification({-decay / 2, frequency}, damping) > 1 + 1e-12 ||
        compute_amplification(-decay, damping) > 1 + 1e-12)
      return false;
  }
  return true;
}

} // namespace

double find_stable_fraction(const SweepNumbers& numbers) {
  if (is_stable(numbers)) return 1;
  double stable = 0;
  double unstable = 1;
  for (int iteration = 0; iteration < 60; ++iteration) {
    const double middle = (stable + unstable) / 2;
    (is_stable({numbers.courant * middle, numbers.damping * middle, numbers.diffusion * middle})
         ? stable
         : unstable) = middle;
  }
  return stable;
}

} // namespace barocline::weather
