#include <barocline/parallel/transport.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/exec/buffer.hpp>
#include <barocline/exec/timers.hpp>

#include <algorithm>
#include <expected>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <ranges>

namespace barocline::parallel {
namespace {

/// A path, or the reason why it is unavailable. All ranks get the same alternative.
using PathResult = std::expected<std::unique_ptr<MessagePath>, std::string>;

PathResult open_path(std::string_view name, Communicator& ranks, exec::Device& device,
                     std::span<const int> node_by_rank, bool shares_gpu = false) try {
  if (name == "staged") return make_staged_path(ranks, device);
  if (name == "nccl") return make_nccl_path(ranks, device);
  if (name == "direct") {
    ranks.together([&] {
      if (device.is_gpu() && ranks.supports_device_pointers() == false)
        throw std::runtime_error("this MPI library does not support device pointers");
    });
    return make_direct_path(ranks, device);
  }
  std::unique_ptr<exec::PeerAccess> access;
  ranks.together([&] { access = exec::open_peer_access(); });
  return make_ipc_path(ranks, device, node_by_rank, std::move(access), shares_gpu);
} catch (const std::runtime_error& error) {
  return std::unexpected(error.what());
}

std::string_view describe_path(const MessagePath& path) {
  const std::string_view name = path.get_name();
  if (name == "ipc") return "ipc: copied between GPU memories";
  if (name == "nccl") return "nccl: sent by NCCL";
  return name == "direct" ? "direct: MPI receives device pointers"
                          : "staged through pinned host memory";
}

/// The ranks to which this one sends, and from which it receives, in a cyclic shift. The shift
/// crosses between nodes if there are several.
std::pair<int, int> find_probe_peers(int rank, std::span<const int> node_by_rank) {
  const auto count = static_cast<int>(node_by_rank.size());
  auto order = std::views::iota(0, count) | std::ranges::to<std::vector>();
  std::ranges::stable_sort(order, {}, [&](int other) { return node_by_rank[other]; });
  const auto first_node_size = static_cast<int>(std::ranges::count(node_by_rank, node_by_rank[0]));
  const int shift = first_node_size < count ? first_node_size : 1;
  const auto index = std::ranges::find(order, rank) - order.begin();
  return {order[(index + shift) % count], order[(index + count - shift) % count]};
}

/// The bytes per second that the slowest rank sends, in messages of a typical halo's size.
double measure_bandwidth(MessagePath& path, Communicator& ranks, exec::Device& device,
                         std::span<const int> node_by_rank) {
  constexpr std::size_t message_bytes = std::size_t{4} << 20;
  const exec::Buffer<std::byte> buffer(device, 2 * message_bytes);
  const auto [receiver, sender] = find_probe_peers(ranks.get_rank(), node_by_rank);
  const Channel::Exchange exchange{{{receiver, 0, buffer.data(), message_bytes}},
                                   {{sender, 0, buffer.data() + message_bytes, message_bytes}},
                                   &device.get_default_stream()};
  const std::unique_ptr<Channel> channel = path.open_channel(2 * message_bytes);
  double min_seconds = INFINITY;
  for (int trial = 0; trial < 4; ++trial) { // the first one also makes the connections
    const exec::Stopwatch stopwatch;
    channel->start_exchange(exchange);
    channel->finish_exchange(exchange);
    exchange.stream->synchronise();
    min_seconds = std::min(min_seconds,
                           ranks.all_reduce_value(stopwatch.get_elapsed_seconds(), ReduceOp::max));
  }
  return message_bytes / min_seconds;
}

Route select_fastest_route(Communicator& ranks, exec::Device& device,
                           std::span<const int> node_by_rank) {
  // An MPI that cannot be queried would crash on a device pointer if it is not CUDA-aware.
  const bool is_cuda_aware = ranks.all_reduce_value<std::uint64_t>(
                                 ranks.supports_device_pointers() == true, ReduceOp::min) == 1;
  Route route;
  double max_bandwidth = 0;
  std::vector<std::string> results;
  for (const std::string_view name : {"nccl", "direct", "staged"}) {
    if (name == "direct" && !is_cuda_aware) continue;
    PathResult path = open_path(name, ranks, device, node_by_rank);
    if (!path) {
      results.push_back(fmt::format("{} unavailable: {}", name, path.error()));
      continue;
    }
    const double bandwidth = measure_bandwidth(**path, ranks, device, node_by_rank);
    results.push_back(fmt::format("{} {:.3g} GB/s", name, bandwidth / 1e9));
    if (bandwidth <= max_bandwidth) continue;
    max_bandwidth = bandwidth;
    route.path = std::move(*path);
  }
  route.description = fmt::format("{} ({})", describe_path(*route.path), fmt::join(results, "; "));
  return route;
}

} // namespace

std::vector<int> find_nodes(Communicator& ranks) {
  std::vector<std::uint64_t> nodes(ranks.size());
  nodes[ranks.get_rank()] =
      ranks.split_by_node()->all_reduce_value<std::uint64_t>(ranks.get_rank(), ReduceOp::min);
  ranks.all_reduce(nodes, ReduceOp::sum);
  return {nodes.begin(), nodes.end()};
}

std::unique_ptr<Transport> select_transport(Communicator& ranks, exec::Device& device,
                                            std::string_view request,
                                            std::span<const int> node_by_rank, bool shares_gpu) {
  auto transport = std::make_unique<Transport>(ranks.duplicate());
  transport->route_by_peer.resize(ranks.size());
  const bool is_automatic = request == "auto";
  const bool has_one_node = std::ranges::count(node_by_rank, node_by_rank[0]) == ranks.size();
  PathResult path = request == "ipc" && !has_one_node
                        ? std::unexpected("CUDA IPC connects only the ranks of one node")
                        : open_path(is_automatic ? "ipc" : request, *transport->ranks, device,
                                    node_by_rank, shares_gpu);
  std::vector<Route>& routes = transport->routes;
  if (!path) {
    if (!is_automatic)
      throw InputError(
          fmt::format("expected auto or staged, since {}, got {}", path.error(), request));
    routes.push_back(select_fastest_route(*transport->ranks, device, node_by_rank));
    routes[0].description += "; ipc unavailable: " + path.error();
    return transport;
  }
  const std::string description(describe_path(**path));
  routes.push_back({std::move(*path), description});
  if (!is_automatic || has_one_node) return transport;

  routes.push_back(select_fastest_route(*transport->ranks, device, node_by_rank));
  routes[0].description.insert(0, "within a node, ");
  routes[1].description.insert(0, "between nodes, ");
  for (int peer = 0; peer < ranks.size(); ++peer)
    transport->route_by_peer[peer] = node_by_rank[peer] == node_by_rank[ranks.get_rank()] ? 0 : 1;
  return transport;
}

} // namespace barocline::parallel
