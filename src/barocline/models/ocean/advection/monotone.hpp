#pragma once
// Advection and Laplacian mixing along one axis. Face values are third order in space and time, and
// limited so that each new value lies between old ones (Leonard 1991, Comput. Methods Appl. Mech.
// Eng. 88). Each sweep changes the cells' volumes too, so a uniform tracer stays uniform.

#include <barocline/exec/schedules/over_ragged/contract.hpp>
#include <barocline/models/ocean/circulation/face_coefficients.hpp>
#include <barocline/models/ocean/tracer_state.hpp>

namespace barocline::ocean {

/// The limited antidiffusive flux through a face: the third-order flux minus the upwind flux.
template <class Value> class LimitedFace {
public:
  using Real = exec::ScalarType<Value>;

  struct Cell {
    Value volume;
    Value retained_volume; ///< the volume that is neither advected out nor exchanged by diffusion
  };

  /// `before`, `advected` and `after` are the volumes advected through three consecutive faces, in
  /// m3. If the upstream one is 0, the upstream cell may be land.
  BAROCLINE_INLINE LimitedFace(const Value& before, const Value& advected, const Value& after,
                               const Cell& low, const Cell& high)
      : is_forward_(advected > Value(0)) {
    using exec::abs, exec::select;
    const Value magnitude = abs(advected);
    const Value courant = magnitude * invert_or_zero(select(is_forward_, low.volume, high.volume));
    const Value weight = magnitude * (Value(1) - courant) * Value(Real(1) / 6);
    local_weight_ = weight * (Value(2) - courant);
    upstream_weight_ = weight * (Value(1) + courant) * Value(Real(0.5));
    local_limit_ = magnitude * Value(safety_factor);
    upstream_limit_ =
        select(abs(select(is_forward_, before, after)) > Value(0),
               get_positive_part(select(is_forward_, low.retained_volume, high.retained_volume)) *
                   Value(safety_factor / 2),
               Value(0));
  }

  /// Returns the flux, from the tracer differences across the same three faces.
  BAROCLINE_INLINE Value operator()(const Value& before, const Value& across,
                                    const Value& after) const {
    using exec::abs, exec::fma, exec::min, exec::select, exec::multiply_by_sign;
    // Twice the upstream difference, or 0 at a local extremum.
    const Value signed_upstream = multiply_by_sign(select(is_forward_, before, after), across);
    const Value upstream = signed_upstream + abs(signed_upstream);
    return multiply_by_sign(min(fma(local_weight_, abs(across), upstream_weight_ * upstream),
                                min(local_limit_ * abs(across), upstream_limit_ * upstream)),
                            across);
  }

private:
  /// Safety factor that keeps rounding errors within the monotonicity bounds.
  static constexpr Real safety_factor = Real(0.999);

  decltype(Value(0) > Value(0)) is_forward_;
  Value local_weight_, upstream_weight_, local_limit_, upstream_limit_;
};

template <class R, Axis axis> struct MonotoneStage {
  using Real = R;

  Tracers<Real> from, residuals;
  FaceCoefficients<Real> faces; ///< along z, diffusion is done by the implicit solver instead
  const Real* volume;
  Real* new_volume; ///< may be null

  template <class Site, class Callback>
  BAROCLINE_INLINE void operator()(const Site& at, const Callback& callback) const {
    using Value = typename Site::Value;
    using Cell = typename LimitedFace<Value>::Cell;
    const auto low = at.template shift_by<axis, -1>();
    const auto high = at.template shift_by<axis, 1>();
    const auto lower = low.template shift_by<axis, -1>();
    const auto higher = high.template shift_by<axis, 1>();

    const std::array advected{lower(faces.advected), low(faces.advected), at(faces.advected),
                              high(faces.advected)};
    std::array<Value, 4> diffused{Value(0), Value(0), Value(0), Value(0)};
    if constexpr (axis != Axis::z)
      diffused = {lower(faces.diffused), low(faces.diffused), at(faces.diffused),
                  high(faces.diffused)};
    const auto make_cell = [&](const Value& cell_volume, int face) BAROCLINE_LAMBDA {
      return Cell{cell_volume,
                  cell_volume - ((get_positive_part(-advected[face]) + diffused[face]) +
                                 (get_positive_part(advected[face + 1]) + diffused[face + 1]))};
    };
    const Cell centre = make_cell(at(volume), 1);
    const LimitedFace<Value> low_face(advected[0], advected[1], advected[2],
                                      make_cell(low(volume), 0), centre);
    const LimitedFace<Value> high_face(advected[1], advected[2], advected[3], centre,
                                       make_cell(high(volume), 2));
    const Value from_low = get_positive_part(advected[1]) + diffused[1];
    const Value from_high = get_positive_part(-advected[2]) + diffused[2];
    const Value after = centre.volume + (advected[1] - advected[2]);
    const Value inverse_volume = invert_or_zero(after);
    if (new_volume != nullptr) at.store(new_volume, after);

    callback(after, [&](int tracer) BAROCLINE_LAMBDA {
      using exec::fma;
      const std::array c{lower(from, tracer), low(from, tracer), at(from, tracer),
                         high(from, tracer), higher(from, tracer)};
      const std::array differences{c[1] - c[0], c[2] - c[1], c[3] - c[2], c[4] - c[3]};
      const Value gain =
          fma(-from_low, differences[1], low_face(differences[0], differences[1], differences[2])) +
          fma(from_high, differences[2],
              -high_face(differences[1], differences[2], differences[3]));
      return add_increment(at, residuals, tracer, c[2], gain, inverse_volume);
    });
  }
};

template <class R, Axis axis> struct Sweep {
  using Real = R;
  using Schedule = exec::OverRagged;
  using Result = void;

  exec::RaggedColumns ragged_grid;
  MonotoneStage<Real, axis> stage;
  Tracers<Real> to;
  int count;

  template <class Site, class Each>
  BAROCLINE_INLINE void operator()(const Site& at, const Each& each) const {
    stage(at, [&](const auto& /*volume*/, const auto& compute_value) BAROCLINE_LAMBDA {
      each([&](int tracer) BAROCLINE_LAMBDA { return std::array{compute_value(tracer)}; });
    });
  }
};

} // namespace barocline::ocean
