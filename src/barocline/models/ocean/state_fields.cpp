#include <barocline/models/ocean/state_fields.hpp>

#include <barocline/models/ocean/mesh/wet_cell_layout.hpp>

#include <fmt/format.h>

namespace barocline::ocean {

void StateFields::add_cell_field(WetCellField field, fields::FieldRegistry& registry) {
  // Checkpoints of version 0.5.0 have no residuals.
  const bool is_optional = field.array == WetCellArray::residuals;
  field.id = registry.add_external_field(field.checkpoint_name, is_optional);
  if (field.metadata) {
    field.metadata->dimensions = {"depth", "y", "x"};
    field.metadata->allows_missing_values = true;
    diagnostic_indices_[field.metadata->name] = cell_fields_.size();
    if (field.array == WetCellArray::values) registry.add_editable_diagnostic(field.metadata->name);
  }
  cell_fields_.push_back(std::move(field));
}

void StateFields::declare_fields(const ModelSetup& setup, fields::FieldRegistry& registry) {
  add_cell_field({"volume", WetCellArray::volume, 0,
                  io::Variable{"cell_volume", "m3", "volume of the cell", "ocean_volume"}},
                 registry);
  const bool is_single = setup.config.precision == run::Precision::float32;
  for (int index = 0; index < setup.get_tracer_count(); ++index) {
    const Tracer& tracer = setup.tracers[index];
    add_cell_field({"tracer." + tracer.name, WetCellArray::values, index, tracer.make_metadata()},
                   registry);
    if (is_single)
      add_cell_field({"residual." + tracer.name, WetCellArray::residuals, index}, registry);
    for (const BudgetTerm term : tracer.terms)
      budget_fields_.push_back({index, term,
                                registry.add_external_field(fmt::format("budget.{}.{}", tracer.name,
                                                                        get_term_name(term)))});
  }
  for (int index = 0; const AuxiliarySpec& field : setup.ecosystem.spec.auxiliary_fields)
    add_cell_field({"auxiliary." + field.name, WetCellArray::auxiliary, index++}, registry);

  const auto bytes_per_cell = static_cast<double>((count_components(WetCellArray::values) +
                                                   count_components(WetCellArray::residuals) +
                                                   count_components(WetCellArray::auxiliary)) *
                                                  (is_single ? sizeof(float) : sizeof(double)));
  registry.reserve_device_bytes([&setup, bytes_per_cell](const parallel::Decomposition& grid) {
    return bytes_per_cell *
           SubdomainSize(setup.mesh, grid.part(), setup.get_halo_width()).cell_count;
  });
}

void StateFields::declare_diagnostics(diagnostics::DiagnosticRegistry& registry) const {
  const diagnostics::DiagnosticGroup group = registry.add_group(group_name);
  for (const WetCellArray array : {WetCellArray::values, WetCellArray::volume})
    for (const WetCellField& field : cell_fields_)
      if (field.array == array && field.metadata)
        group.add_field(*field.metadata,
                        {.is_default = array == WetCellArray::values, .has_fixed_mask = true});
}

int StateFields::count_components(WetCellArray array) const {
  return static_cast<int>(std::ranges::count(cell_fields_, array, &WetCellField::array));
}

} // namespace barocline::ocean
