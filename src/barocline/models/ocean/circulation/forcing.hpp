#pragma once

#include <barocline/models/ocean/config.hpp>

#include <memory>

namespace barocline::ocean {

/// The physical forcing, common to all tracers. Each input comes from its own key, or is found in
/// `forcing.files` by its variable name; it is null if it is absent.
struct Forcing {
  /// Also marks the open boundaries of `mesh` that `mesh.rim` detects from the flow. The mesh must
  /// outlive this object. Throws InputError.
  Forcing(const io::Case& settings, const Config& config, const EcosystemSpec& ecosystem,
          Mesh& mesh);

  io::TimeReference time_reference;
  /// The circulation fields, which are all read at the times of `flow_timeline`.
  std::unique_ptr<const MeshInput> u, v, w, e3t, e3u, e3v, ssh;
  io::Timeline flow_timeline;
  std::unique_ptr<const MeshInput> diffusivity; ///< never null
  std::unique_ptr<const MeshInput> damping, mixed_layer_depth;
  /// Null unless the ecosystem reads them.
  std::unique_ptr<const MeshInput> temperature, salinity, light, wind, ice;
  std::vector<std::string> notes; ///< for the run log

  bool is_corrected;
  bool uses_next_record;                   ///< instead of linear interpolation
  MissingValuePolicy missing_value_policy; ///< of velocities, diffusivity, fluxes and sources

  /// Returns the time at which a step evaluates its inputs, in s: its midpoint, or its start if
  /// the transports are not corrected, as in OGSTM.
  double get_evaluation_time(double start, double dt) const {
    return is_corrected ? start + dt / 2 : start;
  }
  /// The ecosystem must read `field`.
  const MeshInput& get_ecosystem_input(ForcingField field) const {
    return **std::array{&temperature, &salinity, &light, &wind, &ice}.at(std::to_underlying(field));
  }
  bool has_flow() const { return u || v || w; }
  bool has_varying_volumes() const { return e3t || ssh; }
  bool has_varying_faces() const { return has_varying_volumes() || e3u || e3v; }
};

} // namespace barocline::ocean
