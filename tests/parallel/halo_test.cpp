// These tests pass on any number of ranks. tests/python/test_ranks.py runs them under mpirun.

#include "../exec/download.hpp"
#include "support/support.hpp"
#include "support/transports.hpp"
#include <barocline/parallel/halo.hpp>

#include <random>

#ifdef BAROCLINE_HAS_MPI
#include <barocline/parallel/backends/mpi.hpp>
#endif

namespace barocline::test {
namespace {

using namespace parallel;

TEST_ON_BOTH_BACK_ENDS(OnRanks);

/// The expected value of local cell `local_cell`, which may be in the halo; -1 if no exchange
/// writes it.
double get_expected_value(const Splitting& grid, const Box& part, Index3 local_cell,
                          Corners corners) {
  int axes_outside = 0;
  Index3 cell = part.start + local_cell;
  for (const Axis axis : exec::all_axes) {
    axes_outside += local_cell[axis] < 0 || local_cell[axis] >= part.cells[axis] ? 1 : 0;
    if (grid.periodic[axis]) cell[axis] = (cell[axis] + grid.cells[axis]) % grid.cells[axis];
    if (cell[axis] < 0 || cell[axis] >= grid.cells[axis]) return -1;
  }
  return axes_outside > 1 && corners == Corners::no
             ? -1
             : static_cast<double>(get_linear_index(grid.cells, cell));
}

/// Fields whose local cells contain their global index, plus a fraction that identifies the field.
class IndexFields {
public:
  IndexFields(const Context& context, Splitting grid, Index3 halo, int field_count)
      : context_(context), grid_(std::move(grid)),
        layout_(exec::Layout::padded(context.grid.part().cells, halo, sizeof(double))) {
    for (int field = 0; field < field_count; ++field)
      origins_.push_back(
          buffers_.emplace_back(context.device, make_values({}, field, Corners::no)).data() +
          layout_.origin);
  }

  const exec::Layout& get_layout() const { return layout_; }
  const std::vector<double*>& get_origins() const { return origins_; }

  void expect_filled_halos(Corners corners) const {
    for (int field = 0; field < std::ssize(buffers_); ++field)
      EXPECT_EQ(
          compute_max_difference(download_buffer(context_.device, buffers_[field], layout_.size()),
                                 make_values(layout_.halo, field, corners)),
          0)
          << "field " << field;
  }

private:
  Values make_values(Index3 filled_halo, int field, Corners corners) const {
    const Box filled{-filled_halo, layout_.cells + filled_halo * 2};
    Values values(layout_.size(), -1);
    for (std::int64_t n = 0; n < volume(filled.cells); ++n)
      if (const double value =
              get_expected_value(grid_, context_.grid.part(), filled.get_cell(n), corners);
          value >= 0)
        values[layout_.origin + layout_.offset(filled.get_cell(n))] = value + field / 32.0;
    return values;
  }

