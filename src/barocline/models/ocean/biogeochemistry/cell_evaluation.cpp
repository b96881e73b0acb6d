#include <barocline/models/ocean/biogeochemistry/cell_evaluation.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/models/ocean/biogeochemistry/row_layout.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <ranges>

namespace barocline::ocean {
namespace {

/// Copies the elements of named arrays to the variables of one cell.
class ArrayReader {
public:
  /// `argument` names `arrays` in error messages.
  ArrayReader(const char* argument, const NamedArrays& arrays)
      : argument_(argument), arrays_(arrays) {}

  /// `variable` must outlive this object.
  void bind_variable(const std::string& name, double& variable, std::optional<double> fallback) {
    names_.push_back(name);
    if (const auto found = arrays_.find(name); found != arrays_.end())
      bindings_.emplace_back(&found->second, &variable);
    else if (fallback) variable = *fallback;
    else missing_names_.push_back(name);
  }

  /// Checks the names, and returns the common size of the arrays and of `cell_count`.
  std::size_t validate_arrays(std::size_t cell_count) const {
    for (const auto& [name, values] : arrays_) {
      if (!std::ranges::contains(names_, name))
        throw InputError(fmt::format("{}: expected names among {}, got {}", argument_,
                                     fmt::join(names_, ", "), name));
      if (cell_count == 1) cell_count = values.size();
      if (values.size() != cell_count && values.size() != 1)
        throw InputError(fmt::format("{}.{}: expected 1 or {} values, got {}", argument_, name,
                                     cell_count, values.size()));
    }
    if (!missing_names_.empty())
      throw InputError(fmt::format("{}: expected values of {}, got none", argument_,
                                   fmt::join(missing_names_, ", ")));
    return cell_count;
  }

  void read_cell(std::size_t cell) const {
    for (const auto& [values, variable] : bindings_)
      *variable = (*values)[values->size() == 1 ? 0 : cell];
  }

private:
  const char* argument_;
  const NamedArrays& arrays_;
  std::vector<std::string> names_, missing_names_;
  std::vector<std::pair<const std::vector<double>*, double*>> bindings_;
};

void bind_environment(ArrayReader& reader, const EcosystemSpec& spec, Environment<double>& cell) {
  const std::array forcing{&cell.temperature, &cell.salinity, &cell.light, &cell.wind, &cell.ice};
  for (int index = 0; index < forcing_field_count; ++index) {
    const auto field = static_cast<ForcingField>(index);
    const auto fallback = spec.find_forcing_default(field);
    reader.bind_variable(forcing_field_names.at(index), *forcing.at(index),
                         spec.forcing.contains(field) ? fallback : 0.0);
  }
  for (const auto& [name, variable] : {std::pair{"depth", &cell.depth},
                                       {"level", &cell.level},
                                       {"time", &cell.time},
                                       {"time_of_day", &cell.time_of_day},
                                       {"dt", &cell.dt}})
    reader.bind_variable(name, *variable, 0);
  reader.bind_variable("thickness", cell.thickness, 1);
  for (int index = 0; const InputSpec& input : spec.inputs)
    reader.bind_variable(input.name, cell.inputs[index++], input.fallback);
  for (int index = 0; const AuxiliarySpec& field : spec.auxiliary_fields)
    reader.bind_variable(field.name, cell.auxiliary[index++], field.initial);
}

} // namespace

CellResults evaluate_flux_function(const EcosystemSpec& spec, const FluxFunction& compute_fluxes,
                                   const NamedArrays& tracers, const NamedArrays& environment) {
  const auto diagnostics = std::views::iota(0, static_cast<int>(spec.diagnostics.size())) |
                           std::ranges::to<std::vector>();
  const RowLayout layout = make_row_layout(spec, diagnostics, false);
  std::vector<double> storage(layout.row_count + 1), values(layout.tracer_count);
  const CellArray<double> rows{storage.data(), 1};
  Environment<double> cell{.inputs = rows.get_subarray(layout.first_input),
                           .auxiliary = rows.get_subarray(layout.first_auxiliary),
                           .scratch = rows.get_subarray(layout.first_scratch)};
  double surface = 0, bottom = 0;
  ArrayReader tracer_reader("tracers", tracers), environment_reader("environment", environment);
  for (int index = 0; const TracerSpec& tracer : spec.tracers)
    tracer_reader.bind_variable(tracer.name, values[index++], {});
  bind_environment(environment_reader, spec, cell);
  environment_reader.bind_variable("surface", surface, 0);
  environment_reader.bind_variable("bottom", bottom, 0);
  const std::size_t cell_count =
      environment_reader.validate_arrays(tracer_reader.validate_arrays(1));

  struct Output {
    double* values;
    int row;
    double scale;
  };
  CellResults results;
  std::vector<Output> outputs;
  const auto add_output = [&](std::vector<double>& array, int row, double scale) {
    array.resize(cell_count);
    outputs.push_back({array.data(), row, scale});
  };
  for (int index = 0; const TracerSpec& tracer : spec.tracers) {
    add_output(results.tendencies[tracer.name], index++, 1 / spec.time_unit);
    if (tracer.sinking_group >= 0)
      add_output(results.sinking_speeds[tracer.name], layout.first_speed + tracer.sinking_group,
                 1 / spec.time_unit);
  }
  for (int row = layout.first_next_auxiliary; const AuxiliarySpec& field : spec.auxiliary_fields)
    add_output(results.diagnostics[field.name], row++, 1);
  for (int row = layout.first_diagnostic; const DiagnosticSpec& diagnostic : spec.diagnostics)
    add_output(results.diagnostics[diagnostic.name], row++, 1);

  for (std::size_t index = 0; index < cell_count; ++index) {
    tracer_reader.read_cell(index);
    environment_reader.read_cell(index);
    for (double& value : values) value = std::max(value, 0.0);
    cell.surface_light = cell.light;
    cell.is_surface = surface != 0;
    cell.is_bottom = bottom != 0;
    std::fill_n(storage.begin(), layout.first_input, 0);
    std::copy_n(&cell.auxiliary[0], layout.count_auxiliary_fields(),
                &rows[layout.first_next_auxiliary]);
    FluxSink<double> sink{layout, rows, rows};
    compute_fluxes(values, cell, sink);
    for (int tracer = 0; tracer < layout.tracer_count; ++tracer)
      for (const int row : {cell.is_surface ? layout.surface_rows.at(tracer) : RowLayout::no_row,
                            cell.is_bottom ? layout.bottom_rows.at(tracer) : RowLayout::no_row})
        if (row != RowLayout::no_row) rows[tracer] += rows[row] / cell.thickness;
    for (const Output& output : outputs) output.values[index] = rows[output.row] * output.scale;
  }
  return results;
}

} // namespace barocline::ocean
