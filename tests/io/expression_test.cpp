#include "support/support.hpp"
#include <barocline/config/expression/expression.hpp>
#include <barocline/config/expression/interval.hpp>
#include <barocline/core/text.hpp>

#include <numbers>
#include <random>

namespace barocline::test {
namespace {

double evaluate_expression(const std::string& text) {
  return io::Expression(text)({.x = 1, .y = 2, .z = 3, .t = 4});
}

TEST(Expression, FollowsMathematicalPrecedence) {
  EXPECT_EQ(evaluate_expression("x + 10 * y + 100 * z + 1000 * t"), 4321);
  EXPECT_EQ(evaluate_expression("pi"), std::numbers::pi);
  EXPECT_EQ(evaluate_expression("-y^2"), -4);
  EXPECT_EQ(evaluate_expression("y^z^2"), 512);
  EXPECT_EQ(evaluate_expression("1/2"), 0.5);
  EXPECT_EQ(evaluate_expression("hypot(x, y, 2)"), 3);
  EXPECT_EQ(evaluate_expression("x <= 1 && z != 2 ? floor(7.9) : 0"), 7);
  EXPECT_DOUBLE_EQ(evaluate_expression("log(exp(z))"), 3);
  EXPECT_DOUBLE_EQ(evaluate_expression("bump(0.5) + bump(1.5)"), 0.5);
  EXPECT_EQ(evaluate_expression(" SQRT (T) *\r\n\t1E1"), 20);
}

TEST(Expression, ChainsComparisons) {
  EXPECT_EQ(evaluate_expression("2 < z < 4"), 1);
  EXPECT_EQ(evaluate_expression("2 < x < 4"), 0);
  EXPECT_EQ(evaluate_expression("4 >= t > z > y == 2 != x"), 1);
  EXPECT_EQ(evaluate_expression("(2 < x) < 4"), 1);
}

TEST(Expression, LogicalOperatorsReturnZeroOrOne) {
  for (const char* text : {"0.5 && 1", "0.5 || 0", "x / 2 && -y", "0 || z", "1 || 0 && 0"})
    EXPECT_EQ(evaluate_expression(text), 1) << text;
  for (const char* text : {"0.5 && 0", "0 || 0", "x - 1 && y"})
    EXPECT_EQ(evaluate_expression(text), 0) << text;
}

TEST(Expression, EvaluatesOperationsInTheWrittenOrder) {
  EXPECT_EQ(evaluate_expression("(x + 1e16) - 1e16"), 0);
  EXPECT_EQ(io::Expression("(x - 49) / 49")({.x = 98}), 1);
  EXPECT_EQ(evaluate_expression("((x - 3)^2)^0.5"), 2);
  EXPECT_EQ(evaluate_expression("0^(x * 0)"), 1);
}

TEST(Expression, SupportsFunctionsOfSeveralArguments) {
  EXPECT_EQ(evaluate_expression("sum(x, y, z) + avg(x, y)"), 7.5);
  EXPECT_EQ(evaluate_expression("max(0, sqrt(-x))"), 0);
  EXPECT_EQ(evaluate_expression("mod(-x, z)"), 2);
}

std::string generate_expression(std::mt19937& generator, int depth) {
  const auto choose_token = [&](const std::string& words) {
    const std::vector<std::string> choices = io::split(words, " ");
    return choices[generator() % choices.size()];
  };
  const auto generate_operand = [&] { return generate_expression(generator, depth - 1); };
  switch (depth == 0 ? 0 : generator() % 7) {
  case 0: return choose_token("x y z t t (t-1) t^3 pi 0 2.5 x^2 z^3 x^4 (3*x-1) (y*2) (x+x)");
  case 1:
    return choose_token(
               "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp log sqrt abs "
               "sign floor rint bump erf -") +
           '(' + generate_operand() + ')';
  case 2:
    return choose_token("atan2 min hypot mod") + '(' + generate_operand() + ',' +
           generate_operand() + ')';
  case 3:
    return choose_token("max hypot") + '(' + generate_operand() + ',' + generate_operand() + ',' +
           generate_operand() + ')';
  case 4:
    return '(' + generate_operand() + '?' + generate_operand() + ':' + generate_operand() + ')';
  default:
    return '(' + generate_operand() + choose_token("+ - * / ^ + - * < <= > >= == != && ||") +
           generate_operand() + ')';
  }
}

TEST(Expression, LineEvaluationMatchesPointEvaluation) {
  using Point = io::Expression::Point;
  std::mt19937 generator(8);
  for (int trial = 0; trial < 400; ++trial) {
    const std::string text = generate_expression(generator, 4);
    const io::Expression expression(text);
    std::vector<double> x(1 + generator() % 600), z(x.size()), results(x.size());
    for (std::vector<double>* line : {&x, &z})
      for (double& value : *line) value = static_cast<double>(generator() % 17) / 4 - 2;
    expression.evaluate_line({.y = 0.3, .t = -2}, {{&Point::x, x}, {&Point::z, z}}, results);
    for (std::size_t n = 0; n < x.size(); ++n)
      ASSERT_THAT(results[n], testing::NanSensitiveDoubleEq(expression({x[n], 0.3, z[n], -2})))
          << text;
  }
}

TEST(Expression, EnclosureContainsEverySample) {
  std::mt19937 generator(9);
  std::uniform_real_distribution<double> uniform(0, 1);
  for (int trial = 0; trial < 2000; ++trial) {
    const std::string text = generate_expression(generator, 1 + trial % 4);
    const io::Expression expression(text);
    io::Expression::Point point{0.7, -1.3, 2};
    const double start = 8 * uniform(generator) - 4, duration = 8 * std::pow(uniform(generator), 4);
    const io::Enclosure range =
        io::compute_enclosure(io::parse_expression(text), point, start, start + duration);
    for (int sample = 0; sample < 16; ++sample) {
      point.t = start + duration * uniform(generator);
      const double value = expression(point);
      ASSERT_TRUE(std::isnan(value) ? range.is_nan() || range.may_be_nan()
                                    : range.lower <= value && value <= range.upper)
          << text << " is " << value << " at t = " << point.t << ", outside " << range.lower
          << " to " << range.upper;
    }
  }
}

TEST(Expression, SeparatesTimeFromSpaceInSumsOfProducts) {
  const std::vector<std::pair<std::string, std::size_t>> term_counts{
      {"exp(-z / 50) * (1 + sin(t))", 1},
      {"x", 1},
      {"0", 1},
      {"-(x * t) / (y * exp(t)) + 3", 2},
      {"x < 3 && 1 < t < 2 && y > 0 ? z * t : 0", 1},
      {"t < 1 ? x : y", 2},
      {"sin(x - t)", 0},
      {"1 / (x + t)", 0},
      {"min(x, t)", 0},
      {"(x + t) * (y + t) * (z + t) * (x - t)", 0}};
  for (const auto& [text, count] : term_counts)
    EXPECT_EQ(io::Expression(text).separate_time().size(), count) << text;

  std::mt19937 generator(10);
  int sample_count = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    const std::string text = generate_expression(generator, 1 + trial % 3);
    const io::Expression expression(text);
    const std::vector<io::SeparableTerm> terms = expression.separate_time();
    const io::Expression::Point space{0.7, -1.3, 2}, time{.t = trial % 2 == 0 ? 1.7 : -0.4};
    double sum = 0, magnitude = 0;
    for (const auto& [spatial, temporal] : terms) {
      ASSERT_FALSE(spatial.uses_variable("t") || temporal.uses_variable("x")) << text;
      sum += spatial(space) * temporal(time);
      magnitude += std::abs(spatial(space) * temporal(time));
    }
    if (terms.empty() || !std::isfinite(magnitude)) continue;
    ASSERT_NEAR(sum, expression({0.7, -1.3, 2, time.t}), 1e-14 * magnitude) << text;
    ++sample_count;
  }
  EXPECT_GT(sample_count, 1000);
}

TEST(Expression, RejectsInvalidSyntax) {
  const auto get_error = [](const std::string& text) {
    return capture_input_error([&] { io::Expression(text, "x, z"); });
  };
  EXPECT_THAT(get_error("1,5"), HasSubstr("decimals with a point"));
  EXPECT_THAT(get_error("x=3"), HasSubstr("=="));
  EXPECT_THAT(get_error("x**2"), HasSubstr("a^b"));
  EXPECT_THAT(get_error("x + t"), HasSubstr(", got t"));
  EXPECT_THAT(get_error("sine(x)"), HasSubstr("\"sine\""));
  EXPECT_THAT(get_error("(x"), HasSubstr("parenthesis"));
  EXPECT_THAT(get_error(""), HasSubstr("expression"));
  EXPECT_THAT(get_error(std::string(5000, '(')), HasSubstr("at most 4000"));
  EXPECT_THAT(get_error(std::string(300, '(')), HasSubstr("at most 256 nested"));
  EXPECT_THAT(get_error("2 x"), HasSubstr("expected an operator, got \"x\" at character 3"));
  EXPECT_THAT(get_error("2 − x"), HasSubstr("\"−\""));
  EXPECT_THAT(get_error("1e999"), HasSubstr("range of double precision"));
  EXPECT_THAT(get_error("sin(x, z)"), HasSubstr("expected 1 argument for sin, got 2"));
  EXPECT_THAT(get_error("x ? 1"), HasSubstr("':'"));
  EXPECT_THAT(get_error("rnd()"), HasSubstr("reproducible"));
}

} // namespace
} // namespace barocline::test
