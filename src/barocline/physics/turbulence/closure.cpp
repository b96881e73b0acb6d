#include <barocline/physics/turbulence/closure.hpp>

#include <barocline/physics/surface_layer/surface_layer.hpp>
#include <barocline/physics/turbulence/closure_config.hpp>
#include <barocline/physics/turbulence/eddy_viscosity.hpp>

namespace barocline::physics {
namespace {

template <class Real> class Closure;

struct ClosureDefinition final : ProcessDefinitionBase<ClosureDefinition, Closure> {
  ClosureDefinition(const io::Case& settings, FlowSetup& flow_setup)
      : setup(flow_setup), config(read_closure_config(settings)) {
    const numerics::BoxGrid& grid = setup.grid;
    setup.mixing.diffusivity_factor =
        1 / config.prandtl->value_or(config.kind == ClosureKind::smagorinsky ? 1.0 / 3 : 1);
    const bool has_wall_limit = config.kind != ClosureKind::constant && *config.has_wall_limit;
    for (int k = 0; k < grid.cells.z; ++k) {
      const double filter_width =
          std::cbrt(grid.spacing(Axis::x) * grid.spacing(Axis::y) * grid.get_thickness(k));
      const double length = *config.smagorinsky_constant * filter_width;
      lengths.push_back({filter_width, has_wall_limit
                                           ? compute_damped_length_squared(
                                                 length, setup.compute_boundary_distance(k))
                                           : length * length});
      setup.mixing.wall_influence_radius.push_back(
          has_wall_limit ? filter_width / wall_length_factor : 0);
    }
  }

  void declare_fields(fields::FieldRegistry& registry) override {
    SubgridMixing& mixing = setup.mixing;
    mixing.diffusivity = mixing.viscosity =
        registry.add_field(setup.make_derived_volume("viscosity"));
    if (config.kind != ClosureKind::deardorff) return;
    mixing.diffusivity = registry.add_field(setup.make_derived_volume("diffusivity"));
    mixing.tke = registry.add_field(setup.make_transported_volume("e"));
    mixing.tke_source = registry.add_field(setup.make_derived_volume("e.source"));
    mixing.tke_diffusivity_factor = 2;
    mixing.min_tke = config.min_tke;
  }

  void declare_diagnostics(diagnostics::DiagnosticRegistry& registry) const override {
    const diagnostics::DiagnosticGroup volumes = registry.add_group("closure_fields");
    if (config.kind == ClosureKind::deardorff) {
      setup.declare_output_field(volumes, {"e", "m2 s-2", "subgrid kinetic energy"});
      registry.add_group("subgrid_tke")
          .add_profile("e", "m2 s-2", "mean subgrid kinetic energy", "z");
    }
    const diagnostics::DiagnosticGroup profiles = registry.add_group("eddy_coefficients");
    for (const std::string name : {"viscosity", "diffusivity"}) {
      setup.declare_output_field(volumes, {name, "m2 s-1", name}, centred, /*is_default=*/false);
      profiles.add_profile(name, "m2 s-1", "mean " + name, "z");
    }
  }

  /// The diffusion that shear, subgrid kinetic energy and heating can generate within the step.
  void add_forcing_rates(StepEstimate& estimate) const override {
    if (config.kind == ClosureKind::constant) return;
    const auto square = [](double value) { return value * value; };
    const double inverse_prandtl = setup.mixing.diffusivity_factor;
    for (std::size_t k = 0; k < lengths.size(); ++k) {
      const LevelEstimate& level = estimate.levels[k];
      const double rate_per_diffusivity =
          (1 / square(setup.grid.spacing(Axis::x)) + 1 / square(setup.grid.spacing(Axis::y)) +
           square(level.metrics.inverse_thickness)) /
          max_diffusion_number;
      const double rate_per_shear = lengths[k].smagorinsky_length_squared *
                                    std::max(1.0, inverse_prandtl) * rate_per_diffusivity;
      estimate.include_rate(estimate.dt * (level.shear_growth * rate_per_shear));
      // Deardorff's diffusivity is at most 0.3 l sqrt(e).
      estimate.include_rate(0.3 * lengths[k].filter_width *
                            std::sqrt(level.state.max_tke_source * estimate.dt) *
                            rate_per_diffusivity);
      if (setup.is_neutral || level.state.theta.empty()) continue;
      // An unstable N^2 is equivalent to the shear sqrt(-N^2 / Pr).
      estimate.include_rate(
          std::sqrt(level.reference.buoyancy_parameter * (level.heating * estimate.dt) *
                    level.metrics.inverse_thickness * inverse_prandtl) *
          rate_per_shear);
    }
  }

