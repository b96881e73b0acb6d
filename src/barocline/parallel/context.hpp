#pragma once

#include <barocline/exec/device.hpp>
#include <barocline/parallel/communicator.hpp>
#include <barocline/parallel/decomposition.hpp>

namespace barocline::parallel {

struct Transport;

/// The communicator, device and subdomain of one rank.
struct Context {
  Communicator& ranks;
  exec::Device& device;
  Decomposition grid;
  /// The paths between GPUs. If it is null, messages go through `ranks`, staged on a GPU.
  std::shared_ptr<Transport> transport;
};

/// All point-to-point messages that this rank has sent, through `ranks` and through `transport`.
Traffic count_traffic(const Context& context);

/// "none" without MPI, and otherwise the names of the message paths, such as "ipc+nccl".
std::string get_transport_name(const Context& context);

} // namespace barocline::parallel
