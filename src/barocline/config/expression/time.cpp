// The mean of an expression over a time interval, by adaptive bisection.

#include <barocline/config/expression/interval.hpp>

#include <fmt/format.h>
#include <limits>
#include <numeric>
#include <optional>
#include <stdexcept>

namespace barocline::io {
namespace {

/// Whether at most one floating-point number lies strictly between `start` and `end`.
bool is_indivisible(double start, double end) {
  return std::nextafter(start, HUGE_VAL) >= std::nextafter(end, -HUGE_VAL);
}

/// Adaptive Gauss-Kronrod quadrature. Sampling alone misses a pulse between its nodes, so the error
/// of a segment also includes the amplitude that interval arithmetic reports as unresolved.
class TimeIntegrator {
public:
  TimeIntegrator(const Expression& expression, const SyntaxTree& tree,
                 const Expression::Point& point, double start, double end)
      : expression_(expression), tree_(tree), point_(point), start_(start), end_(end),
        negligible_duration_(1024 * std::numeric_limits<double>::epsilon() *
                             std::max(std::abs(start), std::abs(end))) {}

  double compute_mean() {
    std::vector<Segment> segments{integrate_segment(start_, end_)};
    while (true) {
      Segment total;
      double max_error = 0;
      for (const Segment& segment : segments) {
        total.integral += segment.integral;
        total.magnitude += segment.magnitude;
        total.error += segment.error;
        max_error = std::max(max_error, segment.error);
      }
      if (total.error <= relative_tolerance * total.magnitude + absolute_tolerance) {
        check_integrable(segments, total.magnitude);
        return total.integral;
      }
      bisect_segments(segments, max_error / 16);
    }
  }

private:
  static constexpr double relative_tolerance = 1e-12, absolute_tolerance = 1e-300;
  static constexpr double min_segment_fraction = 1e-100; ///< ends the bisection towards t = 0
  static constexpr std::size_t max_node_evaluations = std::size_t{1} << 24;

  /// Integrals are divided by the duration of the entire interval.
  struct Segment {
    double start = 0, end = 0;
    double integral = 0, magnitude = 0; ///< of f and of |f|
    double error = 0;
  };

  void bisect_segments(std::vector<Segment>& segments, double min_error) {
    for (std::size_t index = 0, count = segments.size(); index < count; ++index) {
      const Segment segment = segments[index];
      if (segment.error < min_error) continue;
      // The offset bounds the memory for a short expression.
      if (const std::size_t max_count = max_node_evaluations / (tree_.nodes.size() + 16);
          segments.size() >= max_count)
        throw std::runtime_error(fmt::format(
            "expected an expression that {} subintervals resolve between t = {:g} s and {:g} s, "
            "got faster variation near t = {:g} s; simplify it or reduce the time step",
            max_count, start_, end_, segment.start));
      const double middle = std::midpoint(segment.start, segment.end);
      segments[index] = integrate_segment(segment.start, middle);
      segments.push_back(integrate_segment(middle, segment.end));
    }
  }

  Segment integrate_segment(double start, double end) {
    const double fraction = (end - start) / (end_ - start_);
    const bool is_negligible = end - start <= negligible_duration_ && fraction < 1;
    const auto integrate_constant = [&](double value) -> Segment {
      if (std::isfinite(value)) return {start, end, fraction * value, fraction * std::abs(value)};
      if (is_negligible) return {start, end}; // an isolated point, as in sin(t - 1) / (t - 1)
      throw std::runtime_error(fmt::format("expected a finite number, got {} at t = {:g} s",
                                           std::abs(value), std::midpoint(start, end)));
    };
    if (is_indivisible(start, end) || fraction < min_segment_fraction) {
      point_.t = std::midpoint(start, end);
      return integrate_constant(expression_(point_));
    }
    // The end points are excluded, so that a jump at the end of a time step needs no bisection.
    const Enclosure range =
        compute_enclosure(tree_, point_, std::nextafter(start, end), std::nextafter(end, start));
    if (range.is_constant()) return integrate_constant(range.lower);
    const Segment mean = apply_kronrod_rule(start, end);
    if (!range.is_bounded() || !std::isfinite(mean.magnitude))
      return {.start = start, .end = end, .error = HUGE_VAL};
    const double error =
        range.unresolved_amplitude + std::max(0.0, mean.error - 2 * range.rounding_error);
    return {start, end, fraction * mean.integral, fraction * mean.magnitude, fraction * error};
  }

  /// Means by the 15-point Kronrod rule. The error is the difference from the 7-point Gauss rule.
  Segment apply_kronrod_rule(double start, double end) const {
    struct Node {
      double abscissa, kronrod_weight, gauss_weight;
    };
    // The rule is symmetric on [-1, 1]. Weights are those of QUADPACK's QK15.
    static constexpr std::array<Node, 8> nodes{{
        {0.991455371120812639, 0.022935322010529225, 0},
        {0.949107912342758525, 0.063092092629978553, 0.129484966168869693},
        {0.864864423359769073, 0.104790010322250184, 0},
        {0.741531185599394440, 0.140653259715525919, 0.279705391489276668},
        {0.586087235467691130, 0.169004726639267903, 0},
        {0.405845151377397167, 0.190350578064785410, 0.381830050505118945},
        {0.207784955007898468, 0.204432940075298892, 0},
        {0, 0.209482141084727828, 0.417959183673469388},
    }};
    std::array<double, 2 * nodes.size() - 1> times{}, values{};
    const double middle = std::midpoint(start, end);
    for (std::size_t n = 0; n < times.size(); ++n)
      times[n] = middle + (n % 2 == 0 ? 0.5 : -0.5) * (end - start) * nodes[n / 2].abscissa;
    expression_.evaluate_line(point_, {{&Expression::Point::t, times}}, values);
    Segment mean{start, end};
    double gauss_mean = 0;
    for (std::size_t n = 0; n < times.size(); ++n) {
      const Node& node = nodes[n / 2];
      mean.integral += node.kronrod_weight / 2 * values[n];
      mean.magnitude += node.kronrod_weight / 2 * std::abs(values[n]);
      gauss_mean += node.gauss_weight / 2 * values[n];
    }
    mean.error = std::abs(mean.integral - gauss_mean);
    return mean;
  }

  /// At a pole, segments of negligible duration contribute a large part of the integral of |f|.
  void check_integrable(std::span<const Segment> segments, double magnitude) const {
    double negligible_magnitude = 0;
    std::optional<double> singular_time;
    for (const Segment& segment : segments) {
      if (segment.end - segment.start > negligible_duration_) continue;
      negligible_magnitude += segment.magnitude;
      if (!compute_enclosure(tree_, point_, segment.start, segment.end).is_bounded())
        singular_time = segment.start;
    }
    if (singular_time && negligible_magnitude > 1e-4 * magnitude)
      throw std::runtime_error(fmt::format(
          "expected a finite time integral, got a singularity at t = {:g} s", *singular_time));
  }

  const Expression& expression_;
  const SyntaxTree& tree_;
  Expression::Point point_;
  double start_, end_;
  double negligible_duration_; ///< comparable to the rounding error of accumulated time
};

} // namespace

double Expression::compute_time_mean(Point point, double start, double end) const {
  point.t = start;
  if (start == end || !uses_variable("t")) return (*this)(point);
  return TimeIntegrator(*this, *tree_, point, std::min(start, end), std::max(start, end))
      .compute_mean();
}

} // namespace barocline::io
