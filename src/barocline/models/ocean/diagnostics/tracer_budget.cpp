#include <barocline/models/ocean/diagnostics/tracer_budget.hpp>

#include <barocline/exec/ragged_columns.hpp>
#include <barocline/models/ocean/diagnostics/diagnostic_kernels.hpp>
#include <barocline/parallel/reduce.hpp>

#include <fmt/format.h>
#include <ranges>

namespace barocline::ocean {
namespace {

/// The statistics have the residual instead of the initial content.
std::string get_statistic_name(const Tracer& tracer, BudgetTerm term) {
  return fmt::format("{}_{}", tracer.name,
                     term == BudgetTerm::initial ? "residual" : get_term_name(term));
}

std::string get_content_group(const Tracer& tracer) { return "content." + tracer.name; }
std::string get_budget_group(const Tracer& tracer) { return "budget." + tracer.name; }

/// By element: the content per unit of each tracer that contains it, by tracer name.
auto list_element_contents(const ModelSetup& setup) {
  std::map<std::string, std::map<std::string, double>> contents;
  for (const auto& [spec, index] :
       std::views::zip(setup.ecosystem.spec.tracers, setup.reactive_tracers))
    for (const auto& [element, content] : spec.elements)
      contents[element][setup.tracers[index].name] = content;
  return contents;
}

} // namespace

void TracerBudget::declare_diagnostics(const ModelSetup& setup,
                                       diagnostics::DiagnosticRegistry& registry) {
  registry.add_group("volume").add_statistic(
      {"volume", "m3", "volume of the sea", "sea_water_volume"});
  for (const Tracer& tracer : setup.tracers) {
    const std::string unit = tracer.make_metadata().unit;
    const std::string content_unit = unit == "1" ? "m3" : fmt::format("({}) m3", unit);
    registry.add_group(get_content_group(tracer))
        .add_scalar(tracer.name + "_total", content_unit, "content of " + tracer.name)
        .add_extremes({tracer.name, unit, tracer.name});
    const auto budget = registry.add_group(get_budget_group(tracer), {get_content_group(tracer)});
    for (const BudgetTerm term : tracer.terms)
      budget.add_scalar(
          get_statistic_name(tracer, term), content_unit,
          term == BudgetTerm::initial
              ? fmt::format("change of {} that its budget does not explain", tracer.name)
              : fmt::format("{} gained since the start: {}", tracer.name, get_term_name(term)));
  }
  const auto contents = list_element_contents(setup);
  if (contents.empty()) return;
  std::vector<std::string> dependencies;
  dependencies.reserve(setup.reactive_tracers.size());
  for (const int index : setup.reactive_tracers)
    dependencies.push_back(get_content_group(setup.tracers[index]));
  const auto elements = registry.add_group("elements", dependencies);
  for (const std::string& element : contents | std::views::keys)
    elements.add_scalar("total_" + element, setup.ecosystem.spec.element_unit,
                        element + " in the tracers of the ecosystem");
}

TracerBudget::TracerBudget(const ModelSetup& setup, const DeviceMesh& device_mesh)
    : setup_(setup), device_mesh_(device_mesh),
      row_length_(std::max(1, device_mesh.get_owned_cells().column_count)),
      content_(device_mesh.device, row_length_, exec::InitialContents::zero),
      minima_(device_mesh.device, std::vector(row_length_, HUGE_VAL)),
      maxima_(device_mesh.device, std::vector(row_length_, -HUGE_VAL)) {
  for (int index = 0; index < setup.get_tracer_count(); ++index)
    for (const BudgetTerm term : setup.tracers[index].terms)
      row_indices_.emplace(std::pair(index, term), static_cast<int>(row_indices_.size()));
  terms_ = exec::Buffer<double>(device_mesh.device, row_indices_.size() * row_length_,
                                exec::InitialContents::zero);
}

template <class Real>
void TracerBudget::integrate_columns(
    TracerState<Real> tracer, const Real* volume,
    // NOLINTNEXTLINE(readability-non-const-parameter): the kernel writes through it
    double* content) {
  const exec::RaggedColumns& cells = device_mesh_.get_owned_cells();
  device_mesh_.device.run(IntegrateColumns<Real>{cells.column_count, cells.columns, tracer, volume,
                                                 content, minima_.data(), maxima_.data()});
}

auto TracerBudget::reduce_columns(const double* values) const -> ColumnReduction {
  const auto layout = exec::Layout::make_dense({static_cast<int>(row_length_), 1, 1});
  const auto totals = parallel::reduce(
      device_mesh_.context, ReduceColumns{{}, layout, values, minima_.data(), maxima_.data()});
  return {totals.sums[0], 0.0 - totals.maxima[0], totals.maxima[1]};
}

template <class Real>
void TracerBudget::record_initial_content(TracerState<Real> tracers, const Real* volume) {
  for (int index = 0; index < setup_.get_tracer_count(); ++index)
    integrate_columns(tracers.select_tracers(index), volume,
                      get_term_columns(index, BudgetTerm::initial));
}

template <class Real>
void TracerBudget::compute_diagnostics(TracerState<Real> tracers, const Real* volume,
                                       diagnostics::DiagnosticSink& sink) {
  if (sink.is_requested("volume")) {
    integrate_columns<Real>({}, volume, content_.data());
    sink.set_scalar("volume", reduce_columns(content_.data()).sum);
  }
  for (int index = 0; index < setup_.get_tracer_count(); ++index) {
    const Tracer& tracer = setup_.tracers[index];
    if (!sink.is_requested(get_content_group(tracer))) continue;
    integrate_columns(tracers.select_tracers(index), volume, content_.data());
    const auto [total, minimum, maximum] = reduce_columns(content_.data());
    sink.set_scalar(tracer.name + "_total", total);
    sink.set_extremes(tracer.name, minimum, maximum);
    if (!sink.is_requested(get_budget_group(tracer))) continue;
    double residual = total;
    for (const BudgetTerm term : tracer.terms) {
      const double sum = reduce_columns(get_term_columns(index, term)).sum;
      if (term != BudgetTerm::initial) sink.set_scalar(get_statistic_name(tracer, term), sum);
      residual -= sum;
    }
    sink.set_scalar(get_statistic_name(tracer, BudgetTerm::initial), residual);
  }
  if (!sink.is_requested("elements")) return;
  for (const auto& [element, contents] : list_element_contents(setup_)) {
    double total = 0;
    for (const auto& [name, content] : contents)
      total += content * sink.get_statistics().at(name + "_total").front();
    sink.set_scalar("total_" + element, total);
  }
}

template void TracerBudget::record_initial_content(TracerState<float>, const float*);
template void TracerBudget::record_initial_content(TracerState<double>, const double*);
template void TracerBudget::compute_diagnostics(TracerState<float>, const float*,
                                                diagnostics::DiagnosticSink&);
template void TracerBudget::compute_diagnostics(TracerState<double>, const double*,
                                                diagnostics::DiagnosticSink&);

} // namespace barocline::ocean
