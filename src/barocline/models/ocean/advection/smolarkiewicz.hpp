#pragma once
// Upwind advection and its antidiffusive corrections, without cross terms (Smolarkiewicz 1983, Mon.
// Wea. Rev. 111), fused with lateral diffusion. Between passes each tracer has two values: its
// current estimate, and the argument of the diffusion operator's Laplacian.

#include <barocline/exec/schedules/over_ragged/contract.hpp>
#include <barocline/models/ocean/circulation/face_coefficients.hpp>
#include <barocline/models/ocean/tracer_state.hpp>

namespace barocline::ocean {

/// The seven-point stencil of a cell. Neighbour values are ordered -x, +x, -y, +y, -z, +z.
template <class Site> struct SevenPointStencil {
  using Value = typename Site::Value;
  using Real = exec::ScalarType<Value>;
  using NeighbourValues = std::array<Value, 6>;

  Site at, west, east, south, north;

  BAROCLINE_INLINE explicit SevenPointStencil(const Site& centre)
      : at(centre), west(at.template shift_by<Axis::x, -1>()),
        east(at.template shift_by<Axis::x, 1>()), south(at.template shift_by<Axis::y, -1>()),
        north(at.template shift_by<Axis::y, 1>()) {}

  BAROCLINE_INLINE NeighbourValues load_faces(const exec::Triple<FaceCoefficients<Real>>& all,
                                              Real* FaceCoefficients<Real>::* member) const {
    return {west(all.x.*member),
            at(all.x.*member),
            south(all.y.*member),
            at(all.y.*member),
            at.template shift_by<Axis::z, -1>()(all.z.*member),
            at(all.z.*member)};
  }
  BAROCLINE_INLINE NeighbourValues load_neighbours(const Tracers<Real>& values, int n) const {
    return {west(values, n),
            east(values, n),
            south(values, n),
            north(values, n),
            at.template shift_by<Axis::z, -1>()(values, n),
            at.template shift_by<Axis::z, 1>()(values, n)};
  }
};

/// Returns `sum` plus the sum of weight * (neighbour - `centre_value`) over the first `count`
/// faces.
template <int count, class Value>
BAROCLINE_INLINE Value add_weighted_differences(const std::array<Value, 6>& weights,
                                                const std::array<Value, 6>& neighbours,
                                                const Value& centre_value, Value sum) {
  using exec::fma;
  BAROCLINE_UNROLL
  for (int n = 0; n < count; ++n) sum = fma(weights[n], neighbours[n] - centre_value, sum);
  return sum;
}

template <class R> struct UpwindPass {
  using Real = R;
  using Schedule = exec::OverRagged;
  using Result = void;

  exec::RaggedColumns ragged_grid;
  Tracers<Real> from, residuals;
  exec::Triple<FaceCoefficients<Real>> faces;
  /// If continuity determines the volumes, `volume` is the old one and `new_volume` is written.
  const Real* volume;
  Real* new_volume;
  const Real* bilaplacian; ///< coefficient for each column in m4/s; null for a Laplacian
  Real dt;
  Tracers<Real> to;
  int count;

  template <class Site, class Each>
  BAROCLINE_INLINE void operator()(const Site& at, const Each& each) const {
    using Value = typename Site::Value;
    const SevenPointStencil stencil(at);
    auto inflow = stencil.load_faces(faces, &FaceCoefficients<Real>::advected);
    const auto diffused = stencil.load_faces(faces, &FaceCoefficients<Real>::diffused);
    Value net_inflow = (inflow[0] - inflow[1]) + (inflow[2] - inflow[3]) + (inflow[4] - inflow[5]);
    BAROCLINE_UNROLL
    for (int n = 0; n < 6; ++n) inflow[n] = get_positive_part(n % 2 == 0 ? inflow[n] : -inflow[n]);
    Value volume_after = at(volume);
    if (new_volume != nullptr) {
      at.store(new_volume, volume_after = volume_after + net_inflow);
      net_inflow = Value(0);
    }
    const Value inverse_volume = invert_or_zero(volume_after);
    const Value bilaplacian_factor =
        bilaplacian != nullptr ? at.load_column_value(bilaplacian) * inverse_volume * Value(-dt)
                               : Value(0);

    each([&](int tracer) BAROCLINE_LAMBDA {
      const Value c = at(from, tracer);
      const auto neighbours = stencil.load_neighbours(from, tracer);
      const Value gain = add_weighted_differences<6>(inflow, neighbours, c, net_inflow * c);
      return std::array{add_increment(at, residuals, tracer, c, gain, inverse_volume),
                        bilaplacian != nullptr
                            ? add_weighted_differences<4>(diffused, neighbours, c, Value(0)) *
                                  bilaplacian_factor
                            : c};
    });
  }
};

/// Returns the net antidiffusive flux into a cell. Using absolute values leaves the scheme
/// unchanged for positive tracers and bounded for signed ones (Smolarkiewicz and Clark 1986, J.
/// Comput. Phys. 67).
template <class Value>
BAROCLINE_INLINE Value compute_antidiffusive_flux(const std::array<Value, 6>& antidiffusive,
                                                  const std::array<Value, 6>& neighbours,
                                                  const Value& centre_value, const Value& epsilon) {
  using exec::abs, exec::fma, exec::reciprocal, exec::select;
  const Value magnitude = abs(centre_value);
  const Value regularised = magnitude + epsilon;
  Value gain(0);
  BAROCLINE_UNROLL
  for (int low = 0; low < 6; low += 2) {
    std::array sums{abs(neighbours[low]) + regularised, abs(neighbours[low + 1]) + regularised};
    // Undefined values beyond the ends of a column must not affect rounding at the opposite face.
    if (low == 4)
      sums = {select(abs(antidiffusive[4]) > Value(0), sums[0], Value(1)),
              select(abs(antidiffusive[5]) > Value(0), sums[1], Value(1))};
    // In double precision the product cannot underflow, so one division gives both reciprocals.
    std::array<Value, 2> inverse_sums;
    if constexpr (sizeof(exec::ScalarType<Value>) == sizeof(double)) {
      const Value inverse_product = reciprocal(sums[0] * sums[1]);
      inverse_sums = {inverse_product * sums[1], inverse_product * sums[0]};
    } else {
      inverse_sums = {reciprocal(sums[0]), reciprocal(sums[1])};
    }
    BAROCLINE_UNROLL
    for (int side = 0; side < 2; ++side) {
      const Value inflow = antidiffusive[low + side] *
                           ((magnitude - abs(neighbours[low + side])) * inverse_sums[side]);
      gain = fma(inflow, select(inflow > Value(0), neighbours[low + side], centre_value), gain);
    }
  }
  return gain;
}

/// An antidiffusive pass other than the last.
template <class R> struct AntidiffusivePass {
  using Real = R;
  using Schedule = exec::OverRagged;
  using Result = void;

  exec::RaggedColumns ragged_grid;
  Tracers<Real> pairs, residuals;
  exec::Triple<FaceCoefficients<Real>> faces;
  const Real* volume;
  Real epsilon;
  Tracers<Real> to;
  int count;

  template <class Site, class Each>
  BAROCLINE_INLINE void operator()(const Site& at, const Each& each) const {
    using Value = typename Site::Value;
    const SevenPointStencil stencil(at);
    const auto antidiffusive = stencil.load_faces(faces, &FaceCoefficients<Real>::antidiffusive);
    const Value inverse_volume = invert_or_zero(at(volume));
    each([&](int tracer) BAROCLINE_LAMBDA {
      const Value centre_value = at(pairs, 2 * tracer);
      const Value gain = compute_antidiffusive_flux(
          antidiffusive, stencil.load_neighbours(pairs, 2 * tracer), centre_value, Value(epsilon));
      return std::array{add_increment(at, residuals, tracer, centre_value, gain, inverse_volume),
                        at(pairs, 2 * tracer + 1)};
    });
  }
};

/// The last antidiffusive pass, fused with lateral diffusion.
template <class R> struct FinalPass {
  using Real = R;
  using Schedule = exec::OverRagged;
  using Result = void;

  exec::RaggedColumns ragged_grid;
  Tracers<Real> pairs, residuals;
  exec::Triple<FaceCoefficients<Real>> faces;
  const Real* old_volume; ///< for dilution by prescribed volume changes; otherwise null
  const Real* volume;
  Real epsilon;
  Tracers<Real> to; ///< holds the old values on entry
  int count;

  template <class Site, class Each>
  BAROCLINE_INLINE void operator()(const Site& at, const Each& each) const {
    using Value = typename Site::Value;
    const SevenPointStencil stencil(at);
    const auto antidiffusive = stencil.load_faces(faces, &FaceCoefficients<Real>::antidiffusive);
    const auto diffused = stencil.load_faces(faces, &FaceCoefficients<Real>::diffused);
    const Value inverse_volume = invert_or_zero(at(volume));
    const Value volume_loss = old_volume != nullptr ? at(old_volume) - at(volume) : Value(0);
    each([&](int tracer) BAROCLINE_LAMBDA {
      using exec::fma;
      const Value centre_value = at(pairs, 2 * tracer);
      Value gain = compute_antidiffusive_flux(
          antidiffusive, stencil.load_neighbours(pairs, 2 * tracer), centre_value, Value(epsilon));
      gain = add_weighted_differences<4>(diffused, stencil.load_neighbours(pairs, 2 * tracer + 1),
                                         at(pairs, 2 * tracer + 1), gain);
      gain = fma(volume_loss, old_volume != nullptr ? at(to, tracer) : Value(0), gain);
      return std::array{add_increment(at, residuals, tracer, centre_value, gain, inverse_volume)};
    });
  }
};

} // namespace barocline::ocean
