#pragma once

#include <barocline/diagnostics/sink.hpp>
#include <barocline/models/ocean/mesh/device_mesh.hpp>
#include <barocline/models/ocean/model_setup.hpp>
#include <barocline/models/ocean/tracer_state.hpp>

namespace barocline::ocean {

/// Accumulates the budget terms of all tracers, in tracer units times m3. Each column accumulates
/// its own terms in time order, and the columns are summed reproducibly, so totals do not depend on
/// the decomposition.
class TracerBudget {
public:
  /// The arguments must outlive this object.
  TracerBudget(const ModelSetup& setup, const DeviceMesh& device_mesh);

  /// Declares the group "volume", and for each tracer the groups "content.<name>", with its total
  /// and extremes, and "budget.<name>", with its terms and residual. The group "elements" has the
  /// totals of the ecosystem's elements.
  static void declare_diagnostics(const ModelSetup& setup,
                                  diagnostics::DiagnosticRegistry& registry);

  /// Returns the device array with the accumulated `term` of each owned column.
  double* get_term_columns(int tracer, BudgetTerm term) const {
    return get_terms() + get_row_index(tracer, term) * row_length_;
  }
  /// Those arrays are the rows of one matrix.
  double* get_terms() const { return terms_.data(); }
  int get_row_index(int tracer, BudgetTerm term) const { return row_indices_.at({tracer, term}); }
  int get_row_length() const { return static_cast<int>(row_length_); }

  /// Sets the term `initial` to the current content. `volume` is that of each cell, in m3.
  template <class Real> void record_initial_content(TracerState<Real> tracers, const Real* volume);
  /// Computes the requested groups. Collective.
  template <class Real>
  void compute_diagnostics(TracerState<Real> tracers, const Real* volume,
                           diagnostics::DiagnosticSink& sink);

private:
  struct ColumnReduction {
    double sum;
    double minimum, maximum; ///< of the tracer of the last `integrate_columns`
  };

  template <class Real>
  void integrate_columns(TracerState<Real> tracer, const Real* volume, double* content);
  ColumnReduction reduce_columns(const double* values) const;

  const ModelSetup& setup_;
  const DeviceMesh& device_mesh_;
  std::map<std::pair<int, BudgetTerm>, int> row_indices_; ///< by tracer and term
  std::size_t row_length_; ///< the owned column count, or 1 on a rank without wet cells
  exec::Buffer<double> terms_, content_, minima_, maxima_;
};

} // namespace barocline::ocean
