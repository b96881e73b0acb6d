#pragma once

#include <barocline/models/shell/diagnostics/formulas/graph.hpp>
#include <barocline/models/shell/equations/spectral_state.hpp>
#include <barocline/models/shell/kernels/diagnostics.hpp>

namespace barocline::shell {

/// The degree and order of each local mode.
std::vector<ModeNumbers> list_local_modes(const SpectralState& state);
/// A slot of `profiles`, decomposed by degree.
SlotView get_slot_view(const Config& config, const DistributedProfiles& profiles, int slot);

/// Synthesises one series with its derivatives, on spheres of any radii, and analyses fields. The
/// sphere with index k takes the place of level k of the grid. Transforms are collective.
class SeriesTransform {
public:
  /// An analysis leaves the q, s and t of a vector in these slots, or a scalar in the first.
  static constexpr int slot_count = 3;

  /// `state` must outlive the transform, which allocates its arrays when it first needs them.
  explicit SeriesTransform(SpectralState& state);

  /// At most `Config::nr` radii within the shell. Initially they are those of the grid.
  void select_radii(std::vector<double> radii);
  const std::vector<double>& get_radii() const { return radii_; }
  /// The matrix, indexed (grid radius, selected radius) with both padded, that gives the derivative
  /// of `order` of a profile. `radius_power` is that of `SeriesSource`.
  std::vector<double> make_radial_matrix(int order, int radius_power) const;

  /// `potential` has the profiles of `series.source.potential`, if that is set.
  void synthesise_series(const Series& series, SlotView potential, double* grid);
  /// `grids` has 1 or 3 consecutive components. The result is valid until the next transform.
  void analyse_components(const double* grids, int component_count);
  SlotView get_result(int slot);

  /// Sets each profile of `target` to that of `source` times `matrix`, a device array with `depth`
  /// rows. A depth above the padded radius count includes the next slots.
  void multiply_profiles(SlotView source, int depth, const double* matrix, SlotView target);
  /// Multiplies each harmonic by `factors`, and differentiates it `phi_order` times along phi.
  void scale_profiles(SlotView profiles, BroadcastView factors, int phi_order = 0);
  /// The device table of `factors` for the Laplacian and the hyperdiffusion of `series`.
  BroadcastView get_degree_factors(const Series& series);

private:
  struct Workspace {
    explicit Workspace(SpectralState& state);

    DistributedProfiles profiles;
    ProfileTranspose transpose;
    exec::Buffer<ModeNumbers> modes;
  };

  Workspace& get_workspace();
  void prepare_profiles(const Series& series, const SeriesSource& source, SlotView potential,
                        int slot);

  SpectralState& state_;
  std::vector<double> radii_;
  std::unique_ptr<Workspace> workspace_;
  std::map<std::pair<int, int>, exec::Buffer<double>> radial_matrices_; ///< by order and power
  std::map<std::pair<int, bool>, exec::Buffer<double>> degree_factors_;
  /// The matrix products of the local degrees, by the pitch of their source and their depth.
  std::map<std::pair<std::int64_t, int>, exec::Buffer<exec::Product>> products_;
};

} // namespace barocline::shell
