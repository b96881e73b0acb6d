#include <barocline/models/ocean/diagnostics/output_fields.hpp>

#include <ranges>

namespace barocline::ocean {
namespace {

constexpr const char *ecosystem_group_name = "ecosystem", *physical_group_name = "physical";

struct FlowField {
  io::Variable metadata;
  FlowQuantity quantity;
  Axis axis;
};

const std::vector<FlowField>& list_flow_fields() {
  using enum FlowQuantity;
  constexpr const char *unit = "m s-1", *x_name = "sea_water_x_velocity",
                       *y_name = "sea_water_y_velocity", *z_name = "upward_sea_water_velocity";
  static const std::vector<FlowField> fields{
      {{"uo", unit, "velocity along x", x_name}, centre_velocity, Axis::x},
      {{"vo", unit, "velocity along y", y_name}, centre_velocity, Axis::y},
      {{"wo", unit, "upward velocity", z_name}, centre_velocity, Axis::z},
      {{"u_face", unit, "velocity through the east face"}, face_velocity, Axis::x},
      {{"v_face", unit, "velocity through the north face"}, face_velocity, Axis::y},
      {{"w_face", unit, "upward velocity through the top face"}, face_velocity, Axis::z},
      {{"cell_thickness", "m", "thickness of the cell", "cell_thickness"}, thickness, Axis::z}};
  return fields;
}

constexpr const char* diffusivity_name = "forcing_diffusivity";

/// Indexed by `ForcingField`.
const std::vector<io::Variable>& list_ecosystem_forcing() {
  static const std::vector<io::Variable> fields{
      {"forcing_temperature", "degC", "temperature"},
      {"forcing_salinity", "1", "salinity"},
      {"forcing_light", "W m-2", "shortwave radiation at the surface"},
      {"forcing_wind", "m s-1", "wind speed", "wind_speed"},
      {"forcing_ice", "1", "sea ice fraction", "sea_ice_area_fraction"}};
  return fields;
}

bool is_surface_forcing(ForcingField field) { return field >= ForcingField::light; }

void add_masked_field(const diagnostics::DiagnosticGroup& group, io::Variable metadata, bool is_2d,
                      bool is_default) {
  metadata.dimensions = {"depth", "y", "x"};
  if (is_2d) metadata.dimensions = {"y", "x"};
  metadata.allows_missing_values = true;
  group.add_field(metadata, {.is_default = is_default, .has_fixed_mask = true});
}

} // namespace

void declare_output_fields(const ModelSetup& setup, diagnostics::DiagnosticRegistry& registry) {
  const diagnostics::DiagnosticGroup ecosystem = registry.add_group(ecosystem_group_name);
  for (const DiagnosticSpec& spec : setup.ecosystem.spec.diagnostics)
    add_masked_field(ecosystem,
                     {spec.name, spec.unit.empty() ? "1" : spec.unit,
                      spec.long_name.empty() ? spec.name : spec.long_name},
                     spec.location != DiagnosticLocation::volume, spec.is_default);

  const diagnostics::DiagnosticGroup physical = registry.add_group(physical_group_name);
  const auto add_physical_field = [&](const io::Variable& metadata, bool is_2d) {
    if (registry.find_diagnostic(diagnostics::Kind::field, metadata.name) == nullptr)
      add_masked_field(physical, metadata, is_2d, false);
  };
  for (const FlowField& field : list_flow_fields()) add_physical_field(field.metadata, false);
  add_physical_field({diffusivity_name, "m2 s-1", "vertical diffusivity at the top face"}, false);
  for (const ForcingField field : setup.ecosystem.spec.forcing)
    add_physical_field(list_ecosystem_forcing().at(std::to_underlying(field)),
                       is_surface_forcing(field));
}

template <class Real>
void OutputFields<Real>::compute_diagnostics(diagnostics::DiagnosticSink& sink) {
  const auto set_field = [&](const std::string& name, Real* values, bool is_2d, Axis axis) {
    sink.set_field(name, is_2d ? dense_buffer_.unpack_columns<Real>({values})
                               : dense_buffer_.unpack_field(device_mesh_.make_view(values), axis));
  };
  if (sink.is_requested(ecosystem_group_name))
    reactions_->evaluate_diagnostics(
        sink.list_requested_fields(ecosystem_group_name), load_flow_(),
        [&](const DiagnosticSpec& spec, Real* values) {
          set_field(spec.name, values, spec.location != DiagnosticLocation::volume, Axis::z);
        });
  for (const std::string& name : sink.list_requested_fields(physical_group_name)) {
    const WetCellSource<Real> source = make_physical_source(name);
    set_field(name, source.get_values().data, source.is_2d, source.axis);
  }
}

template <class Real>
WetCellSource<Real> OutputFields<Real>::make_mean_source(const std::string& name) {
  const auto index = setup_.ecosystem.spec.find_diagnostic(name);
  if (!index) return make_physical_source(name);
  const bool is_2d =
      setup_.ecosystem.spec.diagnostics[*index].location != DiagnosticLocation::volume;
  const Tracers<Real> values = device_mesh_.make_view(reactions_->track_diagnostic(name));
  return {.get_values = [values] { return values; }, .is_2d = is_2d};
}

template <class Real>
WetCellSource<Real> OutputFields<Real>::make_physical_source(const std::string& name) {
  if (values_.data() == nullptr) {
    values_ = device_mesh_.allocate_field<Real>();
    for (const Axis axis : exec::all_axes) {
      std::vector<double> factors;
      for (const ColumnSegment& column : device_mesh_.layout.owned.segments) {
        const MeshPoint& centre = device_mesh_.layout.get_mesh_column(column).get_centre();
        factors.push_back(exec::Triple{centre.e1, centre.e2, -1 / (centre.e1 * centre.e2)}[axis]);
      }
      column_factors_[axis] = exec::Buffer<Real>(device_mesh_.device, factors);
    }
  }
  for (const FlowField& field : list_flow_fields())
    if (field.metadata.name == name)
      return {.get_values = [this, quantity = field.quantity,
                             axis = field.axis] { return compute_flow_field(quantity, axis); },
              .axis = field.axis,
              .is_computed = true,
              .precedes_step = field.quantity == FlowQuantity::face_velocity};

  WetCellSource<Real> source{.is_computed = true, .precedes_step = true};
  if (name == diffusivity_name) {
    source.get_values = [this] {
      return interpolate_input(circulation_.interpolate_diffusivity(load_flow_()), false);
    };
    return source;
  }
  const std::vector<io::Variable>& inputs = list_ecosystem_forcing();
  const auto field = static_cast<ForcingField>(
      std::ranges::find(inputs, name, &io::Variable::name) - inputs.begin());
  source.is_2d = is_surface_forcing(field);
  source.get_values = [this, field] {
    return interpolate_input(reactions_->interpolate_forcing(field, load_flow_()),
                             is_surface_forcing(field));
  };
  return source;
}

template <class Real>
Tracers<Real> OutputFields<Real>::compute_flow_field(FlowQuantity quantity, Axis axis) {
  const StepForcing<Real> flow = circulation_.interpolate_flow(load_flow_());
  device_mesh_.device.run(ComputeFlowField<Real>{
      device_mesh_.get_owned_cells(), flow, quantity, axis,
      flow.flows_are_velocities && !setup_.forcing.w, circulation_.get_volume(),
      column_factors_[axis].data(), values_.data()});
  return device_mesh_.make_view(values_.data());
}

template <class Real>
Tracers<Real> OutputFields<Real>::interpolate_input(const TimeInterpolant<Real>& input,
                                                    bool is_2d) const {
  const exec::RaggedColumns& owned = device_mesh_.get_owned_cells();
  device_mesh_.device.run(InterpolateRecords<Real>{
      is_2d ? owned.column_count : owned.cells.first + owned.cells.count, input, values_.data()});
  return device_mesh_.make_view(values_.data());
}

template class OutputFields<float>;
template class OutputFields<double>;

} // namespace barocline::ocean
