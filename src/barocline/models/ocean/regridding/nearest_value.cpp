#include <barocline/models/ocean/regridding/nearest_value.hpp>

#include <barocline/models/ocean/mesh/mesh.hpp>
#include <barocline/models/ocean/regridding/source_block.hpp>

#include <numbers>
#include <ranges>

namespace barocline::ocean {
namespace {

constexpr double max_search_distance = 1e6; // in m

/// The search around one source point, with the grid spacings of that point.
struct NearestSearch {
  int i, j;
  double dx, dy; ///< in m
  int x_radius, y_radius;

  NearestSearch(const RectilinearGrid& grid, std::pair<int, int> point)
      : i(point.first), j(point.second), dx(grid.x.get_edge(i + 1) - grid.x.get_edge(i)),
        dy(grid.y.get_edge(j + 1) - grid.y.get_edge(j)) {
    constexpr double degree = std::numbers::pi / 180;
    if (!grid.is_plane()) {
      dx *= earth_radius * degree * std::abs(std::cos(grid.y.points[j] * degree));
      dy *= earth_radius * degree;
    }
    // The adjacent points of a coarse source may be further away than `max_search_distance`.
    const auto count_points = [](double spacing, int max_count) {
      return static_cast<int>(
          std::min<double>(std::ceil(max_search_distance / spacing), max_count));
    };
    x_radius = count_points(dx, grid.x.size() / (grid.x.is_periodic ? 2 : 1));
    y_radius = count_points(dy, grid.y.size());
  }

  double find_value(const SourceBlock& block) const {
    double min_squared_distance = HUGE_VAL, nearest_value = NAN;
    for (int row = 0; row <= y_radius; ++row)
      for (int column = 0; column <= x_radius; ++column) {
        const double squared_distance = column * dx * column * dx + row * dy * row * dy;
        if (squared_distance >= min_squared_distance) break;
        for (const int y : {j - row, j + row})
          for (const int x : {i - column, i + column})
            if (contains_column(block.get_box(), x, y))
              if (const double value = block.get_value(block.get_offset(x, y));
                  !std::isnan(value)) {
                min_squared_distance = squared_distance;
                nearest_value = value;
              }
      }
    return nearest_value;
  }
};

} // namespace

std::vector<double> find_nearest_values(const io::RecordData& data, const RectilinearGrid& grid,
                                        double valid_above,
                                        const std::vector<std::pair<int, int>>& points) {
  if (points.empty()) return {};
  std::map<std::pair<int, int>, double> values_by_point;
  std::array x_range{points.front().first, points.front().first};
  std::array y_range{points.front().second, points.front().second};
  for (const std::pair<int, int>& point : points) {
    if (!values_by_point.emplace(point, NAN).second) continue;
    const NearestSearch search(grid, point);
    x_range = {std::min(x_range[0], search.i - search.x_radius),
               std::max(x_range[1], search.i + search.x_radius)};
    y_range = {std::min(y_range[0], search.j - search.y_radius),
               std::max(y_range[1], search.j + search.y_radius)};
  }
  io::RecordData top_level = data;
  top_level.cells.z = 1;
  SourceBlock block(top_level, grid, x_range, y_range, valid_above);
  block.select_level(0, 1);
  for (auto& [point, value] : values_by_point) value = NearestSearch(grid, point).find_value(block);
  return points | std::views::transform([&](auto point) { return values_by_point.at(point); }) |
         std::ranges::to<std::vector>();
}

} // namespace barocline::ocean
