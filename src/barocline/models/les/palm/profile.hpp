#pragma once

#include <barocline/models/les/palm/conversion.hpp>

namespace barocline::les::palm {

/// A piecewise linear function of height in m; `gradients[n]`, per m, applies above `heights[n]`.
struct LinearProfile {
  double surface_value = 0;
  std::vector<double> heights{}, gradients{};

  double evaluate_at(double height) const;
  /// Returns the profile as an expression in z.
  std::string format_expression() const;
  bool is_uniform() const;
};

/// From `<prefix>_surface`, `<prefix>_vertical_gradient` and `<prefix>_vertical_gradient_level`.
LinearProfile read_gradient_profile(Conversion& file, const std::string& prefix,
                                    double default_surface_value);

/// From `uv_heights` and the parameter `name`. It is constant above the last height.
LinearProfile read_tabulated_profile(Conversion& file, const std::string& name);

} // namespace barocline::les::palm
