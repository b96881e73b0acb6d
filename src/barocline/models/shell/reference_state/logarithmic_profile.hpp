#pragma once

#include <barocline/io/input/field_input.hpp>
#include <barocline/numerics/piecewise_chebyshev.hpp>

#include <array>

namespace barocline::shell {

/// The logarithm of a positive radial profile, as a series in the radial basis. Its derivatives are
/// therefore consistent with its values, whether an expression or a table defines it.
class LogarithmicProfile {
public:
  /// Throws InputError unless `input` is finite and positive throughout the shell.
  LogarithmicProfile(const io::FieldInput& input, const numerics::PiecewiseChebyshev& basis);

  /// The logarithm and its first and second derivatives at radius `r`.
  std::array<double, 3> compute_derivatives(double r) const;

private:
  numerics::PiecewiseChebyshev basis_;
  double offset_; ///< the logarithm at the outer wall, which `series_` omits
  std::vector<double> series_;
};

} // namespace barocline::shell
