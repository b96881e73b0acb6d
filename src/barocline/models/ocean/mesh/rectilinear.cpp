#include <barocline/models/ocean/mesh/rectilinear.hpp>

#include <barocline/core/box.hpp>
#include <barocline/core/errors.hpp>
#include <barocline/models/ocean/mesh/face_average.hpp>
#include <barocline/models/ocean/mesh/rectilinear_grid.hpp>
#include <barocline/numerics/field.hpp>

#include <fmt/format.h>
#include <numbers>

namespace barocline::ocean {
namespace {

/// Whether a latitude is at a pole or beyond, up to rounding.
bool is_at_pole(double latitude) { return std::abs(latitude) > 90 - 1e-3; }

RectilinearGrid require_geographic_grid(const io::RecordData& data) {
  const auto grid = find_rectilinear_grid(data);
  // NEMO's own output, with its nav_lon, is staggered.
  if (!grid || grid->is_plane() || !data.metadata->longitude_name.empty())
    throw InputError(fmt::format(
        "{}: expected at least 2 x 2 points with monotonic 1-D longitudes, latitudes and depths, "
        "got another grid; for NEMO, ROMS or CROCO, set mesh.files to the model's grid file",
        data.get_label()));
  for (const GridAxis& axis : {grid->x, grid->y})
    for (int n = 1; n + 1 < axis.size(); ++n)
      if (const double ratio =
              (axis.points[n + 1] - axis.points[n]) / (axis.points[n] - axis.points[n - 1]);
          ratio > 3 || 3 * ratio < 1)
        throw InputError(fmt::format("{}: expected coordinates without a gap, got {:g}, {:g}, {:g}",
                                     data.get_label(), axis.points[n - 1], axis.points[n],
                                     axis.points[n + 1]));
  return *grid;
}

/// Level faces lie midway between the depths. A single level is about 1 m thick.
void derive_levels(const std::vector<double>& depths, Mesh& mesh) {
  GridAxis levels{depths.empty() ? std::vector{0.0} : depths};
  mesh.level_depth = levels.points;
  if (levels.size() == 1) levels.points.push_back(levels.points[0] + 1);
  const bool reaches_surface = 2 * levels.points[0] < levels.points[1];
  mesh.top_depth = reaches_surface ? 0 : levels.get_edge(0);
  for (int k = 0; k < mesh.nz; ++k) {
    mesh.level_thickness.push_back(levels.get_edge(k + 1) -
                                   (k == 0 ? mesh.top_depth : levels.get_edge(k)));
    mesh.level_spacing.push_back(k == 0 ? mesh.level_thickness[0]
                                        : levels.points[k] - levels.points[k - 1]);
  }
  if (!reaches_surface)
    mesh.add_note(fmt::format("the files start {:g} m below the surface; no water crosses that "
                              "depth",
                              mesh.top_depth));
}

MeshPoint compute_grid_point(const RectilinearGrid& grid, Point point, int i, int j) {
  constexpr double degree = std::numbers::pi / 180;
  // The position, and the extent of the cell around it.
  const auto locate = [](const GridAxis& axis, int index, bool is_face) {
    return is_face
               ? std::pair(axis.get_edge(index + 1), axis.get_point(index + 1) - axis.points[index])
               : std::pair(axis.points[index], axis.get_edge(index + 1) - axis.get_edge(index));
  };
  const auto [lon, dx] = locate(grid.x, i, point == Point::u);
  const auto [lat, dy] = locate(grid.y, j, point == Point::v);
  return {lon, lat, earth_radius * degree * dx * std::cos(lat * degree),
          earth_radius * degree * dy};
}

/// A column is wet from the top down to the first level at which any of `fields` is missing.
void read_valid_levels(const std::vector<io::RecordData>& fields, MeshRegion& region) {
  constexpr std::int64_t cells_per_read = 1 << 21;
  const Mesh& mesh = *region.mesh;
  // The cells at a pole have no width.
  for (MeshColumn& column : region.columns)
    column.bottom = is_at_pole(column.get_centre().lat) ? 0 : mesh.nz;
  std::vector<double> values;
  for (const io::RecordData& field : fields)
    for (const Box& slab :
         numerics::slabs_of({region.box.start, {region.box.cells.x, region.box.cells.y, mesh.nz}},
                            cells_per_read)) {
      field.read_box(slab, values);
      auto value = values.begin();
      for (int k = slab.start.z; k < slab.start.z + slab.cells.z; ++k)
        for (MeshColumn& column : region.columns)
          if (std::isnan(*value++)) column.bottom = std::min(column.bottom, k);
    }
}

/// Moves the records of a series that is on `mesh_grid` to the points of `placement`. Returns
/// false if they are on another grid, or need no change.
bool stagger_records(const RectilinearGrid& mesh_grid, std::vector<io::Record>& records,
                     const Placement& placement) {
  const bool is_staggered = placement.point != Point::t || placement.is_top_face;
  if (!is_staggered && records.front().data.cells.x <= mesh_grid.x.size()) return false;
  std::optional<RectilinearGrid> grid;
  for (const io::VariableMetadata* previous = nullptr; io::Record& record : records) {
    io::RecordData& data = record.data;
    if (std::exchange(previous, data.metadata.get()) != data.metadata.get())
      grid = find_rectilinear_grid(data);
    const bool is_surface = placement.is_2d && data.cells.z == 1;
    if (!grid ||
        !(is_surface ? grid->has_same_columns(mesh_grid) : grid->has_same_points(mesh_grid))) {
      if (&record == &records.front()) return false;
      throw InputError(fmt::format("{}: expected the grid of {}, got another one", data.get_label(),
                                   records.front().data.get_label()));
    }
    grid->orient_record(data);
    data.cells.x = grid->x.size();
    if (placement.point == Point::u) data = average_to_faces(data, Axis::x, 1, grid->x.is_periodic);
    else if (placement.point == Point::v) data = average_to_faces(data, Axis::y, 1);
    else if (placement.is_top_face) data = average_to_faces(data, Axis::z, -1);
    else data = resize_record(data, data.cells);
  }
  return true;
}

} // namespace

bool has_rectilinear_currents(const FilePaths& files) {
  const VariableNames names(MeshFormat::rectilinear, files);
  const auto velocity = names.find_field(names.list_names("forcing.u"));
  return velocity && find_rectilinear_grid(*velocity);
}

void read_rectilinear_mesh(const FilePaths& files, const std::array<std::string, 2>& velocity_names,
                           Mesh& mesh) {
  const VariableNames names(MeshFormat::rectilinear, files);
  std::vector<io::RecordData> fields;
  for (const auto& [key, name] :
       {std::pair{"forcing.u", velocity_names[0]}, {"forcing.v", velocity_names[1]}}) {
    const auto field = names.find_field(name.empty() ? names.list_names(key) : std::vector{name});
    if (!field)
      throw InputError(
          "expected a mesh (NEMO's e1t, or pm and pn of ROMS) or velocities on a "
          "longitude-latitude grid (uo and vo, or their CF standard names), got neither; "
          "mesh.files names a separate grid file");
    fields.push_back(*field);
  }
  const RectilinearGrid grid = require_geographic_grid(fields.front());
  for (const char* key : {"forcing.temperature", "forcing.salinity"})
    if (const auto field = names.find_field(names.list_names(key)))
      if (const auto other = find_rectilinear_grid(*field); other && other->has_same_points(grid))
        fields.push_back(*field);
  for (io::RecordData& field : fields) {
    const RectilinearGrid field_grid = require_geographic_grid(field);
    if (!field_grid.has_same_points(grid))
      throw InputError(fmt::format("{}: expected the points of {}, got other points",
                                   field.get_label(), fields.front().get_label()));
    field_grid.orient_record(field);
  }

  mesh.name += " of " + fields.front().get_label();
  check_mesh_size(grid.get_shape());
  mesh.topology = {.nx = grid.x.size(), .ny = grid.y.size(), .periodic_x = grid.x.is_periodic};
  mesh.nz = grid.get_shape().z;
  derive_levels(grid.depths, mesh);
  mesh.is_edge_open[Axis::y] = {!is_at_pole(grid.y.get_edge(0)),
                                !is_at_pole(grid.y.get_edge(grid.y.size()))};
  mesh.read_points = [grid](MeshRegion& region, Point point) {
    region.for_each_column([&](int i, int j, MeshColumn& column) {
      column.get_point(point) = compute_grid_point(grid, point, i, j);
    });
  };
  mesh.read_wet_levels = std::bind_front(read_valid_levels, std::move(fields));
  mesh.convert_records = std::bind_front(stagger_records, grid);
}

} // namespace barocline::ocean
