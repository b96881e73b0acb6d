#pragma once

#include <barocline/parallel/transport.hpp>

namespace barocline::test {

/// A transport for each message path that works here, and one that mixes CUDA IPC within pairs of
/// ranks with another path between them. Without MPI the only entry is null. On a CPU, POSIX shared
/// memory stands in for CUDA IPC. Collective.
std::vector<std::shared_ptr<parallel::Transport>>
make_test_transports(parallel::Communicator& ranks, exec::Device& device);

} // namespace barocline::test
