#pragma once
// OverLines on the CPU: a tile is copied to scratch memory, with one line per SIMD lane. Each stage
// sweeps along the lines with the previous flux in registers, while the next tile is prefetched.

#include <barocline/exec/cpu/launch.hpp>
#include <barocline/exec/schedules/over_lines/contract.hpp>
#include <barocline/exec/schedules/over_lines/cpu_tile.hpp>

namespace barocline::exec::BAROCLINE_TARGET {

template <class Kernel> class LineSweep {
  using Real = typename Kernel::Real;
  using TileType = Tile<Real, Kernel::axis>;
  using State = std::array<SimdVector<Real>, Kernel::inputs>;
  using TilePrefetcher = Prefetcher<Real, Kernel::inputs + Kernel::outputs>;
  using Physics =
      decltype(std::declval<Kernel>().get_physics(std::declval<typename TileType::Lines>()));

  /// Padding for the tile overlap, and for the array shifting by one cell per stage and bundle.
  static constexpr int margin =
      (stencil_radius_per_stage + TileType::max_bundles) * max_rounds * Kernel::stages;
  static constexpr int cells_between_prefetches = 16;

  /// One stage of one bundle. Cell indices are relative to the tile's first cell.
  struct Pass {
    Stage stage;
    int halo_width; ///< additional cells to compute at each end of the tile
    const State *start, *current;
    State* result;
  };

public:
  explicit LineSweep(const Kernel& kernel)
      : kernel_(kernel), halo_width_(stencil_radius_per_stage * Kernel::stages * kernel.rounds) {}

  void advance_tile(const TileType& tile, Region next) {
    std::array<State*, TileType::max_bundles> states{};
    for (int b = 0; b < tile.count; ++b) states[b] = scratch_[b].data() + margin;
    State* unused = scratch_.back().data() + margin;
    const auto get_variable_scratch = [&](int v) {
      typename TileType::Scratch scratch{.step = Kernel::inputs};
      for (int b = 0; b < tile.count; ++b) scratch.start[b] = &(*states[b])[v];
      return scratch;
    };

    std::array<const Real*, Kernel::inputs + Kernel::outputs> fields{};
    std::copy_n(kernel_.from.begin(), Kernel::inputs, fields.begin());
    std::copy_n(kernel_.to.begin(), Kernel::outputs, fields.begin() + Kernel::inputs);
    const int passes = tile.count * kernel_.rounds * Kernel::stages;
    TilePrefetcher prefetcher(
        fields, next, passes * ceil_divide(tile.last - tile.first, cells_between_prefetches));

    for (int v = 0; v < Kernel::inputs; ++v)
      tile.load_cells(kernel_.from[v], kernel_.span, halo_width_, get_variable_scratch(v));
    for (int b = 0; b < tile.count; ++b)
      advance_bundle(tile, tile.bundles[b], states[b], unused, prefetcher);
    for (int v = 0; v < Kernel::outputs; ++v)
      tile.store_cells(kernel_.to[v], get_variable_scratch(v));
  }

  int get_stencil_radius() const { return halo_width_; }

private:
  /// On return, `state` points to the result and `unused` to the other array.
  void advance_bundle(const TileType& tile, const typename TileType::Lines& lines, State*& state,
                      State*& unused, TilePrefetcher& prefetcher) const {
    const Physics physics = kernel_.get_physics(lines);
    int halo_width = halo_width_;
    for (int round = 0; round < kernel_.rounds; ++round) {
      State* current = state;
      for (int index = 0; index < Kernel::stages; ++index) {
        halo_width -= stencil_radius_per_stage;
        // After the first stage, a cell's result overwrites its lower neighbour, which is no longer
        // read.
        const Pass pass{
            {round, index}, halo_width, state, current, index == 0 ? unused : current - 1};
        sweep_lines(physics, tile, pass, prefetcher);
        current = pass.result;
      }
      unused = std::exchange(state, current);
    }
    for (int i = tile.first; i < tile.last; ++i) physics.inspect_state(i, state[i - tile.first]);
  }

  [[gnu::noinline, gnu::flatten]] void sweep_lines(const Physics& physics, const TileType& tile,
                                                   const Pass pass,
                                                   TilePrefetcher& prefetcher) const {
    const AxisRange span = kernel_.span;
    const int length = tile.last - tile.first;
    const int first =
        span.is_closed_below() ? std::max(-pass.halo_width, -tile.first) : -pass.halo_width;
    const int last = span.is_closed_above()
                         ? std::min(length + pass.halo_width, span.cells - tile.first)
                         : length + pass.halo_width;
    const auto update_cell = [&](int cell, int i, const State& lower, const State& upper) {
      State state =
          physics.update_state(pass.stage, cell, pass.start[i], pass.current[i], lower, upper);
      if (pass.stage.index == Kernel::stages - 1)
        physics.finish_round(cell, i >= 0 && i < length, state, upper);
      pass.result[i] = state;
    };

    int cell = span.get_face(tile.first + first);
    State lower = compute_face_fluxes(physics, pass, cell, first).for_above;
    for (int i = first; i < last;) {
      const int interior_face_count = span.count_interior_faces(cell + 1);
      if (interior_face_count > 0) {
        for (const int stop =
                 std::min(last, i + std::min(interior_face_count, cells_between_prefetches));
             i < stop; ++i, ++cell) {
          const State upper = physics.compute_flux(pass.stage, cell + 1, get_stencil(pass, i + 1));
          update_cell(cell, i, lower, upper);
          lower = upper;
        }
        prefetcher.prefetch_next();
      } else {
        const int face = span.get_face(cell + 1);
        const FaceFluxes<State> fluxes = compute_face_fluxes(physics, pass, face, i + 1);
        update_cell(std::exchange(cell, face), i++, lower, fluxes.for_below);
        lower = fluxes.for_above;
      }
    }
  }

  BAROCLINE_INLINE static Stencil<State> get_stencil(const Pass& pass, int i) {
    return {pass.current[i - 2], pass.current[i - 1], pass.current[i], pass.current[i + 1]};
  }

  [[gnu::noinline, gnu::flatten]] FaceFluxes<State>
  compute_face_fluxes(const Physics& physics, const Pass pass, int face, int i) const {
    if (kernel_.span.is_near_boundary(face))
      return physics.compute_boundary_fluxes(pass.stage, face, get_stencil(pass, i));
    const State flux = physics.compute_flux(pass.stage, face, get_stencil(pass, i));
    return {flux, flux};
  }

  const Kernel& kernel_;
  int halo_width_;
  std::array<std::array<State, max_tile_length + 2 * margin>, TileType::max_bundles + 1> scratch_;
};

template <class Kernel>
  requires LineKernel<Kernel, LineBundle<typename Kernel::Real, Kernel::axis>>
void run_schedule(OverLines /*schedule*/, LaunchContext context, const Kernel& kernel) {
  const LineTiling<typename Kernel::Real, Kernel::axis> tiles(kernel.layout, kernel.span,
                                                              context.device.threads());
  parallel_for(
      context.device, tiles.get_count(), volume(kernel.layout.cells), [&](auto first, auto last) {
        LineSweep<Kernel> sweep(kernel);
        for (auto index = first; index < last; ++index)
          sweep.advance_tile(tiles[index], index + 1 < last
                                               ? tiles[index + 1].get_region(
                                                     kernel.layout, sweep.get_stencil_radius())
                                               : Region{});
      });
}

} // namespace barocline::exec::BAROCLINE_TARGET
