#include <barocline/models/shell/rayleigh/profile.hpp>

#include <barocline/io/input/field_input.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <numbers>
#include <ranges>

namespace barocline::shell::rayleigh {
namespace {

/// The Chebyshev extrema of each subdomain, refined by an integer factor.
std::vector<double> list_table_radii(MainInput& file) {
  constexpr int min_row_count = 800;
  std::vector<double> radii{file.inner_radius};
  for (const Subdomain& subdomain : list_subdomains(file)) {
    const int interval_count = (subdomain.radius_count - 1) * (min_row_count / file.nr + 1);
    for (int k = 1; k <= interval_count; ++k)
      radii.push_back(std::lerp(subdomain.inner_radius, subdomain.outer_radius,
                                (1 - std::cos(std::numbers::pi * k / interval_count)) / 2));
  }
  return radii;
}

} // namespace

Profile::Profile(const std::string& expression)
    : function_(
          [input = io::FieldInput({}, expression.c_str())](double r) { return input({.r = r}); }),
      expression_(expression) {}

Profile Profile::operator*(double factor) const {
  Profile product = *this;
  product.factor_ *= factor;
  return product;
}

double Profile::compute_mean(const RadialGrid& grid) const {
  double mean = 0;
  for (const auto [r, weight] : std::views::zip(grid.get_radii(), grid.compute_volume_weights()))
    mean += weight * (*this)(r);
  return mean;
}

io::Value Profile::make_value(MainInput& file) const {
  if (factor_ == 0 || expression_ == "0") return "0";
  if (!expression_.empty())
    return factor_ == 1 ? expression_ : fmt::format("({}) * ({})", factor_, expression_);
  io::InlineTable table{.coordinates = {{.name = "r", .numbers = list_table_radii(file)}}};
  for (const double r : table.coordinates.front().numbers) table.values.push_back((*this)(r));
  const auto [min, max] = std::ranges::minmax(table.values);
  if (max - min <= 1e-13 * std::abs(max)) return fmt::format("{}", table.values.back());
  return table;
}

} // namespace barocline::shell::rayleigh
