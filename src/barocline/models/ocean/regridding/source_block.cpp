#include <barocline/models/ocean/regridding/source_block.hpp>

namespace barocline::ocean {

SourceBlock::SourceBlock(const io::RecordData& data, const RectilinearGrid& grid,
                         std::array<int, 2> x_range, std::array<int, 2> y_range, double valid_above)
    : data_(&data), period_(grid.x.size()), valid_above_(valid_above) {
  if (!grid.x.is_periodic) x_range = {std::max(0, x_range[0]), std::min(period_ - 1, x_range[1])};
  y_range = {std::max(0, y_range[0]), std::min(grid.y.size() - 1, y_range[1])};
  box_ = {{x_range[0], y_range[0], 0},
          {x_range[1] - x_range[0] + 1, y_range[1] - y_range[0] + 1, 0}};
}

void SourceBlock::select_level(int level, int thread_count) {
  constexpr std::int64_t cells_per_read = 1 << 22;
  const std::int64_t column_count = std::int64_t{box_.cells.x} * box_.cells.y;
  if (level < box_.start.z || level >= box_.start.z + box_.cells.z) {
    box_.start.z = level;
    box_.cells.z = static_cast<int>(
        std::clamp<std::int64_t>(cells_per_read / column_count, 1, data_->cells.z - level));
    values_.resize(box_.size());
    // Each part between two periodic edges is one read.
    std::vector<double> part_values;
    exec::Box part = box_;
    for (int first = 0; first < box_.cells.x; first += part.cells.x) {
      part.start.x = ((box_.start.x + first) % period_ + period_) % period_;
      part.cells.x = std::min(box_.cells.x - first, period_ - part.start.x);
      data_->read_box(part, part_values, thread_count);
      for (std::int64_t row = 0; row < std::int64_t{box_.cells.y} * box_.cells.z; ++row)
        std::copy_n(&part_values[row * part.cells.x], part.cells.x,
                    &values_[row * box_.cells.x + first]);
    }
    std::ranges::replace_if(values_, [&](double value) { return value <= valid_above_; }, NAN);
  }
  level_offset_ = (level - box_.start.z) * column_count;
}

} // namespace barocline::ocean
