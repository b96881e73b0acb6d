// The reference is the C library in long double, which has 11 more significant bits than double.

#include "download.hpp"
#include "math_kernels.hpp"
#include "support/support.hpp"
#include <barocline/exec/exponential.hpp>
#include <barocline/exec/schedules/over_items/contract.hpp>
#include <barocline/exec/schedules/over_sites/contract.hpp>

#include <fmt/format.h>
#include <random>

namespace barocline::test {
namespace {

/// Pairs of arguments: all combinations of special values, then random ones. The count is a
/// multiple of every SIMD width.
template <class Real> struct MathArguments {
  using Limits = std::numeric_limits<Real>;
  static constexpr int count = 1 << 17;
  std::vector<Real> x, y;

  MathArguments() {
    const Real max_log = std::log(Limits::max()), min_log = std::log(Limits::min());
    std::vector<Real> special{0,
                              0.5,
                              1,
                              2,
                              2.5,
                              3,
                              1e10,
                              1e30,
                              Limits::denorm_min(),
                              Limits::infinity(),
                              Limits::quiet_NaN()};
    for (const Real boundary : {Real(1), Limits::min(), Limits::max(), max_log, -min_log,
                                1 / Limits::epsilon(), 2 / Limits::epsilon()})
      special.insert(special.end(), {std::nextafter(boundary, Real(0)), boundary,
                                     std::nextafter(boundary, Limits::infinity())});
    for (const Real base : special)
      for (const Real power : special) {
        x.insert(x.end(), {base, base, -base, -base});
        y.insert(y.end(), {power, -power, power, -power});
      }
    std::mt19937 random(1);
    const auto draw_uniform = [&](double bound) {
      return std::uniform_real_distribution(-bound, bound)(random);
    };
    while (x.size() < count) {
      const std::array<double, 4> bases{draw_uniform(1.02 * max_log), draw_uniform(2),
                                        std::exp(draw_uniform(-min_log)),
                                        1 + draw_uniform(std::exp2(draw_uniform(10) - 10))};
      x.push_back(static_cast<Real>(bases.at(x.size() % 4)));
      // The powers span the whole range of results, because pow amplifies the error of log by |y
      // log x|.
      const double power = draw_uniform(1.02 * max_log) / std::log(std::abs(x.back()));
      y.push_back(static_cast<Real>(x.back() < 0 ? std::round(power) : power));
    }
  }
};

/// `value`, or a zero of the same sign if it is subnormal in `Real`.
template <class Real> long double flush_subnormal(long double value) {
  return std::abs(value) < std::numeric_limits<Real>::min() ? std::copysign(0.0L, value) : value;
}

/// The error of `actual` in ULP. Zeros, infinities and NaN must match exactly, or it is infinite.
template <class Real> double compute_ulp_error(Real actual, long double exact) {
  const auto expected = static_cast<Real>(flush_subnormal<Real>(exact));
  if (!std::isnormal(expected) || !std::isnormal(actual)) {
    const Real special = std::isnan(expected) ? std::numeric_limits<Real>::quiet_NaN() : expected;
    return exec::to_bits(actual) == exec::to_bits(special) ? 0 : HUGE_VAL;
  }
  return static_cast<double>(
      std::ldexp(std::abs(actual - exact), exec::fraction_bit_count<Real> - std::ilogb(exact)));
}

template <class Real> void expect_documented_accuracy() {
  const MathArguments<Real> arguments;
  constexpr std::array names{"exp", "log", "pow"};
  for (int i = 0; i < arguments.count; ++i) {
    const long double x = flush_subnormal<Real>(arguments.x[i]),
                      y = flush_subnormal<Real>(arguments.y[i]);
    const std::array exact{std::exp(x), std::log(x), std::pow(x, y)};
    const std::array actual = evaluate_math(arguments.x[i], arguments.y[i]);
    for (int n = 0; n < 3; ++n)
      ASSERT_LT(compute_ulp_error(actual[n], exact[n]), 1) << fmt::format(
          "{} of x = {:a}, y = {:a} is {:a}", names[n], arguments.x[i], arguments.y[i], actual[n]);
  }
}

TEST(Math, MatchesSpecialValuesAndUlpBounds) {
  expect_documented_accuracy<float>();
  expect_documented_accuracy<double>();
}

template <class Real, class Schedule> void expect_host_results(exec::Device& device) {
  const MathArguments<Real> arguments;
  constexpr int count = MathArguments<Real>::count;
  const exec::Buffer<Real> x(device, arguments.x), y(device, arguments.y);
  const std::size_t result_count = std::size_t{3} * count;
  const exec::Buffer<Real> results(device, result_count);
  Real* const first = results.data();
  device.run(EvaluateMath<Real, Schedule>{count,
                                          exec::Layout::make_dense({count, 1, 1}),
                                          {0, 1},
                                          x.data(),
                                          y.data(),
                                          {first, first + count, first + count + count}});
  const std::vector<Real> actual = download_buffer(device, results, result_count);
  for (int i = 0; i < count; ++i) {
    const std::array expected = evaluate_math(arguments.x[i], arguments.y[i]);
    for (int n = 0; n < 3; ++n)
      ASSERT_EQ(exec::to_bits(actual[n * count + i]), exec::to_bits(expected[n]))
          << fmt::format("function {} of x = {:a}, y = {:a}", n, arguments.x[i], arguments.y[i]);
  }
}

TEST_ON_EVERY_TARGET(MathKernels);

TEST_P(MathKernels, AreBitwiseIdenticalToTheHost) {
  expect_host_results<float, exec::OverItems>(get_device());
  expect_host_results<float, exec::OverSites>(get_device());
  expect_host_results<double, exec::OverItems>(get_device());
  expect_host_results<double, exec::OverSites>(get_device());
}

template <class Real> void expect_fast_exp_accuracy(Real max_argument) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 20000; ++trial) {
    const Real x =
        std::uniform_real_distribution<Real>(-1, 1)(random) * (trial % 2 == 0 ? 2 : max_argument);
    const long double exact = std::exp(static_cast<long double>(x));
    ASSERT_LE(std::abs(exec::fast_exp(x) / exact - 1), 2 * std::numeric_limits<Real>::epsilon())
        << x;
  }
  EXPECT_EQ(exec::fast_exp(Real(0)), 1);
  EXPECT_TRUE(std::isnan(exec::fast_exp(std::numeric_limits<Real>::quiet_NaN())));
  EXPECT_LT(exec::fast_exp(Real(-1e9)), std::exp(-max_argument));
  EXPECT_GT(exec::fast_exp(Real(1e9)), std::exp(max_argument));
}

TEST(Math, FastExpIsAccurateAndSaturates) {
  expect_fast_exp_accuracy<double>(700);
  expect_fast_exp_accuracy<float>(85);
}

} // namespace
} // namespace barocline::test
