#include <barocline/exec/axis_range.hpp>
#include <barocline/models/weather/stepper.hpp>
#include <barocline/models/weather/tracer_sweep.hpp>
#include <barocline/run/model.hpp>

#include <fmt/format.h>
#include <utility>

namespace barocline::weather {
namespace {

/// Calls `function` with `value` as a compile-time constant.
template <auto... options, class Value, class Function>
void dispatch_constant(Value value, const Function& function) {
  ((value == options ? function(std::integral_constant<Value, options>{}) : void()), ...);
}

} // namespace

template <class Real>
Stepper<Real>::Stepper(const Config& config, const FieldIds& ids, fields::FieldStore<Real>& store,
                       const BackgroundTables<Real>& tables)
    : config_(config), ids_(ids), store_(store), tables_(tables), context_(store.get_context()),
      layout_(store.get_layout(ids.volume)), dimension_count_(config.grid.get_dimension_count()),
      forcing_(config, ids, store), fault_(context_.device, std::span(&no_fault, 1)) {}

template <class Real> void Stepper<Real>::advance_steps(const run::Clock& clock, int step_count) {
  clock_ = clock;
  const int sweep_count = step_count * dimension_count_;
  for (int index = 0; index < sweep_count;) {
    if (forcing_.needs_resampling() && index % dimension_count_ == 0)
      forcing_.resample_fields(clock, index / dimension_count_);
    // One step ends along the axis where the next begins, so the two can share a pass over memory.
    const Axis axis = get_sweep_axis(index);
    const int halo = layout_.halo[axis];
    const bool is_paired = index + 1 < sweep_count && get_sweep_axis(index + 1) == axis &&
                           ids_.tracers.empty() && !forcing_.needs_resampling() &&
                           (halo == 0 || halo >= get_halo_width(config_, 2));
    const int round_count = is_paired ? 2 : 1;
    sweep_dynamics(index, round_count);
    sweep_tracers(index);
    for (int n = 0; n < config_.count_unknowns(); ++n) store_.swap_registers(ids_.unknowns[n]);
    index += round_count;
  }
  check_for_fault();
}

/// Strang splitting: reversing the order of the axes in every step makes it second order.
template <class Real> Axis Stepper<Real>::get_sweep_axis(int sweep_index) const {
  const int last = dimension_count_ - 1;
  const bool is_reversed = (clock_.get_step() + sweep_index / dimension_count_) % 2 == 1;
  const int position =
      is_reversed ? last - sweep_index % dimension_count_ : sweep_index % dimension_count_;
  return position == 0 ? Axis::x : (position == last ? Axis::z : Axis::y);
}

template <class Real>
double Stepper<Real>::compute_factor(const io::ForcingSource& source, int sweep_index) const {
  return forcing_.compute_factor(source, clock_, sweep_index / dimension_count_);
}

template <class Real> Real Stepper<Real>::compute_dither(int sweep_index) const {
  return Real(exec::compute_dither(clock_.get_step() + sweep_index / dimension_count_,
                                   static_cast<int>(get_sweep_axis(sweep_index))));
}

template <class Real>
exec::AxisRange Stepper<Real>::make_axis_range(Axis axis, exec::BoundaryType periodic_type) const {
  const bool is_periodic = config_.boundary[axis] == Boundary::periodic;
  return exec::AxisRange::from_layout(layout_, axis,
                                      is_periodic ? periodic_type : exec::BoundaryType::closed,
                                      context_.grid.part().start[axis], config_.grid.cells[axis]);
}

template <class Real>
std::array<StageWeights<Real>, stages_per_sweep>
Stepper<Real>::compute_stage_weights(Axis axis) const {
  const double spacing = config_.grid.spacing(axis);
  // Each stage subtracts this multiple of the fourth difference, whatever its length.
  const double damping = config_.compute_damping_rate(axis) / 16 * clock_.dt();
  std::array<StageWeights<Real>, stages_per_sweep> weights;
  for (int stage = 0; stage < stages_per_sweep; ++stage) {
    const double length = clock_.dt() / (stages_per_sweep - stage);
    const double divergence = length / (face_scale * spacing);
    weights[stage] = {Real(-divergence), Real(damping / divergence), Real(-gravity * length),
                      Real(length)};
  }
  return weights;
}

template <class Real>
SweepArguments<Real> Stepper<Real>::make_arguments(int sweep_index, int round_count) const {
  const Axis axis = get_sweep_axis(sweep_index);
  const double spacing = config_.grid.spacing(axis);
  const bool has_jets = axis == Axis::x && config_.has_inflow();
  const bool filters_buoyancy = config_.parameters.scheme == Scheme::balanced;
  SweepArguments<Real> sweep{
      .layout = layout_,
      .span =
          make_axis_range(axis, has_jets ? exec::BoundaryType::seam : exec::BoundaryType::periodic),
      .start = context_.grid.part().start,
      .global_cells = config_.grid.cells,
      .boundary = config_.boundary[axis],
      .rounds = round_count,
      .weights = compute_stage_weights(axis),
      .levels = tables_.get_levels(),
      .faces = tables_.get_faces(axis),
      .fault = fault_.data(),
      .sweep_index = static_cast<std::uint64_t>(sweep_index + round_count - 1),
      .buoyancy_filter = Real(filters_buoyancy ? -face_scale * gravity * spacing / 16 : 0),
      .viscosity = Real(face_scale * config_.parameters.viscosity / spacing),
      .sponge = axis == Axis::z ? store_.get_current(ids_.sponge_rate).origin : nullptr,
      .jets = has_jets ? tables_.get_jets() : nullptr,
      .mass_flux = store_.get_current(ids_.mass_flux).origin};
  for (int n = 0; n < max_unknown_count; ++n) {
    sweep.from[n] = store_.get_current(ids_.unknowns[n]).origin;
    sweep.to[n] = store_.get_next(ids_.unknowns[n]).origin;
  }
  for (int round = 0; round < round_count; ++round)
    sweep.dither[round] = compute_dither(sweep_index + round);
  // The two z sweeps that can share a pass belong to an even step and the next.
  sweep.sponge_dither =
      Real(exec::compute_dither((clock_.get_step() + sweep_index / dimension_count_) / 2, 0));
  // Half of the forcing acts along x and half along z, so that a 3-D run uniform in y equals the
  // 2-D run.
  if (axis != Axis::y)
    for (const auto& [unknown, source] : config_.forcing) {
      sweep.forcing[unknown] = store_.get_current(ids_.forcing[unknown]).origin;
      for (int round = 0; round < round_count; ++round)
        sweep.forcing_factor[round][unknown] =
            Real(compute_factor(source, sweep_index + round) / 2);
    }
  return sweep;
}

template <class Real>
void Stepper<Real>::launch_sweep(Axis axis, SweepArguments<Real> sweep, int begin, int end) {
  sweep.span.begin = begin;
  sweep.span.end = end;
  dispatch_constant<Axis::x, Axis::y, Axis::z>(axis, [&](auto sweep_axis) {
    dispatch_constant<false, true>(sweep.has_optional_terms(), [&](auto optional_terms) {
      if (dimension_count_ == 3)
        context_.device.run(Sweep<Real, 3, sweep_axis, optional_terms>{sweep});
      else if constexpr (sweep_axis != Axis::y)
        context_.device.run(Sweep<Real, 2, sweep_axis, optional_terms>{sweep});
    });
  });
}

template <class Real> void Stepper<Real>::sweep_dynamics(int sweep_index, int round_count) {
  const Axis axis = get_sweep_axis(sweep_index);
  const SweepArguments<Real> sweep = make_arguments(sweep_index, round_count);
  exchanged_fields_.clear();
  for (int n = 0; n < config_.count_unknowns(); ++n)
    exchanged_fields_.push_back(store_.get_current(ids_.unknowns[n]).origin);
  for (const FieldIds::Tracer& tracer : ids_.tracers)
    exchanged_fields_.push_back(store_.get_current(tracer.mixing_ratio).origin);
  // Tracers need the mass flux from the neighbouring rank's last cell, so that cell is swept here
  // too.
  const int first_cell = !ids_.tracers.empty() && sweep.span.first < 0 ? -1 : 0;
  store_.get_halo_exchange(ids_.volume)
      .overlap_exchange(axis, get_halo_width(config_, round_count), exchanged_fields_,
                        [&](int begin, int end) {
                          launch_sweep(axis, sweep, begin == 0 ? first_cell : begin, end);
                        });
}

template <class Real> void Stepper<Real>::sweep_tracers(int sweep_index) {
  const Axis axis = get_sweep_axis(sweep_index);
  const auto get_origin = [&](fields::FieldId id) { return store_.get_current(id).origin; };
  for (std::size_t n = 0; n < ids_.tracers.size(); ++n) {
    const FieldIds::Tracer& tracer = ids_.tracers[n];
    const Real* source = axis == Axis::y ? nullptr : get_origin(tracer.source);
    const TracerArguments<Real> sweep{
        .layout = layout_,
        .span = make_axis_range(axis, exec::BoundaryType::periodic),
        .from = {get_origin(tracer.mixing_ratio), get_origin(ids_.unknowns[dens]),
                 get_origin(ids_.mass_flux)},
        .to = {get_origin(ids_.tracer_buffer)},
        .levels = tables_.get_levels(),
        .diffusion = Real(config_.parameters.viscosity * clock_.dt() /
                          std::pow(config_.grid.spacing(axis), 2)),
        .source = source,
        .source_weight = Real(
            source ? compute_factor(config_.tracers[n].source, sweep_index) * clock_.dt() / 2 : 0),
        .dither = compute_dither(sweep_index)};
    dispatch_constant<Axis::x, Axis::y, Axis::z>(
        axis, [&](auto sweep_axis) { context_.device.run(TracerSweep<Real, sweep_axis>{sweep}); });
    store_.swap_fields(tracer.mixing_ratio, ids_.tracer_buffer);
  }
}

template <class Real> void Stepper<Real>::check_for_fault() const {
  std::uint64_t fault = no_fault;
  context_.device.copy(exec::Direction::to_host, &fault, fault_.data(), sizeof fault);
  fault = context_.ranks.all_reduce_value(fault, parallel::ReduceOp::min);
  if (fault == no_fault) return;
  const auto cell_index = static_cast<std::int64_t>(fault % (std::uint64_t{1} << fault_cell_bits));
  const Index3 cell = exec::Box{{}, config_.grid.cells}.get_cell(cell_index);
  throw run::InstabilityError(static_cast<int>(fault >> fault_cell_bits) / dimension_count_ + 1,
                              fmt::format("density or pressure is no longer positive near {}; "
                                          "reduce time.cfl or increase physics.viscosity",
                                          io::describe_position(config_.grid, cell)));
}

template class Stepper<float>;
template class Stepper<double>;

} // namespace barocline::weather
