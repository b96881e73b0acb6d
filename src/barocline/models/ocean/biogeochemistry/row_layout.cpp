#include <barocline/models/ocean/biogeochemistry/row_layout.hpp>

namespace barocline::ocean {

RowLayout make_row_layout(const EcosystemSpec& spec, std::span<const int> diagnostics,
                          bool has_predictor) {
  RowLayout layout{.tracer_count = static_cast<int>(spec.tracers.size())};
  layout.row_count = layout.tracer_count;
  const auto add_rows = [&layout](std::integral auto count) {
    return std::exchange(layout.row_count, layout.row_count + static_cast<int>(count));
  };
  int group_count = 0;
  for (int index = 0; index < layout.tracer_count; ++index) {
    const TracerSpec& tracer = spec.tracers[index];
    layout.surface_rows.at(index) = tracer.has_surface_flux ? add_rows(1) : RowLayout::no_row;
    layout.bottom_rows.at(index) = tracer.has_bottom_flux ? add_rows(1) : RowLayout::no_row;
    group_count = std::max(group_count, tracer.sinking_group + 1);
  }
  layout.first_speed = add_rows(group_count);
  layout.first_input = add_rows(spec.inputs.size());
  layout.first_auxiliary = add_rows(spec.auxiliary_fields.size());
  layout.first_next_auxiliary = add_rows(spec.auxiliary_fields.size());
  layout.first_scratch = add_rows(spec.scratch_count);
  layout.first_forcing = add_rows(forcing_field_count);
  for (int index = 0; const TracerSpec& tracer : spec.tracers) {
    const bool has_flux =
        tracer.has_surface_flux || tracer.has_bottom_flux || tracer.sinking_group >= 0;
    layout.value_rows.at(index++) = has_flux ? add_rows(1) : RowLayout::no_row;
  }
  layout.unused_row = add_rows(1);
  layout.first_diagnostic = layout.row_count;
  layout.diagnostic_rows.fill(layout.unused_row);
  for (const int index : diagnostics) layout.diagnostic_rows.at(index) = add_rows(1);
  layout.first_predictor = add_rows(has_predictor ? layout.first_speed : 0);
  return layout;
}

} // namespace barocline::ocean
