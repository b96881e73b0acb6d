#pragma once

#include <barocline/models/les/dynamics/stage_kernel.hpp>
#include <barocline/models/les/setup.hpp>

#include <numbers>

namespace barocline::les {

/// The relaxation rate of the sponge at `height`, in s-1.
inline double compute_sponge_rate(const Setup& setup, double height) {
  const double top = setup.grid.get_centre(Axis::z, setup.grid.cells.z - 1);
  const double bottom = setup.config.sponge.bottom->value_or(top * 2 / 3);
  const double depth = std::max(0.0, height - bottom) / (top - bottom);
  return setup.config.sponge.rate * std::pow(std::sin(std::numbers::pi / 2 * depth), 2);
}

template <class Real>
void update_mean_force(const Setup& setup, const InputTime& time,
                       std::vector<ForcingLevel<Real>>& levels) {
  for (int k = 0; k < std::ssize(levels); ++k)
    std::ranges::copy(setup.mean_force.compute_force(k, time), levels[k].force.begin());
}

/// One entry for each level, at t = 0. The sponge relaxes the wind to `initial`.
template <class Real>
std::vector<ForcingLevel<Real>> make_forcing_levels(const Setup& setup,
                                                    const InitialProfiles& initial) {
  std::vector<ForcingLevel<Real>> levels;
  levels.reserve(setup.grid.cells.z);
  for (int k = 0; k < setup.grid.cells.z; ++k)
    levels.push_back({Real(compute_sponge_rate(setup, setup.grid.get_centre(Axis::z, k))),
                      Real(compute_sponge_rate(setup, setup.grid.get_face(Axis::z, k))),
                      {Real(initial.wind[0][k]), Real(initial.wind[1][k])}});
  update_mean_force(setup, {}, levels);
  return levels;
}

} // namespace barocline::les
