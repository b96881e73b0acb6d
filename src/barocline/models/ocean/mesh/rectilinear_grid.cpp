#include <barocline/models/ocean/mesh/rectilinear_grid.hpp>

#include <barocline/core/text.hpp>

#include <fmt/format.h>

namespace barocline::ocean {
namespace {

using exec::Axis;

bool is_increasing(const std::vector<double>& points) {
  return std::ranges::adjacent_find(points, [](double a, double b) { return !(a < b); }) ==
         points.end();
}

bool is_monotonic(const std::vector<double>& points) {
  return is_increasing(points) || is_increasing({points.rbegin(), points.rend()});
}

bool is_angle_coordinate(const io::CfCoordinate& coordinate) {
  const std::string name = io::to_lower_case(coordinate.name);
  if (name == "rlon" || name == "rlat") return false; // relative to a rotated pole
  return io::is_unspecified_unit(coordinate.units)
             ? name.contains("lon") || name.contains("lat")
             : io::to_lower_case(coordinate.units).starts_with("deg");
}

/// Reduces the 2-D coordinate `name` to its values along `axis`. They are empty if it also varies
/// along the other axis.
io::CfCoordinate read_separable_coordinate(const io::RecordData& data, const std::string& name,
                                           Axis axis) {
  const auto lock = io::NetcdfFile::lock_library();
  const io::NetcdfFile file(data.pieces.front().path, io::NetcdfFile::Mode::read);
  const io::CfVariable variable(file, name, {.axes = {Axis::x, Axis::y}});
  io::CfCoordinate coordinate{name, variable.get_units(), {}};
  const Axis other = axis == Axis::x ? Axis::y : Axis::x;
  exec::Box line{{}, variable.get_cells()};
  const int line_count = std::exchange(line.cells[other], 1);
  variable.read(0, line, coordinate.values);
  std::vector<double> values;
  for (const int index : {line_count / 2, line_count - 1}) {
    line.start[other] = index;
    variable.read(0, line, values);
    if (!std::ranges::equal(values, coordinate.values,
                            [](double a, double b) { return std::abs(a - b) < 1e-4; }))
      return {};
  }
  coordinate.is_length = coordinate.units == "m" || coordinate.units == "meter";
  return coordinate;
}

std::optional<GridAxis> make_grid_axis(std::vector<double> points, bool is_longitude) {
  if (is_longitude && !is_monotonic(points))
    for (std::size_t n = 1; n < points.size(); ++n)
      points[n] -= 360 * std::round((points[n] - points[n - 1]) / 360);
  if (points.size() < 2 || !is_monotonic(points)) return {};
  const bool is_reversed = points.back() < points.front();
  if (is_reversed) std::ranges::reverse(points);
  const double spacing = points[1] - points[0];
  const double wrapped_first = points.front() + 360;
  while (is_longitude && points.size() > 2 && points.back() > wrapped_first - spacing / 2)
    points.pop_back();
  const bool is_periodic =
      is_longitude && points.size() > 2 && wrapped_first - points.back() < 1.5 * spacing;
  return GridAxis{std::move(points), is_reversed, is_longitude, is_periodic};
}

bool has_same_axis_points(const GridAxis& first, const GridAxis& second) {
  const double tolerance = 0.01 * (first.points[1] - first.points[0]);
  return first.is_longitude == second.is_longitude &&
         std::ranges::equal(first.points, second.points, [&](double a, double b) {
           return std::abs(first.is_longitude ? std::remainder(a - b, 360) : a - b) < tolerance;
         });
}

} // namespace

double GridAxis::get_point(int index) const {
  if (index < 0) return is_periodic ? points.back() - 360 : 2 * points[0] - points[1];
  if (index < size()) return points[index];
  return is_periodic ? points.front() + 360 : 2 * points.back() - points[size() - 2];
}

std::optional<double> GridAxis::find_index(double position) const {
  // The coordinates of the file and of the mesh may be in single precision.
  const double tolerance = 0.01 * (points[1] - points[0]);
  const double min_position = is_periodic ? points.front() : get_edge(0) - tolerance;
  if (is_longitude) position -= 360 * std::floor((position - min_position) / 360);
  if (!is_periodic) {
    const bool is_covered = position >= min_position && position <= get_edge(size()) + tolerance;
    if (!is_covered) return {};
    position = std::clamp(position, points.front(), points.back());
  }
  const int lower = std::max(
      0, static_cast<int>(std::ranges::upper_bound(points, position) - points.begin()) - 1);
  const double index = lower + (position - points[lower]) / (get_point(lower + 1) - points[lower]);
  return index > 0 && index < size() ? index : 0;
}

bool RectilinearGrid::has_same_columns(const RectilinearGrid& other) const {
  return has_same_axis_points(x, other.x) && has_same_axis_points(y, other.y);
}

bool RectilinearGrid::has_same_points(const RectilinearGrid& other) const {
  return has_same_columns(other) &&
         std::ranges::equal(depths, other.depths, [](double a, double b) {
           return std::abs(a - b) <= 1e-3 * (1 + std::abs(a));
         });
}

void RectilinearGrid::orient_record(io::RecordData& data) const {
  data.is_reversed.x = x.is_reversed;
  data.is_reversed.y = y.is_reversed;
}

std::string RectilinearGrid::describe_extent() const {
  return fmt::format("{} {:g} to {:g}, {} {:g} to {:g}", is_plane() ? "x" : "lon", x.points.front(),
                     x.points.back(), is_plane() ? "y" : "lat", y.points.front(), y.points.back());
}

std::optional<RectilinearGrid> find_rectilinear_grid(const io::RecordData& data) {
  const io::VariableMetadata& metadata = *data.metadata;
  if (data.pieces.size() > 1) return {};
  io::CfCoordinate x = metadata.get_coordinate(Axis::x), y = metadata.get_coordinate(Axis::y);
  if (!metadata.longitude_name.empty()) {
    x = read_separable_coordinate(data, metadata.longitude_name, Axis::x);
    y = read_separable_coordinate(data, metadata.latitude_name, Axis::y);
  }
  const bool is_geographic = is_angle_coordinate(x) && is_angle_coordinate(y);
  if (!is_geographic && !(x.is_length && y.is_length)) return {};
  const auto x_axis = make_grid_axis(std::move(x.values), is_geographic);
  const auto y_axis = make_grid_axis(std::move(y.values), false);

  const io::CfCoordinate& vertical = metadata.get_coordinate(Axis::z);
  const bool has_depths =
      vertical.is_length || (io::is_unspecified_unit(vertical.units) &&
                             io::to_lower_case(vertical.name).contains("depth"));
  std::vector<double> depths = has_depths ? metadata.compute_depths() : std::vector<double>{};
  if (data.is_reversed.z) std::ranges::reverse(depths);
  if (!x_axis || !y_axis || !is_increasing(depths) ||
      (data.cells.z > 1 && (depths.empty() || depths.back() <= 0)))
    return {};
  return RectilinearGrid{*x_axis, *y_axis, std::move(depths)};
}

} // namespace barocline::ocean
