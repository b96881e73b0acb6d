// Rounding is monotonic, so bounds that are computed with the expression's own floating-point
// operations enclose its floating-point values without directed rounding.

#include <barocline/config/expression/interval.hpp>

#include <limits>
#include <numbers>

namespace barocline::io {
namespace {

constexpr Enclosure unknown_values{-HUGE_VAL, HUGE_VAL, HUGE_VAL};

Enclosure enclose_constant(double value) { return {value, value}; }

Enclosure enclose_values(std::initializer_list<double> values) {
  if (std::ranges::any_of(values, [](double value) { return std::isnan(value); }))
    return unknown_values;
  return {std::min(values), std::max(values)};
}

Enclosure mark_unresolved(Enclosure range) {
  range.unresolved_amplitude = range.get_width();
  return range;
}

/// Adds the errors of `operand` to `result`, whose derivative with respect to it is `slope`.
void propagate_errors(Enclosure& result, const Enclosure& operand, double slope) {
  if (operand.is_constant()) return;
  result.unresolved_amplitude += slope * operand.unresolved_amplitude;
  result.rounding_error += slope * operand.rounding_error;
}

/// For a function that is smooth over the range of `operand`, the secant estimates the slope.
void propagate_errors(Enclosure& result, const Enclosure& operand) {
  propagate_errors(result, operand, result.get_width() / operand.get_width());
}

/// Whether the magnitude varies so little that the singularity of 1/a or a^b at 0 is distant.
bool is_far_from_zero(const Enclosure& range) {
  return range.get_max_magnitude() <= 4 * range.get_min_magnitude();
}

/// Whether `range` contains `phase` plus a multiple of 2 pi.
bool contains_phase(const Enclosure& range, double phase) {
  constexpr double period = 2 * std::numbers::pi;
  return std::ceil((range.lower - phase) / period) <= (range.upper - phase) / period;
}

Enclosure enclose_call(const UnaryFunction& function, const Enclosure& a) {
  using Shape = UnaryFunction::Shape;
  using std::numbers::pi;
  if (a.is_constant()) return enclose_constant(function.evaluate(a.lower));
  if (a.upper < function.min_argument || a.lower > function.max_argument)
    return enclose_constant(std::numeric_limits<double>::quiet_NaN());
  const double min = a.get_min_magnitude(), max = a.get_max_magnitude();
  const bool is_even = function.shape == Shape::even;
  const double first = function.evaluate(is_even ? min : a.lower);
  const double last = function.evaluate(is_even ? max : a.upper);
  Enclosure result = enclose_values({first, last});
  if (a.may_be_nan() || result.may_be_nan()) return unknown_values;

  double smooth_width = function.compute_smooth_width(min, max);
  if (function.shape == Shape::sine || function.shape == Shape::cosine) {
    const double peak_phase = function.shape == Shape::sine ? pi / 2 : 0;
    if (contains_phase(a, peak_phase)) result.upper = 1;
    if (contains_phase(a, peak_phase + pi)) result.lower = -1;
  } else if (function.shape == Shape::tangent) {
    if (a.get_width() >= 3 || first > last) return unknown_values;
    smooth_width = std::atan(1 / result.get_max_magnitude()); // the distance to the next pole
  }
  if (a.get_width() > smooth_width) return mark_unresolved(result);
  propagate_errors(result, a);
  return result;
}

Enclosure enclose_selection(const Enclosure& condition, const Enclosure& if_true,
                            const Enclosure& if_false) {
  if (condition.is_constant()) return condition.lower != 0 ? if_true : if_false;
  return mark_unresolved(
      enclose_values({if_true.lower, if_true.upper, if_false.lower, if_false.upper}));
}

/// The range of an operation that is monotonic in each operand.
Enclosure enclose_corners(Operation operation, const Enclosure& a, const Enclosure& b) {
  return visit_binary_operation(operation, [&](const auto& function) {
    const auto evaluate = [&](double left, double right) -> double {
      return function(left, right);
    };
    return enclose_values({evaluate(a.lower, b.lower), evaluate(a.lower, b.upper),
                           evaluate(a.upper, b.lower), evaluate(a.upper, b.upper)});
  });
}

Enclosure enclose_comparison(Operation operation, const Enclosure& a, const Enclosure& b) {
  const bool is_equality = operation == Operation::equal || operation == Operation::not_equal;
  const bool ranges_overlap = a.lower <= b.upper && b.lower <= a.upper;
  if (a.may_be_nan() || b.may_be_nan() || (is_equality && ranges_overlap))
    return mark_unresolved({0, 1});
  return mark_unresolved(enclose_corners(operation, a, b));
}

Enclosure enclose_extremum(Operation operation, const Enclosure& a, const Enclosure& b) {
  const bool is_minimum = operation == Operation::minimum;
  if (a.upper <= b.lower) return is_minimum ? a : b;
  if (b.upper <= a.lower) return is_minimum ? b : a;
  return mark_unresolved(enclose_corners(operation, a, b));
}

Enclosure enclose_power(const Enclosure& base, const Enclosure& exponent) {
  if (base.is_nan() && !exponent.contains_zero()) return base;
  const bool is_integer = exponent.is_constant() && exponent.lower == std::floor(exponent.lower);
  if (base.lower < 0 && !is_integer)
    return base.upper < 0 && exponent.is_constant()
               ? enclose_constant(std::numeric_limits<double>::quiet_NaN())
               : unknown_values;
  Enclosure result = enclose_corners(Operation::power, base, exponent);
  if (base.lower < 0 && base.upper >= 0) {
    if (exponent.lower < 0) return unknown_values;
    result = enclose_values({result.lower, result.upper, compute_power(0, exponent.lower)});
  }
  const bool is_low_degree = is_integer && exponent.lower >= 0 && exponent.lower <= 4;
  if (!is_low_degree && !(is_far_from_zero(base) && is_far_from_zero(result)))
    return mark_unresolved(result);
  propagate_errors(result, base);
  propagate_errors(result, exponent);
  return result;
}

Enclosure enclose_atan2(const Enclosure& y, const Enclosure& x) {
  const bool crosses_branch_cut = x.lower < 0 && y.lower < 0 && y.upper >= 0;
  if (crosses_branch_cut || (x.contains_zero() && y.contains_zero()))
    return mark_unresolved({-std::numbers::pi, std::numbers::pi});
  Enclosure result = enclose_corners(Operation::atan2, y, x);
  const double radius = std::hypot(x.get_min_magnitude(), y.get_min_magnitude());
  if (std::max(x.get_width(), y.get_width()) > radius) return mark_unresolved(result);
  propagate_errors(result, x, 1 / radius);
  propagate_errors(result, y, 1 / radius);
  return result;
}

Enclosure enclose_arithmetic(Operation operation, const Enclosure& a, const Enclosure& b) {
  Enclosure result = enclose_corners(operation, a, b);
  double slope_a = 1, slope_b = 1;
  if (operation == Operation::multiply) {
    slope_a = b.get_max_magnitude();
    slope_b = a.get_max_magnitude();
  } else if (operation == Operation::divide) {
    if (b.contains_zero() && !b.is_constant()) return unknown_values;
    if (!is_far_from_zero(b)) return mark_unresolved(result);
    slope_a = 1 / b.get_min_magnitude();
    slope_b = result.get_max_magnitude() * slope_a;
  }
  propagate_errors(result, a, slope_a);
  propagate_errors(result, b, slope_b);
  return result;
}

Enclosure enclose_binary(Operation operation, const Enclosure& a, const Enclosure& b) {
  const bool is_extremum = operation == Operation::minimum || operation == Operation::maximum;
  const bool has_nan = a.is_nan() || b.is_nan();
  if (is_extremum && has_nan) return a;
  // A NaN operand determines the result, except that NaN^0 and 1^NaN are 1.
  const bool is_determined = has_nan && operation != Operation::power;
  if (is_determined || (a.is_constant() && b.is_constant()))
    return enclose_constant(apply_binary_operation(operation, a.lower, b.lower));
  if (is_comparison(operation)) return enclose_comparison(operation, a, b);
  if (a.may_be_nan() || b.may_be_nan()) return unknown_values;
  if (is_extremum) return enclose_extremum(operation, a, b);
  if (operation == Operation::power) return enclose_power(a, b);
  if (operation == Operation::atan2) return enclose_atan2(a, b);
  return enclose_arithmetic(operation, a, b);
}

} // namespace

Enclosure compute_enclosure(const SyntaxTree& tree, const Expression::Point& point, double start,
                            double end) {
  thread_local std::vector<Enclosure> storage;
  if (storage.size() < tree.nodes.size()) storage.resize(tree.nodes.size());
  const std::span ranges(storage);
  const auto enclose_node = [&](const SyntaxNode& node) -> Enclosure {
    const auto [a, b, c] = node.operands;
    switch (node.operation) {
    case Operation::constant: return enclose_constant(node.constant);
    case Operation::variable:
      return node.variable == &Expression::Point::t ? Enclosure{start, end}
                                                    : enclose_constant(point.*node.variable);
    case Operation::call: return enclose_call(*node.function, ranges[a]);
    case Operation::select: return enclose_selection(ranges[a], ranges[b], ranges[c]);
    default: return enclose_binary(node.operation, ranges[a], ranges[b]);
    }
  };
  for (int index = 0; index <= tree.root; ++index) {
    Enclosure& range = ranges[index] = enclose_node(tree.nodes[index]);
    range.rounding_error += std::numeric_limits<double>::epsilon() * range.get_max_magnitude();
    // Neither error exceeds the width, which also replaces the NaN of 0 * inf.
    range.rounding_error = std::min(range.get_width(), range.rounding_error);
    range.unresolved_amplitude = std::min(range.get_width(), range.unresolved_amplitude);
  }
  return ranges[tree.root];
}

} // namespace barocline::io
