#include <barocline/models/les/process_list.hpp>

#include <barocline/models/les/config.hpp>
#include <barocline/physics/forcing/flow_control/flow_control.hpp>
#include <barocline/physics/forcing/perturbations/perturbations.hpp>
#include <barocline/physics/surface_layer/surface_layer.hpp>
#include <barocline/physics/turbulence/closure.hpp>

namespace barocline::les {

std::vector<ProcessType> make_process_list(std::vector<ProcessType> additional_processes) {
  std::vector<ProcessType> processes = std::move(additional_processes);
  // Sources and thermodynamics belong first: the surface layer and the closure use their results.
  processes.push_back(make_surface_layer_type());
  processes.push_back(make_closure_type());
  processes.push_back(make_perturbations_type());
  processes.push_back(make_flow_control_type());
  return processes;
}

io::Schema make_schema(const std::vector<ProcessType>& processes) {
  io::Schema schema = make_parameters().make_schema();
  for (const ProcessType& process : processes)
    schema.insert(schema.end(), process.keys.begin(), process.keys.end());
  return schema;
}

} // namespace barocline::les
