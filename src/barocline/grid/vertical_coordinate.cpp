#include <barocline/exec/stencil_kernel.hpp>
#include <barocline/grid/vertical_coordinate.hpp>

#include <cmath>

namespace barocline::numerics {

std::vector<double> make_heights_from_centres(const std::vector<double>& centres, int level_count,
                                              double top) {
  std::vector<double> source_heights{0};
  for (std::size_t k = 0; k < centres.size(); ++k) {
    source_heights.push_back(centres[k]);
    source_heights.push_back(k + 1 < centres.size() ? (centres[k] + centres[k + 1]) / 2 : top);
  }
  std::vector<double> heights;
  for (std::size_t n = 0; n < 2 * static_cast<std::size_t>(level_count); ++n) {
    const std::size_t below = n * centres.size() / level_count;
    const double weight = static_cast<double>(n * centres.size() % level_count) / level_count;
    heights.push_back(std::lerp(source_heights[below], source_heights[below + 1], weight));
  }
  heights.push_back(top);
  return heights;
}

std::vector<double> make_stretched_heights(const std::function<double(double)>& stretch,
                                           int level_count, double top) {
  std::vector<double> heights{0};
  for (int n = 1; n < 2 * level_count; ++n) heights.push_back(stretch(top * n / (2 * level_count)));
  heights.push_back(top);
  return heights;
}

exec::LevelRange find_levels_between(const BoxGrid& grid, double bottom, double top) {
  exec::LevelRange range;
  for (int k = 0; k < grid.cells.z; ++k) {
    if (grid.get_centre(Axis::z, k) < bottom) range.begin = k + 1;
    if (grid.get_centre(Axis::z, k) <= top) range.end = k + 1;
  }
  return range;
}

} // namespace barocline::numerics