  const Context& context_;
  Splitting grid_;
  exec::Layout layout_;
  std::vector<exec::Buffer<double>> buffers_;
  std::vector<double*> origins_;
};

TEST_P(OnRanks, HalosOfAnyWidthAreFilledFromTheNeighbours) {
  Communicator& ranks = get_world_communicator();
  std::mt19937 random(1); // identical on all ranks
  const auto draw_integer = [&](int low, int high) {
    return low + static_cast<int>(random() % (high - low + 1));
  };
  const auto transports = make_test_transports(ranks, get_device());
  for (int trial = 0; trial < 40; ++trial) {
    SCOPED_TRACE(trial);
    const int min_extent = 3 * ranks.size();
    // Covers rows that are copied in several segments.
    const Index3 cells = trial % 8 == 5
                             ? Index3{draw_integer(257, 700), min_extent + 1, min_extent}
                             : Index3{draw_integer(min_extent, 25), draw_integer(min_extent, 25),
                                      draw_integer(min_extent, 25)};
    const Splitting grid{
        cells, {draw_integer(0, 1) == 1, draw_integer(0, 1) == 1, draw_integer(0, 1) == 1}, 3};
    Index3 requested;
    requested[exec::all_axes.at(trial % 3)] = trial % 2 == 0 ? ranks.size() : 0;
    const Context context{
        ranks,
        get_device(),
        {grid, choose_rank_counts(grid, requested, ranks.size()), ranks.get_rank()},
        transports[trial / 2 % transports.size()]};
    const Index3 halo{draw_integer(0, 3), draw_integer(0, 3), draw_integer(0, 3)};
    const int count = draw_integer(1, 20);
    const Corners corners = draw_integer(0, 1) == 1 ? Corners::yes : Corners::no;
    const IndexFields fields(context, grid, halo, count);
    HaloExchange<double>(context, fields.get_layout(), count).fill(fields.get_origins(), corners);
    fields.expect_filled_halos(corners);
  }
}

TEST_P(OnRanks, TwoHaloExchangesOverlap) {
  Communicator& ranks = get_world_communicator();
  exec::Device& device = get_device();
  // The messages exceed MPI's eager limit, and both exchanges have the same peers and tags.
  const Splitting grid{{90, 4 * ranks.size(), 50}, {true, true, false}, 3};
  for (const auto& transport : make_test_transports(ranks, device)) {
    const Context context{
        ranks, device, {grid, {1, ranks.size(), 1}, ranks.get_rank(), true}, transport};
    for (const bool is_finished_in_order : {false, true}) {
      const IndexFields wide(context, grid, {0, 3, 0}, 2), narrow(context, grid, {0, 1, 0}, 3);
      const auto stream = device.make_stream();
      HaloExchange<double> first(context, wide.get_layout(), 2),
          second(context, narrow.get_layout(), 3, *stream);
      first.start_exchange(Axis::y, 3, wide.get_origins());
      second.start_exchange(Axis::y, 1, narrow.get_origins());
      EXPECT_THROW(first.start_exchange(Axis::y, 3, wide.get_origins()), std::logic_error);
      (is_finished_in_order ? first : second).finish_exchange();
      (is_finished_in_order ? second : first).finish_exchange();
      EXPECT_THROW(first.finish_exchange(), std::logic_error);
      stream->synchronise();
      wide.expect_filled_halos(Corners::no);
      narrow.expect_filled_halos(Corners::no);
    }
  }
}

TEST(AllRanks, FinishAnExchangeWhileAnotherIsPending) {
  Communicator& ranks = get_world_communicator();
  if (!ranks.is_mpi()) GTEST_SKIP() << "requires mpirun";
  const int next = (ranks.get_rank() + 1) % ranks.size();
  const int previous = (ranks.get_rank() + ranks.size() - 1) % ranks.size();
  std::array sent{ranks.get_rank(), ranks.get_rank() + 100}, received{-1, -1};
  const auto make_message = [](int peer, int tag, std::array<int, 2>& values) {
    return std::array{Message{peer, tag, &values.at(tag), sizeof(int)}};
  };
  // The send that matches this receive is posted only after the second exchange has finished.
  const ExchangeRequest pending = ranks.start_exchange({}, make_message(previous, 0, received));
  const ExchangeRequest second =
      ranks.start_exchange(make_message(next, 1, sent), make_message(previous, 1, received));
  ranks.finish_exchange(second);
  EXPECT_EQ(received[1], previous + 100);
  const ExchangeRequest third = ranks.start_exchange(make_message(next, 0, sent), {});
  EXPECT_THROW(ranks.finish_exchange(second), std::logic_error);
  ranks.finish_exchange(pending);
  ranks.finish_exchange(third);
  EXPECT_EQ(received[0], previous);
}

TEST(AllRanks, ThrowTheErrorOfTheLowestFailedRank) {
  Communicator& ranks = get_world_communicator();
  const auto fail_in_upper_half = [&] {
    if (ranks.get_rank() >= ranks.size() / 2)
      throw InputError("rank " + std::to_string(ranks.get_rank()));
  };
  EXPECT_EQ(capture_input_error([&] { ranks.together(fail_in_upper_half); }),
            "rank " + std::to_string(ranks.size() / 2));
}

#ifdef BAROCLINE_HAS_MPI
TEST(AllRanks, CanBeSplitBetweenTwoRuns) {
  if (!get_world_communicator().is_mpi()) GTEST_SKIP() << "requires mpirun";
  const int half = get_world_communicator().get_rank() % 2;
  MPI_Comm subgroup = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, half, 0, &subgroup);
  const auto ranks = from_mpi(subgroup);
  MPI_Comm_free(&subgroup);

  const Overrides bubble{"initial.theta=sin(x / 2000)",
                         half == 0 ? "time.steps=7" : "time.steps=30"};
  const TemporaryDirectory directory;
  const ExecutionResources resources = choose_resources(*ranks, DeviceRequest::cpu, 1);
  run_to_directory(directory / "run", resources, "", bubble); // only rank 0's directory is used
  if (!ranks->is_root()) return;
  const Values written = read_variable(directory / "run/fields.nc", "wwnd");
  EXPECT_EQ(compute_max_difference(
                {written.begin() + 400, written.end()},
                TestSimulation(*resources.device, "", bubble).run_to_end().get_field("wwnd")),
            0);
}
#endif

/// Aborts the job, so it runs only when selected explicitly.
TEST(AllRanks, DISABLED_AreAbortedWhenSomeFailAlone) {
  Communicator& ranks = get_world_communicator();
  if (ranks.get_rank() > 0) ranks.handle_failure(std::runtime_error("lost a GPU"));
  else ranks.all_reduce_value(0.0, ReduceOp::sum);
  FAIL() << "the job was not aborted";
}

} // namespace
} // namespace barocline::test
