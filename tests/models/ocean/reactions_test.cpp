// The coupling of ecosystems: the limiter, boundary fluxes, variable sinking and diagnostics.

#include "models/ocean/reactor.hpp"
#include "models/ocean/support.hpp"
#include <barocline/models/ocean/ocean.hpp>

#include <numeric>
#include <random>

namespace barocline::test::ocean_model {
namespace {

TEST_ON_BOTH_BACK_ENDS(OceanReactions);

constexpr double reactor_area = 1e10;

class ReactorRun : public TestSimulation {
public:
  ReactorRun(exec::Device& device, const Overrides& overrides,
             const ocean::EcosystemDefinition& definition = ocean::biology_of<Reactor>())
      : TestSimulation(device, {"box", box_case},
                       Overrides{"biology.model=reactor", "grid.nx=1", "grid.ny=1"} + overrides,
                       {ocean::model_type({definition})}) {
    run_to_end();
  }
};

/// Returns the value of the top cell.
double compute_top_value(exec::Device& device, const std::string& name,
                         const Overrides& overrides) {
  return ReactorRun(device, overrides).get_field(name)[0];
}

TEST_P(OceanReactions, IntegratorsConvergeAtTheirOrder) {
  for (const auto& [integrator, ratio] : {std::pair{"euler", 2.0}, {"heun", 4.0}}) {
    std::array<double, 2> exchange_errors{}, gas_errors{};
    for (const int level : {0, 1}) {
      ReactorRun run(get_device(),
                     {"biology.reactor.exchange=1", "biology.reactor.piston_velocity=10",
                      fmt::format("biology.integrator={}", integrator),
                      fmt::format("biology.max_dt={}", 1800 >> level)});
      exchange_errors.at(level) = run.get_field("left")[3] - (2 - std::exp(-2));
      gas_errors.at(level) = run.get_field("oxygen")[0] - 5 * (1 - std::exp(-1));
    }
    EXPECT_NEAR(exchange_errors[0] / exchange_errors[1], ratio, 0.1) << integrator;
    EXPECT_NEAR(gas_errors[0] / gas_errors[1], ratio, 0.1) << integrator;
  }
}

TEST_P(OceanReactions, NpzdIsSecondOrderInTheSubstep) {
  const auto compute_value = [&](const char* step) {
    return CompletedRun(get_device(), box_case,
                        {"biology.model=npzd", "forcing.temperature=10", "forcing.light=100", step,
                         "grid.nx=1", "grid.ny=1", "time.dt=6h", "tracers.nutrient.initial=8",
                         "tracers.phytoplankton.initial=1", "tracers.zooplankton.initial=0.2"})
        .get_field("phytoplankton")[1];
  };
  const double middle = compute_value("biology.max_dt=30min");
  EXPECT_NEAR((compute_value("biology.max_dt=1h") - middle) /
                  (middle - compute_value("biology.max_dt=15min")),
              4, 0.2);
}

TEST_P(OceanReactions, AnoxiaStopsOnlyTheReactionThatConsumesOxygen) {
  const Overrides unrelated{"biology.reactor.exchange=1", "biology.integrator=euler"};
  ReactorRun run(get_device(),
                 unrelated + Overrides{"biology.reactor.oxidation=5", "tracers.vapour.initial=4",
                                       "tracers.oxygen.initial=depth < 50 ? 3 : 30"});
  EXPECT_NEAR(run.get_field("oxygen")[0], 0, 1e-15);
  EXPECT_NEAR(run.get_field("vapour")[0], 2, 1e-14);
  EXPECT_NEAR(run.get_field("particle")[0], 1, 1e-14);
  EXPECT_NEAR(run.get_field("vapour")[9], 4 * std::pow(1 - 10.0 / 24, 24), 1e-15);
  EXPECT_EQ(run.get_field("left"), ReactorRun(get_device(), unrelated).get_field("left"));
}

TEST_P(OceanReactions, LimitingOneFluxAlsoLimitsThoseThatDependOnItsProduct) {
  // The unlimited evaporation of 10 would cover the oxidation of 4, but the fuel is only 1.
  ReactorRun run(get_device(), {"biology.reactor.evaporation=240", "biology.reactor.oxidation=48",
                                "tracers.vapour.initial=1", "tracers.oxygen.initial=100",
                                "biology.integrator=euler", "time.end=1h"});
  EXPECT_NEAR(run.get_field("fuel")[0], 0, 1e-15);
  EXPECT_NEAR(run.get_field("vapour")[0], 1, 1e-15);
  EXPECT_NEAR(run.get_field("particle")[0], 0.5, 1e-15);
}

TEST_P(OceanReactions, NegativeInputIsReadAsZeroAndIsNotClipped) {
  ReactorRun run(get_device(), {"biology.reactor.evaporation=1", "tracers.fuel.initial=-0.5",
                                "biology.reactor.speed=20", "tracers.particle.initial=-1"});
  EXPECT_EQ(run.get_field("fuel"), Values(10, -0.5));
  EXPECT_EQ(run.get_field("vapour"), Values(10, 0));
  EXPECT_EQ(run.get_field("particle"), Values(10, -1));
}

TEST_P(OceanReactions, BottomFluxRemovesAtMostTheContentOfTheBottomCell) {
  ReactorRun run(get_device(), {"biology.reactor.bottom_demand=100", "tracers.oxygen.initial=2",
                                "biology.integrator=euler"});
  EXPECT_NEAR(run.get_field("oxygen")[9], 0, 1e-15);
  EXPECT_EQ(run.get_field("oxygen")[8], 2);
  EXPECT_NEAR(run.get_statistic("oxygen_bottom"), -20 * reactor_area, 1e-3);
  EXPECT_EQ(run.get_statistic("oxygen_biology"), 0);
}

TEST_P(OceanReactions, SinkingKeepsItsMeanSpeedAtAnyCourantNumber) {
  for (const int step : {600, 3600, 28800}) {
    ReactorRun run(get_device(),
                   {"grid.nz=400", "domain.depth=400", "biology.reactor.speed=12",
                    "tracers.particle.initial=k == 5", fmt::format("time.dt={}", step),
                    fmt::format("biology.max_dt={}", step)});
    const Values particle = run.get_field("particle"), depth = run.get_field("centre_depth");
    EXPECT_GE(std::ranges::min(particle), 0);
    EXPECT_NEAR(std::reduce(particle.begin(), particle.end()), 1, 1e-14);
    EXPECT_NEAR(std::inner_product(particle.begin(), particle.end(), depth.begin(), 0.0), 17.5,
                1e-9);
  }
}

TEST_P(OceanReactions, SteadyFluxIsInverselyProportionalToTheSinkingSpeed) {
  // The Courant number grows from 0.5 to 4.25.
  ReactorRun run(get_device(), {"biology.reactor.speed=20", "biology.reactor.speed_gradient=10",
                                "tracers.particle.surface_flux=1 / 86400", "time.dt=1h",
                                "tracers.particle.floor=removes", "time.end=4d"});
  const Values particle = run.get_field("particle");
  for (int k = 2; k < 10; ++k) EXPECT_NEAR(particle[k] * (20 + 100 * (k + 1)), 1, 1e-12) << k;
}

TEST_P(OceanReactions, RandomCasesStayPositiveAndCloseTheirBudgets) {
  std::mt19937 generator(23);
  for (int trial = 0; trial < 8; ++trial) {
    const bool is_single = trial % 2 == 1;
    Overrides overrides{"grid.nx=5",
                        "grid.ny=3",
                        "grid.nz=37",
                        "domain.stretch=20",
                        "domain.bathymetry=55 + 50 * sin(7 * i + 3 * j)",
                        "time.end=6h",
                        "tracers.oxygen.initial=1 + sin(depth + x)",
                        "forcing.diffusivity=1e-4",
                        is_single ? "precision=single" : "precision=double",
                        trial % 4 < 2 ? "biology.integrator=euler" : "biology.integrator=heun"};
    for (const auto& parameter : Reactor::parameters())
      overrides.push_back(fmt::format("biology.reactor.{}={}", parameter.name,
                                      std::pow(10, static_cast<int>(generator() % 40) / 10.0 - 1)));
    ReactorRun run(get_device(), overrides);
    const double volume = run.get_statistic("volume"), tolerance = is_single ? 3e-7 : 2e-15;
    EXPECT_NEAR(run.get_statistic("total_carbon") / volume, 1, tolerance) << trial;
    for (const ocean::TracerSpec& tracer : Reactor::describe().tracers) {
      EXPECT_GE(run.get_statistic(tracer.name + "_min"), 0) << trial << tracer.name;
      EXPECT_NEAR(run.get_statistic(tracer.name + "_residual") / volume, 0, tolerance)
          << trial << tracer.name;
    }
  }
}

TEST_P(OceanReactions, ColumnResultsDoNotDependOnTheirPositionInMemory) {
  const auto compute_last_column = [&](int first_depth) {
    const Values values =
        ReactorRun(get_device(),
                   {"grid.nx=2", "grid.nz=50", "domain.stretch=7", "biology.reactor.speed=70",
                    fmt::format("domain.bathymetry=i == 0 ? {} : 100", first_depth),
                    "biology.reactor.speed_gradient=0.3", "biology.reactor.evaporation=9",
                    "biology.reactor.oxidation=2", "tracers.oxygen.initial=depth / 30",
                    "time.end=5h"})
            .get_field("particle");
    return values | std::views::drop(1) | std::views::stride(2) | std::ranges::to<Values>();
  };
  EXPECT_EQ(compute_last_column(10), compute_last_column(45));
}

TEST_P(OceanReactions, SinglePrecisionKeepsIncrementsBelowItsRoundingError) {
  EXPECT_NEAR(compute_top_value(
                  get_device(), "fuel",
                  {"precision=single", "biology.reactor.evaporation=1e-6", "biology.max_dt=5min"}),
              1 - 1e-6, 6e-8);
}

TEST_P(OceanReactions, DiagnosticsDescribeTheCurrentStateAndDoNotChangeIt) {
  ReactorRun run(get_device(), {"grid.nx=2", "domain.bathymetry=i == 0 ? 30 : 100", "time.dt=6h",
                                "biology.reactor.piston_velocity=2", "biology.integrator=euler"});
  EXPECT_EQ(run.get_field("call_count")[0], 124);
  EXPECT_EQ(run.get_field("call_count")[0], 124);
  EXPECT_THAT(run.get_field("bottom_depth"),
              testing::Pointwise(testing::DoubleNear(1e-9), Values{30, 100}));
  EXPECT_DOUBLE_EQ(run.get_field("gas_flux")[1], 2 * (5 - run.get_field("oxygen")[1]));
}

TEST_P(OceanReactions, OgstmCouplingTakesOneEulerStepAndAppliesItsFloor) {
  ocean::EcosystemDefinition definition = ocean::biology_of<Reactor>();
  definition.configure = [configure = definition.configure](const io::Case& settings) {
    ocean::Ecosystem ecosystem = configure(settings);
    ecosystem.spec.coupling = ocean::Coupling::ogstm;
    return ecosystem;
  };
  ReactorRun run(get_device(),
                 {"time.dt=1d", "biology.reactor.evaporation=3", "biology.reactor.speed=4",
                  "tracers.particle.initial=k == 0", "tracers.particle.surface_flux=1 / 8640"},
                 definition);
  EXPECT_EQ(run.get_field("fuel")[0], 1e-11);
  EXPECT_NEAR(run.get_field("vapour")[0], 3, 1e-15);
  EXPECT_NEAR(run.get_field("particle")[0], 1.6, 1e-15);
  EXPECT_NEAR(run.get_field("particle")[1], 0.4, 1e-15);
}

TEST(OceanEcosystem, EvaluatesIndependentCellsOnTheHost) {
  const Reactor model{.exchange = 8640, .piston_velocity = 86400, .speed = 43200};
  ocean::NamedArrays tracers{{"fuel", {1}}, {"vapour", {0}},    {"oxygen", {1}},
                             {"left", {1}}, {"right", {-2, 4}}, {"particle", {0}}};
  const auto evaluate = [&](const ocean::NamedArrays& environment) {
    return ocean::evaluate_cells(Reactor::describe(), model, tracers, environment);
  };
  const ocean::CellResults results = evaluate({{"surface", {1, 0}}, {"thickness", {2}}});
  const auto is_near = [](const Values& expected) {
    return testing::Pointwise(testing::DoubleEq(), expected);
  };
  EXPECT_THAT(results.tendencies.at("right"), is_near({0.1, -0.3}));
  EXPECT_THAT(results.tendencies.at("oxygen"), is_near({2, 0}));
  EXPECT_THAT(results.sinking_speeds.at("particle"), is_near({0.5, 0.5}));
  EXPECT_THAT(results.diagnostics.at("counter"), is_near({101, 101}));
  EXPECT_THAT(capture_input_error([&] { evaluate({{"depth", {1, 2, 3}}}); }),
              HasSubstr("environment.depth: expected 1 or 2 values, got 3"));
  EXPECT_THAT(capture_input_error([&] { evaluate({{"deep", {1}}}); }), HasSubstr("got deep"));
  tracers.erase("left");
  EXPECT_THAT(capture_input_error([&] { evaluate({}); }), HasSubstr("expected values of left"));
}

} // namespace
} // namespace barocline::test::ocean_model
