#pragma once
// Evaluates the field inputs of a case on the grid, and transforms them to spherical harmonics.

#include <barocline/models/shell/equations/spectral_state.hpp>

namespace barocline::shell {

/// The latitudes of the grid in radians, from south to north.
std::vector<double> compute_latitudes(const numerics::Sphere& sphere);
/// The longitude of grid column `index`, in radians.
double compute_longitude(const numerics::Sphere& sphere, int index);

/// Evaluates inputs in r, theta and phi on the spheres of the grid. It is thread-safe.
class SphereSampler {
public:
  /// `config` must outlive the sampler.
  explicit SphereSampler(const Config& config) : SphereSampler(config, config.radii.points) {}
  /// With `radii`, which must outlive it too, in place of those of the grid.
  SphereSampler(const Config& config, std::span<const double> radii);

  /// Receives the values on the ring with index `latitude`.
  using RingVisitor = std::function<void(int latitude, std::span<const double> values)>;

  /// Evaluates `field` on `latitude_count` rings of the radius with index `level`. Throws
  /// InputError if a value is not finite or violates `grid.symmetry`.
  void sample_rings(const io::FieldInput& field, int level, int first_latitude, int latitude_count,
                    const RingVisitor& visit) const;
  /// The area-weighted mean over the sphere with index `level`.
  double compute_level_mean(const io::FieldInput& field, int level) const;

private:
  const Config& config_;
  std::span<const double> radii_;
  std::vector<numerics::GaussNode> nodes_; ///< from south to north
};

/// Returns the input that defines a field at radius index `level`, or null where the field is zero.
using InputSelector = std::function<const io::FieldInput*(int level)>;

/// Transforms one scalar, or the r, theta and phi components of a vector. Returns the radial
/// profiles of the scalar, or of q, s and t, for the local modes, indexed (mode, real or imaginary,
/// profile, radius). `radii`, unless empty, replace those of the grid. Collective. Throws
/// InputError.
std::vector<double> compute_harmonics(SpectralState& state,
                                      const std::vector<InputSelector>& components,
                                      std::span<const double> radii = {});
/// An overload for `component_count` consecutive components in the device array `grid`.
std::vector<double> compute_harmonics(SpectralState& state, const double* grid,
                                      std::size_t component_count);

/// The local coefficients of the Galerkin projection of `profiles` onto the eigenfunctions of
/// `unknown`. `core_profiles` are those at `RadialSolver::list_core_radii`, or empty.
std::vector<double> project_harmonics(const SpectralState& state, const Unknown& unknown,
                                      const std::vector<double>& profiles,
                                      const std::vector<double>& core_profiles = {});

/// The real and imaginary part of each order of `sphere` in `field`, indexed (row, radius).
std::vector<double> evaluate_harmonic_rows(const numerics::Sphere& sphere,
                                           const HarmonicField& field, int degree,
                                           std::span<const double> radii);

} // namespace barocline::shell
