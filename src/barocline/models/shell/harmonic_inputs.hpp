#pragma once
// Initial and wall values that are given as spherical-harmonic coefficients, such as those in the
// files of another program.

#include <array>
#include <complex>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace barocline::shell {

/// Returns the coefficients of `degree` at `radii`, indexed (order from 0 to `degree`, radius), or
/// an empty vector if all are zero. A coefficient a represents Re(a Y), for an orthonormal Y with
/// the Condon-Shortley sign. Orders that are not multiples of `grid.symmetry` are dropped. It is
/// called from several threads, and only for the degrees of the calling rank.
using HarmonicField =
    std::function<std::vector<std::complex<double>>(int degree, std::span<const double> radii)>;

/// The keys of all maps are the names of unknowns. The potentials of the flow are those of the mass
/// flux, so they include the density.
struct HarmonicInputs {
  /// Each replaces the whole initial condition of its unknown, including the conductive state and
  /// the imposed field, and is projected onto the case's boundary conditions.
  std::map<std::string, HarmonicField> initial;
  /// Each is added to the initial condition of its unknown, and does not change its wall values.
  std::map<std::string, HarmonicField> perturbations;
  /// For the inner and the outer wall. Each replaces the value or gradient of a scalar, or the
  /// poloidal potential of the magnetic field at a wall with `magnetic = "fixed"`.
  std::array<std::map<std::string, HarmonicField>, 2> walls;
  std::optional<double> start_time;
};

} // namespace barocline::shell
