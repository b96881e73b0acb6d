#pragma once

#include <barocline/models/weather/diagnostics.hpp>
#include <barocline/models/weather/initial_state.hpp>
#include <barocline/models/weather/stepper.hpp>
#include <barocline/models/weather/time_step.hpp>
#include <barocline/run/model.hpp>

namespace barocline::weather {

template <class Real> class WeatherModel final : public run::Model {
public:
  /// The arguments must outlive the model.
  WeatherModel(const Config& config, const FieldIds& ids, const fields::FieldRegistry& registry,
               const parallel::Context& context);

  fields::AnyFieldStore& get_field_store() override { return store_; }
  void initialize_collectively() override { stepper_.initialize_collectively(); }
  void set_initial_state() override;
  double time_step() override;
  void advance(const run::Clock& clock, int step_count) override {
    stepper_.advance_steps(clock, step_count);
  }
  void apply_edits(const fields::FieldEdits& edits, const run::Clock& clock) override;
  void compute_diagnostics(diagnostics::DiagnosticSink& sink) override {
    diagnostics_.compute_diagnostics(sink);
  }

private:
  const Config& config_;
  const FieldIds& ids_;
  TimeStepRule rule_;
  double jet_signal_rate_;
  fields::FieldStore<Real> store_;
  BackgroundTables<Real> tables_;
  Stepper<Real> stepper_;
  DiagnosticsCalculator<Real> diagnostics_;
};

} // namespace barocline::weather
