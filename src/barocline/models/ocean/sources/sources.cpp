#include <barocline/models/ocean/sources/sources.hpp>

namespace barocline::ocean {

template <class Real> int Sources<Real>::count_fields(const ModelSetup& setup) {
  const auto count_records = [](const MeshInput* input) {
    return input == nullptr ? 1 : TimeDependentField<Real>::count_buffers(input->get_timeline());
  };
  int field_count = Reactions<Real>::count_fields(setup);
  for (const TracerConfig* previous = nullptr; const Tracer& tracer : setup.tracers) {
    if (std::exchange(previous, tracer.config) == tracer.config) continue; // copies share inputs
    if (tracer.terms.contains(BudgetTerm::source))
      field_count += count_records(tracer.source.get());
    if (tracer.terms.contains(BudgetTerm::nudging))
      field_count += count_records(tracer.nudge_to.get()) + 1;
  }
  return field_count;
}

template <class Real>
Sources<Real>::Sources(const ModelSetup& setup, const DeviceMesh& device_mesh,
                       const Circulation<Real>& circulation, TracerState<Real> state,
                       Tracers<Real> auxiliary, const TracerBudget& budget,
                       GhostExchange& ghost_exchange)
    : setup_(setup), device_mesh_(device_mesh), device_(device_mesh.device),
      circulation_(circulation), state_(state), budget_(budget),
      all_cells_(device_, device_mesh.layout.owned),
      top_cells_(device_, device_mesh.layout.owned.select_top_cells()),
      open_cells_(device_, circulation.get_open_cells()),
      dirichlet_boundaries_(setup, device_mesh, budget, ghost_exchange),
      inputs_(setup, device_mesh) {
  const bool is_open = setup.mesh.has_open_boundary();
  for (int index = 0; index < setup.get_tracer_count(); ++index) {
    add_sources(index);
    if (is_open) add_open_boundary(index);
    add_nudging(index);
    add_column_terms(index);
  }
  for (const Release& release : setup.releases) add_release(release);
  for (const DirichletBoundary& boundary : setup.dirichlet_boundaries)
    dirichlet_boundaries_.add_boundary(boundary, inputs_);
  if (setup.reactive_tracers.empty()) return;
  reactions_ = std::make_unique<Reactions<Real>>(setup, device_mesh, circulation, state, auxiliary,
                                                 budget, inputs_, all_cells_, top_cells_.subset);
  const std::optional<double> floor_value = setup.ecosystem.spec.floor_value;
  if (!has_coupling(Coupling::ogstm) || !floor_value) return;
  for (const int index : setup.reactive_tracers)
    floors_.add_term(index, BudgetTerm::biology, all_cells_,
                     [floor = ApplyFloor<Real>{*floor_value}](const Step&) { return floor; });
}

template <class Real> void Sources<Real>::add_sources(int index) {
  using SourceUnit = typename AddSource<Real>::SourceUnit;
  const Tracer& tracer = setup_.tracers[index];
  const auto add_source = [&](BudgetTerm term, const Tracer::Input& input,
                              const io::FieldInput& field, const io::FieldInput& factor) {
    if (field.is_default) return;
    const bool is_surface = term != BudgetTerm::source;
    const DeviceSubset& cells = is_surface ? top_cells_ : all_cells_;
    StepInput<Real>& rate =
        inputs_.get_step_input(field, factor, input.get(), cells.subset,
                               term == BudgetTerm::rivers ? MissingValuePolicy::zero
                                                          : setup_.forcing.missing_value_policy);
    auto& terms = is_surface ? surface_sources_ : volume_sources_;
    terms.add_term(index, term, cells, [&rate, is_surface](const Step& step) {
      const auto mean = rate.compute_mean(step.start, step.dt, step.start + step.dt / 2);
      return AddSource<Real>{mean.field, static_cast<Real>(step.dt * mean.scale),
                             is_surface ? SourceUnit::area : SourceUnit::volume};
    });
  };
  const TracerConfig& config = *tracer.config;
  add_source(BudgetTerm::surface, tracer.surface_flux, config.surface_flux,
             config.surface_flux_factor);
  add_source(BudgetTerm::rivers, tracer.rivers, config.rivers, config.rivers_factor);
  add_source(BudgetTerm::source, tracer.source, config.source, config.source_factor);
}

template <class Real> void Sources<Real>::add_open_boundary(int index) {
  const io::FieldInput unit_factor({}, "1");
  const Tracer& tracer = setup_.tracers[index];
  const io::FieldInput& field = tracer.config->boundary;
  StepInput<Real>* inflow_value =
      tracer.boundary || !field.is_default
          ? &inputs_.get_step_input(field, unit_factor, tracer.boundary.get(), open_cells_.subset,
                                    MissingValuePolicy::reject)
          : nullptr;
  open_boundary_fluxes_.add_term(
      index, BudgetTerm::boundary, open_cells_, [this, inflow_value](const Step& step) {
        ApplyOpenBoundaryFlux<Real> flux{circulation_.get_inflow(), {}, static_cast<Real>(step.dt)};
        if (inflow_value != nullptr)
          flux.boundary_value =
              inflow_value->compute_mean(step.start, step.dt, step.evaluation_time).field;
        return flux;
      });
}

template <class Real>
auto Sources<Real>::get_nudging_region(const MeshInput& rate_input) -> const NudgingRegion& {
  if (const auto found = nudging_regions_.find(&rate_input); found != nudging_regions_.end())
    return found->second;
  const CellSubset& cells = all_cells_.subset;
  const std::vector<double> all_rates =
      rate_input.sample_values(cells, MissingValuePolicy::zero, {}, device_.threads());
  rate_input.check_values(cells, all_rates, [](double rate) { return rate >= 0; }, "is negative");
  const auto [subset, rates] =
      select_columns(cells, all_rates, [](double rate) { return rate > 0; });
  return nudging_regions_
      .emplace(&rate_input, NudgingRegion{{device_, subset}, exec::Buffer<Real>(device_, rates)})
      .first->second;
}

template <class Real> void Sources<Real>::add_nudging(int index) {
  const Tracer& tracer = setup_.tracers[index];
  if (!tracer.terms.contains(BudgetTerm::nudging)) return;
  const NudgingRegion& region = get_nudging_region(*tracer.nudge_rate);
  StepInput<Real>& target =
      inputs_.get_step_input(tracer.config->nudge_to, tracer.config->nudge_rate_factor,
                             tracer.nudge_to.get(), region.cells.subset, MissingValuePolicy::keep);
  relaxations_.add_term(
      index, BudgetTerm::nudging, region.cells, [&target, &region](const Step& step) {
        const auto mean = target.compute_mean(step.start, step.dt, step.evaluation_time);
        return RelaxToTarget<Real>{mean.field, 1, region.rates.data(),
                                   static_cast<Real>(step.dt * mean.factor)};
      });
}

template <class Real> void Sources<Real>::add_column_terms(int index) {
  const Tracer& tracer = setup_.tracers[index];
  const TracerConfig& config = *tracer.config;
  if (config.decay_time)
    relaxations_.add_term(
        index, BudgetTerm::decay, all_cells_, [decay_time = *config.decay_time](const Step& step) {
          return RelaxToTarget<Real>{{}, 1, nullptr, static_cast<Real>(step.dt / decay_time)};
        });
  if (tracer.terms.contains(BudgetTerm::ageing))
    ageing_.add_term(index, BudgetTerm::ageing, all_cells_, [](const Step& step) {
      return AddAge<Real>{static_cast<Real>(step.dt / seconds_per_day)};
    });
  if (!config.sinking_speed.is_default)
    sinking_.add_term(index, BudgetTerm::sinking, all_cells_, [&config](const Step& step) {
      const double speed = *config.sinking_speed / seconds_per_day;
      return ApplySinking<Real>{static_cast<Real>(speed * step.dt),
                                *config.floor == FloorCondition::retain};
    });
}

template <class Real> void Sources<Real>::add_release(const Release& release) {
  if (!contains_column(device_mesh_.layout.local_box, release.column.x, release.column.y)) return;
  const DeviceSubset& cell =
      release_cells_.emplace_back(device_, release.locate_cell(device_mesh_.geometry));
  surface_sources_.add_term(release.tracer_index, release.term, cell, [&release](const Step& step) {
    return AddSource<Real>{{},
                           static_cast<Real>(release.compute_amount(step.start, step.dt)),
                           AddSource<Real>::SourceUnit::cell};
  });
}

template <class Real>
auto Sources<Real>::make_step(double time, double dt, const Real* volume) const -> Step {
  return {time,   dt,     setup_.forcing.get_evaluation_time(time, dt),
          state_, volume, circulation_.get_area()};
}

template <class Real> void Sources<Real>::apply_before_transport(double time, double dt) {
  if (has_coupling(Coupling::ogstm)) reactions_->advance_tracers(time, dt);
  else surface_sources_.apply_terms(make_step(time, dt, circulation_.get_old_volume()));
}

template <class Real> void Sources<Real>::apply_within_transport(double time, double dt) {
  if (!has_coupling(Coupling::ogstm)) return;
  reactions_->add_increments();
  surface_sources_.apply_terms(make_step(time, dt, circulation_.get_volume()));
}

template <class Real> void Sources<Real>::apply_after_transport(double time, double dt) {
  const Step step = make_step(time, dt, circulation_.get_volume());
  open_boundary_fluxes_.apply_terms(step);
  volume_sources_.apply_terms(step);
  if (has_coupling(Coupling::limited)) reactions_->advance_tracers(time, dt);
  sinking_.apply_terms(step);
  relaxations_.apply_terms(step);
  ageing_.apply_terms(step);
  floors_.apply_terms(step);
  dirichlet_boundaries_.apply_boundaries(step);
}

template class Sources<float>;
template class Sources<double>;

} // namespace barocline::ocean
