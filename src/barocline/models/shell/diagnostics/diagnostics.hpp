#pragma once

#include <barocline/models/shell/diagnostics/catalog.hpp>
#include <barocline/models/shell/diagnostics/evaluation/evaluator.hpp>
#include <barocline/models/shell/diagnostics/statistics.hpp>

namespace barocline::shell {

/// Computes the diagnostics of a catalog from the current state. All functions are collective,
/// except the constructor.
class DiagnosticCalculator {
public:
  /// All arguments must outlive the calculator.
  DiagnosticCalculator(const DiagnosticCatalog& catalog, SpectralState& state,
                       const TimeStepper& stepper);

  /// Call it before the first evaluation of the forcing.
  void initialize_collectively() { evaluator_.load_relaxation_target(); }
  void compute_diagnostics(diagnostics::DiagnosticSink& sink);
  /// The declared field `name`. The result is valid until the next call of any function.
  numerics::FieldView<double> compute_field(const std::string& name);
  /// The spectral statistics, which `format_benchmark_table` takes.
  diagnostics::Statistics compute_spectral_statistics();
  /// The table of the case's benchmark, and warnings about the resolution. `statistics` has at
  /// least those of `compute_spectral_statistics`.
  std::vector<std::string> collect_remarks(const diagnostics::Statistics& statistics);

private:
  numerics::FieldView<double> evaluate_field(const std::string& name);
  void compute_reductions(diagnostics::DiagnosticSink& sink);

  const DiagnosticCatalog& catalog_;
  SpectralState& state_;
  StatisticsCalculator statistics_;
  Evaluator evaluator_;
  GridArray field_;
};

} // namespace barocline::shell
