#pragma once

#include <barocline/models/ocean/biogeochemistry/reactions.hpp>
#include <barocline/models/ocean/diagnostics/diagnostic_kernels.hpp>
#include <barocline/models/ocean/diagnostics/wet_cell_means.hpp>

namespace barocline::ocean {

/// Declares the fields of `OutputFields`. A field of the forcing is omitted if its name is in use.
void declare_output_fields(const ModelSetup& setup, diagnostics::DiagnosticRegistry& registry);

/// Computes the output fields that are not part of the state: the ecosystem's diagnostics, the
/// velocities and the other forcing.
template <class Real> class OutputFields {
public:
  /// `reactions` may be null. `load_flow` loads the circulation at the model's time, and returns
  /// that time in s. The references must outlive this object.
  OutputFields(const ModelSetup& setup, const DeviceMesh& device_mesh,
               Circulation<Real>& circulation, Reactions<Real>* reactions,
               DenseFieldBuffer& dense_buffer, std::function<double()> load_flow)
      : setup_(setup), device_mesh_(device_mesh), circulation_(circulation), reactions_(reactions),
        dense_buffer_(dense_buffer), load_flow_(std::move(load_flow)) {}

  /// Sets those that `sink` requests. Collective.
  void compute_diagnostics(diagnostics::DiagnosticSink& sink);
  /// `name` must be one of these fields.
  WetCellSource<Real> make_mean_source(const std::string& name);

private:
  WetCellSource<Real> make_physical_source(const std::string& name);
  Tracers<Real> compute_flow_field(FlowQuantity quantity, Axis axis);
  Tracers<Real> interpolate_input(const TimeInterpolant<Real>& input, bool is_2d) const;

  const ModelSetup& setup_;
  const DeviceMesh& device_mesh_;
  Circulation<Real>& circulation_;
  Reactions<Real>* reactions_;
  DenseFieldBuffer& dense_buffer_;
  std::function<double()> load_flow_;
  // Allocated for the first field of the forcing.
  exec::Buffer<Real> values_;
  exec::Triple<exec::Buffer<Real>> column_factors_;
};

} // namespace barocline::ocean
