#include <barocline/models/ocean/biogeochemistry/reactions.hpp>

#include <barocline/models/ocean/biogeochemistry/coupling_kernels.hpp>
#include <barocline/models/ocean/biogeochemistry/row_layout.hpp>
#include <barocline/run/model.hpp>

#include <ranges>

namespace barocline::ocean {
namespace {

constexpr std::uint64_t no_reaction_fault = UINT64_MAX;

int get_diagnostic_index(const EcosystemSpec& spec, const std::string& name) {
  if (const auto index = spec.find_diagnostic(name)) return *index;
  throw std::logic_error("expected a diagnostic of the ecosystem, got " + name);
}

ReactionMode select_reaction_mode(const ModelSetup& setup) {
  const EcosystemSpec& spec = setup.ecosystem.spec;
  if (spec.coupling == Coupling::ogstm) return ReactionMode::increments;
  return setup.config.biology.integrator->value_or(spec.integrator) == Integrator::heun
             ? ReactionMode::heun
             : ReactionMode::euler;
}

} // namespace

template <class Real> int Reactions<Real>::count_fields(const ModelSetup& setup) {
  const EcosystemSpec& spec = setup.ecosystem.spec;
  const auto count_records = [](const MeshInput& input) {
    return input.get_timeline().is_steady() ? 1 : 2;
  };
  std::size_t field_count = 1 + std::min<std::size_t>(spec.diagnostics.size(), max_evaluated_count);
  if (spec.coupling == Coupling::ogstm) field_count += spec.tracers.size();
  for (const auto* input : {&setup.forcing.temperature, &setup.forcing.salinity})
    if (*input) field_count += count_records(**input);
  for (const auto& [declaration, input] : std::views::zip(spec.inputs, setup.ecosystem_inputs))
    if (!declaration.is_2d) field_count += count_records(input);
  return static_cast<int>(field_count);
}

template <class Real>
Reactions<Real>::Reactions(const ModelSetup& setup, const DeviceMesh& device_mesh,
                           const Circulation<Real>& circulation, TracerState<Real> state,
                           Tracers<Real> auxiliary, const TracerBudget& budget,
                           SourceInputs<Real>& inputs, const DeviceSubset& cells,
                           const CellSubset& top_cells)
    : setup_(setup), spec_(setup.ecosystem.spec), device_mesh_(device_mesh),
      circulation_(circulation), launcher_(std::get<ReactionLauncher<Real>>(
                                     setup.ecosystem.make_launchers(device_mesh.device))) {
  arguments_.ragged_grid = device_mesh.get_owned_cells();
  arguments_.columns = cells.segments.data();
  arguments_.area = circulation.get_area();
  arguments_.state = state;
  arguments_.auxiliary = auxiliary;
  arguments_.mode = select_reaction_mode(setup);
  arguments_.budget_terms = budget.get_terms();
  arguments_.budget_row_length = budget.get_row_length();
  fault_ = exec::Buffer(device_mesh.device, std::vector{no_reaction_fault});
  arguments_.fault = fault_.data();
  select_diagnostics(arguments_, {}, {});
  const auto add_input = [&](const MeshInput& input, int row, bool is_2d) {
    arguments_.inputs.append_item({{}, row, is_2d});
    return inputs_.emplace_back(
        is_2d ? &inputs.get_records(input, top_cells, setup.forcing.missing_value_policy)
              : &inputs.get_records(input, cells.subset, MissingValuePolicy::reject));
  };
  for (const ForcingField field : spec_.forcing) {
    const int index = std::to_underlying(field);
    arguments_.forcing_fields |= 1U << index;
    forcing_.at(index) =
        add_input(setup.forcing.get_ecosystem_input(field), arguments_.layout.first_forcing + index,
                  field >= ForcingField::light);
  }
  for (int row = arguments_.layout.first_input;
       const auto& [declaration, input] : std::views::zip(spec_.inputs, setup.ecosystem_inputs))
    add_input(input, row++, declaration.is_2d);
  const int tracer_count = arguments_.layout.tracer_count;
  for (int index = 0; index < tracer_count; ++index) add_tracer(index, budget);
  transmission_ = device_mesh.allocate_field<Real>();
  if (arguments_.mode != ReactionMode::increments) return;
  increments_ = device_mesh.allocate_field<Real>(tracer_count);
  arguments_.increments = device_mesh.make_view(increments_.data(), tracer_count);
}

template <class Real> void Reactions<Real>::add_tracer(int index, const TracerBudget& budget) {
  const TracerSpec& tracer = spec_.tracers[index];
  const RowLayout& layout = arguments_.layout;
  const int state_index = setup_.reactive_tracers[index];
  const auto make_flux = [&](int row, BudgetTerm term) {
    return TracerFlux{index, row, layout.value_rows.at(index),
                      budget.get_row_index(state_index, term)};
  };
  arguments_.state_offsets.at(index) = state_index * arguments_.state.values.chunk * sizeof(Real);
  arguments_.budget_rows.at(index) = budget.get_row_index(state_index, BudgetTerm::biology);
  if (tracer.has_surface_flux)
    arguments_.surface_fluxes.append_item(
        make_flux(layout.surface_rows.at(index), BudgetTerm::surface));
  if (tracer.has_bottom_flux)
    arguments_.bottom_fluxes.append_item(
        make_flux(layout.bottom_rows.at(index), BudgetTerm::bottom));
  if (tracer.sinking_group < 0) return;
  TracerFlux sinking = make_flux(layout.first_speed + tracer.sinking_group, BudgetTerm::sinking);
  if (*setup_.tracers[state_index].config->floor == FloorCondition::retain) sinking.budget_row = -1;
  arguments_.sinking_tracers.append_item(sinking);
}

template <class Real>
void Reactions<Real>::select_diagnostics(Arguments& arguments, std::span<const int> indices,
                                         std::span<const exec::Buffer<Real>> buffers) const {
  arguments.layout = make_row_layout(spec_, indices, arguments.mode == ReactionMode::heun);
  arguments.diagnostics = {};
  for (const auto& [index, buffer] : std::views::zip(indices, buffers))
    arguments.diagnostics.append_item({buffer.data(), spec_.diagnostics[index].location});
}

template <class Real> void Reactions<Real>::load_forcing(Arguments& arguments, double time) {
  for (std::size_t index = 0; index < inputs_.size(); ++index)
    arguments.inputs.items.at(index).field = inputs_[index]->interpolate_to(time);
  arguments.volume = circulation_.get_volume();
}

template <class Real>
void Reactions<Real>::launch_kernel(Arguments& arguments, double time, double dt) {
  arguments.time = static_cast<Real>(time);
  arguments.time_of_day = static_cast<Real>(std::fmod(
      std::fmod(setup_.forcing.time_reference.start, seconds_per_day) + time, seconds_per_day));
  arguments.dt = static_cast<Real>(dt);
  arguments.step = static_cast<Real>(dt / spec_.time_unit);
  launcher_(device_mesh_.device, arguments);
}

template <class Real> void Reactions<Real>::start_step(double dt) {
  step_length_ = dt;
  arguments_.accumulates_diagnostics = false;
}

template <class Real> void Reactions<Real>::advance_tracers(double start, double dt) {
  const double max_dt = arguments_.mode == ReactionMode::increments
                            ? HUGE_VAL
                            : *setup_.config.biology.max_dt + io::time_tolerance;
  const double substep_count = std::max(1.0, std::ceil(dt / max_dt));
  const double substep_dt = dt / substep_count;
  arguments_.diagnostic_weight = static_cast<Real>(substep_dt / step_length_);
  arguments_.transmission = substep_count > 1 ? transmission_.data() : nullptr;
  load_forcing(arguments_, setup_.forcing.get_evaluation_time(start, dt));
  for (std::int64_t index = 0; index < static_cast<std::int64_t>(substep_count); ++index) {
    const double substep_start = start + static_cast<double>(index) * substep_dt;
    arguments_.reuses_transmission = index > 0;
    launch_kernel(arguments_, setup_.forcing.get_evaluation_time(substep_start, substep_dt),
                  substep_dt);
    arguments_.accumulates_diagnostics = true;
  }
}

template <class Real> void Reactions<Real>::add_increments() const {
  AddIncrements<Real> kernel{arguments_.ragged_grid.column_count, arguments_.ragged_grid.columns,
                             arguments_.increments, arguments_.state};
  std::ranges::copy(setup_.reactive_tracers, kernel.state_indices.begin());
  device_mesh_.device.run(kernel);
}

template <class Real> void Reactions<Real>::check_for_fault(int completed_step_count) const {
  if (spec_.fault_messages.empty()) return;
  std::uint64_t fault = no_reaction_fault;
  device_mesh_.device.copy(exec::Direction::to_host, &fault, fault_.data(), sizeof fault);
  fault = device_mesh_.context.ranks.all_reduce_value(fault, parallel::ReduceOp::min);
  if (fault != no_reaction_fault)
    throw run::InstabilityError(completed_step_count, spec_.fault_messages.at(fault));
}

template <class Real> Real* Reactions<Real>::track_diagnostic(const std::string& name) {
  const int index = get_diagnostic_index(spec_, name);
  const auto position = std::ranges::find(tracked_indices_, index) - tracked_indices_.begin();
  if (position == std::ssize(tracked_indices_)) {
    tracked_indices_.push_back(index);
    if (spec_.diagnostics[index].location == DiagnosticLocation::volume)
      tracked_values_.push_back(device_mesh_.allocate_field<Real>());
    else
      tracked_values_.emplace_back(device_mesh_.device, device_mesh_.layout.all.segments.size(),
                                   exec::InitialContents::zero);
    select_diagnostics(arguments_, tracked_indices_, tracked_values_);
  }
  return tracked_values_[position].data();
}

template <class Real>
void Reactions<Real>::evaluate_diagnostics(const std::vector<std::string>& names, double time,
                                           const DiagnosticConsumer& consume) {
  Arguments arguments = arguments_;
  arguments.mode = ReactionMode::diagnostics;
  arguments.fault = nullptr;
  arguments.transmission = nullptr;
  arguments.reuses_transmission = false;
  arguments.diagnostic_weight = 1;
  arguments.accumulates_diagnostics = false;
  load_forcing(arguments, time);
  for (const auto& batch : names | std::views::chunk(int{max_evaluated_count})) {
    std::vector<int> indices;
    for (const std::string& name : batch) indices.push_back(get_diagnostic_index(spec_, name));
    while (evaluated_values_.size() < indices.size())
      evaluated_values_.push_back(device_mesh_.allocate_field<Real>());
    select_diagnostics(arguments, indices, evaluated_values_);
    launch_kernel(arguments, time, 0);
    for (const auto& [index, values] : std::views::zip(indices, evaluated_values_))
      consume(spec_.diagnostics[index], values.data());
  }
}

template class Reactions<float>;
template class Reactions<double>;

} // namespace barocline::ocean
