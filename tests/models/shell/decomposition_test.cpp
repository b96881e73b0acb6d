// The partitions of degrees, orders and latitudes, the default layout and the memory per rank.

#include "models/shell/support.hpp"
#include "support/draw_integer.hpp"
#include <barocline/models/shell/decomposition/partition.hpp>
#include <barocline/models/shell/schema.hpp>
#include <barocline/numerics/spherical/legendre_sums.hpp>
#include <barocline/numerics/spherical/transform_layout.hpp>

#include <fmt/format.h>

namespace barocline::test {
namespace {

run::Plan make_dynamo_plan(int nr, int lmax) {
  return make_plan("shell/christensen-1",
                   {fmt::format("grid.nr={}", nr), fmt::format("grid.lmax={}", lmax)});
}

TEST(ShellDecomposition, EachOrderAndRingRowHasOneOwner) {
  EXPECT_TRUE(rc::check([] {
    const numerics::Sphere sphere{draw_integer(1, 40), draw_integer(1, 5), draw_integer(2, 61)};
    const int part_count = draw_integer(1, 12);
    std::vector<int> order_owner_counts(sphere.count_orders()),
        row_owner_counts(sphere.count_rows());
    int mode_count = 0;
    for (int index = 0; index < part_count; ++index) {
      const numerics::TransformLayout layout{{part_count, index}};
      for (int n = 0; n < layout.orders.count_orders(sphere); ++n) {
        const int order_index = layout.orders.get_order_index(n);
        ++order_owner_counts.at(order_index);
        RC_ASSERT(layout.orders.find_part(order_index) == index);
        RC_ASSERT(layout.orders.get_local_index(order_index) == n);
      }
      for (const int row : layout.list_rows(sphere, index)) ++row_owner_counts.at(row);
      mode_count += layout.orders.count_modes(sphere);
    }
    RC_ASSERT(order_owner_counts == std::vector(sphere.count_orders(), 1));
    RC_ASSERT(row_owner_counts == std::vector(sphere.count_rows(), 1));
    RC_ASSERT(mode_count == sphere.count_modes());
  }));
}

TEST(ShellDecomposition, LegendreTableIsSplitEvenly) {
  const auto sphere = numerics::Sphere::dealiased(511);
  const double global_bytes = numerics::LegendreSums::estimate_bytes(sphere, {}, HUGE_VAL);
  for (const int part_count : {2, 3, 7, 16})
    for (int index = 0; index < part_count; ++index)
      EXPECT_NEAR(numerics::LegendreSums::estimate_bytes(sphere, {part_count, index}, HUGE_VAL) *
                      part_count / global_bytes,
                  1, 0.01);
}

TEST(ShellDecomposition, DegreeRangesAreConsecutiveAndBalanced) {
  const run::Plan plan = make_dynamo_plan(64, 127);
  const shell::Config config(shell::parse_parameters(plan.get_settings()));
  for (const int rank_count : {1, 2, 5, 16, 200}) {
    int end = 0;
    for (const shell::DegreeRange& range :
         shell::partition_degrees(config.sphere, config.nr, rank_count)) {
      EXPECT_EQ(range.begin, std::exchange(end, range.end));
      EXPECT_LE(range.mode_count, 1.15 * config.sphere.count_modes() / rank_count + 128);
    }
    EXPECT_EQ(end, 128);
  }
}

TEST(ShellDecomposition, DefaultLayoutSplitsOrdersForManyRanksOrALargeTable) {
  const run::Plan deep_plan = make_dynamo_plan(64, 127), thin_plan = make_dynamo_plan(16, 1023);
  EXPECT_EQ(deep_plan.decompose_grid(16, 0).get_rank_counts(), (exec::Index3{1, 1, 16}));
  EXPECT_LE(deep_plan.decompose_grid(256, 0).get_rank_counts().z, 64);
  EXPECT_GT(thin_plan.decompose_grid(8, 0).get_rank_counts().y, 1);
}

TEST(ShellDecomposition, MemoryEstimateFallsWithTheRankCount) {
  const auto estimate_rank_bytes = [](int nr, int rank_count) {
    const run::Plan plan = make_dynamo_plan(nr, 255);
    return plan.estimate_model_bytes(plan.decompose_grid(rank_count, 0));
  };
  // Message buffers add to the total.
  for (const auto& [nr, rank_count] : {std::pair{64, 2}, {64, 4}, {64, 8}, {128, 16}})
    EXPECT_LT(rank_count * estimate_rank_bytes(nr, rank_count), 1.3 * estimate_rank_bytes(nr, 1))
        << rank_count;
  // With fewer than 8 radii on a rank, the buffers of the split orders make the fall less than
  // proportional.
  EXPECT_LT(estimate_rank_bytes(64, 16), estimate_rank_bytes(64, 8));
}

TEST(ShellDecomposition, SplittingLongitudesIsRejected) {
  EXPECT_THAT(capture_input_error([] {
                make_plan("shell/christensen-1", {"parallel.ranks=[2, 1, 1]"}).decompose_grid(2, 0);
              }),
              testing::HasSubstr("do not split x, got [2, 1, 1]"));
}

} // namespace
} // namespace barocline::test
