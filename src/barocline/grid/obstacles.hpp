#pragma once

#include <barocline/grid/solid_mask.hpp>

#include <memory>
#include <optional>

namespace barocline::numerics {

/// The obstacles of the global grid. It stores their statistics, and builds the mask of any part of
/// the grid on demand.
class Obstacles {
public:
  /// Adds to `mask` the solid cells above `columns`, a box of one level inside the grid.
  using Source = std::function<void(const Box& columns, SolidMask& mask)>;
  /// The distance in cells around a requested box up to which its mask is valid.
  static constexpr int margin = 8;

  Obstacles() = default;
  /// Reads all of `sources`, a band of rows at a time, and passes on their errors.
  Obstacles(Index3 grid_shape, std::vector<Source> sources, std::optional<HoleFilter> hole_filter);

  /// The number of levels from the ground to the top of the highest obstacle.
  int get_level_count() const { return level_count_; }
  bool has_obstacles() const { return level_count_ > 0; }
  /// The number of open points of `component` on each level.
  const std::vector<double>& get_open_point_counts(int component) const {
    return open_point_counts_.at(component);
  }
  /// The number of cells that the hole filter has made solid.
  std::int64_t get_filled_cell_count() const { return filled_cell_count_; }

  /// The mask of the columns of `box` and its margin. Repeated calls share one mask.
  std::shared_ptr<const SolidMask> load_mask(const Box& box) const;

private:
  SolidMask read_sources(const ColumnWindow& window) const;
  /// Updates `latest_mask_`, and returns the number of cells of `box` that the filter has filled.
  std::int64_t build_mask(const Box& box) const;

  Index3 grid_shape_;
  std::vector<Source> sources_;
  std::optional<HoleFilter> hole_filter_;
  int level_count_ = 0;
  std::array<std::vector<double>, c_grid::centred + 1> open_point_counts_;
  std::int64_t filled_cell_count_ = 0;
  mutable std::shared_ptr<const SolidMask> latest_mask_;
  mutable std::optional<ColumnWindow> latest_window_; ///< in which `latest_mask_` is valid
};

} // namespace barocline::numerics
