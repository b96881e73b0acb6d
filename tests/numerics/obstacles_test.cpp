#include "support/support.hpp"
#include <barocline/grid/obstacles.hpp>

#include <random>

namespace barocline::test {
namespace {

using exec::Box, exec::Index3, numerics::HoleFilter, numerics::Obstacles, numerics::SolidMask;

/// Records in `max_column_count` the largest part that is read at once.
Obstacles::Source make_obstacle_source(std::function<bool(Index3)> is_solid, int level_count,
                                       std::size_t& max_column_count) {
  return
      [is_solid = std::move(is_solid), level_count, &max_column_count](Box box, SolidMask& mask) {
        max_column_count = std::max(max_column_count, box.size());
        box.cells.z = level_count;
        for (std::int64_t n = 0; n < exec::volume(box.cells); ++n)
          if (is_solid(box.get_cell(n))) mask.add_cell(box.get_cell(n));
      };
}

int count_differences(const SolidMask& actual, const SolidMask& expected, Box box) {
  const Index3 margin{Obstacles::margin, Obstacles::margin, 0};
  box = {box.start - margin, box.cells + margin * 2};
  int count = 0;
  for (std::int64_t n = 0; n < exec::volume(box.cells); ++n)
    count += actual.is_solid(box.get_cell(n)) != expected.is_solid(box.get_cell(n)) ? 1 : 0;
  return count;
}

TEST(Obstacles, PartsAndStatisticsEqualThoseOfWholeGrid) {
  std::mt19937 random(1);
  const auto draw_below = [&](int limit) { return static_cast<int>(random() % limit); };
  const Index3 shape{512, 140, 3};
  const Box grid{{}, shape};
  ASSERT_GT(numerics::split_into_bands(shape).size(), 1);
  for (int trial = 0; trial < 4; ++trial) {
    SCOPED_TRACE(trial);
    std::vector<bool> cells(grid.size());
    for (auto&& cell : cells) cell = draw_below(100) < 10 + 8 * trial;
    std::size_t max_column_count = 0;
    const auto source = make_obstacle_source(
        [&](Index3 cell) -> bool { return cells[exec::get_linear_index(shape, cell)]; },
        2 + trial / 2, max_column_count);
    const HoleFilter filter = trial % 2 == 0 ? HoleFilter::palm : HoleFilter::format_1;
    SolidMask expected({shape, grid, 0});
    source(grid, expected);
    const std::int64_t unfiltered_count = expected.count_solid_cells(grid);
    ASSERT_TRUE(expected.fill_holes(filter, {shape, grid, 0}));

    const Obstacles obstacles(shape, {source}, filter);
    EXPECT_EQ(obstacles.get_filled_cell_count(),
              expected.count_solid_cells(grid) - unfiltered_count);
    Values open_counts(shape.z);
    for (std::int64_t n = 0; n < exec::volume(shape); ++n)
      open_counts[grid.get_cell(n).z] += is_open(expected, grid.get_cell(n), trial) ? 1 : 0;
    EXPECT_EQ(obstacles.get_open_point_counts(trial), open_counts);
    for (const Index3 start :
         {Index3{0, 0, 0}, {490, 120, 0}, {draw_below(490), draw_below(120), 0}}) {
      const Box part{start, {1 + draw_below(22), 1 + draw_below(20), shape.z}};
      EXPECT_EQ(count_differences(*obstacles.load_mask(part), expected, part), 0);
    }
  }
}

TEST(Obstacles, ReadsOnlyAsFarAsChainOfHolesExtends) {
  // An alley of one cell's width, from x = 10 to x = 300, which is closed at its western end.
  const auto is_wall = [](Index3 cell) {
    return cell.x >= 10 && cell.x < 300 &&
           (std::abs(cell.y - 50) == 1 || (cell.x == 10 && cell.y == 50));
  };
  std::size_t max_column_count = 0;
  const Obstacles obstacles({1000, 100, 2}, {make_obstacle_source(is_wall, 1, max_column_count)},
                            HoleFilter::palm);
  EXPECT_EQ(obstacles.get_filled_cell_count(), 289);
  EXPECT_TRUE(obstacles.load_mask({{295, 48, 0}, {4, 4, 2}})->is_solid({299, 50, 0}));
  max_column_count = 0;
  EXPECT_FALSE(obstacles.load_mask({{600, 48, 0}, {4, 4, 2}})->is_solid({600, 50, 0}));
  EXPECT_LE(max_column_count, 50 * 50);
}

} // namespace
} // namespace barocline::test
