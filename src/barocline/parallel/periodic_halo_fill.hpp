#pragma once

#include <barocline/exec/schedules/in_teams/contract.hpp>

#include <algorithm>

namespace barocline::parallel {

/// Fills the halos of periodic axes that are not split over ranks: the x halos of each row, and the
/// halo rows along `row_axis`. Sources and destinations are disjoint.
template <class Real, exec::Axis row_axis> struct PeriodicHaloFill {
  using Schedule = exec::InTeams;
  using Result = void;
  static constexpr int max_field_count = 16;

  exec::Layout layout;
  std::array<Real*, max_field_count> fields;
  int field_count;
  exec::Box box; ///< the local box, including the halos of other axes that are copied into corners
  int x_width;   ///< halo width along x
  int width;     ///< halo width along `row_axis`
  int x_halo_row_count; ///< rows per plane whose x halos are filled, possibly including halo rows
  int segment_length, segment_count; ///< of the segments into which a halo row is split
  std::int64_t count;

  /// A plane spans x and `row_axis`. Its items are the x halos of rows, then the halo row segments.
  BAROCLINE_INLINE int count_items_per_plane() const {
    return x_halo_row_count + 2 * width * segment_count;
  }

  template <class Team = exec::SerialTeam>
  BAROCLINE_INLINE void operator()(std::int64_t item, const Team& team = {}) const {
    const int rows = layout.cells[row_axis];
    const auto item_index = static_cast<std::uint32_t>(item);
    const auto index = static_cast<int>(item_index % count_items_per_plane());
    exec::Index3 destination = box.start;
    destination[row_axis == exec::Axis::y ? exec::Axis::z : exec::Axis::y] +=
        static_cast<int>(item_index / count_items_per_plane());
    if (index < x_halo_row_count) {
      destination[row_axis] = index - (x_halo_row_count - rows) / 2;
      copy_x_halos(layout.offset(destination), get_source_offset(destination), team);
    } else {
      const int first = (index - x_halo_row_count) % segment_count * segment_length;
      destination[row_axis] =
          get_halo_index((index - x_halo_row_count) / segment_count, width, rows);
      destination.x += first;
      copy_row_segment(layout.offset(destination), get_source_offset(destination),
                       std::min(segment_length, box.cells.x - first), team);
    }
  }

private:
  /// The index of cell `n` of the two concatenated halos of an axis with `length` cells.
  BAROCLINE_INLINE static int get_halo_index(int n, int halo, int length) {
    return n - halo + (n < halo ? 0 : length);
  }

  /// Returns `cell` modulo `length`. The halo may be wider than `length`.
  BAROCLINE_INLINE static int wrap_index(int cell, int length) {
    while (cell < 0) cell += length;
    while (cell >= length) cell -= length;
    return cell;
  }

  BAROCLINE_INLINE std::int64_t get_source_offset(exec::Index3 cell) const {
    cell[row_axis] = wrap_index(cell[row_axis], layout.cells[row_axis]);
    return layout.offset(cell);
  }

  template <class Team>
  BAROCLINE_INLINE void copy_x_halos(std::int64_t destination, std::int64_t source,
                                     const Team& team) const {
#ifndef __CUDA_ARCH__
    // The row pitch is too large for the hardware prefetcher.
    for (int n = 0; n < field_count; ++n)
      for (const int x : {-1, 0, layout.cells.x - 1})
        __builtin_prefetch(fields[n] + source + 8 * layout.row_pitch + x);
#endif
    for (int i = team.member; i < 2 * x_width; i += Team::size) {
      const int x = get_halo_index(i, x_width, layout.cells.x);
      const int source_x = wrap_index(x, layout.cells.x);
      for (int n = 0; n < field_count; ++n)
        fields[n][destination + x] = fields[n][source + source_x];
    }
  }

  template <class Team>
  BAROCLINE_INLINE void copy_row_segment(std::int64_t destination, std::int64_t source, int cells,
                                         const Team& team) const {
    for (int n = 0; n < field_count; ++n)
      for (int x = team.member; x < cells; x += Team::size)
        fields[n][destination + x] = fields[n][source + x];
  }
};

} // namespace barocline::parallel
