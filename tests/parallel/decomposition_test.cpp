// Decompositions and the placement of ranks, with synthetic rank and device counts.

#include "support/draw_integer.hpp"
#include "support/support.hpp"
#include <barocline/parallel/execution_resources.hpp>

#include <fmt/format.h>

namespace barocline::test {
namespace {

using namespace parallel;
using testing::ElementsAre;

TEST(Decomposition, BoxesPartitionTheGridAndNeighboursAreSymmetric) {
  EXPECT_TRUE(rc::check([](bool periodic) {
    const Splitting grid{{draw_integer(36, 50), draw_integer(1, 9), draw_integer(1, 20)},
                         {periodic, true, false},
                         3};
    const int ranks = draw_integer(1, 12);
    const Index3 layout = choose_rank_counts(grid, {}, ranks);
    std::vector<int> owner_counts(volume(grid.cells));
    for (int rank = 0; rank < ranks; ++rank) {
      const Decomposition local(grid, layout, rank);
      for (std::int64_t n = 0; n < volume(local.part().cells); ++n)
        ++owner_counts.at(get_linear_index(grid.cells, local.part().get_cell(n)));
      for (const Axis axis : exec::all_axes) {
        RC_ASSERT(layout[axis] == 1 || local.part().cells[axis] >= 3);
        const int end = local.part().start[axis] + local.part().cells[axis];
        const auto upper_rank = local.find_neighbour_rank(axis, Side::high);
        RC_ASSERT(upper_rank.has_value() == (grid.periodic[axis] || end < grid.cells[axis]));
        if (!upper_rank) continue;
        const Decomposition neighbour(grid, layout, *upper_rank);
        RC_ASSERT(neighbour.part().start[axis] == end % grid.cells[axis]);
        RC_ASSERT(neighbour.find_neighbour_rank(axis, Side::low).value_or(-1) == rank);
      }
    }
    RC_ASSERT(std::ranges::count(owner_counts, 1) == volume(grid.cells));
  }));
}

TEST(Decomposition, MinimisesHalosAndHonoursRequestedCounts) {
  const Splitting grid{{4000, 1, 1000}, {true, true, false}, 6};
  EXPECT_EQ(choose_rank_counts(grid, {}, 64), (Index3{16, 1, 4}));
  EXPECT_EQ(choose_rank_counts(grid, {}, 7), (Index3{7, 1, 1}));
  EXPECT_EQ(choose_rank_counts(grid, {0, 0, 8}, 64), (Index3{8, 1, 8}));
}

TEST(Decomposition, RejectsAnInvalidLayoutAndSuggestsAValidOne) {
  const Splitting grid{{24, 1, 12}, {true, true, false}, 6};
  EXPECT_THAT(capture_input_error([&] { choose_rank_counts(grid, {1, 1, 4}, 4); }),
              HasSubstr("got [1, 1, 4]; [2, 1, 2] works on 4"));
  EXPECT_THAT(capture_input_error([&] { choose_rank_counts(grid, {2, 1, 2}, 3); }),
              HasSubstr("[3, 1, 1] works on 3"));
  EXPECT_THAT(capture_input_error([&] { choose_rank_counts(grid, {}, 7); }),
              HasSubstr("[3, 1, 2] works on 6"));
}

/// With `is_masked`, each rank sees only its own GPU.
std::vector<std::string> describe_cluster(int node_count, int ranks_per_node, int gpu_count,
                                          bool is_masked = false) {
  std::vector<RankPlacement> placements;
  for (int node = 0; node < node_count; ++node)
    for (int rank = 0; rank < ranks_per_node; ++rank) {
      const int gpu = exec::select_gpu_index(rank, is_masked ? 1 : gpu_count);
      placements.push_back(
          {fmt::format("n{}", node), fmt::format("{}-{}", node, is_masked ? rank : gpu), gpu});
    }
  return describe_placements(placements);
}

TEST(ExecutionResources, GpusAreAssignedRoundRobin) {
  EXPECT_THAT(describe_cluster(2, 2, 4),
              ElementsAre("n0: rank 0 on GPU 0, 1 on GPU 1", "n1: rank 2 on GPU 0, 3 on GPU 1"));
  EXPECT_THAT(describe_cluster(1, 3, 2), ElementsAre("n0: rank 0 on GPU 0, 1 on GPU 1, 2 on GPU 0",
                                                     HasSubstr("up to 2 ranks share a GPU")));
  EXPECT_THAT(describe_cluster(1, 2, 2, true), ElementsAre("n0: rank 0 on GPU 0, 1 on GPU 0"));
  EXPECT_EQ(describe_cluster(256, 4, 4).size(), 256);
}

TEST(ExecutionResources, SharedCoresAreDividedAmongRanks) {
  const std::set<int> first{0, 1, 2, 3};
  const std::set<int> second{4, 5, 6, 7};
  EXPECT_EQ(compute_thread_share({first}, 0), 4);
  EXPECT_EQ(compute_thread_share({first, second}, 1), 4);
  EXPECT_EQ(compute_thread_share({first, first, second}, 0), 2);
  EXPECT_EQ(compute_thread_share(std::vector(6, first), 5), 1);
}

} // namespace
} // namespace barocline::test
