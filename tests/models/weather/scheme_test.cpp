// Damping, hydrostatic balance, stability limits and the time integrals of forcing.

#include "support/support.hpp"

#include <fmt/format.h>
#include <numbers>

namespace barocline::test {
namespace {

TEST_ON_BOTH_BACK_ENDS(WeatherScheme);

TEST_P(WeatherScheme, HorizontalDampingIsIndependentOfVerticalSpacing) {
  const auto compute_amplitude = [&](int level_count, const std::string& scheme) {
    return TestSimulation(get_device(), "",
                          {"grid.nx=10", "grid.ny=2", fmt::format("grid.nz={}", level_count),
                           "domain.lx=1e4", "domain.ly=2000", "domain.lz=4000",
                           "initial.v=sin(2 * pi * x / 1e4)", "time.end=600",
                           "physics.scheme=" + scheme})
        .run_to_end()
        .get_statistic("vwnd_max");
  };
  const double cell_mean = std::sin(std::numbers::pi / 10) / (std::numbers::pi / 10);
  const double exponent = 600 * 0.05 * 300 / 1000 * std::pow(std::sin(std::numbers::pi / 10), 4);
  EXPECT_NEAR(compute_amplitude(4, "balanced"), cell_mean * std::exp(-exponent), 2e-3);
  EXPECT_NEAR(compute_amplitude(40, "balanced"), cell_mean * std::exp(-exponent), 2e-3);
  EXPECT_NEAR(compute_amplitude(40, "miniweather"), cell_mean * std::exp(-10 * exponent), 2e-3);
}

TEST_P(WeatherScheme, UniformLayersKeepNoGridScaleWave) {
  for (const char* layer :
       {"initial.theta=-6 * bump(z / 2500)", "initial.theta=-6 * (z < 2000)",
        "initial.theta=-6 * max(0, 1 - z / 3000)", "initial.theta=10 * bump((16000 - z) / 3000)",
        "forcing.theta=-2e-3 * (z < 400)"}) {
    TestSimulation flow(get_device(), "",
                        {"grid.nx=4", "grid.nz=40", "domain.lx=2000", "domain.lz=16000",
                         "time.end=30min", "background.buoyancy_frequency=0.01", layer});
    // Long sound waves persist; the fourth difference isolates the 2 dz wave. miniWeather's
    // scheme leaves 0.09 to 0.38 m/s.
    const Values w = flow.run_to_end().get_field("wwnd");
    double max_grid_scale_amplitude = 0;
    for (std::size_t n = 0; n + 16 < w.size(); n += 4)
      max_grid_scale_amplitude =
          std::max(max_grid_scale_amplitude,
                   std::abs(w[n] - 4 * w[n + 4] + 6 * w[n + 8] - 4 * w[n + 12] + w[n + 16]) / 16);
    EXPECT_LT(max_grid_scale_amplitude, 3e-3) << layer;
  }
}

TEST_P(WeatherScheme, UnstableSettingsAreRejected) {
  for (const auto& [settings, message] : std::vector<std::pair<Overrides, std::string>>{
           {{"time.cfl=1.5"}, "time.cfl: expected at most 1.3"},
           {{"time.signal_speed=200"}, "time.cfl: expected at most 0.7"},
           {{"time.dt=2.5"}, "time.dt: expected at most 1.9"},
           {{"time.dt=1.8", "initial.u=100"}, "time.dt: expected at most 1.5"},
           {{"time.dt=1", "physics.viscosity=2e5"}, "time.dt: expected at most 0.6"},
           {{"physics.hyperviscosity=1"}, "physics.hyperviscosity = 1"},
           {{"physics.hyperviscosity=0", "time.cfl=1.3"}, "time.cfl: expected at most 1.26"}}) {
    const Overrides& overrides = settings;
    EXPECT_THAT(capture_input_error([&] { TestSimulation(get_device(), "", overrides); }),
                HasSubstr(message));
  }
}

TEST_P(WeatherScheme, TheLimitThatAMessageNamesIsStable) {
  for (const double hyperviscosity : {0.0, 0.05, 0.3, 0.6, 1.0}) {
    // Shallow, so that the speed of sound is the same everywhere.
    const Overrides noise{"domain.lx=16",
                          "domain.lz=16",
                          "grid.nx=16",
                          "grid.nz=16",
                          "initial.u=1e-3 * sin(1e3 * x * x * z)",
                          "time.steps=2000",
                          fmt::format("physics.hyperviscosity={}", hyperviscosity)};
    const std::string message =
        capture_input_error([&] { make_plan("", noise + Overrides{"time.cfl=2"}); });
    const double limit = std::stod(message.substr(message.find("at most ") + 8));
    TestSimulation flow(get_device(), "", noise + Overrides{fmt::format("time.cfl={}", limit)});
    EXPECT_LT(compute_max_abs(flow.run_to_end().get_field("uwnd")), 1e-3) << message;
  }
}

TEST_P(WeatherScheme, ShortPulsesReleaseTheirTimeIntegral) {
  // The step is 1.7 s, and each factor has an integral of 1e-3 s.
  for (const std::string pulse :
       {"t < 1e-3", "t > 4 && t < 4.001", "exp(-pi * ((t - 7.3) / 1e-3)^2)"}) {
    TestSimulation flow(get_device(), "",
                        {"time.end=10", "forcing.u=1", "forcing.u_factor=" + pulse,
                         "tracers.c.source=1", "tracers.c.source_factor=" + pulse});
    EXPECT_NEAR(flow.run_to_end().get_statistic("c_max"), 1e-3, 1e-11) << pulse;
    EXPECT_NEAR(flow.get_statistic("uwnd_max"), 1e-3, 1e-6) << pulse;
  }
}

TEST_P(WeatherScheme, InstantSamplingTakesTheMiddleOfEachStep) {
  TestSimulation flow(get_device(), "",
                      {"time.dt=1", "time.end=2", "forcing.time_sampling=instant",
                       "tracers.c.source=1", "tracers.c.source_factor=t^2"});
  EXPECT_NEAR(flow.run_to_end().get_statistic("c_max"), 0.25 + 2.25, 1e-14);
}

TEST_P(WeatherScheme, SinglePrecisionKeepsTermsBelowTheRoundingOfAStep) {
  const Overrides shallow{"precision=single", "grid.nx=4",    "grid.nz=4",   "domain.lx=8",
                          "domain.lz=8",      "time.dt=5e-3", "time.end=20", "initial.u=10"};
  TestSimulation forced(
      get_device(), "",
      shallow + Overrides{"forcing.u=4e-5", "tracers.c.initial=400", "tracers.c.source=1e-3"});
  EXPECT_NEAR(forced.run_to_end().get_statistic("uwnd_max") - 10, 8e-4, 4e-5);
  EXPECT_NEAR(forced.get_statistic("c_max") - 400, 0.02, 1e-3);
  TestSimulation relaxed(get_device(), "", shallow + Overrides{"sponge.rate=4e-6"});
  EXPECT_NEAR(10 - relaxed.run_to_end().get_statistic("uwnd_max"), 8e-4, 4e-5);
}

} // namespace
} // namespace barocline::test
