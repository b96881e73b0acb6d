#include <barocline/models/ocean/sources/release.hpp>

#include <barocline/io/input/timeline.hpp>
#include <barocline/parallel/list_exchange.hpp>

#include <fmt/format.h>
#include <numbers>
#include <ranges>

namespace barocline::ocean {
namespace {

constexpr double degrees_to_radians = std::numbers::pi / 180;

/// Returns the distance in m from the centre of a column to a point; a chord on the sphere.
double compute_distance(const Mesh& mesh, const MeshPoint& centre, double lon, double lat) {
  if (mesh.is_plane) return std::hypot(centre.lon - lon, centre.lat - lat);
  const double north = std::sin((centre.lat - lat) * degrees_to_radians / 2);
  const double east = std::sin((centre.lon - lon) * degrees_to_radians / 2);
  return 2 * earth_radius *
         std::sqrt(north * north + std::cos(lat * degrees_to_radians) *
                                       std::cos(centre.lat * degrees_to_radians) * east * east);
}

/// Returns Cartesian coordinates in m, whose distances equal those of `compute_distance` up to
/// rounding, and are much cheaper.
std::array<double, 3> to_cartesian(const Mesh& mesh, double lon, double lat) {
  if (mesh.is_plane) return {lon, lat, 0};
  const double radius = earth_radius * std::cos(lat * degrees_to_radians);
  return {radius * std::cos(lon * degrees_to_radians), radius * std::sin(lon * degrees_to_radians),
          earth_radius * std::sin(lat * degrees_to_radians)};
}

struct NearestColumn {
  double distance = HUGE_VAL; ///< in m
  Index3 position{};
  MeshColumn column{};
};

/// Returns the first of the nearest wet columns in `box`, for each release.
std::vector<NearestColumn> find_nearest_columns(const std::vector<ReleaseConfig>& configs,
                                                const Mesh& mesh, const Box& box) {
  constexpr double rounding_margin = 1e-3; // m
  std::vector<std::array<double, 3>> points;
  points.reserve(configs.size());
  for (const ReleaseConfig& config : configs)
    points.push_back(to_cartesian(mesh, config.lon, config.lat));
  std::vector<NearestColumn> nearest(configs.size());
  mesh.for_each_band(box, [&](const MeshRegion& band) {
    band.for_each_column([&](int i, int j, const MeshColumn& column) {
      if (!column.is_wet()) return;
      const MeshPoint& centre = column.get_centre();
      const auto [x, y, z] = to_cartesian(mesh, centre.lon, centre.lat);
      for (std::size_t n = 0; n < points.size(); ++n) {
        const double dx = x - points[n][0], dy = y - points[n][1], dz = z - points[n][2];
        const double max_distance = nearest[n].distance + rounding_margin;
        if (dx * dx + dy * dy + dz * dz > max_distance * max_distance) continue;
        if (const double distance = compute_distance(mesh, centre, configs[n].lon, configs[n].lat);
            distance < nearest[n].distance)
          nearest[n] = {distance, {i, j, 0}, column};
      }
    });
  });
  return nearest;
}

} // namespace

double Release::compute_amount(double start, double dt) const {
  const auto is_before_release = [&](double time) {
    return time - io::time_tolerance <= config->start;
  };
  const double instantaneous_amount =
      is_before_release(start) && !is_before_release(start + dt) ? *config->amount : 0;
  return instantaneous_amount + rate.integrate_rate(start, start + dt);
}

CellSubset Release::locate_cell(const Geometry& geometry) const {
  const ColumnSegment& segment = *geometry.layout.find_column(column.x, column.y);
  const auto get_thickness = [&](int level) {
    return geometry.volume[segment.first_cell + level] / geometry.area[segment.column_index];
  };
  const double depth = config->depth;
  int level = 0;
  double bottom_depth = segment.top_level == 0
                            ? geometry.layout.mesh.top_depth + get_thickness(0)
                            : geometry.depth[segment.first_cell] + get_thickness(0) / 2;
  while (bottom_depth < depth && level + 1 < segment.level_count)
    bottom_depth += get_thickness(++level);
  // The model bathymetry may be shallower than the real one, so one extra cell is accepted.
  if (depth > bottom_depth + get_thickness(level))
    config->depth.reject(fmt::format("expected a depth above the sea floor at {:.0f} m, got {:g} m",
                                     bottom_depth, depth));
  CellSubset cell = geometry.layout.owned.make_empty();
  cell.add_segment(segment, segment.top_level + level, 1);
  return cell;
}

std::vector<Index3> find_release_columns(const std::vector<ReleaseConfig>& configs,
                                         const Mesh& mesh) {
  if (configs.empty()) return {};
  parallel::Communicator& ranks = mesh.get_ranks();
  std::vector<NearestColumn> candidates;
  ranks.together([&] {
    candidates =
        find_nearest_columns(configs, mesh, get_rank_rows(mesh.get_horizontal_box(), ranks));
  });
  const std::vector<std::vector<NearestColumn>> candidates_by_rank =
      parallel::gather_lists(ranks, candidates);
  std::vector<Index3> positions;
  for (const ReleaseConfig& config : configs) {
    const std::size_t n = positions.size();
    const auto& [distance, position, column] = (*std::ranges::min_element(
        candidates_by_rank, {}, [&](const auto& list) { return list[n].distance; }))[n];
    positions.push_back(position);
    // The mesh may mask a river mouth as land, so a distance of two cells is accepted.
    if (distance > 2 * std::max(column.get_centre().e1, column.get_centre().e2))
      config.lon.reject(fmt::format("expected a position within two cells of a wet column, got one "
                                    "{:.0f} km from the nearest, at {}",
                                    distance / 1000,
                                    mesh.read_columns({position, {1, 1, 1}})
                                        .describe_cell(position.x, position.y, column.top)));
  }
  return positions;
}

} // namespace barocline::ocean