  FlowSetup& setup;
  ClosureConfig config;
  std::vector<MixingLengthLevel<double>> lengths; ///< by level
};

template <class Real> class Closure final : public Process<Real> {
public:
  Closure(const ClosureDefinition& definition, FlowState<Real>& flow)
      : config_(definition.config), mixing_(flow.setup.mixing), flow_(flow),
        surface_layer_(flow.template get_process<SurfaceLayer<Real>>()) {
    std::vector<MixingLengthLevel<Real>> lengths;
    lengths.reserve(definition.lengths.size());
    for (const auto [width, length_squared] : definition.lengths)
      lengths.push_back({Real(width), Real(length_squared)});
    lengths_ = {flow.context.device, lengths};
  }

  bool needs_complete_halos() const override { return false; }

  void initialize_collectively() override {
    if (config_.kind != ClosureKind::constant) return;
    flow_.fill_field(mixing_.viscosity, config_.viscosity->value_or(0));
    flow_.fill_halos(std::array{flow_.get_current(mixing_.viscosity)}, 1);
  }

  void set_initial_state() override {
    if (const double tke = std::max(*config_.initial_tke, *config_.min_tke); tke > 0)
      flow_.fill_field(mixing_.tke, tke);
  }

  void update_derived_fields(const InputTime& time, StateKind /*kind*/) override {
    if (config_.kind == ClosureKind::constant) return;
    flow_.context.device.run(ComputeEddyViscosity<Real>{flow_.make_mesh_kernel(),
                                                        flow_.get_velocity(), get_closure_fields(),
                                                        flow_.setup.obstacles.get_level_count()});
    update_near_wall_cells(time);
  }

  void begin_step(const StageContext<Real>& first_stage) override {
    if (config_.kind != ClosureKind::constant && surface_layer_.is_updated_in_begin_step())
      update_near_wall_cells(first_stage.input_time);
  }

  void compute_diagnostics(diagnostics::DiagnosticSink& sink) override {
    const Real* viscosity = flow_.get_current(mixing_.viscosity);
    const Real* diffusivity = flow_.get_current(mixing_.diffusivity);
    const Real* tke = flow_.get_current(mixing_.tke);
    for (const std::string& name : sink.list_requested_fields("closure_fields")) {
      if (name == "diffusivity")
        flow_.set_output_field(sink, name, diffusivity, {.factor = mixing_.diffusivity_factor});
      else flow_.set_output_field(sink, name, name == "e" ? tke : viscosity);
    }
    if (sink.is_requested("subgrid_tke")) sink.set_profile("e", flow_.compute_mean_profile(tke));
    if (!sink.is_requested("eddy_coefficients")) return;
    std::vector<double> profile = flow_.compute_mean_profile(viscosity);
    sink.set_profile("viscosity", profile);
    if (diffusivity != viscosity) profile = flow_.compute_mean_profile(diffusivity);
    for (double& value : profile) value *= mixing_.diffusivity_factor;
    sink.set_profile("diffusivity", profile);
  }

private:
  ClosureFields<Real> get_closure_fields() const {
    return {flow_.get_buoyancy_theta(),
            flow_.get_current(mixing_.tke),
            flow_.get_current(mixing_.viscosity),
            mixing_.tke ? flow_.get_current(mixing_.diffusivity) : nullptr,
            flow_.get_current(mixing_.tke_source),
            Real(mixing_.diffusivity_factor),
            lengths_.data(),
            flow_.get_reference_levels()};
  }

  void update_near_wall_cells(const InputTime& time) {
    const ClosureFields<Real> closure = get_closure_fields();
    flow_.context.device.run(ComputeNearWallViscosity<Real>{
        surface_layer_.make_wall_kernel(), closure, surface_layer_.make_scalar_boundary(0, time),
        Real(*config_.smagorinsky_constant), *config_.has_wall_limit});
    const std::array coefficients{closure.viscosity, closure.diffusivity};
    flow_.fill_halos_lazily(std::span(coefficients).first(mixing_.tke ? 2 : 1), 1, 0);
  }

  const ClosureConfig& config_;
  const SubgridMixing& mixing_;
  FlowState<Real>& flow_;
  const SurfaceLayer<Real>& surface_layer_;
  exec::Buffer<MixingLengthLevel<Real>> lengths_;
};

} // namespace

ProcessType make_closure_type() {
  return make_process_type<ClosureDefinition>(make_closure_parameters().make_schema());
}

} // namespace barocline::physics
