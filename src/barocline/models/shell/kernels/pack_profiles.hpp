#pragma once

#include <barocline/exec/schedules/over_items/contract.hpp>

#include <array>
#include <cstring>

namespace barocline::shell {

/// Copies one batch of the radii of every rank from the profiles of the local degrees to a block
/// for each rank, or back. A block is indexed (mode, row, radius); a row is a real or imaginary
/// part of a slot.
struct PackProfiles {
  using Schedule = exec::OverItems;
  using Result = void;

  struct ModeRoute {
    int order_part; ///< the y coordinate of the ranks that own the mode's order
    int position;   ///< the mode's index in their blocks
  };
  /// Consecutive radii that one work item copies: one on a GPU, whose threads coalesce their
  /// accesses, and all those of a block on a CPU.
  struct RadiusRoute {
    int radius, length;
    int first_rank;       ///< the lowest of the ranks that own the radii
    int position, extent; ///< the index of `radius` in their blocks, and the blocks' radius count
  };

  std::int64_t count; ///< the local mode count times `route_count`
  int route_count, row_count, padded_nr;
  const ModeRoute* modes;
  const RadiusRoute* radii;
  double* profiles;
  double* const* blocks; ///< indexed by rank
  bool is_unpacking;

  BAROCLINE_INLINE void operator()(std::int64_t item) const {
    const auto index = static_cast<std::uint32_t>(item), mode = index / route_count;
    const ModeRoute mode_route = modes[mode];
    const RadiusRoute route = radii[index % route_count];
    double* profile = profiles + std::int64_t{mode} * row_count * padded_nr + route.radius;
    double* block = blocks[route.first_rank + mode_route.order_part] +
                    std::int64_t{mode_route.position} * row_count * route.extent + route.position;
    const double* source = is_unpacking ? block : profile;
    double* destination = is_unpacking ? profile : block;
    const int source_pitch = is_unpacking ? route.extent : padded_nr,
              destination_pitch = is_unpacking ? padded_nr : route.extent;
    if (route.length == 1) copy_column(source, source_pitch, destination, destination_pitch);
    else
      for (int row = 0; row < row_count;
           ++row, source += source_pitch, destination += destination_pitch)
        copy_row(source, destination, route.length);
  }

private:
  /// Rows are often too short to amortise a call of memcpy or a vectorised loop's prologue.
  BAROCLINE_INLINE static void copy_row(const double* source, double* destination, int length) {
    constexpr int group_size = 4;
    int n = 0;
    for (; n + group_size <= length; n += group_size)
      std::memcpy(destination + n, source + n, group_size * sizeof(double));
    for (; n < length; ++n) destination[n] = source[n];
  }

  /// Loads several rows before it stores any, so that a GPU thread has several loads in flight.
  BAROCLINE_INLINE void copy_column(const double* source, std::int64_t source_pitch,
                                    double* destination, std::int64_t destination_pitch) const {
    constexpr int group_size = 8;
    for (int first = 0; first < row_count; first += group_size) {
      std::array<double, group_size> values{};
      BAROCLINE_UNROLL
      for (int n = 0; n < group_size; ++n)
        if (first + n < row_count) values[n] = source[(first + n) * source_pitch];
      BAROCLINE_UNROLL
      for (int n = 0; n < group_size; ++n)
        if (first + n < row_count) destination[(first + n) * destination_pitch] = values[n];
    }
  }
};

} // namespace barocline::shell
