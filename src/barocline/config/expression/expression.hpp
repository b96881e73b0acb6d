#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace barocline::io {

struct SyntaxTree;
struct SeparableTerm;

/// A parsed arithmetic expression from a case file. It is immutable, so threads may share it.
class Expression {
public:
  struct Point {
    double x = 0, y = 0, z = 0, t = 0;
    double lon = 0, lat = 0, depth = 0, i = 0, j = 0, k = 0;        ///< on an ocean mesh
    double r = 0, theta = 0, phi = 0, density = 0, temperature = 0; ///< in a shell
  };
  static constexpr const char* all_variables = "x, y, z, t, lon, lat, depth, i, j, k";

  /// `variables` lists the variable names that `text` may use. Throws InputError if it is invalid.
  explicit Expression(std::string_view text, std::string_view variables = "x, y, z, t");

  bool uses_variable(const std::string& variable) const;
  double operator()(Point point) const;

  /// A variable's values at each point of a line.
  struct Varying {
    double Point::* variable;
    std::span<const double> values;
  };
  /// Bitwise identical to evaluation point by point. Subexpressions that use none of the `varying`
  /// variables are evaluated once.
  void evaluate_line(Point base_point, std::initializer_list<Varying> varying,
                     std::span<double> results) const;

  /// The mean over `start` <= t <= `end` at the point `point`, including pulses of any duration.
  /// The error is below 1e-10 of the mean of |f|, plus the effect of rounding t and the operations.
  /// A value that is constant between `start` and `end` is returned exactly. Throws
  /// std::runtime_error if the integral is not finite or exceeds the work limit.
  double compute_time_mean(Point point, double start, double end) const;

  /// Terms whose sum equals the expression up to rounding, wherever all their factors are finite.
  /// The result is empty if no such form with at most 8 terms is found.
  std::vector<SeparableTerm> separate_time() const;

private:
  explicit Expression(SyntaxTree tree);

  std::shared_ptr<const SyntaxTree> tree_;
};

/// The product of an expression without t and an expression in t alone.
struct SeparableTerm {
  Expression spatial, temporal;
};

} // namespace barocline::io
