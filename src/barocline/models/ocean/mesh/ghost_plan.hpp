#pragma once

#include <barocline/models/ocean/mesh/wet_cell_layout.hpp>
#include <barocline/parallel/list_exchange.hpp>

namespace barocline::ocean {

/// The local column indices of an exchange, by peer rank, in the order of its messages. Copies
/// within a rank are listed under that rank.
struct GhostPlan {
  parallel::ListsByRank<int> sources;      ///< owned columns
  parallel::ListsByRank<int> destinations; ///< ghost columns
};

/// Requests the ghost columns that have `role` from their owners. Collective.
inline GhostPlan plan_ghost_exchange(const WetCellLayout& layout, parallel::Communicator& ranks,
                                     GhostRole role) {
  GhostPlan plan;
  parallel::ListsByRank<Index3> requests;
  for (const GhostColumn& ghost : layout.ghosts) {
    if (!ghost.has_role(role)) continue;
    requests[ghost.owner].push_back(ghost.original);
    plan.destinations[ghost.owner].push_back(layout.find_column(ghost.i, ghost.j)->column_index);
  }
  for (const auto& [rank, originals] : parallel::exchange_lists(ranks, std::move(requests)))
    for (const Index3 original : originals)
      plan.sources[rank].push_back(layout.find_column(original.x, original.y)->column_index);
  return plan;
}

} // namespace barocline::ocean
