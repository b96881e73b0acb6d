#include <barocline/models/ocean/diagnostics/coordinates.hpp>

#include <barocline/core/row_bands.hpp>

#include <fmt/format.h>

namespace barocline::ocean {
namespace {

/// CF requires a length unit on each axis, so the unit of the index is the mean grid spacing.
io::Coordinate make_index_coordinate(const Mesh& mesh, Axis axis, int stride) {
  const MeshSummary& summary = mesh.get_summary();
  io::Coordinate coordinate = io::make_box_coordinate(axis);
  coordinate.variable.unit =
      fmt::format("{:.6g} m", summary.spacing_sums.at(std::to_underlying(axis)) /
                                  static_cast<double>(summary.wet_column_count));
  coordinate.variable.long_name = axis == Axis::x ? "column of the mesh" : "row of the mesh";
  for (int index = 0; index < mesh.get_shape()[axis]; index += stride)
    coordinate.values.push_back(index);
  return coordinate;
}

/// Returns the 2-D coordinate lon, for `Axis::x`, or lat.
io::Coordinate make_position_coordinate(const std::shared_ptr<const Mesh>& mesh, Axis axis,
                                        int stride) {
  const bool is_x = axis == Axis::x;
  io::Variable variable =
      is_x ? io::Variable{"lon", "degrees_east", "longitude", "longitude", {"y", "x"}}
           : io::Variable{"lat", "degrees_north", "latitude", "latitude", {"y", "x"}};
  if (mesh->is_plane)
    variable = {variable.name, "m", is_x ? "distance east" : "distance north", "", {"y", "x"}};
  const auto read_values = [mesh, is_x, stride](const Box& box) {
    std::vector<double> values;
    const Box columns{box.start * stride, (box.cells - Index3{1, 1, 1}) * stride + Index3{1, 1, 1}};
    for (const Box& band : exec::split_into_row_bands(columns)) {
      MeshRegion region(*mesh, band);
      mesh->read_points(region, Point::t);
      region.for_each_column([&](int i, int j, const MeshColumn& column) {
        if (i % stride == 0 && j % stride == 0)
          values.push_back(is_x ? column.get_centre().lon : column.get_centre().lat);
      });
    }
    return values;
  };
  return {Axis::x, variable, {}, read_values};
}

/// Returns the 3-D coordinate cell_depth, from the centre depths of a terrain-following mesh.
io::Coordinate make_cell_depth_coordinate(const io::RecordData& depths, int stride) {
  const auto read_values = [depths, stride](const Box& box) {
    const Box cells{box.start * stride, (box.cells - Index3{1, 1, 1}) * stride + Index3{1, 1, 1}};
    std::vector<double> all_values, values(box.size());
    depths.read_box(cells, all_values);
    for (std::int64_t n = 0; n < std::ssize(values); ++n)
      values[n] =
          all_values[exec::get_linear_index(cells.cells, (box.get_cell(n) - box.start) * stride)];
    return values;
  };
  return {Axis::z,
          {"cell_depth",
           "m",
           "depth of the cell centre below the surface at rest",
           "",
           {"depth", "y", "x"}},
          {},
          read_values};
}

} // namespace

std::vector<io::Coordinate> make_output_coordinates(const std::shared_ptr<const Mesh>& mesh,
                                                    int stride) {
  io::Coordinate depth{Axis::z, {"depth", "m", "depth of the level", "depth"}};
  for (int k = 0; k < mesh->nz; k += stride) depth.values.push_back(mesh->level_depth[k]);
  if (mesh->floor_depth) depth.variable.long_name += " in the deepest column";
  std::vector<io::Coordinate> coordinates{depth, make_index_coordinate(*mesh, Axis::y, stride),
                                          make_index_coordinate(*mesh, Axis::x, stride),
                                          make_position_coordinate(mesh, Axis::x, stride),
                                          make_position_coordinate(mesh, Axis::y, stride)};
  if (mesh->floor_depth && mesh->gdept)
    coordinates.push_back(make_cell_depth_coordinate(*mesh->gdept, stride));
  return coordinates;
}

} // namespace barocline::ocean
