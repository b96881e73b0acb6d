#pragma once
// Kernels of `InterfaceSystem`. A mode is a pair of a wavenumber along x and a vertical mode. Along
// y it obeys (2 + eigenvalue) p[j] - p[j - 1] - p[j + 1] = f[j], whose homogeneous solutions decay
// by a ratio r from row to row. The slab has m of the N rows. The uniform mode has the eigenvalue
// 0, and the moments of f take the place of its amplitudes.

#include <barocline/exec/butterflies.hpp>
#include <barocline/exec/schedules/over_items/contract.hpp>

namespace barocline::numerics {

using ModeValue = exec::Complex<double>;

struct ModeCoefficients {
  double ratio, ratio_complement; ///< r and 1 - r
  double sum_weight;              ///< (1 - r^m) / (1 + r) / 2
  double difference_weight;       ///< (1 - r^m) / (1 - r) / 2
  double slab_decay;              ///< r^m
  double incoming_weight;         ///< (1 - r^m) / (1 - r^N)
  double outgoing_weight;         ///< (1 - r^(N - m)) / (1 - r^N)
  double inverse_eigenvalue;
};

/// A matrix with a row for each level or vertical mode. A row has two planes with a value for each
/// wavenumber, and then the means along y of the lowest wavenumbers.
struct InterfacePlanes {
  ModeValue* values;
  int wavenumber_count, mean_count;

  BAROCLINE_INLINE std::int64_t get_pitch() const { return 2 * wavenumber_count + mean_count; }
  BAROCLINE_INLINE ModeValue& get_value(int plane, int row, int wavenumber) const {
    return values[row * get_pitch() + std::int64_t{plane} * wavenumber_count + wavenumber];
  }
  BAROCLINE_INLINE ModeValue& get_mean(int row, int wavenumber) const {
    return get_value(2, row, wavenumber);
  }
};

/// The sums of f, f d and f d^2 of the uniform mode, where d is the distance in rows from a source
/// to a reference point, and the sum of the slabs' contributions to the mean of the lowest level.
struct SourceMoments {
  double zeroth, first, second, ground_sum;

  BAROCLINE_INLINE SourceMoments operator+(const SourceMoments& other) const {
    return {zeroth + other.zeroth, first + other.first, second + other.second,
            ground_sum + other.ground_sum};
  }
  BAROCLINE_INLINE SourceMoments move_reference(double rows) const {
    return {zeroth, first + rows * zeroth, second + rows * (2 * first + rows * zeroth), ground_sum};
  }
};

/// A message with the amplitudes that the sources of some slabs induce at another slab's edge.
struct AmplitudeMessage {
  static constexpr int header_size = sizeof(SourceMoments) / sizeof(ModeValue);
  ModeValue* values;

  BAROCLINE_INLINE ModeValue& get_amplitude(std::int64_t index) const {
    return values[header_size + index];
  }
  BAROCLINE_INLINE SourceMoments load_moments() const {
    return {values[0].re, values[0].im, values[1].re, values[1].im};
  }
  BAROCLINE_INLINE void store_moments(const SourceMoments& moments) const {
    values[0] = {moments.zeroth, moments.first};
    values[1] = {moments.second, moments.ground_sum};
  }
};
/// The messages that travel towards higher y and towards lower y. The first has the moments.
using MessagePair = std::array<AmplitudeMessage, 2>;

/// The base of a kernel over the lowest `width` wavenumbers of the lowest `count / width` vertical
/// modes.
struct ModeKernel {
  using Schedule = exec::OverItems;
  using Result = void;
  struct Mode {
    int vertical, wavenumber;
    std::int64_t index; ///< among all modes
  };

  std::int64_t count;
  int width;
  /// The sum and the difference of the last and first rows of the slab's own periodic solution. In
  /// the wavenumbers that have a mean, they exclude the solution's mean, and the mean is that of f.
  InterfacePlanes planes;
  const ModeCoefficients* coefficients;
  MessagePair incoming; ///< the sums over the slabs that have been received so far
  int level_count;
  double row_count, global_row_count;

  BAROCLINE_INLINE Mode get_mode(std::int64_t item) const {
    const auto vertical = static_cast<int>(static_cast<std::uint32_t>(item) / width);
    const auto wavenumber = static_cast<int>(static_cast<std::uint32_t>(item) % width);
    return {vertical, wavenumber, std::int64_t{vertical} * planes.wavenumber_count + wavenumber};
  }

  /// The values in the slab's last and first rows that its sources induce in an unbounded domain.
  BAROCLINE_INLINE std::array<ModeValue, 2> compute_outgoing(const Mode& mode) const {
    const ModeCoefficients& c = coefficients[mode.index];
    ModeValue sum = planes.get_value(0, mode.vertical, mode.wavenumber);
    if (mode.wavenumber < planes.mean_count)
      sum =
          sum + planes.get_mean(mode.vertical, mode.wavenumber).scale_by(2 * c.inverse_eigenvalue);
    const ModeValue even = sum.scale_by(c.sum_weight);
    const ModeValue odd =
        planes.get_value(1, mode.vertical, mode.wavenumber).scale_by(c.difference_weight);
    return {even + odd, even - odd};
  }

