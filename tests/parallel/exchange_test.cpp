// These tests pass on any number of ranks. tests/python/test_ranks.py runs them under mpirun.

#include "../exec/download.hpp"
#include "support/support.hpp"
#include "support/transports.hpp"
#include <barocline/parallel/exchange_backend.hpp>

#include <array>
#include <random>

namespace barocline::test {
namespace {

TEST_ON_BOTH_BACK_ENDS(MessagesBetweenRanks);

/// One exchange of a pattern in which any rank may send any other, or itself, up to three messages.
class RandomExchange {
public:
  static constexpr std::size_t capacity = 30'000; ///< values that a rank sends, or receives

  /// `random` is in the same state on all ranks.
  RandomExchange(const parallel::Context& context, std::mt19937& random)
      : device_(context.device), sent_(device_, capacity),
        received_(device_, capacity, exec::InitialContents::zero) {
    const int rank = context.ranks.get_rank(), rank_count = context.ranks.size();
    std::vector<std::uint32_t> values;
    for (int sender = 0; sender < rank_count; ++sender)
      for (int receiver = 0; receiver < rank_count; ++receiver)
        for (int n = 0; n < 3; ++n) {
          const std::size_t count = random() % 3 == 0 ? 0 : random() % (capacity / 3 / rank_count);
          const auto tag = static_cast<int>(random() % 2);
          std::vector<std::uint32_t> content(count);
          std::ranges::generate(content, std::ref(random));
          if (sender == rank) {
            sends.push_back({receiver, tag, sent_.data() + values.size(), 4 * count});
            values.append_range(content);
          }
          if (receiver == rank) {
            receives.push_back({sender, tag, received_.data() + expected_.size(), 4 * count});
            expected_.append_range(content);
          }
        }
    // Tags, and not the order of the lists, distinguish the messages between two ranks.
    std::ranges::stable_sort(receives, std::greater{}, &parallel::Message::tag);
    exec::upload(device_, sent_.data(), values);
    sent_bytes = 4 * values.size();
  }

  /// Overwrites the send buffer at once, which a finished exchange permits.
  void expect_received_values() {
    device_.fill(sent_.data(), 0xff, 4 * capacity);
    expected_.resize(capacity);
    EXPECT_TRUE(download_buffer(device_, received_, capacity) == expected_);
  }

  std::vector<parallel::Message> sends, receives;
  std::size_t sent_bytes = 0;

private:
  exec::Device& device_;
  exec::Buffer<std::uint32_t> sent_, received_;
  std::vector<std::uint32_t> expected_;
};

parallel::Context make_line_context(exec::Device& device,
                                    std::shared_ptr<parallel::Transport> transport) {
  parallel::Communicator& ranks = get_world_communicator();
  return {ranks,
          device,
          {{{ranks.size(), 1, 1}, {}}, {ranks.size(), 1, 1}, ranks.get_rank()},
          std::move(transport)};
}

TEST_P(MessagesBetweenRanks, ArriveIntactAndAreCountedOnEveryPath) {
  if (!get_world_communicator().is_mpi()) GTEST_SKIP() << "requires mpirun";
  for (const auto& transport : make_test_transports(get_world_communicator(), get_device())) {
    const parallel::Context context = make_line_context(get_device(), transport);
    SCOPED_TRACE(get_transport_name(context));
    std::mt19937 random(1);
    constexpr std::size_t capacity_bytes = RandomExchange::capacity * 2 * 4;
    std::array backends{parallel::ExchangeBackend(context, capacity_bytes),
                        parallel::ExchangeBackend(context, capacity_bytes)};
    std::uint64_t expected_bytes = count_traffic(context).bytes;
    for (int trial = 0; trial < 8; ++trial) {
      std::array exchanges{RandomExchange(context, random), RandomExchange(context, random)};
      for (const int n : {0, 1})
        backends.at(n).start_exchange(exchanges.at(n).sends, exchanges.at(n).receives);
      for (const int n : {trial % 2, 1 - trial % 2}) {
        backends.at(n).finish_exchange();
        exchanges.at(n).expect_received_values();
        expected_bytes += exchanges.at(n).sent_bytes;
      }
    }
    EXPECT_EQ(count_traffic(context).bytes, expected_bytes);
  }
}

// Rank 0 only sends, so nothing but the path's own flow control keeps it from running ahead.
TEST_P(MessagesBetweenRanks, DoNotOverwriteEarlierOnesThatFillTheCapacity) {
  parallel::Communicator& ranks = get_world_communicator();
  if (ranks.size() < 2) GTEST_SKIP() << "requires two ranks";
  constexpr std::size_t bytes = 20'000;
  constexpr int message_count = 40;
  for (const auto& transport : make_test_transports(ranks, get_device())) {
    const parallel::Context context = make_line_context(get_device(), transport);
    SCOPED_TRACE(get_transport_name(context));
    const exec::Buffer<unsigned char> buffer(get_device(), bytes * message_count);
    parallel::ExchangeBackend backend(context, bytes);
    std::vector<unsigned char> expected;
    for (int n = 0; n < message_count && ranks.get_rank() < 2; ++n) {
      const std::size_t size = n % 5 < 2 ? bytes : bytes / 2;
      if (ranks.is_root()) {
        get_device().fill(buffer.data(), n, size);
        backend.start_exchange({{{1, 0, buffer.data(), size}}}, {});
      } else {
        backend.start_exchange({}, {{{0, 0, buffer.data() + expected.size(), size}}});
        expected.insert(expected.end(), size, n);
      }
      backend.finish_exchange();
    }
    EXPECT_TRUE(download_buffer(get_device(), buffer, expected.size()) == expected);
    EXPECT_THROW(backend.start_exchange({{{0, 0, buffer.data(), bytes + 1}}}, {}),
                 std::logic_error);
  }
}

TEST_P(MessagesBetweenRanks, RejectIpcBetweenNodesAndFallBackFromIt) {
  parallel::Communicator& ranks = get_world_communicator();
  if (ranks.size() < 2) GTEST_SKIP() << "requires two ranks";
  std::vector<int> nodes = parallel::find_nodes(ranks);
  EXPECT_THAT(nodes, testing::Each(0));
  nodes.back() = ranks.size() - 1;
  EXPECT_THAT(capture_input_error([&] { select_transport(ranks, get_device(), "ipc", nodes); }),
              testing::HasSubstr("only the ranks of one node"));
  const auto transport = select_transport(ranks, get_device(), "auto", nodes);
  const int other_node_rank = ranks.get_rank() == nodes.back() ? 0 : nodes.back();
  const parallel::Route& route = transport->routes[transport->route_by_peer[other_node_rank]];
  EXPECT_NE(route.path->get_name(), "ipc");
  EXPECT_THAT(route.description, testing::ContainsRegex("staged [0-9.]+ GB/s"));
}

} // namespace
} // namespace barocline::test
