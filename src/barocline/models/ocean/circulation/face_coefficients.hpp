#pragma once
// The face coefficients of one time step, common to all tracers. Each cell stores its east, north
// and bottom faces. Coefficients are 0 on closed faces.

#include <barocline/exec/schedules/over_ragged/contract.hpp>
#include <barocline/models/ocean/circulation/time_interpolant.hpp>

namespace barocline::ocean {

template <class Real> struct FaceCoefficients {
  Real* advected = nullptr; ///< volume advected in the step towards the higher index, in m3
  Real* diffused =
      nullptr; ///< volume exchanged by diffusion in m3; for a bilaplacian, area / distance in m
  Real* antidiffusive =
      nullptr; ///< antidiffusive volume in m3; null unless the scheme is Smolarkiewicz's

  bool operator==(const FaceCoefficients&) const = default;
};

template <class Real> struct LateralFlow {
  TimeInterpolant<Real> flow; ///< a transport in m3/s, or a velocity in m/s
  TimeInterpolant<Real> area; ///< in m2
  const Real* spacing;        ///< for each column, in m
  const Real* mixing;         ///< for each column: `LateralMixing::face_factor`

  bool operator==(const LateralFlow&) const = default;
};

template <class Real> struct StepForcing {
  LateralFlow<Real> x, y;
  TimeInterpolant<Real> downward, volume, diffusivity;
  Real dt, mixing_time, antidiffusion_strength;
  bool flows_are_velocities;

  bool operator==(const StepForcing&) const = default;

  /// Returns the transport through the face of `lateral`, in m3/s.
  template <class Site>
  BAROCLINE_INLINE auto compute_transport(const LateralFlow<Real>& lateral, const Site& at) const {
    return flows_are_velocities ? lateral.area(at) * lateral.flow(at) : lateral.flow(at);
  }
};

template <class R> struct ComputeFaceCoefficients {
  using Real = R;
  using Schedule = exec::OverRagged;
  using Result = void;
  static constexpr int count = 0;

  exec::RaggedColumns ragged_grid;
  StepForcing<Real> forcing;
  const Real* area;                  ///< for each column, in m2
  const Real* spacing_volume_excess; ///< volume between two cell centres minus the mean of the two
                                     ///< cell volumes
  exec::Triple<FaceCoefficients<Real>> faces;
  Real* volume;
  Tracers<Real> to{};

  template <class Site, class Value>
  BAROCLINE_INLINE void store_coefficients(const Site& at, const FaceCoefficients<Real>& face,
                                           const Value& advected, const Value& diffused,
                                           const Value& face_volume) const {
    using exec::abs;
    at.store(face.advected, advected);
    at.store(face.diffused, diffused);
    if (face.antidiffusive != nullptr)
      at.store(face.antidiffusive,
               Value(forcing.antidiffusion_strength) *
                   (abs(advected) - advected * (advected * invert_or_zero(face_volume))));
  }

  template <class Site>
  BAROCLINE_INLINE void store_coefficients(const Site& at, const FaceCoefficients<Real>& face,
                                           const LateralFlow<Real>& lateral) const {
    using Value = typename Site::Value;
    const Value face_area = lateral.area(at);

    store_coefficients(at, face, forcing.compute_transport(lateral, at) * Value(forcing.dt),
                       face_area * at.load_column_value(lateral.mixing) *
                           Value(forcing.mixing_time),
                       face_area * at.load_column_value(lateral.spacing));
  }

  template <class Site, class Each>
  BAROCLINE_INLINE void operator()(const Site& at, const Each& /*each*/) const {
    using Value = typename Site::Value;
    store_coefficients(at, faces.x, forcing.x);
    store_coefficients(at, faces.y, forcing.y);
    const auto below = at.template shift_by<Axis::z, 1>();
    const Value cell_volume = forcing.volume(at);
    const Value face_volume =
        below(spacing_volume_excess) + Value(Real(0.5)) * (cell_volume + forcing.volume(below));
    const Value column_area = at.load_column_value(area);
    // The diffusivity is 0 in the top cell of a column, which closes the bottom face of the column
    // stored before it.
    store_coefficients(at, faces.z, forcing.downward(at) * Value(forcing.dt),
                       forcing.diffusivity(below) * Value(forcing.dt) * column_area *
                           (column_area * invert_or_zero(face_volume)),
                       face_volume);
    at.store(volume, cell_volume);
  }
};

} // namespace barocline::ocean
