#include <barocline/grid/obstacles.hpp>

namespace barocline::numerics {

Obstacles::Obstacles(Index3 grid_shape, std::vector<Source> sources,
                     std::optional<HoleFilter> hole_filter)
    : grid_shape_(grid_shape), sources_(std::move(sources)), hole_filter_(hole_filter) {
  open_point_counts_.fill(
      std::vector(grid_shape.z, static_cast<double>(grid_shape.x) * grid_shape.y));
  open_point_counts_[c_grid::vertical].front() = 0; // on the ground
  if (sources_.empty()) return;
  for (const Box& band : split_into_bands(grid_shape)) {
    filled_cell_count_ += build_mask(band);
    const SolidMask& mask = *latest_mask_;
    level_count_ = std::max(level_count_, mask.get_level_count());
    for (int c = 0; c <= c_grid::centred; ++c)
      for (int k = c == c_grid::vertical ? 1 : 0;
           k < std::min(grid_shape.z, mask.get_level_count() + 1); ++k)
        for (int j = band.start.y; j < band.start.y + band.cells.y; ++j)
          for (int i = 0; i < grid_shape.x; ++i)
            if (!is_open(mask, {i, j, k}, c)) --open_point_counts_.at(c)[k];
  }
}

std::shared_ptr<const SolidMask> Obstacles::load_mask(const Box& box) const {
  if (latest_window_ != ColumnWindow(grid_shape_, box, margin)) build_mask(box);
  return latest_mask_;
}

SolidMask Obstacles::read_sources(const ColumnWindow& window) const {
  SolidMask mask(window);
  for (const Source& add_cells : sources_)
    for (const Box& columns : window.split_at_edges()) add_cells(columns, mask);
  return mask;
}

std::int64_t Obstacles::build_mask(const Box& box) const {
  const ColumnWindow valid_window(grid_shape_, box, margin);
  std::int64_t filled_count = 0;
  if (!hole_filter_ || sources_.empty()) {
    latest_mask_ = std::make_shared<const SolidMask>(read_sources(valid_window));
  } else {
    // A chain of holes can have any length, so the window grows until its edge has no effect.
    constexpr int required_margin = margin + SolidMask::max_cavity_size + 1;
    for (int read_margin = required_margin + 4;; read_margin *= 2) {
      SolidMask mask = read_sources({grid_shape_, box, read_margin});
      const std::int64_t unfiltered_count = mask.count_solid_cells(box);
      if (!mask.fill_holes(*hole_filter_, {grid_shape_, box, required_margin})) continue;
      filled_count = mask.count_solid_cells(box) - unfiltered_count;
      latest_mask_ = std::make_shared<const SolidMask>(std::move(mask));
      break;
    }
  }
  latest_window_ = valid_window;
  return filled_count;
}

} // namespace barocline::numerics
