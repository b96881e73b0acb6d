#include <barocline/core/errors.hpp>
#include <barocline/models/weather/background.hpp>

#include <algorithm>
#include <fmt/format.h>

namespace barocline::weather {
namespace {

/// ∫ dz/θ over a layer in which θ is linear.
double integrate_layer(double thickness, double theta_below, double theta_above) {
  const double growth = theta_above / theta_below - 1;
  return thickness / theta_below * (growth == 0 ? 1 : std::log1p(growth) / growth);
}

} // namespace

Background::Background(const Parameters& parameters, const numerics::BoxGrid& grid)
    : parameters_(parameters.background),
      stability_(std::pow(*parameters_.buoyancy_frequency, 2) / gravity),
      surface_exner_(
          std::pow(parameters_.surface_pressure / reference_pressure, gas_constant / cp)),
      domain_height_(grid.size.z) {
  if (const std::optional<std::string>& path = *parameters_.sounding_path) {
    try {
      read_sounding(*path);
    } catch (const InputError& error) {
      parameters_.sounding_path.reject(error.what());
    }
    const char* condition = "when the sounding sets this too";
    parameters_.surface_theta.require_default_unless(false, condition);
    parameters_.buoyancy_frequency.require_default_unless(false, condition);
    parameters_.u.require_default_unless(!sounding_.contains("u"), condition);
    parameters_.v.require_default_unless(!sounding_.contains("v"), condition);
  }
  for (const double z : {grid.get_centre(Axis::z, -2), grid.get_centre(Axis::z, grid.cells.z + 1)})
    if (!(compute_exner(z) > 0) || !std::isnormal(compute_level(z).dens))
      parameters.lz.reject(fmt::format("expected a positive background density in the ghost cells, "
                                       "got no air at z = {:g} m; lower the top or refine the grid",
                                       z));
}

void Background::read_sounding(const std::string& path) {
  sounding_ = io::read_table(path);
  const auto make_error = [&](std::string_view problem) {
    return InputError(fmt::format("{}: {}", path, problem));
  };
  for (const auto& [name, column] : sounding_)
    if (name != "z" && name != "theta" && name != "u" && name != "v")
      throw make_error(fmt::format("expected the columns z, theta, u and v, got \"{}\"", name));
  if (!sounding_.contains("z") || !sounding_.contains("theta") || sounding_["z"].size() < 2)
    throw make_error("expected the columns z and theta, with at least 2 rows");
  const std::vector<double>& z = sounding_["z"];
  const std::vector<double>& theta = sounding_["theta"];
  if (z.front() > z.back())
    for (auto& [name, column] : sounding_) std::ranges::reverse(column);
  if (const auto unsorted = std::ranges::adjacent_find(z, std::greater_equal{});
      unsorted != z.end())
    throw make_error(fmt::format(
        "expected monotonic heights, got an unsorted or repeated z = {:g} m", *unsorted));
  if (z.front() > 0 || z.back() < domain_height_)
    throw make_error(fmt::format("expected heights from 0 to {:g} m, got z = {:g} to {:g} m",
                                 domain_height_, z.front(), z.back()));
  if (std::ranges::min(theta) < 100)
    throw make_error(
        fmt::format("expected theta >= 100 in kelvin, got {:g}", std::ranges::min(theta)));

  row_integrals_ = {0};
  for (std::size_t row = 1; row < z.size(); ++row)
    row_integrals_.push_back(row_integrals_.back() +
                             integrate_layer(z[row] - z[row - 1], theta[row - 1], theta[row]));
}

std::size_t Background::find_layer(double z) const {
  const std::vector<double>& heights = sounding_.at("z");
  return std::upper_bound(heights.begin() + 1, heights.end() - 1, z) - heights.begin() - 1;
}

double Background::interpolate_column(const std::string& column, double z) const {
  const std::vector<double>& heights = sounding_.at("z");
  const std::vector<double>& values = sounding_.at(column);
  const std::size_t row = find_layer(z);
  const double fraction = (z - heights[row]) / (heights[row + 1] - heights[row]);
  return std::lerp(values[row], values[row + 1], std::clamp(fraction, 0.0, 1.0));
}

double Background::compute_theta(double z) const {
  return sounding_.empty() ? *parameters_.surface_theta * std::exp(stability_ * z)
                           : interpolate_column("theta", z);
}

double Background::integrate_inverse_theta(double z) const {
  if (sounding_.empty())
    return (stability_ == 0 ? z : -std::expm1(-stability_ * z) / stability_) /
           *parameters_.surface_theta;
  const std::vector<double>& heights = sounding_.at("z");
  const std::size_t row = find_layer(z);
  const double clamped_z = std::clamp(z, heights.front(), heights.back());
  return row_integrals_[row] +
         integrate_layer(clamped_z - heights[row], sounding_.at("theta")[row], compute_theta(z)) +
         (z - clamped_z) / compute_theta(z);
}

double Background::compute_exner(double z) const {
  return surface_exner_ - gravity / cp * (integrate_inverse_theta(z) - integrate_inverse_theta(0));
}

double Background::compute_wind(const std::string& column, const io::FieldInput& profile,
                                double z) const {
  z = std::clamp(z, 0.0, domain_height_);
  const double speed =
      sounding_.contains(column) ? interpolate_column(column, z) : profile({.z = z});
  if (!std::isfinite(speed))
    profile.reject(fmt::format("expected a finite number, got {} at z = {:g} m", speed, z));
  return speed;
}

Level<double> Background::compute_level(double z) const {
  const double exner = compute_exner(z);
  const double theta = compute_theta(z);
  const double pressure = reference_pressure * std::pow(exner, cp / gas_constant);
  const double density_theta = pressure / (gas_constant * exner);
  return {density_theta / theta,
          density_theta,
          theta,
          pressure,
          compute_wind("u", parameters_.u, z),
          compute_wind("v", parameters_.v, z)};
}

bool Background::has_sounding_v() const {
  return sounding_.contains("v") &&
         std::ranges::any_of(sounding_.at("v"), [](double v) { return v != 0; });
}

} // namespace barocline::weather