  /// The moments of the slab's own sources about its centre.
  BAROCLINE_INLINE SourceMoments compute_moments() const {
    const double m = row_count;
    const double total = m * planes.get_mean(0, 0).re;
    return {total, -m * planes.get_value(1, 0, 0).re,
            m * planes.get_value(0, 0, 0).re + total * (m * m - 1) / 12,
            m * planes.get_mean(level_count, 0).re};
  }
};

/// Fills the messages of one round of the scan.
struct PackAmplitudes : ModeKernel {
  MessagePair messages;
  bool includes_own_slab;
  /// For each item and direction, the decay up to the receiver. Null in the first round.
  const double* decay;
  double receiver_distance; ///< from the slab's centre to that of the receiver at higher y, in rows

  BAROCLINE_INLINE void operator()(std::int64_t item) const {
    const Mode mode = get_mode(item);
    std::array<ModeValue, 2> amplitudes{};
    if (includes_own_slab) amplitudes = compute_outgoing(mode);
    BAROCLINE_UNROLL
    for (int side = 0; side < 2; ++side) {
      if (decay != nullptr)
        amplitudes[side] =
            (amplitudes[side] +
             incoming[side]
                 .get_amplitude(mode.index)
                 .scale_by(includes_own_slab ? coefficients[mode.index].slab_decay : 1))
                .scale_by(decay[2 * item + side]);
      messages[side].get_amplitude(item) = amplitudes[side];
    }
    if (item > 0) return;
    SourceMoments moments{};
    if (includes_own_slab) moments = compute_moments();
    if (decay != nullptr) moments = moments + incoming[0].load_moments();
    messages[0].store_moments(moments.move_reference(receiver_distance));
    messages[1].store_moments({});
  }
};

struct AddAmplitudes : ModeKernel {
  MessagePair messages;

  BAROCLINE_INLINE void operator()(std::int64_t item) const {
    BAROCLINE_UNROLL
    for (int side = 0; side < 2; ++side) {
      ModeValue& sum = incoming[side].get_amplitude(get_mode(item).index);
      sum = sum + messages[side].get_amplitude(item);
    }
    if (item == 0)
      incoming[0].store_moments(incoming[0].load_moments() + messages[0].load_moments());
  }
};

/// Replaces the planes by the sum of the sources in the first and last rows, the source in the last
/// row, and the mean of the solution.
struct ComputeEdgeSources : ModeKernel {
  BAROCLINE_INLINE void operator()(std::int64_t item) const {
    if (item == 0) {
      solve_uniform_mode();
      return;
    }
    const Mode mode = get_mode(item);
    const ModeCoefficients& c = coefficients[item];
    std::array<ModeValue, 2> amplitudes = compute_outgoing(mode);
    BAROCLINE_UNROLL
    for (int side = 0; side < 2; ++side)
      amplitudes[side] = incoming[side].get_amplitude(item).scale_by(c.incoming_weight) -
                         amplitudes[side].scale_by(c.outgoing_weight);
    const ModeValue sum = amplitudes[0] + amplitudes[1];
    planes.get_value(0, mode.vertical, mode.wavenumber) = sum.scale_by(c.ratio_complement);
    planes.get_value(1, mode.vertical, mode.wavenumber) =
        amplitudes[1] - amplitudes[0].scale_by(c.ratio);
    if (mode.wavenumber >= planes.mean_count) return;
    ModeValue& mean = planes.get_mean(mode.vertical, mode.wavenumber);
    mean = mean.scale_by(c.inverse_eigenvalue) +
           sum.scale_by(c.ratio / (row_count * c.ratio_complement));
  }

private:
  /// Uses the Green's function (N^2 - 1) / (12 N) - |d| (N - |d|) / (2 N), which has zero mean.
  BAROCLINE_INLINE void solve_uniform_mode() const {
    const double m = row_count;
    const double n = global_row_count;
    const SourceMoments own = compute_moments();
    const SourceMoments others = incoming[0].load_moments();
    const SourceMoments all = own + others;
    const double even = m * all.zeroth / (2 * n) - own.zeroth / 2;
    const double odd = m * (all.first / n - others.zeroth / 2) - own.first;
    planes.get_value(0, 0, 0) = {2 * even, 0};
    planes.get_value(1, 0, 0) = {even + odd, 0};
    const double smooth_part =
        ((2 * (n * n - 1) + (m * m - 1)) * all.zeroth / 12 + all.second) / (2 * n);
    const double own_part = (own.second + (m * m - 1) / 4 * own.zeroth) / (2 * m);
    planes.get_mean(0, 0) = {smooth_part - others.first / 2 - own_part - all.ground_sum / n, 0};
  }
};

} // namespace barocline::numerics
