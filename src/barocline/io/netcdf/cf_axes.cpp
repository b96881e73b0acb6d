#include <barocline/io/netcdf/cf_axes.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>
#include <barocline/io/netcdf/time_units.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <ranges>
#include <regex>

namespace barocline::io {
namespace {

using RolePatterns = std::array<std::regex, 4>;

/// The role whose pattern matches the whole text, in any letter case.
DimensionRole match_role(const RolePatterns& patterns, std::string_view text) {
  const std::string lower = to_lower_case(text.substr(0, 256));
  const auto match = std::ranges::find_if(
      patterns, [&](const std::regex& pattern) { return std::regex_match(lower, pattern); });
  return static_cast<DimensionRole>(match - patterns.begin());
}

DimensionRole identify_name(std::string_view name) {
  static const RolePatterns patterns{
      std::regex("n?x[cfhtuvw]?(_.*)?|(n|r|nav_)?lon(gitude)?(_.*)?|west_east.*|xi_.*"),
      std::regex("n?y[cfhtuvw]?(_.*)?|(n|r|nav_)?lat(itude)?(_.*)?|south_north.*|eta_.*"),
      std::regex("n?z[cfhtuvw]?(_.*)?|depth.*|.*lev(els?)?|height|altitude|bottom_top.*|s_(rho|w)"),
      std::regex("t|time.*|.*_time")};
  return match_role(patterns, name);
}

DimensionRole identify_dimension(const NetcdfFile& file, const std::string& dimension,
                                 bool applies_metadata) {
  if (!applies_metadata)
    return identify_name(dimension) == DimensionRole::record ? DimensionRole::record
                                                             : DimensionRole::unknown;
  const auto coordinate = find_coordinate_variable(file, dimension);
  return coordinate ? identify_coordinate(file, *coordinate) : identify_name(dimension);
}

} // namespace

std::optional<int> find_coordinate_variable(const NetcdfFile& file, const std::string& dimension) {
  const auto variable = file.find_variable(dimension);
  if (!variable) return {};
  const auto dimensions = file.get_dimensions(*variable);
  return dimensions.size() == 1 && dimensions.front().name == dimension ? variable : std::nullopt;
}

std::vector<int> list_auxiliary_coordinates(const NetcdfFile& file, int variable) {
  std::vector<int> coordinates;
  for (const std::string& name : split(file.find_text(variable, "coordinates"), " ,"))
    if (const auto coordinate = file.find_variable(name)) coordinates.push_back(*coordinate);
  return coordinates;
}

DimensionRole identify_coordinate(const NetcdfFile& file, int coordinate) {
  static const RolePatterns patterns{
      std::regex("x|degrees?_?e(ast)?|(grid_)?longitude|projection_x_coordinate"),
      std::regex("y|degrees?_?n(orth)?|(grid_)?latitude|projection_y_coordinate"),
      std::regex("z|up|down|depth|height|altitude"), std::regex("t|time")};
  if (has_reference_date(file.find_text(coordinate, "units"))) return DimensionRole::record;
  for (const char* attribute : {"axis", "standard_name", "units", "positive"})
    if (const DimensionRole role = match_role(patterns, file.find_text(coordinate, attribute));
        role != DimensionRole::unknown)
      return role;
  return identify_name(file.get_variable_name(coordinate));
}

std::vector<DimensionRole> assign_dimension_roles(const NetcdfFile& file, int variable,
                                                  const CfOptions& options) {
  using enum DimensionRole;
  const auto dimensions = file.get_dimensions(variable);
  std::vector<DimensionRole> roles;
  for (const NetcdfFile::Dimension& dimension : dimensions) {
    const DimensionRole role = identify_dimension(file, dimension.name, options.applies_metadata);
    roles.push_back(std::ranges::contains(roles, role) ? unknown : role);
  }
  const auto is_assigned = [&](DimensionRole role) { return std::ranges::contains(roles, role); };
  std::vector<exec::Axis> axes = options.axes;
  if (axes.empty()) {
    if (!is_assigned(record) && !roles.empty() && roles.front() == unknown &&
        dimensions.front().is_unlimited && identify_name(dimensions.front().name) != z)
      roles.front() = record;
    axes = {exec::Axis::x, exec::Axis::y, exec::Axis::z};
    if (roles.size() - (is_assigned(record) ? 1 : 0) == 1) axes = {exec::Axis::z};
  }
  std::vector<DimensionRole> free_roles;
  for (const exec::Axis axis : axes)
    if (!is_assigned(to_role(axis))) free_roles.push_back(to_role(axis));

  std::vector<std::size_t> unidentified;
  for (std::size_t index = 0; index < roles.size(); ++index)
    if (roles[index] == unknown) unidentified.push_back(index);
  if (unidentified.size() > free_roles.size() && !is_assigned(record)) {
    roles[unidentified.front()] = record;
    unidentified.erase(unidentified.begin());
  }
  if (unidentified.size() > free_roles.size())
    std::erase_if(unidentified, [&](std::size_t index) { return dimensions[index].length == 1; });
  for (const auto& [index, role] : std::views::zip(unidentified | std::views::reverse, free_roles))
    roles[index] = role;

  for (const auto& [dimension, role] : std::views::zip(dimensions, roles))
    if (role != record && dimension.length != 1 && !std::ranges::contains(axes, role, to_role))
      throw InputError(fmt::format(
          "{} in {}: expected the axes ({}) and at most one record dimension, got {}",
          file.get_variable_name(variable), file.path().string(),
          fmt::join(axes | std::views::reverse | std::views::transform(exec::get_axis_letter),
                    ", "),
          describe_dimensions(file, variable)));
  return roles;
}

std::string describe_dimensions(const NetcdfFile& file, int variable) {
  std::vector<std::string> parts;
  for (const NetcdfFile::Dimension& dimension : file.get_dimensions(variable))
    parts.push_back(fmt::format("{} = {}", dimension.name, dimension.length));
  return fmt::format("({})", fmt::join(parts, ", "));
}

} // namespace barocline::io
