#include <barocline/models/ocean/model.hpp>

#include <barocline/exec/ragged_columns.hpp>
#include <barocline/fields/field_store.hpp>
#include <barocline/models/ocean/advection/tracer_transport.hpp>
#include <barocline/models/ocean/diagnostics/output_fields.hpp>
#include <barocline/models/ocean/inputs/used_records.hpp>
#include <barocline/models/ocean/sources/sources.hpp>
#include <barocline/models/ocean/time_step.hpp>

#include <fmt/format.h>
#include <ranges>

namespace barocline::ocean {
namespace {

template <class Real> GhostPayloads list_ghost_payloads(const ModelSetup& setup) {
  GhostPayloads payloads = TracerTransport<Real>::list_payloads(setup);
  payloads[GhostRole::output] = sizeof(double);
  if (!setup.dirichlet_boundaries.empty())
    payloads.try_emplace(GhostRole::adjacent, setup.get_tracer_count() * sizeof(Real));
  return payloads;
}

template <class Real> class OceanModel final : public run::Model {
public:
  OceanModel(const ModelSetup& setup, const StateFields& state_fields,
             const fields::FieldRegistry& registry, const parallel::Context& context)
      : setup_(setup), state_fields_(state_fields), store_(registry, context),
        geometry_(setup.mesh, setup.get_subdomain(context.grid),
                  exec::get_cell_packing(context.device.get_target(), sizeof(Real)),
                  context.device.threads()),
        device_mesh_(context, geometry_, setup.get_tracer_count(), sizeof(Real)),
        state_{allocate_array(WetCellArray::values), allocate_array(WetCellArray::residuals)},
        auxiliary_(allocate_array(WetCellArray::auxiliary)), budget_(setup, device_mesh_) {
    for (const WetCellField& field : state_fields.get_cell_fields())
      store_.bind_field(field.id, [this, &field] {
        return dense_buffer_->make_checkpoint_field(get_values(field));
      });
    for (const BudgetField& field : state_fields.get_budget_fields())
      store_.bind_field(field.id, [this, &field] {
        return dense_buffer_->make_column_field(
            {budget_.get_term_columns(field.tracer_index, field.term)});
      });
  }

  fields::AnyFieldStore& get_field_store() override { return store_; }

  void initialize_collectively() override {
    parallel::Communicator& communicator = device_mesh_.context.ranks;
    ghost_exchange_ =
        std::make_unique<GhostExchange>(device_mesh_, list_ghost_payloads<Real>(setup_));
    dense_buffer_ = std::make_unique<DenseFieldBuffer>(device_mesh_, *ghost_exchange_);
    circulation_ = std::make_unique<Circulation<Real>>(setup_, device_mesh_);
    communicator.together([&] {
      transport_ = std::make_unique<TracerTransport<Real>>(setup_, device_mesh_, *circulation_,
                                                           state_, *ghost_exchange_);
      sources_ = std::make_unique<Sources<Real>>(setup_, device_mesh_, *circulation_, state_,
                                                 auxiliary_, budget_, *ghost_exchange_);
    });
    output_fields_ = std::make_unique<OutputFields<Real>>(
        setup_, device_mesh_, *circulation_, sources_->get_reactions(), *dense_buffer_, [this] {
          load_interval(current_time_);
          return current_time_;
        });
    TrackedInputs inputs = circulation_->list_inputs();
    inputs.append_range(sources_->list_inputs());
    used_records_ =
        std::make_unique<UsedRecords>(inputs, setup_.forcing.time_reference, communicator);
  }

  void set_initial_state() override {
    circulation_->prefetch_first_interval();
    exec::Device& device = device_mesh_.device;
    const exec::Buffer<Real> staging = device_mesh_.allocate_field<Real>();
    const CellSubset& owned = geometry_.layout.owned;
    std::vector<double> values;
    for (int index = 0; index < setup_.get_tracer_count(); ++index) {
      if (const MeshInput& initial = *setup_.tracers[index].initial;
          index == 0 || !initial.has_same_values(*setup_.tracers[index - 1].initial)) {
        initial.sample_into(values, owned, MissingValuePolicy::reject, {}, device.threads());
        device.get_default_stream().synchronise();
        device_mesh_.get_uploader().upload(staging.data(), values);
      }
      device.run(CopyCells<Real>{owned.size, device_mesh_.make_view(staging.data()), nullptr,
                                 state_.values.get_subview(index), nullptr});
    }
    for (int index = 0; const AuxiliarySpec& field : setup_.ecosystem.spec.auxiliary_fields) {
      exec::upload(device, staging.data(), std::vector(owned.size, field.initial));
      device.run(CopyCells<Real>{owned.size, device_mesh_.make_view(staging.data()), nullptr,
                                 auxiliary_.get_subview(index++), nullptr});
    }
    is_new_run_ = true;
  }

  void update_derived_state(const run::Clock& clock) override {
    current_time_ = clock.get_time();
    sources_->load_records(current_time_);
    if (!is_new_run_) return;
    circulation_->initialize_volumes();
    budget_.record_initial_content(state_, circulation_->get_volume());
  }

  double time_step() override {
    return compute_time_step(setup_, load_interval(current_time_).stability.rate, current_time_);
  }

  void advance(const run::Clock& clock, int step_count) override {
    for (int step = 0; step < step_count; ++step)
      take_step(clock.get_step() + step, clock.get_time(step), clock.dt());
    current_time_ = clock.get_time(step_count);
    device_mesh_.device.get_default_stream().synchronise();
    if (const Reactions<Real>* reactions = sources_->get_reactions())
      reactions->check_for_fault(step_count);
  }

  void compute_diagnostics(diagnostics::DiagnosticSink& sink) override {
    for (const std::string& name : sink.list_requested_fields(StateFields::group_name))
      sink.set_field(
          name, dense_buffer_->unpack_field(get_values(state_fields_.get_diagnostic_field(name))));
    output_fields_->compute_diagnostics(sink);
    budget_.compute_diagnostics(state_, circulation_->get_volume(), sink);
    if (!sink.is_requested("circulation")) return;
    const RecordInterval& interval = load_interval(current_time_);
    sink.set_scalar("correction", interval.correction);
    sink.set_scalar("w_correction", interval.w_correction);
    sink.set_scalar("stability_rate", interval.stability.rate);
  }

  std::unique_ptr<diagnostics::RunningMeans>
  make_running_means(const std::vector<std::string>& names) override {
    return std::make_unique<WetCellMeans<Real>>(
        device_mesh_, *dense_buffer_, names, std::bind_front(&OceanModel::make_mean_source, this));
  }

  std::shared_ptr<const io::ActiveCells> find_output_cells() override {
    return setup_.config.writes_wet_cells_only ? dense_buffer_->get_wet_cells() : nullptr;
  }

  std::string describe_used_records(const run::Clock& clock) override {
    return used_records_->serialise_records(clock.get_time());
  }

  void verify_used_records(const std::string& stored, const run::Clock& clock) override {
    used_records_->verify_records(stored, clock.get_time());
  }

  /// An edit after the first step appears in the budget residual.
  void apply_edits(const fields::FieldEdits& edits, const run::Clock& clock) override {
    for (const auto& [name, view] : edits) {
      const auto [values, residuals] =
          state_.select_tracers(state_fields_.get_diagnostic_field(name).component);
      dense_buffer_->pack_field(std::get<numerics::FieldView<Real>>(view), values, residuals);
    }
    if (clock.get_step() == 0) budget_.record_initial_content(state_, circulation_->get_volume());
  }

  void wait_for_background_work() override { device_mesh_.get_reader().wait(); }

  std::string describe_step_limit() override {
    reported_rate_ = tightest_limit_.rate;
    return tightest_limit_.description;
  }

  std::vector<std::string> collect_remarks() override {
    std::vector<std::string> remarks;
    if (setup_.forcing.is_corrected && setup_.forcing.has_flow())
      remarks.push_back(fmt::format("To close the volume budget, the lateral transports were "
                                    "changed by up to {:.2g} of their rms.",
                                    max_correction_));
    if (max_substep_count_ > 1)
      remarks.push_back(fmt::format("The time step exceeded the stability limit or the record "
                                    "interval, and was divided into up to {} substeps.",
                                    max_substep_count_));
    if (tightest_limit_.rate > reported_rate_)
      remarks.push_back(fmt::format("At its shortest, {}.", tightest_limit_.description));
    return remarks;
  }

private:
  /// Returns a null view if `array` has no components.
  Tracers<Real> allocate_array(WetCellArray array) {
    const int component_count = state_fields_.count_components(array);
    if (component_count == 0) return {};
    return device_mesh_.make_view(
        arrays_.emplace_back(device_mesh_.allocate_field<Real>(component_count)).data(),
        component_count);
  }

  Tracers<Real> get_values(const WetCellField& field) const {
    if (field.array == WetCellArray::volume)
      return device_mesh_.make_view(circulation_->get_volume());
    if (field.array == WetCellArray::auxiliary) return auxiliary_.get_subview(field.component);
    return (field.array == WetCellArray::values ? state_.values : state_.residuals)
        .get_subview(field.component);
  }

  WetCellSource<Real> make_mean_source(const std::string& name) {
    if (!state_fields_.has_diagnostic_field(name)) return output_fields_->make_mean_source(name);
    return {
        [this, &field = state_fields_.get_diagnostic_field(name)] { return get_values(field); }};
  }

  const RecordInterval& load_interval(double time) {
    const RecordInterval& interval = circulation_->load_interval(time);
    max_correction_ = std::max(max_correction_, interval.correction);
    if (interval.stability.rate > tightest_limit_.rate) tightest_limit_ = interval.stability;
    return interval;
  }

  /// The step is split at each record time of any input, so that all inputs are linear in time
  /// within a segment. Each segment is divided into substeps that satisfy the stability limit.
  void take_step(std::int64_t step_index, double start, double dt) {
    if (start + dt > setup_.coverage.time + io::time_tolerance)
      throw std::runtime_error(fmt::format("the input records do not cover the step from {}: {}",
                                           setup_.forcing.time_reference.format_time(start),
                                           setup_.coverage.cause));
    if (Reactions<Real>* reactions = sources_->get_reactions()) reactions->start_step(dt);
    for (double elapsed = 0; elapsed < dt; ++step_index) {
      const double segment_start = start + elapsed;
      const RecordInterval& interval = load_interval(segment_start);
      if (segment_start + io::time_tolerance >= next_record_time_)
        next_record_time_ = setup_.find_next_record_time(segment_start);
      const bool is_last = start + dt <= next_record_time_ + io::time_tolerance;
      const double length = is_last ? dt - elapsed : next_record_time_ - segment_start;
      const std::int64_t substep_count = count_substeps(setup_, interval.stability.rate, length);
      max_substep_count_ = std::max(max_substep_count_, substep_count);
      const double substep_dt = length / static_cast<double>(substep_count);
      for (std::int64_t n = 0; n < substep_count; ++n)
        take_substep(segment_start + static_cast<double>(n) * substep_dt, substep_dt,
                     (step_index % 2 * substep_count + n) % 2 == 1);
      elapsed = is_last ? dt : elapsed + length;
    }
  }

  void take_substep(double time, double dt, bool has_reversed_sweeps) {
    circulation_->compute_coefficients(time, dt);
    sources_->apply_before_transport(time, dt);
    transport_->advance_tracers(dt, has_reversed_sweeps,
                                [&] { sources_->apply_within_transport(time, dt); });
    sources_->apply_after_transport(time, dt);
  }

  const ModelSetup& setup_;
  const StateFields& state_fields_;
  fields::FieldStore<Real> store_;
  Geometry geometry_;
  DeviceMesh device_mesh_;
  std::vector<exec::Buffer<Real>> arrays_;
  TracerState<Real> state_;
  Tracers<Real> auxiliary_;
  TracerBudget budget_;
  std::unique_ptr<GhostExchange> ghost_exchange_;
  std::unique_ptr<DenseFieldBuffer> dense_buffer_;
  std::unique_ptr<Circulation<Real>> circulation_;
  std::unique_ptr<TracerTransport<Real>> transport_;
  std::unique_ptr<Sources<Real>> sources_;
  std::unique_ptr<OutputFields<Real>> output_fields_;
  std::unique_ptr<UsedRecords> used_records_;
  bool is_new_run_ = false;
  double current_time_ = 0, next_record_time_ = -HUGE_VAL; ///< in s
  double max_correction_ = 0;
  StabilityLimit tightest_limit_;
  double reported_rate_ = 0; ///< of the limit that the header of the run names
  std::int64_t max_substep_count_ = 1;
};

} // namespace

std::unique_ptr<run::Model> make_model(const ModelSetup& setup, const StateFields& state_fields,
                                       const fields::FieldRegistry& registry,
                                       const parallel::Context& context) {
  return run::in_precision(
      setup.config.precision, [&]<class Real>(Real) -> std::unique_ptr<run::Model> {
        return std::make_unique<OceanModel<Real>>(setup, state_fields, registry, context);
      });
}

void declare_statistics(const ModelSetup& setup, diagnostics::DiagnosticRegistry& registry) {
  TracerBudget::declare_diagnostics(setup, registry);
  const diagnostics::DiagnosticGroup group = registry.add_group("circulation");
  group.add_scalar("correction", "1", "rms change of the lateral transports, over their rms");
  if (setup.forcing.w)
    group.add_scalar("w_correction", "1", "rms change of the vertical transports, over their rms");
  group.add_scalar("stability_rate", "s-1", "inverse of the longest stable step");
}

double estimate_workspace_bytes(const ModelSetup& setup, const parallel::Decomposition& grid) {
  const std::size_t field_bytes = run::in_precision(setup.config.precision, [&]<class Real>(Real) {
    return sizeof(Real) *
           (Circulation<Real>::count_fields(setup) + TracerTransport<Real>::count_fields(setup) +
            Sources<Real>::count_fields(setup));
  });
  // The last term is the offset in the dense buffer, by which files store only wet cells.
  constexpr std::size_t connectivity_bytes =
      sizeof(exec::NeighbourLinks) + sizeof(int) + sizeof(std::int64_t);
  const double dense_buffer_bytes = static_cast<double>(grid.part().size()) * sizeof(double);
  const SubdomainSize size(setup.mesh, grid.part(), setup.get_halo_width());
  const std::size_t payload_bytes =
      run::in_precision(setup.config.precision, [&]<class Real>(Real) {
        return std::ranges::max(list_ghost_payloads<Real>(setup) | std::views::values);
      });
  // The buffers hold the sent and the received cells.
  const double message_bytes = exec::volume(grid.get_rank_counts()) > 1
                                   ? 2 * size.ghost_cell_count * static_cast<double>(payload_bytes)
                                   : 0;
  return size.cell_count * static_cast<double>(field_bytes + connectivity_bytes) +
         dense_buffer_bytes + message_bytes;
}

} // namespace barocline::ocean
