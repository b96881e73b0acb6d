#include <barocline/run/stored_diagnostics.hpp>

#include <barocline/fields/list_order.hpp>

#include <fmt/format.h>

namespace barocline::run {
namespace {

/// Each field is a group of its own.
std::string get_group_name(const fields::FieldSpec& spec) { return "stored." + spec.metadata.name; }

bool is_list_field(const fields::FieldRegistry& registry, const fields::FieldSpec& spec) {
  return registry.get_spaces()[spec.space.index].kind == fields::SpaceKind::list;
}

std::size_t get_output_length(const Experiment& experiment, const io::Variable& variable) {
  for (const io::Coordinate& coordinate : experiment.coordinates(1))
    if (variable.dimensions == std::vector{coordinate.variable.name})
      return coordinate.values.size();
  throw std::logic_error(
      fmt::format("field {}: expected one dimension that names a coordinate", variable.name));
}

/// Record files hold real values, so integers are converted to double.
template <class T>
void set_stored_field(diagnostics::DiagnosticSink& sink, const std::string& name,
                      const numerics::FieldView<T>& view) {
  if constexpr (std::is_integral_v<T>) {
    numerics::Field<double> converted(*view.device, exec::Layout::make_dense(view.layout.cells),
                                      view.start);
    converted.assign(view.part(), {std::from_range, fields::download_values(view)});
    sink.set_field(name, converted.view());
  } else {
    sink.set_field(name, view);
  }
}

} // namespace

void declare_stored_diagnostics(const fields::FieldRegistry& field_registry,
                                diagnostics::DiagnosticRegistry& registry) {
  for (const auto& [spec, element_type] : field_registry.get_fields()) {
    if (spec.output == fields::FieldOutput::none) continue;
    const diagnostics::DiagnosticGroup group = registry.add_group(get_group_name(spec));
    const diagnostics::DiagnosticOptions options{.is_default = spec.output ==
                                                               fields::FieldOutput::by_default};
    if (is_list_field(field_registry, spec)) {
      io::Variable metadata = spec.metadata;
      metadata.allows_missing_values = true;
      group.add_statistic(metadata, options);
    } else {
      group.add_field(spec.metadata, options);
    }
  }
}

void compute_stored_diagnostics(const Experiment& experiment, const fields::AnyFieldStore& store,
                                diagnostics::DiagnosticSink& sink) {
  const fields::FieldRegistry& registry = store.get_registry();
  for (int index = 0; index < std::ssize(registry.get_fields()); ++index) {
    const fields::FieldSpec& spec = registry.get_fields()[index].spec;
    if (spec.output == fields::FieldOutput::none || !sink.is_requested(get_group_name(spec)))
      continue;
    if (is_list_field(registry, spec)) {
      std::vector<double> values = store.gather_list_field(index);
      values.resize(get_output_length(experiment, spec.metadata), NAN);
      sink.set_profile(spec.metadata.name, std::move(values));
    } else {
      std::visit([&](const auto& view) { set_stored_field(sink, spec.metadata.name, view); },
                 store.get_any_view(index));
    }
  }
}

} // namespace barocline::run
