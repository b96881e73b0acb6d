#include <barocline/diagnostics/sink.hpp>

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <stdexcept>

namespace barocline::diagnostics {

DiagnosticSink::DiagnosticSink(const DiagnosticPlan& plan, const FieldConsumer& consume_field,
                               const ArrayConsumer& consume_array)
    : plan_(plan), consume_field_(consume_field), consume_array_(consume_array) {
  for (const DiagnosticSpec& spec : plan.requested)
    if (spec.kind == Kind::field) pending_fields_.insert(spec.metadata.name);
}

bool DiagnosticSink::is_requested(std::string_view group) const {
  return std::ranges::contains(plan_.groups, group);
}

std::vector<std::string> DiagnosticSink::list_requested_names(Kind kind,
                                                              std::string_view group) const {
  std::vector<std::string> names;
  for (const DiagnosticSpec& spec : plan_.requested)
    if (spec.kind == kind && spec.group == group &&
        !std::ranges::contains(names, spec.metadata.name))
      names.push_back(spec.metadata.name);
  return names;
}

void DiagnosticSink::set_extremes(const std::string& name, double minimum, double maximum) {
  set_scalar(name + "_min", minimum);
  set_scalar(name + "_max", maximum);
}

void DiagnosticSink::set_array(const std::string& name, std::vector<double> values) {
  if (!consume_array_) statistics_[name] = std::move(values);
  else if (consumed_arrays_.insert(name).second) consume_array_(name, values);
}

void DiagnosticSink::set_field(const std::string& name, const numerics::AnyFieldView& field) {
  if (pending_fields_.erase(name) > 0) consume_field_(name, field);
}

Statistics evaluate_plan(const DiagnosticPlan& plan, DiagnosticSource& source,
                         const FieldConsumer& consume_field, const ArrayConsumer& consume_array) {
  if (plan.requested.empty()) return {};
  DiagnosticSink sink(plan, consume_field, consume_array);
  source.compute_diagnostics(sink);
  Statistics statistics;
  for (const DiagnosticSpec& spec : plan.requested) {
    const std::string& name = spec.metadata.name;
    if (spec.kind == Kind::statistic && sink.consumed_arrays_.contains(name)) continue;
    if (spec.kind == Kind::field ? sink.pending_fields_.contains(name)
                                 : !sink.statistics_.contains(name))
      throw std::logic_error(fmt::format(
          "compute_diagnostics did not set {} of the requested group {}", name, spec.group));
    if (spec.kind == Kind::statistic) statistics[name] = sink.statistics_[name];
  }
  return statistics;
}

void check_statistics_finite(const DiagnosticPlan& plan, const Statistics& statistics) {
  for (const DiagnosticSpec& spec : plan.requested) {
    const auto is_valid = [&](double value) {
      return std::isfinite(value) || (std::isnan(value) && spec.metadata.allows_missing_values);
    };
    if (spec.kind == Kind::statistic && statistics.contains(spec.metadata.name) &&
        !std::ranges::all_of(statistics.at(spec.metadata.name), is_valid))
      throw NonFiniteStatistic(spec.metadata.name);
  }
}

} // namespace barocline::diagnostics
