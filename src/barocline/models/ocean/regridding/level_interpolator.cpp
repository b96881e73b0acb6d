#include <barocline/models/ocean/regridding/level_interpolator.hpp>

#include <climits>

namespace barocline::ocean {
namespace {

/// A weighted mean that rounding cannot move outside the range of its terms.
class BoundedMean {
public:
  void add_value(double value, double weight) {
    if (std::isnan(value) || weight == 0) return;
    sum_ += weight * value;
    weight_sum_ += weight;
    min_value_ = std::min(min_value_, value);
    max_value_ = std::max(max_value_, value);
  }
  double get_mean() const { return std::clamp(sum_ / weight_sum_, min_value_, max_value_); }

private:
  double sum_ = 0, weight_sum_ = 0, min_value_ = HUGE_VAL, max_value_ = -HUGE_VAL;
};

/// The two source points around a fractional index, the nearer first.
struct AxisStencil {
  int nearer, farther;
  double weight; ///< of the farther point

  explicit AxisStencil(double index)
      : nearer(static_cast<int>(std::floor(index + 0.5))),
        farther(nearer + (index > nearer ? 1 : 0) - (index < nearer ? 1 : 0)),
        weight(std::abs(index - nearer)) {}

  void extend_range(std::array<int, 2>& range) const {
    range = {std::min({range[0], nearer, farther}), std::max({range[1], nearer, farther})};
  }
};

} // namespace

LevelInterpolator::LevelInterpolator(const ColumnPositions& positions, const Box& box,
                                     const RectilinearGrid& grid, const io::RecordData& data,
                                     double valid_above)
    : box_(box), stencils_(get_row_length() * (box.cells.y + 2)),
      source_(locate_columns(positions, grid, data, valid_above)), states_(stencils_.size()),
      values_(stencils_.size()) {}

/// Sets the stencils, and returns the block that contains their points.
SourceBlock LevelInterpolator::locate_columns(const ColumnPositions& positions,
                                              const RectilinearGrid& grid,
                                              const io::RecordData& data, double valid_above) {
  struct LocatedColumn {
    std::size_t index;
    AxisStencil x, y;
  };
  std::vector<LocatedColumn> located;
  std::array x_range{INT_MAX, INT_MIN}, y_range = x_range;
  for (int j = box_.start.y; j < box_.start.y + box_.cells.y; ++j)
    for (int i = box_.start.x; i < box_.start.x + box_.cells.x; ++i) {
      const ColumnPositions::Column& column = positions.get_column(i, j);
      if (!(column.floor_depth > 0)) continue;
      const auto x_index = grid.x.find_index(column.lon), y_index = grid.y.find_index(column.lat);
      if (!x_index || !y_index) continue;
      AxisStencil x(*x_index);
      // The block extends across the periodic edge of the source, rather than around the globe.
      if (grid.x.is_periodic && !located.empty()) {
        const int period = grid.x.size();
        const int shift =
            period *
            static_cast<int>(std::lround(1.0 * (located.front().x.nearer - x.nearer) / period));
        x.nearer += shift;
        x.farther += shift;
      }
      located.push_back({get_index({i, j, 0}), x, AxisStencil(*y_index)});
      x.extend_range(x_range);
      located.back().y.extend_range(y_range);
      stencils_[located.back().index].floor_depth = column.floor_depth;
    }
  if (located.empty()) x_range = y_range = {};
  SourceBlock block(data, grid, x_range, y_range, valid_above);
  for (const auto& [index, x, y] : located)
    stencils_[index] = {
        stencils_[index].floor_depth,
        {block.get_offset(x.nearer, y.nearer), block.get_offset(x.farther, y.nearer),
         block.get_offset(x.nearer, y.farther), block.get_offset(x.farther, y.farther)},
        x.weight,
        y.weight};
  return block;
}

void LevelInterpolator::select_level(int level, double min_floor_depth, int thread_count) {
  source_.select_level(level, thread_count);
  min_floor_depth_ = std::max(0.0, min_floor_depth);
}

double LevelInterpolator::apply_stencil(const Stencil& stencil) const {
  const double nearest = source_.get_value(stencil.offsets[0]);
  if (std::isnan(nearest)) return NAN;
  const double along_x = source_.get_value(stencil.offsets[1]);
  const double along_y = source_.get_value(stencil.offsets[2]);
  const double x = stencil.x_weight, y = stencil.y_weight;
  BoundedMean mean;
  mean.add_value(nearest, (1 - x) * (1 - y));
  mean.add_value(along_x, x * (1 - y));
  mean.add_value(along_y, (1 - x) * y);
  // Land on both sides separates the diagonal point from the nearest one.
  if (!std::isnan(along_x) || !std::isnan(along_y))
    mean.add_value(source_.get_value(stencil.offsets[3]), x * y);
  return mean.get_mean();
}

/// A breadth-first search from `gaps`, which stops at valid columns. It sets `visited_`, with their
/// states and values. Returns whether it ended within `max_step_count`.
bool LevelInterpolator::visit_connected_gaps(std::span<const Index3> gaps, int max_step_count) {
  for (const std::size_t index : visited_) states_[index] = State::unvisited;
  visited_.clear();
  const auto visit_column = [&](std::size_t index) {
    if (states_[index] != State::unvisited || !is_wet(index)) return;
    values_[index] = apply_stencil(stencils_[index]);
    states_[index] = std::isnan(values_[index]) ? State::gap : State::valid;
    visited_.push_back(index);
  };
  for (const Index3 gap : gaps) visit_column(get_index(gap));
  std::size_t next = 0;
  for (int step = 0; step < max_step_count && next < visited_.size(); ++step)
    for (const std::size_t end = visited_.size(); next < end; ++next)
      if (states_[visited_[next]] == State::gap)
        for (const std::size_t neighbour : list_neighbours(visited_[next])) visit_column(neighbour);
  return next == visited_.size();
}

double LevelInterpolator::average_neighbours(std::size_t index) const {
  BoundedMean mean;
  for (const std::size_t neighbour : list_neighbours(index))
    if (states_[neighbour] == State::valid) mean.add_value(values_[neighbour], 1);
  return mean.get_mean();
}

/// A value that arrives in step n depends only on the columns within n steps, so it does not depend
/// on the box or on the other gaps.
auto LevelInterpolator::fill_gaps(std::span<const Index3> gaps, int max_step_count) -> GapValues {
  const bool is_search_complete = visit_connected_gaps(gaps, max_step_count);
  std::vector<std::size_t> front, next_front;
  for (const std::size_t index : visited_)
    if (states_[index] == State::valid) front.push_back(index);
  for (int step = 0; step < max_step_count && !front.empty(); ++step) {
    next_front.clear();
    for (const std::size_t index : front)
      for (const std::size_t neighbour : list_neighbours(index))
        if (states_[neighbour] == State::gap) {
          states_[neighbour] = State::queued;
          values_[neighbour] = average_neighbours(neighbour);
          next_front.push_back(neighbour);
        }
    for (const std::size_t index : next_front) states_[index] = State::valid;
    std::swap(front, next_front);
  }
  GapValues result;
  for (const Index3 gap : gaps) {
    const std::size_t index = get_index(gap);
    result.values.push_back(states_[index] == State::valid ? values_[index] : NAN);
    if (states_[index] == State::gap && !(is_search_complete && front.empty()))
      result.is_final = false;
  }
  return result;
}

} // namespace barocline::ocean
