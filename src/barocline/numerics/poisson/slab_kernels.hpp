#pragma once
// Kernels of `SlabSolver`. In a slab's spectrum, x counts the real and imaginary parts of the
// wavenumbers along x, and row j is the wavenumber with the phase step 2 pi j / (row count).

#include <barocline/core/box.hpp>
#include <barocline/exec/schedules/in_teams/contract.hpp>
#include <barocline/exec/schedules/over_cells/contract.hpp>
#include <barocline/exec/schedules/over_sites/contract.hpp>
#include <barocline/numerics/poisson/interface_kernels.hpp>
#include <barocline/numerics/tridiagonal.hpp>

namespace barocline::numerics {

/// Factorises the vertical tridiagonal system of each of `count` horizontal Fourier modes.
template <class Real> struct FactorModes {
  using Schedule = exec::OverItems;
  using Result = void;

  std::int64_t count;
  exec::Layout layout; ///< of `inverse_pivots`
  Real* inverse_pivots;
  const double *eigenvalues_x, *eigenvalues_y, *thickness, *coupling;

  BAROCLINE_INLINE void operator()(std::int64_t mode) const {
    exec::Index3 cell = exec::get_line_start<exec::Axis::z>(layout.cells, mode);
    const double eigenvalue = eigenvalues_x[cell.x] + eigenvalues_y[cell.y];
    double excess = 0;
    for (cell.z = layout.cells.z - 1; cell.z >= 0; --cell.z)
      inverse_pivots[layout.offset(cell)] = static_cast<Real>(
          compute_inverse_pivot(eigenvalue * thickness[cell.z], coupling[cell.z], excess));
  }
};

/// Where the right-hand side is 0 above some level, the solution above it is a multiple of that on
/// it. Computes these factors for the `layout.cells.z` levels above.
template <class Real> struct ComputeUpperFactors {
  using Schedule = exec::OverItems;
  using Result = void;

  std::int64_t count;
  exec::Layout layout;
  Real* factors;
  const Real *inverse_pivots, *coupling; ///< both start at the first of those levels

  BAROCLINE_INLINE void operator()(std::int64_t mode) const {
    constexpr double min_factor = sizeof(Real) == sizeof(float) ? 1e-12 : 1e-24; // no subnormals
    double factor = 1;
    for (exec::Index3 cell = exec::get_line_start<exec::Axis::z>(layout.cells, mode);
         cell.z < layout.cells.z; ++cell.z) {
      factor *= static_cast<double>(inverse_pivots[layout.offset(cell)]) * coupling[cell.z];
      if (factor < min_factor) factor = 0;
      factors[layout.offset(cell)] = static_cast<Real>(factor);
    }
  }
};

/// Like `SolveColumns`, but leaves the right-hand side unchanged.
template <class Real> struct SolveColumnsOutOfPlace : SolveColumns<Real> {
  const Real* input;
};

/// Sums a slab's solution over its wavenumbers along y, into the input of `InterfaceSystem`. An
/// item is `chunk_size` wavenumbers along x on one level, and its team shares the rows. It may read
/// beyond the end of a row.
template <class Real> struct ComputeEdgeValues {
  using Schedule = exec::InTeams;
  using Result = void;

  std::int64_t count;
  int chunk_size; ///< a multiple of the team's lanes
  exec::Layout layout;
  int solved_level_count;
  const Real *solution, *right_hand_side;
  const Real* upper_factors;           ///< for the levels from `solved_level_count` upward
  const exec::Complex<Real>* phases;   ///< exp(i phase step) - 1, by row
  const double* inverse_source_scales; ///< by level
  InterfacePlanes planes;

  template <class Team = exec::SerialTeam>
  BAROCLINE_INLINE void operator()(std::int64_t item, const Team& team = {}) const {
    const int chunk_count = exec::ceil_divide(planes.wavenumber_count, chunk_size);
    const auto level = static_cast<int>(static_cast<std::uint32_t>(item) / chunk_count);
    const int start = static_cast<int>(static_cast<std::uint32_t>(item) % chunk_count) * chunk_size;
    for (int first = start; first < start + chunk_size; first += Team::lanes)
      if (level < solved_level_count) sum_rows<false>(level, first, team);
      else sum_rows<true>(level, first, team);
  }

private:
  template <bool is_upper, class Team>
  BAROCLINE_INLINE void sum_rows(int level, int first, const Team& team) const {
    constexpr int lanes = Team::lanes;
    const std::int64_t offset =
        layout.offset({2 * first, 0, is_upper ? solved_level_count - 1 : level});
    const Real* values = solution + offset;
    const Real* factors = nullptr;
    if constexpr (is_upper)
      factors = upper_factors + layout.offset({2 * first, 0, level - solved_level_count}) / 2;
    const auto load_value = [&](std::int64_t row, int n) BAROCLINE_LAMBDA {
      const Real value = values[row * layout.row_pitch + n];
      return is_upper ? value * factors[row * (layout.row_pitch / 2) + n / 2] : value;
    };
    std::array<Real, std::size_t{2} * lanes> sums{}, cosine_sums{}, sine_sums{};
#ifdef __CUDA_ARCH__
#pragma unroll 4
#endif
    for (int row = 1 + team.member; row < layout.cells.y; row += Team::size) {
      const exec::Complex<Real> phase = phases[row];
#ifndef __CUDACC__
#pragma omp simd
#endif
      for (int n = 0; n < 2 * lanes; ++n) {
        const Real value = load_value(row, n);
        sums[n] += value;
        cosine_sums[n] = exec::fma(value, phase.re, cosine_sums[n]);
        sine_sums[n] = exec::fma(value, phase.im, sine_sums[n]);
      }
    }
    for (int n = 0; n < 2 * lanes && first + n / 2 < planes.wavenumber_count; n += 2) {
      const int wavenumber = first + n / 2;
      const auto sum_over_team = [&](const auto& terms) BAROCLINE_LAMBDA {
        return ModeValue{team.sum(terms[n]), team.sum(terms[n + 1])};
      };
      ModeValue first_row = sum_over_team(sums);
      const ModeValue cosine_part = sum_over_team(cosine_sums);
      const ModeValue difference = cosine_part - sum_over_team(sine_sums).multiply_by_i();
      if (team.member != 0) continue;
      if (wavenumber >= planes.mean_count)
        first_row = first_row + ModeValue{load_value(0, n), load_value(0, n + 1)};
      else if (is_upper) planes.get_mean(level, wavenumber) = {};
      else
        planes.get_mean(level, wavenumber) =
            ModeValue{right_hand_side[offset + n], right_hand_side[offset + n + 1]}.scale_by(
                inverse_source_scales[level] / layout.cells.y);
      planes.get_value(0, level, wavenumber) = first_row.scale_by(2) + difference;
      planes.get_value(1, level, wavenumber) = difference;
    }
  }
};

/// The sources in the first and last rows of a slab, as three x-z planes: their sum, the second,
/// and i times the second.
template <class Real> struct EdgeSources {
  Real* values;
  std::int64_t level_pitch, plane_pitch;
  const exec::Complex<Real>* phases; ///< exp(i phase step) - 1, by row

  BAROCLINE_INLINE Real* get_row(int plane, int level) const {
    return values + plane * plane_pitch + level * level_pitch;
  }
  /// Their Fourier coefficient in `row` on `level`. `site` is in row 0 of level 0.
  template <class Site>
  BAROCLINE_INLINE auto compute_coefficient(const Site& site, int row, int level) const {
    using Value = typename Site::Value;
    using exec::fma;
    const Value sum = fma(site(get_row(1, level)), Value(phases[row].re), site(get_row(0, level)));
    if constexpr (std::is_floating_point_v<Value>) {
      // A GPU thread takes the other part of the complex number, whose cache line it has loaded.
      const bool is_real_part = site.offset % 2 == 0;
      return fma(site(get_row(1, level), {is_real_part ? 1 : -1, 0, 0}),
                 is_real_part ? -phases[row].im : phases[row].im, sum);
    } else {
      return fma(site(get_row(2, level)), Value(phases[row].im), sum);
    }
  }
};

/// Converts the output of `InterfaceSystem` to `EdgeSources`.
template <class Real> struct StoreEdgeSources {
  using Schedule = exec::OverCells;
  using Result = void;

  exec::Index3 cells; ///< wavenumbers, 1 and levels
  InterfacePlanes planes;
  EdgeSources<Real> sources;

  BAROCLINE_INLINE void operator()(exec::Index3 cell) const {
    const auto store_value = [&](int plane, double re, double im) BAROCLINE_LAMBDA {
      Real* pair = sources.get_row(plane, cell.z) + std::int64_t{2} * cell.x;
      pair[0] = static_cast<Real>(re);
      pair[1] = static_cast<Real>(im);
    };
    const ModeValue& sum = planes.get_value(0, cell.z, cell.x);
    const ModeValue& last = planes.get_value(1, cell.z, cell.x);
    store_value(0, sum.re, sum.im);
    store_value(1, last.re, last.im);
    store_value(2, -last.im, last.re);
  }
};

/// Adds to the right-hand side of one level the effect of the edge sources above it.
template <class R> struct AddUpperSources {
  using Real = R;
  using Schedule = exec::OverSites;
  using Result = void;

  exec::Layout layout;
  exec::LevelRange levels;
  Real* right_hand_side;
  const Real* upper_factors;
  EdgeSources<Real> sources;

  template <class Site> BAROCLINE_INLINE void operator()(const Site& site) const {
    using exec::fma;
    const Site column = site.shift_by({0, 0, -site.level});
    const auto row = static_cast<int>(static_cast<std::uint32_t>(column.offset) /
                                      static_cast<std::uint32_t>(layout.row_pitch));
    const Site first_row = column.shift_by({0, -row, 0});
    using Value = typename Site::Value;
    // Each batch of factors is loaded one iteration early, which hides the latency of memory. Those
    // above the top level are 0.
    constexpr int batch_size = 4;
    const int top = layout.cells.z - 1;
    const auto load_factors = [&](int first) BAROCLINE_LAMBDA {
      std::array<Value, batch_size> batch;
      BAROCLINE_UNROLL
      for (int n = 0; n < batch_size; ++n)
        batch[n] =
            first + n <= top
                ? column.shift_by({0, 0, first + n - levels.end}).load_pair_value(upper_factors)
                : Value(0);
      return batch;
    };
    Value sum = 0;
    auto next_factors = load_factors(levels.end);
    BAROCLINE_NO_UNROLL
    for (int first = levels.end; first <= top; first += batch_size) {
      const auto factors = next_factors;
      next_factors = load_factors(first + batch_size);
      BAROCLINE_UNROLL
      for (int n = 0; n < batch_size; ++n)
        sum = fma(factors[n],
                  sources.compute_coefficient(first_row, row, first + n < top ? first + n : top),
                  sum);
    }
    site.store(right_hand_side, site.reload(right_hand_side) + sum);
  }
};

/// Like `SolveColumns`, with the edge sources added to the right-hand side.
template <class Real> struct SolveColumnsWithSources : SolveColumns<Real> {
  EdgeSources<Real> sources;

  template <class Site> BAROCLINE_INLINE auto load_source(const Site& site, int row) const {
    return sources.compute_coefficient(site.shift_by({0, -row, -site.level}), row, site.level);
  }
};

/// Copies the means that `InterfaceSystem` has computed into row 0 of the solution's spectrum.
template <class Real> struct StoreSlabMeans {
  using Schedule = exec::OverItems;
  using Result = void;

  std::int64_t count; ///< means on all levels
  exec::Layout layout;
  Real* solution;
  InterfacePlanes planes;
  const double* inverse_source_scales;

  BAROCLINE_INLINE void operator()(std::int64_t item) const {
    const auto level = static_cast<int>(item / planes.mean_count);
    const auto wavenumber = static_cast<int>(item % planes.mean_count);
    const ModeValue mean =
        planes.get_mean(level, wavenumber).scale_by(inverse_source_scales[level]);
    Real* pair = solution + layout.offset({2 * wavenumber, 0, level});
    pair[0] = static_cast<Real>(mean.re);
    pair[1] = static_cast<Real>(mean.im);
  }
};

/// Computes the solution in the rows before and after a slab. An edge source is the difference
/// between such a row and the slab's row at the opposite edge. Both are in physical space here.
template <class Real> struct ExtendSolution {
  using Schedule = exec::OverCells;
  using Result = void;

  exec::Index3 cells; ///< cells along x, 1 and levels
  exec::Layout layout;
  Real* solution;
  EdgeSources<Real> sources;
  const double* inverse_source_scales;

  BAROCLINE_INLINE void operator()(exec::Index3 cell) const {
    const auto scale = static_cast<Real>(inverse_source_scales[cell.z]);
    const Real last_source = sources.get_row(1, cell.z)[cell.x];
    const Real first_source = sources.get_row(0, cell.z)[cell.x] - last_source;
    Real* first = solution + layout.offset(cell);
    Real* last = first + (layout.cells.y - 1) * layout.row_pitch;
    first[-layout.row_pitch] = *last + first_source * scale;
    last[layout.row_pitch] = *first + last_source * scale;
  }
};

} // namespace barocline::numerics
