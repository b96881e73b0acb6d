// Processes that a program adds to les, with the one of examples/radon.

#include "../../../examples/radon/radon.hpp"
#include "models/les/support.hpp"

#include <barocline/cli/model_registry.hpp>
#include <barocline/models/les/les.hpp>
#include <barocline/numerics/sampling.hpp>
#include <barocline/run/run.hpp>

#include <sstream>

namespace barocline::test {
namespace {

TEST_ON_BOTH_BACK_ENDS(LesProcess);

const io::CaseText& get_base_case_text() {
  static const io::CaseText text = cli::find_case(base_case).text;
  return text;
}

const std::vector<run::ModelType>& get_radon_models() {
  static const std::vector models{les::make_model_type({radon::make_radon_type()})};
  return models;
}

/// A decay rate of 0.5 s-1, in a uniform wind that advects a wave along x.
const Overrides decaying_wave =
    make_quiescent_box({24, 6, 4}, {two_pi, 1, 1}) +
    Overrides{fmt::format("radon.half_life={}", 2 * std::numbers::ln2), "radon.initial=2 + sin(x)",
              "initial.u=1", "time.dt=0.02", "time.end=0.4"};

double compute_exact_radon(double x, double /*y*/, double /*z*/) {
  return (2 + std::sin(x - 0.4)) * std::exp(-0.2);
}

double compute_exact_exposure(double x, double /*y*/, double /*z*/) {
  const auto compute_antiderivative = [&](double t) {
    return std::exp(-t / 2) * (-4 + (std::cos(x - t) - std::sin(x - t) / 2) / 1.25);
  };
  return compute_antiderivative(0.4) - compute_antiderivative(0);
}

TEST_P(LesProcess, FieldsAndDiagnosticMatchExactSolution) {
  for (const char* precision : {"precision=double", "precision=single"}) {
    SCOPED_TRACE(precision);
    TestSimulation flow(get_device(), get_base_case_text(), decaying_wave + Overrides{precision},
                        get_radon_models());
    EXPECT_LT(compute_max_error(flow.run_to_end(), "radon", compute_exact_radon), 2e-5);
    EXPECT_LT(compute_max_error(flow, "exposure", compute_exact_exposure), 3e-5);
    EXPECT_THAT(
        flow.get_profile("radon_decay"),
        AllOf(testing::SizeIs(4), testing::Each(testing::DoubleNear(std::exp(-0.2), 1e-6))));
  }
}

TEST_P(LesProcess, StabilityRateLimitsTimeStep) {
  TestSimulation flow(get_device(), get_base_case_text(),
                      decaying_wave + Overrides{"time.dt=", "radon.half_life=0.01"},
                      get_radon_models());
  const double expected_dt = 0.9 * 0.01 / std::numbers::ln2;
  EXPECT_DOUBLE_EQ(flow.get_simulation().get_clock().dt(), expected_dt);
  EXPECT_DOUBLE_EQ(flow.get_plan().get_experiment().check(1), expected_dt);
}

TEST_P(LesProcess, DecayKeepsPointSourcePlumeNonNegative) {
  TestSimulation flow(get_device(), get_base_case_text(),
                      decaying_wave +
                          Overrides{"radon.initial=0", "radon.surface_flux=abs(x - 1) < 0.15"},
                      get_radon_models());
  EXPECT_GT(flow.run_to_end().get_statistic("radon_max"), 0.1);
  EXPECT_GE(flow.get_statistic("radon_min"), 0);
}

TEST_P(LesProcess, OutputAfterRestartIsBitwiseIdentical) {
  const TemporaryDirectory directory;
  const auto run_steps = [&](const std::string& name, int step_count, bool is_restart) {
    const run::OutputRequest request{.out = directory / name, .restart = is_restart};
    const run::Plan plan(get_base_case_text(),
                         decaying_wave + Overrides{fmt::format("time.steps={}", step_count)},
                         get_radon_models(), nullptr, run::find_stored_case(request));
    std::ostringstream progress;
    run::run_case(plan, get_resources(), request, {progress}, false);
  };
  const auto read_last_record = [&](const std::string& file, const char* name,
                                    std::ptrdiff_t size) {
    const Values records = read_variable(directory / file, name);
    return Values(records.end() - size, records.end());
  };
  run_steps("continuous", 20, false);
  run_steps("restarted", 7, false);
  run_steps("restarted", 20, true);
  for (const auto& [file, name, size] : {std::tuple{"/fields.nc", "radon", 24 * 6 * 4},
                                         {"/fields.nc", "exposure", 24 * 6},
                                         {"/stats.nc", "radon_decay", 4}})
    EXPECT_EQ(read_last_record(std::string("restarted") + file, name, size),
              read_last_record(std::string("continuous") + file, name, size))
        << name;
  EXPECT_NEAR(read_last_record("restarted/fields.nc", "exposure", 1)[0],
              compute_exact_exposure(two_pi * 23.5 / 24, 0, 0), 3e-5);
}

TEST(LesProcessRanks, LocalFieldsMatchExactSolution) {
  parallel::Communicator& ranks = get_world_communicator();
  const auto device = exec::open_cpu(1);
  const run::Plan plan(get_base_case_text(), decaying_wave + Overrides{"grid.ny=24"},
                       get_radon_models());
  const parallel::Context context{ranks, *device,
                                  plan.decompose_grid(ranks.size(), ranks.get_rank())};
  run::Simulation simulation(plan, context);
  while (simulation.has_full_steps_left()) simulation.advance();
  for (const auto& [name, compute_exact] :
       {std::pair{"radon", &compute_exact_radon}, {"exposure", &compute_exact_exposure}}) {
    Values values;
    Values expected;
    simulation.compute_field(name, [&](const std::string&, const numerics::AnyFieldView& field) {
      const auto& view = std::get<numerics::FieldView<double>>(field);
      values.resize(view.part().size());
      view.download(view.part(), values.data());
      for (std::int64_t n = 0; n < std::ssize(values); ++n)
        expected.push_back(compute_exact(two_pi * (view.part().get_cell(n).x + 0.5) / 24, 0, 0));
    });
    EXPECT_LT(compute_max_difference(values, expected), 3e-5) << name;
  }
  EXPECT_NEAR(simulation.compute_statistics().at("radon_decay").at(0), std::exp(-0.2), 1e-6);
}

TEST(LesProcessKeys, AreValidatedAndBelongOnlyToTheProgram) {
  EXPECT_THAT(capture_input_error([] {
                run::Plan(get_base_case_text(), {"radon.half_life=0"}, get_radon_models());
              }),
              HasSubstr("radon.half_life"));
  EXPECT_THAT(capture_input_error([] {
                run::Plan(get_base_case_text(), {"scalars.exposure.initial=1"}, get_radon_models());
              }),
              HasSubstr("scalars.exposure: expected an unused name"));
  EXPECT_THAT(capture_input_error([] { make_plan(base_case, {"radon.half_life=1"}); }),
              HasSubstr("radon.half_life"));
}

template <class Real> class BuoyancyCopy;

/// Computes the buoyancy from a derived field, which is a copy of theta or, if not `copies_theta`,
/// 0.
struct BuoyancyDefinition final : physics::ProcessDefinitionBase<BuoyancyDefinition, BuoyancyCopy> {
  BuoyancyDefinition(physics::FlowSetup& flow_setup, bool is_copy)
      : setup(flow_setup), copies_theta(is_copy) {}
  void declare_fields(fields::FieldRegistry& registry) override {
    setup.buoyancy_theta = registry.add_field(setup.make_derived_volume("theta_copy"));
  }

