#pragma once

#include <barocline/models/ocean/mesh/column_positions.hpp>
#include <barocline/models/ocean/regridding/source_block.hpp>

#include <span>

namespace barocline::ocean {

/// Interpolates one level of a source field at a time to a rectangle of mesh columns. A wet column
/// whose nearest source point is missing is a gap.
class LevelInterpolator {
public:
  /// `positions` contain `box`. `data` must outlive this object.
  LevelInterpolator(const ColumnPositions& positions, const Box& box, const RectilinearGrid& grid,
                    const io::RecordData& data, double valid_above);

  /// Selects a source level. Columns no deeper than `min_floor_depth`, in m, are land at that
  /// level. Throws InputError.
  void select_level(int level, double min_floor_depth, int thread_count);

  /// Whether the wet column lies within the source's cells.
  bool is_covered(Index3 position) const { return get_stencil(position).floor_depth > 0; }
  /// Interpolates bilinearly between the valid points around a covered column. NaN in a gap.
  double interpolate_value(Index3 position) const { return apply_stencil(get_stencil(position)); }

  struct GapValues {
    std::vector<double> values; ///< NaN if no value is within `max_step_count`
    bool is_final = true;       ///< whether more steps would give the same values
  };
  /// Extends the interpolated values through the water into `gaps`, by one column in each step. The
  /// box must contain all mesh columns within `max_step_count` of them.
  GapValues fill_gaps(std::span<const Index3> gaps, int max_step_count);

private:
  struct Stencil {
    double floor_depth = 0;       ///< in m; 0 on land and outside the source
    std::array<int, 4> offsets{}; ///< of the nearest point, those along x and y, and the diagonal
    double x_weight = 0, y_weight = 0; ///< of the farther points, at most 1/2
  };

  /// The stencils have a border of land, so that each column has four neighbours.
  std::size_t get_index(Index3 position) const {
    return (position.y - box_.start.y + 1) * get_row_length() + position.x - box_.start.x + 1;
  }
  std::size_t get_row_length() const { return box_.cells.x + 2; }
  std::array<std::size_t, 4> list_neighbours(std::size_t index) const {
    return {index - 1, index + 1, index - get_row_length(), index + get_row_length()};
  }
  const Stencil& get_stencil(Index3 position) const { return stencils_[get_index(position)]; }
  bool is_wet(std::size_t index) const { return stencils_[index].floor_depth > min_floor_depth_; }

  SourceBlock locate_columns(const ColumnPositions& positions, const RectilinearGrid& grid,
                             const io::RecordData& data, double valid_above);
  double apply_stencil(const Stencil& stencil) const;
  bool visit_connected_gaps(std::span<const Index3> gaps, int max_step_count);
  double average_neighbours(std::size_t index) const;

  enum class State : std::uint8_t { unvisited, gap, queued, valid };

  Box box_;
  std::vector<Stencil> stencils_;
  SourceBlock source_;
  double min_floor_depth_ = 0;
  // The scratch arrays of `fill_gaps`.
  std::vector<State> states_;
  std::vector<double> values_;
  std::vector<std::size_t> visited_;
};

} // namespace barocline::ocean
