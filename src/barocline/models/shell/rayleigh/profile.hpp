#pragma once

#include <barocline/models/shell/rayleigh/main_input.hpp>

namespace barocline::shell::rayleigh {

/// A function of radius that becomes the value of a key: an expression, or else a table.
class Profile {
public:
  explicit Profile(const std::string& expression);
  explicit Profile(std::function<double(double)> function) : function_(std::move(function)) {}

  double operator()(double r) const { return factor_ * function_(r); }
  Profile operator*(double factor) const;
  /// The volume mean by Rayleigh's quadrature.
  double compute_mean(const RadialGrid& grid) const;

  /// Returns an expression if it was given as one or is constant. A table has a row at every radius
  /// of the case's grid, and enough rows between them for linear interpolation.
  io::Value make_value(MainInput& file) const;

private:
  std::function<double(double)> function_;
  std::string expression_;
  double factor_ = 1;
};

} // namespace barocline::shell::rayleigh