  physics::FlowSetup& setup;
  bool copies_theta;
};

template <class Real> class BuoyancyCopy final : public physics::Process<Real> {
public:
  BuoyancyCopy(const BuoyancyDefinition& definition, physics::FlowState<Real>& flow)
      : copies_theta_(definition.copies_theta), flow_(flow) {}

  void update_derived_fields(const physics::InputTime& /*time*/,
                             physics::StateKind /*kind*/) override {
    if (!copies_theta_) return;
    flow_.context.device.run(
        numerics::Gather<Real>{{flow_.layout.cells},
                               flow_.layout,
                               flow_.layout,
                               flow_.get_current(flow_.setup.scalars.front().field),
                               flow_.get_current(flow_.setup.buoyancy_theta)});
  }

private:
  bool copies_theta_;
  physics::FlowState<Real>& flow_;
};

TEST_P(LesProcess, DerivedFieldCanReplaceThetaInBuoyancy) {
  const Overrides bubble =
      make_quiescent_box({8, 1, 8}, {80, 1, 80}) + with_smagorinsky +
      Overrides{"physics.neutral=false", "initial.theta=300 + bump(hypot(x - 40, z - 40) / 30)",
                "time.dt=1", "time.end=5"};
  const auto compute_w = [&](bool copies_theta) {
    const physics::ProcessType type{{}, [&](const io::Case&, physics::FlowSetup& setup) {
                                      return std::make_unique<BuoyancyDefinition>(setup,
                                                                                  copies_theta);
                                    }};
    return TestSimulation(get_device(), get_base_case_text(), bubble,
                          {les::make_model_type({type})})
        .run_to_end()
        .get_field("w");
  };
  const Values expected =
      TestSimulation(get_device(), base_case, bubble).run_to_end().get_field("w");
  EXPECT_GT(compute_max_abs(expected), 0.01);
  EXPECT_EQ(compute_w(true), expected);
  EXPECT_LT(compute_max_abs(compute_w(false)), 1e-14);
}

} // namespace
} // namespace barocline::test
