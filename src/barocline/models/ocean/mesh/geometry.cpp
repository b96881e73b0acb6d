#include <barocline/models/ocean/mesh/geometry.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/exec/host_array.hpp>
#include <barocline/exec/ragged_columns.hpp>
#include <barocline/exec/run_in_parallel.hpp>

#include <cmath>
#include <fmt/format.h>
#include <ranges>

namespace barocline::ocean {

Geometry::Geometry(const Mesh& mesh, const Subdomain& subdomain, exec::CellPacking packing,
                   int thread_count)
    : layout(mesh, subdomain, packing), thread_count_(thread_count) {
  compute_cell_metrics();
  for (const Axis axis : lateral_axes) compute_face_metrics(axis);
  layout.owned.depths = layout.all.depths = depth;
}

Geometry::Values Geometry::read_metric(const std::optional<io::RecordData>& data,
                                       Point point) const {
  Values values;
  exec::resize_in_parallel(values, layout.all.size, thread_count_);
  if (data) read_subset(values, *data, layout.all, layout.mesh.topology, {point}, thread_count_);
  return values;
}

void Geometry::for_each_column(const std::function<void(const ColumnSegment&)>& visit) const {
  constexpr int columns_per_task = 256;
  const auto tasks = layout.all.segments | std::views::chunk(columns_per_task);
  exec::run_in_parallel(thread_count_, static_cast<int>(tasks.size()),
                        [&](int task) { std::ranges::for_each(tasks[task], std::cref(visit)); });
}

void Geometry::require_positive(double value, const char* variable_name,
                                const ColumnSegment& column, int level) const {
  if (!(value > 0))
    throw InputError(fmt::format("{}: expected a positive {}, got {} in the wet cell at {}",
                                 layout.mesh.name, variable_name, value,
                                 layout.region->describe_cell(column.i, column.j, level)));
}

void Geometry::compute_cell_metrics() {
  const Mesh& mesh = layout.mesh;
  // The stored metrics are replaced in place.
  volume = read_metric(mesh.e3t, Point::t);
  spacing_above = read_metric(mesh.e3w, Point::t);
  depth = read_metric(mesh.gdept, Point::t);
  area.resize(layout.all.segments.size());
  for_each_column([&](const ColumnSegment& column) {
    const MeshColumn& mesh_column = layout.get_mesh_column(column);
    const MeshPoint& centre = mesh_column.get_centre();
    require_positive(std::min(centre.e1, centre.e1 * centre.e2), "e1t and e2t", column,
                     column.top_level);
    area[column.column_index] = centre.e1 * centre.e2;
    double excess_above = 0;
    for (int k = column.top_level, cell = column.first_cell;
         k < column.top_level + column.level_count; ++k, ++cell) {
      const bool is_partial = mesh.has_partial_steps && k + 1 == mesh_column.bottom;
      const double reference_thickness = mesh.level_thickness[k];
      const double thickness =
          mesh.e3t ? volume[cell] : (is_partial ? mesh_column.last_thickness : reference_thickness);
      const double centre_spacing =
          mesh.e3w ? spacing_above[cell]
                   : mesh.level_spacing[k] + (thickness - reference_thickness + excess_above) / 2;
      require_positive(thickness, "e3t", column, k);
      if (k > column.top_level) require_positive(centre_spacing, "e3w", column, k);
      volume[cell] = area[column.column_index] * thickness;
      spacing_above[cell] = k > column.top_level ? centre_spacing : 0;
      if (!mesh.gdept && k == column.top_level)
        depth[cell] = mesh.level_depth[k] + (thickness - reference_thickness) / 2;
      else if (!mesh.gdept)
        depth[cell] =
            depth[cell - 1] + (mesh.e3w ? centre_spacing
                                        : centre_spacing - mesh.level_spacing[k] +
                                              mesh.level_depth[k] - mesh.level_depth[k - 1]);
      if (std::isnan(depth[cell])) require_positive(depth[cell], "gdept", column, k);
      excess_above = thickness - reference_thickness;
    }
  });
}

void Geometry::compute_face_metrics(Axis axis) {
  const Mesh& mesh = layout.mesh;
  const Point point = get_face_point(axis);
  const auto& stored_thickness = axis == Axis::x ? mesh.e3u : mesh.e3v;
  const auto& stored_mask = axis == Axis::x ? mesh.umask : mesh.vmask;
  face_area[axis] = read_metric(stored_thickness, point); // replaced in place
  const Values mask = stored_mask ? read_metric(stored_mask, point) : Values();
  face_width[axis].resize(area.size());
  spacing[axis].resize(area.size(), 1);
  for_each_column([&](const ColumnSegment& column) {
    const ColumnSegment* next = mesh.topology.find_original_point(point, column.i, column.j)
                                    ? layout.find_neighbour(column, axis, 1)
                                    : nullptr;
    const MeshPoint& face = layout.get_mesh_column(column).get_point(point);
    const double width = axis == Axis::x ? face.e2 : face.e1;
    const double distance = axis == Axis::x ? face.e1 : face.e2;
    for (int k = column.top_level, cell = column.first_cell;
         k < column.top_level + column.level_count; ++k, ++cell) {
      const int other = WetCellLayout::find_cell(next, k);
      const double stored_value = std::exchange(face_area[axis][cell], 0);
      if (other == 0 || (!mask.empty() && !(mask[cell] > 0))) continue;
      const double thickness = !stored_thickness
                                   ? std::min(volume[cell] / area[column.column_index],
                                              volume[other] / area[next->column_index])
                                   : stored_value;
      for (const double length : {width, distance, thickness})
        require_positive(length, axis == Axis::x ? "e1u, e2u and e3u" : "e1v, e2v and e3v", column,
                         k);
      face_width[axis][column.column_index] = width;
      spacing[axis][column.column_index] = distance;
      face_area[axis][cell] = width * thickness;
    }
  });
}

} // namespace barocline::ocean
