#include <barocline/physics/surface_map.hpp>

#include <omp.h>

namespace barocline::physics {

SurfaceMap::SurfaceMap(double value, exec::Index3 grid_shape)
    : grid_shape_(grid_shape), background_(value) {
  range_.include_value(value);
}

SurfaceMap::SurfaceMap(const io::FieldSource& source, exec::Index3 grid_shape)
    : SurfaceMap(NAN, grid_shape) {
  const auto read_values = [source](const exec::Box& columns) {
    std::vector<double> values;
    source.sample(columns, columns.size() == 1 ? 1 : omp_get_max_threads(), values);
    return values;
  };
  if (source.varies_along(exec::Axis::x) || source.varies_along(exec::Axis::y)) {
    add_overlay(read_values);
  } else {
    background_ = read_values({{}, {1, 1, 1}}).front();
    range_.include_value(background_);
  }
}

void SurfaceMap::add_overlay(numerics::ColumnReader read_values) {
  overlays_.push_back(std::move(read_values));
  range_ = {};
  for (const exec::Box& band : numerics::split_into_bands(grid_shape_))
    range_.include_values(read_columns(band));
}

std::vector<double> SurfaceMap::read_columns(const exec::Box& columns) const {
  std::vector<double> values(columns.size(), background_);
  for (const numerics::ColumnReader& read_values : overlays_)
    std::ranges::transform(
        read_values(columns), values, values.begin(),
        [](double overlay, double value) { return std::isnan(overlay) ? value : overlay; });
  return values;
}

SurfaceValues SurfaceMap::load_values(const exec::Box& box) const {
  const numerics::ColumnWindow window(grid_shape_, box, margin);
  if (is_uniform()) return {window, {background_}};
  std::vector<double> values(window.size());
  for (const exec::Box& columns : window.split_at_edges()) {
    const std::vector<double> piece = read_columns(columns);
    for (std::int64_t n = 0; n < std::ssize(piece); ++n)
      values[window.find_column(columns.get_cell(n))] = piece[n];
  }
  return {window, std::move(values)};
}

} // namespace barocline::physics
