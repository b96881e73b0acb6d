#include <barocline/models/les/palm/profile.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace barocline::les::palm {
namespace {

double get_gradient_change(const LinearProfile& profile, std::size_t index) {
  return profile.gradients[index] - (index > 0 ? profile.gradients[index - 1] : 0);
}

} // namespace

double LinearProfile::evaluate_at(double height) const {
  double value = surface_value;
  for (std::size_t n = 0; n < heights.size(); ++n)
    value += get_gradient_change(*this, n) * std::max(0.0, height - heights[n]);
  return value;
}

std::string LinearProfile::format_expression() const {
  std::string formula = fmt::format("{}", surface_value);
  for (std::size_t n = 0; n < heights.size(); ++n)
    if (const double change = get_gradient_change(*this, n); change != 0)
      formula += fmt::format(" {} {:.12g} * max(0, z - {})", change > 0 ? '+' : '-',
                             std::abs(change), heights[n]);
  return formula;
}

bool LinearProfile::is_uniform() const {
  return std::ranges::all_of(gradients, [](double gradient) { return gradient == 0; });
}

LinearProfile read_gradient_profile(Conversion& file, const std::string& prefix,
                                    double default_surface_value) {
  constexpr std::size_t max_gradients = 10;
  const std::string name = prefix + "_vertical_gradient";
  LinearProfile profile{file.get_number(prefix + "_surface", default_surface_value),
                        file.get_list<double>(name + "_level", HUGE_VAL),
                        file.get_list<double>(name)};
  if (!std::ranges::is_sorted(profile.heights) || profile.heights.size() > max_gradients)
    file.report_error(name + "_level", fmt::format("expected at most {} increasing heights, got {}",
                                                   max_gradients, profile.heights));
  else if (profile.gradients.size() > profile.heights.size())
    file.report_error(name, fmt::format("expected a {}_level for each of {} gradients, got {}",
                                        name, profile.gradients.size(), profile.heights.size()));
  std::erase(profile.heights, HUGE_VAL);
  profile.gradients.resize(profile.heights.size());
  for (double& gradient : profile.gradients) gradient /= 100; // PALM's are per 100 m
  return profile;
}

LinearProfile read_tabulated_profile(Conversion& file, const std::string& name) {
  const std::vector<double> heights = file.get_list<double>("uv_heights", unset_value);
  const std::vector<double> values = file.get_list<double>(name, unset_value);
  if (heights.empty() || heights[0] != 0 ||
      std::ranges::adjacent_find(heights, std::greater_equal{}) != heights.end()) {
    file.report_error("uv_heights",
                      fmt::format("expected heights that increase from 0, got {}", heights));
    return {};
  }
  if (values.size() != heights.size() || values[0] != 0 ||
      std::ranges::contains(values, unset_value)) {
    file.report_error(name, fmt::format("expected a value for each of uv_heights, the first of "
                                        "them 0, got {}",
                                        values));
    return {};
  }
  LinearProfile profile{0, heights, std::vector<double>(heights.size())};
  for (std::size_t n = 1; n < heights.size(); ++n)
    profile.gradients[n - 1] = (values[n] - values[n - 1]) / (heights[n] - heights[n - 1]);
  return profile;
}

} // namespace barocline::les::palm
