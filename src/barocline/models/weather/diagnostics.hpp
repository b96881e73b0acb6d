#pragma once

#include <barocline/diagnostics/sink.hpp>
#include <barocline/fields/field_store.hpp>
#include <barocline/models/weather/background_tables.hpp>
#include <barocline/models/weather/diagnostic_kernels.hpp>
#include <barocline/models/weather/field_ids.hpp>

namespace barocline::weather {

/// Throws InputError if a tracer has the name of another variable.
void declare_diagnostics(const Config& config, diagnostics::DiagnosticRegistry& registry);

/// Computes what `declare_diagnostics` declares. All ranks call each function.
template <class Real> class DiagnosticsCalculator {
public:
  /// The arguments must outlive the calculator.
  DiagnosticsCalculator(const Config& config, const FieldIds& ids,
                        const fields::FieldStore<Real>& store,
                        const BackgroundTables<Real>& tables);

  void compute_diagnostics(diagnostics::DiagnosticSink& sink) const;
  /// max (|u| + c) / Δ over all cells and axes, in s-1.
  double find_max_signal_rate() const;

private:
  StateReader<Real> make_reader() const;
  numerics::FieldView<Real> compute_field(const std::string& name) const;
  void compute_totals(diagnostics::DiagnosticSink& sink) const;
  void compute_tracer_totals(std::size_t tracer_index, diagnostics::DiagnosticSink& sink) const;

  const Config& config_;
  const FieldIds& ids_;
  const fields::FieldStore<Real>& store_;
  const BackgroundTables<Real>& tables_;
  std::array<double, ComputeTotals<Real>::total_count> background_totals_{};
};

} // namespace barocline::weather
