#include <barocline/config/expression/expression.hpp>

#include <cmath>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <numbers>
#include <random>

namespace barocline::test {
namespace {

using std::numbers::pi;

double integrate_in_time(const std::string& text, double start, double end) {
  return io::Expression(text).compute_time_mean({.x = 2}, start, end) * (end - start);
}

TEST(TimeMean, IsExactForAValueThatIsConstantInTheInterval) {
  EXPECT_EQ(io::Expression("x / 3").compute_time_mean({.x = 1}, 0.1, 0.8), 1.0 / 3);
  for (const char* text : {"t < 600", "t <= 600"}) {
    EXPECT_EQ(io::Expression(text).compute_time_mean({}, 599.3, 600), 1);
    EXPECT_EQ(io::Expression(text).compute_time_mean({}, 600, 600.7), 0);
  }
  EXPECT_EQ(io::Expression("t").compute_time_mean({}, 3, 3), 3);
}

TEST(TimeMean, MatchesAntiderivatives) {
  const std::vector<std::tuple<std::string, double, double, double>> integrals{
      {"x * t^9", 0, 2, 204.8},
      {"sin(t)", 0, 1000, 1 - std::cos(1000.0)},
      {"exp(-t / 3)", 600, 900, 3 * (std::exp(-200.0) - std::exp(-300.0))},
      {"2^t", 0, 30, (std::exp2(30) - 1) / std::numbers::ln2},
      {"sqrt(t)", 0, 9, 18},
      {"1 / sqrt(t)", 0, 9, 6},
      {"log(t)", 0, 1, -1},
      {"tan(t)", 0, 1.57, -std::log(std::cos(1.57))},
      {"1 / (1 + (1000 * (t - 3))^2)", 0, 7, (std::atan(4000.0) + std::atan(3000.0)) / 1000},
      {"atan2(sin(t), cos(t))", 0, 4, std::pow(4 - 2 * pi, 2) / 2},
      {"max(0, sqrt(1 - (t - 3)^2))", 0, 7, pi / 2},
      {"sin(t - 1) / (t - 1)", 0, 2, 2 * 0.946083070367183015},           // 2 Si(1)
      {"abs(t) < 1 ? exp(-1 / (1 - t^2)) : 0", -2, 5, 0.443993816168079}, // the standard mollifier
      {"floor(t)", 0, 100.5, 5000},
      {"mod(t, 60) < 0.5", 0, 3600, 30},
      {"t / 60 - floor(t / 60) < 0.01", 7, 3607, 36},
      {"sin(t) > 0.999", 0, 200 * pi, 200 * std::acos(0.999)},
      {"max(0, sin(t))", 0, 20 * pi, 20},
      {"sin(t)^1000", 0, pi, std::sqrt(pi) * std::exp(std::lgamma(500.5) - std::lgamma(501))}};
  for (const auto& [text, start, end, expected] : integrals)
    EXPECT_NEAR(integrate_in_time(text, start, end), expected, 1e-10 * std::abs(expected)) << text;
}

TEST(TimeMean, IntegratesShortPulsesAtAnyPosition) {
  // Each pulse is a function of (t - centre) / width, with its integral in units of the width.
  const std::vector<std::pair<std::string, double>> pulses{
      {"0 < {0} < 1", 1},
      {"{0} >= 0 && {0} < 1 ? 3 : 0", 3},
      {"({0} > 0) - ({0} > 1)", 1},
      {"sign({0}) - sign({0} - 1)", 2},
      {"floor({0}) == 0", 1},
      {"max(0, 1 - abs({0}))", 1},
      {"min(1, max(0, {0})) - min(1, max(0, {0} - 2))", 2},
      {"bump({0})", 1},
      {"exp(-{0}^2)", std::sqrt(pi)},
      {"exp(-{0} * {0})", std::sqrt(pi)},
      {"({0} > 0) * exp(-abs({0}))", 1},
      {"tanh({0}) - tanh({0} - 5)", 10},
      {"erf({0}) - erf({0} - 5)", 10},
      {"1 / cosh({0})^2", 2},
      {"1 / (1 + exp(-{0})) / (1 + exp({0}))", 1}};
  std::mt19937 random(19);
  std::uniform_real_distribution<double> uniform(0, 1);
  for (const auto& [shape, area] : pulses)
    for (int trial = 0; trial < 6; ++trial) {
      const double step = std::pow(10, 6 * uniform(random) - 1), width = step / 1000;
      // The first trial centres the pulse on the boundary between two steps.
      const double centre = step * (trial == 0 ? 2 : 1 + uniform(random));
      const std::string pulse =
          fmt::format(fmt::runtime(shape), fmt::format("((t - {}) / {})", centre, width));
      double integral = 0, integral_with_background = 0;
      for (int n = 0; n < 4; ++n) {
        integral += integrate_in_time(pulse, n * step, (n + 1) * step);
        integral_with_background += integrate_in_time(
            fmt::format("({}) + cos(t * pi / {})", pulse, step), n * step, (n + 1) * step);
      }
      EXPECT_NEAR(integral, area * width, 1e-10 * area * width) << pulse;
      EXPECT_NEAR(integral_with_background, area * width, 1e-11 * step) << pulse;
    }
}

TEST(TimeMean, IsLimitedOnlyByTheResolutionOfTimeLateInARun) {
  const double resolution = 1.5e-8; // of t = 1e8
  EXPECT_NEAR(integrate_in_time("exp(-((t - 100000123) / 0.01)^2)", 1e8, 1e8 + 3600),
              0.01 * std::sqrt(pi), 2 * resolution);
  EXPECT_NEAR(integrate_in_time("0 < t - 100000123 < 0.01", 1e8, 1e8 + 3600), 0.01, 3 * resolution);
}

TEST(TimeMean, ThrowsInsteadOfReturningAWrongValue) {
  const std::vector<std::pair<std::string, std::string>> errors{
      {"sqrt(5 - t)", "expected a finite number"},
      {"1 / (t - 5)", "singularity at t = 5 s"},
      {"1 / (t - pi)^2", "singularity at t = 3.14159 s"},
      {"t > 0 ? 1 / t : 0", "singularity at t = 0 s"},
      {"tan(t)", "singularity"},
      {"sin(1e9 * t)", "subintervals"}};
  for (const auto& [text, message] : errors)
    EXPECT_THAT([&] { integrate_in_time(text, 0, 10); },
                testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(message)))
        << text;
}

} // namespace
} // namespace barocline::test
