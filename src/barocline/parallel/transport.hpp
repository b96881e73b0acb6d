#pragma once
// The choice of a message path for each pair of GPU ranks.

#include <barocline/parallel/paths/message_path.hpp>

namespace barocline::parallel {

struct Route {
  std::unique_ptr<MessagePath> path;
  std::string description; ///< for the user: which messages take the path, and why
  Traffic traffic;         ///< sent by this rank
};

struct Transport {
  /// A duplicate of the run's communicator, for the paths' own use.
  std::unique_ptr<Communicator> ranks;
  std::vector<Route> routes;
  /// For each peer of this rank, an index into `routes`.
  std::vector<int> route_by_peer;
};

/// For each rank, the lowest rank of its shared-memory node. Collective.
std::vector<int> find_nodes(Communicator& ranks);

/// `request` is the value of `parallel.transport`. With "auto", ranks with equal entries in
/// `node_by_rank` use CUDA IPC if they can, and the other messages take whichever path is fastest
/// in a timed exchange. Collective; throws InputError if a requested path is unavailable.
std::unique_ptr<Transport> select_transport(Communicator& ranks, exec::Device& device,
                                            std::string_view request,
                                            std::span<const int> node_by_rank,
                                            bool shares_gpu = false);

} // namespace barocline::parallel
