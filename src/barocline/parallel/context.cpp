#include <barocline/parallel/context.hpp>

#include <barocline/parallel/transport.hpp>

namespace barocline::parallel {

Traffic count_traffic(const Context& context) {
  Traffic traffic = context.ranks.get_traffic();
  if (context.transport)
    for (const Route& route : context.transport->routes) traffic += route.traffic;
  return traffic;
}

std::string get_transport_name(const Context& context) {
  if (!context.ranks.is_mpi()) return "none";
  if (!context.transport) return context.device.is_gpu() ? "staged" : "direct";
  std::string name;
  for (const Route& route : context.transport->routes)
    name.append(name.empty() ? "" : "+").append(route.path->get_name());
  return name;
}

} // namespace barocline::parallel
