#include <barocline/models/shell/diagnostics/reductions.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>
#include <barocline/models/shell/diagnostics/evaluation/evaluator.hpp>

#include <fmt/format.h>
#include <ranges>

namespace barocline::shell {
namespace {

using enum ReductionType;

void reject_unused_keys(const ReductionParameters& parameters) {
  const ReductionType type = parameters.type;
  const std::string condition = "with type = " + parameters.type.value_text;
  const bool has_latitudes = type == points || type == zonal_mean;
  parameters.radii.require_default_unless(type != volume_mean, condition);
  parameters.latitudes.require_default_unless(has_latitudes, condition);
  parameters.latitude_count.require_default_unless(has_latitudes, condition);
  parameters.longitudes.require_default_unless(type == points, condition);
  parameters.longitude_count.require_default_unless(type == points, condition);
  parameters.degrees.require_default_unless(type == harmonics, condition);
  parameters.latitude_count.require_default_unless(parameters.latitudes->empty(),
                                                   "with " + parameters.latitudes.key);
  parameters.longitude_count.require_default_unless(parameters.longitudes->empty(),
                                                    "with " + parameters.longitudes.key);
}

std::vector<double> parse_radii(const Config& config, const ReductionParameters& parameters) {
  const double inner = config.reference_state.inner_radius,
               outer = config.reference_state.outer_radius;
  const bool is_spectrum = *parameters.type == spectrum;
  if (parameters.radii->empty())
    return is_spectrum ? std::vector{inner, outer} : config.radii.points;
  std::vector<double> radii;
  for (const double r : *parameters.radii) {
    constexpr double tolerance = 1e-4; // accepts the rounded radius of a wall
    radii.push_back(std::clamp(r, inner, outer));
    if (std::abs(r - radii.back()) > tolerance * (outer - inner))
      parameters.radii.reject(
          fmt::format("expected radii from {:.7g} to {:.7g}, got {:.7g}", inner, outer, r));
  }
  if (is_spectrum && (radii.size() != 2 || radii[0] >= radii[1]))
    parameters.radii.reject_value("two increasing radii for a spectrum");
  return radii;
}

/// In degrees, as are the longitudes.
std::vector<double> list_latitudes(const Config& config, const ReductionParameters& parameters) {
  if (!parameters.latitudes->empty()) return parameters.latitudes;
  return list_gauss_latitudes(parameters.latitude_count->value_or(config.sphere.latitude_count));
}

std::vector<double> list_longitudes(const Config& config, const ReductionParameters& parameters) {
  if (!parameters.longitudes->empty()) return parameters.longitudes;
  if (const std::optional<int> count = parameters.longitude_count)
    return make_sequence(*count, 360.0 / *count);
  const int count = config.sphere.longitude_count;
  return make_sequence(count, 360.0 / (count * config.sphere.symmetry));
}

std::vector<double> parse_degrees(const Config& config, const ReductionParameters& parameters) {
  if (parameters.degrees->empty()) return make_sequence(config.sphere.degree + 1, 1);
  for (const double degree : *parameters.degrees)
    if (degree != std::floor(degree)) parameters.degrees.reject_value("integers");
  return parameters.degrees;
}

/// Sets the positions of `reduction`, and adds their coordinates.
void add_coordinates(const Config& config, const ReductionParameters& parameters,
                     Reduction& reduction) {
  using exec::Axis;
  const auto add_coordinate = [&](Axis axis, io::Variable variable, std::vector<double> values) {
    variable.name += '_' + parameters.name;
    reduction.coordinates.push_back({axis, std::move(variable), std::move(values)});
    return std::views::all(reduction.coordinates.back().values);
  };
  const auto to_radians = std::views::transform(convert_to_radians);
  const ReductionType type = reduction.type;
  if (type == volume_mean || type == spectrum) return;
  add_coordinate(Axis::z, {"r", config.reference_state.is_cgs ? "cm" : "1", "radius"},
                 reduction.radii);
  if (type == points || type == zonal_mean)
    reduction.latitudes.append_range(
        add_coordinate(Axis::y, {"lat", "degrees_north", "latitude", "latitude"},
                       list_latitudes(config, parameters)) |
        to_radians);
  if (type == points)
    reduction.longitudes.append_range(
        add_coordinate(Axis::x, {"lon", "degrees_east", "longitude", "longitude"},
                       list_longitudes(config, parameters)) |
        to_radians);
  if (type == moments)
    add_coordinate(Axis::x, {"moment", "1", "order of the moment"}, {1, 2, 3, 4});
  if (type != harmonics) return;
  for (const double degree : add_coordinate(Axis::y, {"degree", "1", "spherical harmonic degree"},
                                            parse_degrees(config, parameters)))
    reduction.degrees.push_back(static_cast<int>(degree));
  add_coordinate(Axis::x, {"order", "1", "spherical harmonic order"},
                 make_sequence(config.sphere.count_orders(std::ranges::max(reduction.degrees)),
                               config.sphere.symmetry));
}

std::vector<Reduction::Part> list_parts(const std::string& name, const Reduction& reduction) {
  const std::string suffix = '_' + name;
  std::vector<std::string> dimensions;
  dimensions.reserve(reduction.coordinates.size());
  for (const io::Coordinate& coordinate : reduction.coordinates)
    dimensions.push_back(coordinate.variable.name);
  if (reduction.type == harmonics)
    return {{suffix + "_real", "real part of the harmonics of ", dimensions},
            {suffix + "_imag", "imaginary part of the harmonics of ", dimensions}};
  if (reduction.type == spectrum)
    return {{suffix + "_by_degree", "mean square by degree of ", {"degree"}},
            {suffix + "_by_order", "mean square by order of ", {"order"}}};
  constexpr std::array descriptions{"", "zonal mean of ", "spherical mean of ", "volume mean of ",
                                    "mean and central moments of "};
  return {{suffix, descriptions.at(std::to_underlying(reduction.type)), dimensions}};
}

} // namespace

std::vector<double> make_sequence(int count, double step) {
  std::vector<double> values(count);
  for (int n = 0; n < count; ++n) values[n] = n * step;
  return values;
}

std::vector<double> list_gauss_latitudes(int count) {
  std::vector<double> latitudes;
  for (const numerics::GaussNode& node : compute_grid_latitudes(count))
    latitudes.push_back(std::atan2(node.colatitude.cosine.high, node.colatitude.sine.high) /
                        convert_to_radians(1));
  return latitudes;
}

void Reduction::add_quantity(const Quantity& quantity) {
  for (const Quantity& part :
       type == spectrum ? std::vector{quantity} : quantity.split_components()) {
    if (std::ranges::any_of(members,
                            [&](const Member& other) { return other.quantity.name == part.name; }))
      continue;
    Member& member = members.emplace_back(part);
    for (const Scalar component : part.value) member.nodes.push_back(component.index);
    if (type != moments) continue;
    const Scalar value = part.value[0],
                 deviation = value - value.graph->apply_unary(Primitive::sphere_mean, value),
                 square = deviation * deviation;
    member.nodes.append_range(
        std::array{square.index, (square * deviation).index, (square * square).index});
  }
}

io::Variable Reduction::make_metadata(const Member& member, const Part& part) const {
  std::string unit = member.quantity.unit;
  if (unit != "1" && type == moments) unit.clear(); // each moment has its own
  if (unit != "1" && type == spectrum && !unit.empty()) unit = '(' + unit + ")^2";
  return {.name = member.quantity.name + part.suffix,
          .unit = unit,
          .long_name = part.description + member.quantity.long_name,
          .dimensions = part.dimensions,
          .allows_missing_values = true};
}

Reduction make_reduction(const Config& config, const ReductionParameters& parameters,
                         Quantities& quantities) {
  if (std::ranges::contains(io::split("xy xz yz xmean ymean zmean", " "),
                            io::to_lower_case(parameters.name)))
    parameters.quantities.reject("expected a reduction whose name is not that of a section, got " +
                                 parameters.name);
  reject_unused_keys(parameters);
  Reduction reduction{.type = parameters.type, .radii = parse_radii(config, parameters)};
  add_coordinates(config, parameters, reduction);
  reduction.parts = list_parts(parameters.name, reduction);

  constexpr double max_value_count = 1 << 27; // every rank holds one statistic at a time
  double value_count = 1;
  for (const io::Coordinate& coordinate : reduction.coordinates)
    value_count *= static_cast<double>(coordinate.values.size());
  if (value_count > max_value_count)
    parameters.quantities.reject(fmt::format("expected at most {:.0f} values for each, got {:.0f}; "
                                             "select fewer positions, or write a field",
                                             max_value_count, value_count));
  if (parameters.quantities->empty()) parameters.quantities.reject_value("at least one name");
  try {
    for (const std::string& name : *parameters.quantities)
      reduction.add_quantity(quantities.resolve_quantity(name));
  } catch (const InputError& error) {
    parameters.quantities.reject(error.what());
  }
  return reduction;
}

} // namespace barocline::shell
