#include <barocline/models/shell/diagnostics/diagnostics.hpp>

#include <barocline/models/shell/diagnostics/benchmark.hpp>
#include <barocline/models/shell/diagnostics/evaluation/reducer.hpp>
#include <barocline/models/shell/diagnostics/resolution.hpp>
#include <barocline/models/shell/diagnostics/variables.hpp>

namespace barocline::shell {

DiagnosticCalculator::DiagnosticCalculator(const DiagnosticCatalog& catalog, SpectralState& state,
                                           const TimeStepper& stepper)
    : catalog_(catalog), state_(state), statistics_(state, stepper, catalog.get_gauss_settings()),
      evaluator_(catalog.get_graph(), state) {}

void DiagnosticCalculator::compute_diagnostics(diagnostics::DiagnosticSink& sink) {
  if (sink.is_requested(group_name::spectra))
    statistics_.add_spectral_statistics(sink.get_statistics());
  if (sink.is_requested(group_name::grid_means))
    statistics_.add_grid_statistics(sink.get_statistics());
  evaluator_.discard_results();
  for (const std::string& name : sink.list_requested_fields(group_name::fields))
    sink.set_field(name, evaluate_field(name));
  field_ = {};
  if (sink.is_requested(group_name::reductions)) compute_reductions(sink);
}

numerics::FieldView<double> DiagnosticCalculator::compute_field(const std::string& name) {
  evaluator_.discard_results();
  return evaluate_field(name);
}

numerics::FieldView<double> DiagnosticCalculator::evaluate_field(const std::string& name) {
  field_ = {};
  evaluator_.select_radii(state_.config.radii.points);
  field_ = evaluator_.evaluate_field(catalog_.get_field_node(name));
  const exec::Box box = state_.context.grid.part();
  return {&state_.context.device, field_.values.get(), exec::Layout::make_dense(box.cells),
          box.start};
}

void DiagnosticCalculator::compute_reductions(diagnostics::DiagnosticSink& sink) {
  std::set<std::string> pending(std::from_range,
                                sink.list_requested_statistics(group_name::reductions));
  for (const Reduction& reduction : catalog_.get_reductions()) {
    std::optional<Reducer> reducer;
    for (const Reduction::Member& member : reduction.members) {
      std::optional<Reducer::PartValues> values;
      for (std::size_t part = 0; part < reduction.parts.size(); ++part) {
        const std::string name = member.quantity.name + reduction.parts[part].suffix;
        if (pending.erase(name) == 0) continue;
        if (!reducer) reducer.emplace(reduction, state_, evaluator_);
        if (!values) values = reducer->reduce_member(member);
        // A formula may divide by zero, which must not end the run.
        std::ranges::replace_if(
            values->at(part), [](double value) { return std::isinf(value); }, NAN);
        sink.set_array(name, std::move(values->at(part)));
      }
    }
  }
}

diagnostics::Statistics DiagnosticCalculator::compute_spectral_statistics() {
  diagnostics::Statistics values;
  statistics_.add_spectral_statistics(values);
  return values;
}

std::vector<std::string>
DiagnosticCalculator::collect_remarks(const diagnostics::Statistics& statistics) {
  evaluator_.discard_results();
  std::vector<std::string> remarks =
      format_benchmark_table(state_, catalog_, evaluator_, statistics);
  remarks.append_range(check_resolution(state_, evaluator_.get_transform(), statistics));
  return remarks;
}

} // namespace barocline::shell
