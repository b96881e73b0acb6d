#pragma once

#include <barocline/models/weather/config.hpp>
#include <barocline/parallel/context.hpp>

namespace barocline::weather {

/// The background and the inflow on one rank's device.
template <class Real> class BackgroundTables {
public:
  BackgroundTables(const Config& config, const parallel::Context& context);

  static double estimate_device_bytes(const Config& config, const parallel::Decomposition& grid);

  /// Indexed by local level, with two ghost levels beyond each end of the domain.
  const Level<Real>* get_levels() const {
    return levels_.data() + ghost_level_count + first_level_;
  }
  /// At the heights of the faces normal to `axis`, indexed by local level.
  const FaceBackground<Real>* get_faces(Axis axis) const {
    return (axis == Axis::z ? z_faces_ : side_faces_).data() + first_level_;
  }
  /// Indexed by local row; null without inflow.
  const Jet<Real>* get_jets() const { return jets_.data(); }

private:
  static constexpr int ghost_level_count = 2;

  int first_level_;
  exec::Buffer<Level<Real>> levels_;
  exec::Buffer<FaceBackground<Real>> side_faces_, z_faces_;
  exec::Buffer<Jet<Real>> jets_;
};

} // namespace barocline::weather
