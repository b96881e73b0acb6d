#pragma once
// Evaluates a reaction model for independent cells on the host, for box models and calibration.

#include <barocline/models/ocean/biogeochemistry/flux_sink.hpp>

#include <functional>

namespace barocline::ocean {

/// One value for each cell, or one value for all cells.
using NamedArrays = std::map<std::string, std::vector<double>>;

struct CellResults {
  /// By tracer, per second and unlimited. They include the surface and bottom fluxes, divided by
  /// the thickness, but no sinking.
  NamedArrays tendencies;
  NamedArrays sinking_speeds; ///< by sinking tracer, in m/s
  NamedArrays diagnostics;    ///< and the new values of the auxiliary fields
};

using FluxFunction = std::function<void(const std::vector<double>& tracers,
                                        const Environment<double>&, FluxSink<double>&)>;

/// `environment` must contain the fields of `spec.forcing` and `spec.inputs` that have no default.
/// It may contain the auxiliary fields, the other members of `Environment`, and the flags `surface`
/// and `bottom`. `light` is the irradiance in the cell. Throws InputError.
CellResults evaluate_flux_function(const EcosystemSpec& spec, const FluxFunction& compute_fluxes,
                                   const NamedArrays& tracers, const NamedArrays& environment);

template <class Model>
CellResults evaluate_cells(const EcosystemSpec& spec, const Model& model,
                           const NamedArrays& tracers, const NamedArrays& environment) {
  return evaluate_flux_function(
      spec,
      [&model](const std::vector<double>& values, const Environment<double>& cell,
               FluxSink<double>& sink) { model.compute_fluxes(values, cell, sink); },
      tracers, environment);
}

} // namespace barocline::ocean
