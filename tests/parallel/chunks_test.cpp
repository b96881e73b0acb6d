// Transfers above MPI's 2 GiB limit. tests/python/test_ranks.py runs `*Ranks.*` under mpirun.

#include "support/support.hpp"
#include <barocline/io/netcdf/block_chunks.hpp>
#include <barocline/io/netcdf/shared_file.hpp>

#include <numeric>
#include <random>

#ifdef BAROCLINE_HAS_MPI
#include <barocline/parallel/backends/mpi.hpp>
#endif

namespace barocline::test {
namespace {

/// The position in a 9 x 9 x 9 array of each value of `block`, in the order of its dense array.
std::vector<std::size_t> list_positions(const io::NetcdfFile::Block& block) {
  std::vector<std::size_t> positions;
  for (std::size_t k = 0; k < block.count[0]; ++k)
    for (std::size_t j = 0; j < block.count[1]; ++j)
      for (std::size_t i = 0; i < block.count[2]; ++i)
        positions.push_back(((block.start[0] + k) * 9 + block.start[1] + j) * 9 + block.start[2] +
                            i);
  return positions;
}

TEST(BlockChunks, CoverTheBlockInMemoryOrder) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const io::NetcdfFile::Block block{{random() % 3, random() % 3, random() % 3},
                                      {random() % 7, random() % 7, random() % 7}};
    const std::size_t max_values = 1 + random() % 50;
    std::vector<std::size_t> positions;
    for (const io::BlockChunk& chunk : io::split_block(block, max_values)) {
      const std::vector<std::size_t> chunk_positions = list_positions(chunk.block);
      EXPECT_LE(chunk_positions.size(), max_values);
      EXPECT_EQ(chunk.offset, positions.size());
      positions.insert(positions.end(), chunk_positions.begin(), chunk_positions.end());
    }
    EXPECT_EQ(positions, list_positions(block));
  }
}

#ifdef BAROCLINE_HAS_MPI
/// Sends two messages with one tag to the next rank, and checks those of the previous rank.
void check_ring_exchange(parallel::Communicator& ranks, std::size_t value_count) {
  const int next = (ranks.get_rank() + 1) % ranks.size();
  const int previous = (ranks.get_rank() + ranks.size() - 1) % ranks.size();
  std::vector<std::uint64_t> sent(value_count + 1), received(value_count + 1);
  std::ranges::iota(sent, 1000 * ranks.get_rank());
  const auto list_messages = [&](int peer, std::vector<std::uint64_t>& values) {
    return std::vector<parallel::Message>{{peer, 0, values.data(), 8 * value_count},
                                          {peer, 0, &values.back(), 8}};
  };
  ranks.finish_exchange(
      ranks.start_exchange(list_messages(next, sent), list_messages(previous, received)));
  std::ranges::iota(sent, 1000 * previous);
  EXPECT_TRUE(received == sent) << value_count;
}

TEST(ChunkedRanks, TransferAnyLength) {
  if (!get_world_communicator().is_mpi()) GTEST_SKIP() << "requires mpirun";
  const auto ranks = parallel::from_mpi(MPI_COMM_WORLD, 24);
  const auto make_text = [](std::size_t length, int rank) {
    std::string text(length * rank, ' ');
    std::ranges::iota(text, static_cast<char>(rank));
    return text;
  };
  for (const std::size_t length : {0, 1, 3, 4, 6, 24, 100}) {
    check_ring_exchange(*ranks, length);
    const int last = ranks->size() - 1;
    EXPECT_EQ(ranks->broadcast(make_text(length, ranks->get_rank()), last),
              make_text(length, last));
    const std::vector<std::string> texts = ranks->gather(make_text(length, ranks->get_rank()));
    for (int rank = 0; rank <= last; ++rank) EXPECT_EQ(texts.at(rank), make_text(length, rank));
    std::vector<double> values(length), expected(length);
    std::ranges::iota(values, ranks->get_rank());
    std::ranges::iota(expected, last);
    ranks->all_reduce(values, parallel::ReduceOp::max);
    EXPECT_EQ(values, expected);
  }
}

// These two need 4.3 GB on a rank, so they run only on request.
TEST(ChunkedRanks, DISABLED_TransferMoreThan2GiB) {
  check_ring_exchange(get_world_communicator(), (std::size_t{1} << 28) + 12345);
}

TEST(ChunkedRanks, DISABLED_WriteMoreThan2GiB) {
  parallel::Communicator& ranks = get_world_communicator();
  constexpr std::size_t row_length = (std::size_t{1} << 27) + 123;
  const TemporaryDirectory directory;
  const std::filesystem::path path = ranks.broadcast(directory / "large.nc", 0);
  ranks.run_on_root([&] {
    io::NetcdfFile file(path, io::NetcdfFile::Mode::create);
    file.add_variable("values", io::Precision::float64,
                      {file.add_dimension("y", 2), file.add_dimension("x", row_length)});
    file.end_definitions();
  });
  const io::NetcdfFile::Block block{{0, 0}, {ranks.is_root() ? 2U : 0U, row_length}};
  std::vector<double> values(block.count[0] * row_length), stored(values.size());
  std::ranges::iota(values, 0);
  const auto shared_file = io::open_shared_file(path, ranks);
  shared_file->write("values", block, values.data());
  shared_file->flush_to_disk();
  const io::NetcdfFile file(path, io::NetcdfFile::Mode::read);
  file.read(file.get_variable_id("values"), block, stored.data());
  EXPECT_TRUE(stored == values);
}
#endif

} // namespace
} // namespace barocline::test
