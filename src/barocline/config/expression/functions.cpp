// The functions of one argument that an expression may call.

#include <barocline/config/expression/tree.hpp>

#include <numbers>

namespace barocline::io {
namespace {

double compute_bump(double distance) {
  if (std::abs(distance) >= 1) return 0;
  const double root = std::cos(std::numbers::pi / 2 * distance);
  return root * root;
}

// Values of UnaryFunction::compute_smooth_width, by the position of the function's singularities.
constexpr auto linear = [](double, double) { return HUGE_VAL; };
constexpr auto unit_scale = [](double, double) { return 2.0; };
constexpr auto piecewise_constant = [](double, double) { return 0.0; };
constexpr auto kink_at_zero = [](double min, double) { return min > 0 ? HUGE_VAL : 0; };
constexpr auto kink_at_one = [](double, double max) { return max < 1 ? HUGE_VAL : 0; };
constexpr auto singular_at_zero = [](double min, double) { return 3 * min; };
constexpr auto singular_at_one = [](double min, double max) { return std::max(1 - max, min - 1); };
constexpr auto singular_at_i = [](double min, double) { return std::max(1.0, min); };

using enum UnaryFunction::Shape;
constexpr auto unary_functions = std::to_array<UnaryFunction>({
    {"-", [](double a) { return -a; }, monotonic, linear},
    {"sin", [](double a) { return std::sin(a); }, sine, unit_scale},
    {"cos", [](double a) { return std::cos(a); }, cosine, unit_scale},
    {"tan", [](double a) { return std::tan(a); }, tangent, unit_scale},
    {"asin", [](double a) { return std::asin(a); }, monotonic, singular_at_one, -1, 1},
    {"acos", [](double a) { return std::acos(a); }, monotonic, singular_at_one, -1, 1},
    {"atan", [](double a) { return std::atan(a); }, monotonic, singular_at_i},
    {"sinh", [](double a) { return std::sinh(a); }, monotonic, unit_scale},
    {"cosh", [](double a) { return std::cosh(a); }, even, unit_scale},
    {"tanh", [](double a) { return std::tanh(a); }, monotonic, unit_scale},
    {"asinh", [](double a) { return std::asinh(a); }, monotonic, singular_at_i},
    {"acosh", [](double a) { return std::acosh(a); }, monotonic, singular_at_one, 1},
    {"atanh", [](double a) { return std::atanh(a); }, monotonic, singular_at_one, -1, 1},
    {"exp", [](double a) { return std::exp(a); }, monotonic, unit_scale},
    {"log", [](double a) { return std::log(a); }, monotonic, singular_at_zero, 0},
    {"log2", [](double a) { return std::log2(a); }, monotonic, singular_at_zero, 0},
    {"log10", [](double a) { return std::log10(a); }, monotonic, singular_at_zero, 0},
    {"sqrt", [](double a) { return std::sqrt(a); }, monotonic, singular_at_zero, 0},
    {"erf", [](double a) { return std::erf(a); }, monotonic, unit_scale},
    {"abs", [](double a) { return std::abs(a); }, even, kink_at_zero},
    {"sign", [](double a) -> double { return (a > 0) - (a < 0); }, monotonic, piecewise_constant},
    {"floor", [](double a) { return std::floor(a); }, monotonic, piecewise_constant},
    {"rint", [](double a) { return std::floor(a + 0.5); }, monotonic, piecewise_constant},
    {"bump", compute_bump, even, kink_at_one},
});

} // namespace

const UnaryFunction* find_unary_function(std::string_view name) {
  const auto found =
      std::ranges::find(unary_functions, name == "ln" ? "log" : name, &UnaryFunction::name);
  return found == unary_functions.end() ? nullptr : &*found;
}

} // namespace barocline::io
