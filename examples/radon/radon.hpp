#pragma once
// A radioactive gas: a transported scalar that decays, and the exposure to it near the ground.

#include "kernels.hpp"

#include <barocline/physics/process.hpp>

#include <numbers>

namespace radon {

struct RadonConfig {
  double half_life; ///< s
  ScalarConfig scalar;
};

inline io::ParameterGroup<RadonConfig> make_radon_parameters() {
  return {{&RadonConfig::half_life,
           {.name = "radon.half_life",
            .type = io::Type::duration,
            .unit = "s",
            .fallback = "3.8235d",
            .range = io::positive,
            .help = "Half-life of the isotope."}},
          // radon.initial, radon.source, radon.surface_flux and the other keys of a scalar
          {&RadonConfig::scalar, make_scalar_parameters(), "radon."}};
}

template <class Real> class Radon;

struct RadonDefinition final : ProcessDefinitionBase<RadonDefinition, Radon> {
  RadonDefinition(const io::Case& settings, FlowSetup& flow_setup) : setup(flow_setup) {
    const RadonConfig config = make_radon_parameters().parse_config(settings);
    decay_rate = std::numbers::ln2 / config.half_life;
    unit = config.scalar.unit;
    scalar_index = flow_setup.add_scalar(config.scalar); // the 3-D field
  }

  void declare_fields(fields::FieldRegistry& registry) override {
    exposure = registry.add_field(
        {.metadata = setup.make_surface_variable(
             {"exposure", unit + " s", "time integral of radon on the lowest level"}),
         .space = setup.surface,
         .output = fields::FieldOutput::by_default,
         .is_zero_initialized = true});
  }

  void declare_diagnostics(diagnostics::DiagnosticRegistry& registry) const override {
    registry.add_group("radon_budget")
        .add_profile("radon_decay", unit + " s-1", "mean loss of radon by decay", "z");
  }

  double compute_stability_rate(std::span<const LevelExtremes> /*state*/) const override {
    return decay_rate;
  }

  const FlowSetup& setup;
  double decay_rate; ///< s-1
  std::string unit;
  std::size_t scalar_index;
  fields::FieldId exposure;
};

template <class Real> class Radon final : public Process<Real> {
public:
  Radon(const RadonDefinition& definition, FlowState<Real>& flow)
      : definition_(definition), flow_(flow),
        radon_(flow.setup.scalars[definition.scalar_index].field) {}

  void add_tendencies(const StageContext<Real>& stage) override {
    const std::optional<double> bound = flow_.lower_bounds[definition_.scalar_index];
    flow_.context.device.run(AddDecay<Real>{flow_.make_mesh_kernel(), flow_.get_current(radon_),
                                            flow_.get_next(radon_), Real(definition_.decay_rate),
                                            stage.weights, bound.has_value(),
                                            stage.make_lower_bound(bound.value_or(0), true)});
  }

  // The exposure follows the trapezoidal rule.
  void begin_step(const StageContext<Real>& first_stage) override {
    add_exposure(first_stage.step.dt / 2);
  }
  void apply_split_update(const StepContext& step) override { add_exposure(step.dt / 2); }

  void compute_diagnostics(diagnostics::DiagnosticSink& sink) override {
    if (!sink.is_requested("radon_budget")) return;
    std::vector<double> profile = flow_.compute_mean_profile(flow_.get_current(radon_));
    for (double& value : profile) value *= definition_.decay_rate;
    sink.set_profile("radon_decay", profile);
  }

private:
  void add_exposure(double duration) {
    const auto exposure = flow_.store.get_current(definition_.exposure);
    flow_.context.device.run(AccumulateExposure<Real>{exposure.layout.cells, exposure.layout,
                                                      flow_.layout, exposure.origin,
                                                      flow_.get_current(radon_), Real(duration)});
  }

  const RadonDefinition& definition_;
  FlowState<Real>& flow_;
  fields::FieldId radon_;
};

inline ProcessType make_radon_type() {
  return make_process_type<RadonDefinition>(make_radon_parameters().make_schema());
}

} // namespace radon
