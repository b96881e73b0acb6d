// PALM's built-in obstacles, and the selection of a topography file.

#include <barocline/models/les/palm/conversion.hpp>
#include <barocline/models/les/palm/driver.hpp>

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <ranges>

namespace barocline::les::palm {
namespace {

/// An expression that is 1 between two coordinates.
std::string format_interval(const std::string& axis, double low, double high) {
  return fmt::format("({0} > {1}) * ({0} < {2})", axis, low, high);
}

/// The height of the face nearest to `height`, in m; ties select the upper face.
double find_nearest_face(const Conversion& file, double height) {
  return std::ranges::min(std::views::reverse(file.faces), {},
                          [&](double face) { return std::abs(face - height); });
}

/// An expression that is 1 across a building or a street. Under the convention 'cell_center' a
/// building is a cell wider, and a street a cell narrower.
std::string format_obstacle_extent(Conversion& file, const std::string& axis, double width,
                                   const std::string& wall, bool is_street) {
  const double spacing = file.get_number(fmt::format("d{}", axis), 1);
  const int cell_count = file.get_required<int>(fmt::format("n{}", axis)) + 1;
  const double width_in_cells = std::round(width / spacing);
  double first = std::round(
      file.get_number(wall, std::trunc((cell_count - width_in_cells) / 2) * spacing) / spacing);
  double last = first + width_in_cells;
  if (first < 1 || last > cell_count - 2 || width_in_cells < 3)
    file.reject("topography", fmt::format("expected an obstacle at least 3 cells wide between "
                                          "faces 1 and {} along {}, got faces {} to {}",
                                          cell_count - 2, axis, first, last));
  if (file.get_choice("topography_grid_convention", {"cell_edge", "cell_center"}) == "cell_center")
    ++(is_street ? first : last);
  return format_interval(axis, first * spacing, last * spacing);
}

void translate_building(Conversion& file) {
  const double height = find_nearest_face(file, file.get_number("building_height", 50));
  const std::string along_x = format_obstacle_extent(
      file, "x", file.get_number("building_length_x", 50), "building_wall_left", false);
  const std::string along_y = format_obstacle_extent(
      file, "y", file.get_number("building_length_y", 50), "building_wall_south", false);
  file.set_key("obstacles.height", fmt::format("{} * {} * {}", height, along_x, along_y));
}

/// The axis for which `<prefix>_x` or `<prefix>_y` is set.
std::string find_width_axis(Conversion& file, const std::string& prefix) {
  const bool has_x = file.find_value<double>(prefix + "_x").has_value();
  if (has_x == file.find_value<double>(prefix + "_y").has_value())
    file.reject("topography", fmt::format("expected one of {0}_x and {0}_y, got {1}", prefix,
                                          has_x ? "both" : "neither"));
  return has_x ? "x" : "y";
}

void translate_canyon(Conversion& file) {
  const std::string axis = find_width_axis(file, "canyon_width");
  file.canyon_top = find_nearest_face(file, file.get_number("canyon_height", 50));
  file.set_key("obstacles.height",
               fmt::format("{} * (1 - {})", *file.canyon_top,
                           format_obstacle_extent(
                               file, axis, file.get_required<double>("canyon_width_" + axis),
                               axis == "x" ? "canyon_wall_left" : "canyon_wall_south", true)));
}

/// An expression that is 1 in the cells whose low face lies in an interval around the middle of
/// the domain. PALM truncates the ends of the interval to whole metres.
std::string format_centred_interval(const Conversion& file, const std::string& axis, double width) {
  const exec::Axis direction = axis == "x" ? exec::Axis::x : exec::Axis::y;
  const double spacing = file.grid.spacing(direction);
  const auto find_face = [&](double offset) {
    return spacing * std::ceil(std::trunc(file.grid.size[direction] / 2 + offset) / spacing - 1e-9);
  };
  return format_interval(axis, find_face(-width / 2), find_face(width / 2));
}

void translate_tunnel(Conversion& file) {
  const std::string axis = find_width_axis(file, "tunnel_width");
  const auto width = file.get_required<double>("tunnel_width_" + axis);
  const double height = file.get_number("tunnel_height", file.faces[file.centres.size() / 5]);
  const double depth = file.get_number(
      "tunnel_wall_depth",
      std::max({file.get_number("dx", 1), file.get_number("dy", 1), 2 * file.centres[0]}));
  if (const double min_width = 2 * (depth + file.get_number("d" + axis, 1)); width <= min_width)
    file.reject("tunnel_width_" + axis,
                fmt::format("expected more than {} m, got {} m", min_width, width));
  const auto find_face_below = [&](double level) {
    return std::upper_bound(file.faces.begin() + 1, file.faces.end(), level)[-1];
  };
  file.set_key("obstacles.mask",
               fmt::format("{} * {} * (z < {}) * (1 - {} * (z < {}))",
                           format_centred_interval(file, axis == "x" ? "y" : "x",
                                                   file.get_number("tunnel_length", unset_value)),
                           format_centred_interval(file, axis, width), find_face_below(height),
                           format_centred_interval(file, axis, width - 2 * depth),
                           find_face_below(height - depth)));
}

/// PALM reads no height map if there is a static driver, and puts the lowest point at z = 0.
void translate_topography_file(Conversion& file) {
  const auto height_map = file.find_input_file("_topo", "TOPOGRAPHY_DATA");
  file.set_key("obstacles.fill_holes", true);
  if (file.find_static_driver()) {
    if (height_map)
      file.not_needed.insert(height_map->filename().string() +
                             " (PALM ignores it beside a static driver)");
    return;
  }
  if (!height_map)
    file.reject("topography",
                "expected a _static or _topo file in the directory of the _p3d file, got none");
  file.set_key("obstacles.height_map", height_map->string());
  if (!file.has_grid()) return;
  double lowest = HUGE_VAL;
  for (const exec::Box& band : numerics::split_into_bands(file.grid.cells))
    lowest = std::min(lowest, std::ranges::min(read_height_map(*height_map, file.grid, band)));
  if (lowest != 0) file.set_key("obstacles.height_map_offset", -lowest);
}

} // namespace

void translate_topography(Conversion& file) {
  const std::string kind =
      file.get_choice("topography", {"flat", "single_building", "single_street_canyon",
                                     "read_from_file", "tunnel", "closed_channel"});
  if (kind == "closed_channel") file.missing.insert("topography");
  file.has_obstacles = kind != "flat" && kind != "closed_channel";
  if ((kind == "read_from_file" || kind == "tunnel") &&
      file.get_choice("topography_grid_convention", {"cell_center", "cell_edge"}) == "cell_edge")
    file.missing.insert("topography_grid_convention");
  if (kind == "read_from_file") translate_topography_file(file);
  if (!file.has_grid()) return;
  if (kind == "single_building") translate_building(file);
  if (kind == "single_street_canyon") translate_canyon(file);
  if (kind == "tunnel") translate_tunnel(file);
}

} // namespace barocline::les::palm
