#include <barocline/models/ocean/mesh/dense_field_buffer.hpp>

namespace barocline::ocean {
namespace {

Box get_surface(const Box& box) { return {box.start, {box.cells.x, box.cells.y, 1}}; }

/// The wet levels of each column of the subdomain, including those that duplicate another.
std::vector<ColumnSegment> list_dense_columns(const WetCellLayout& layout) {
  const Box surface = get_surface(layout.local_box);
  std::vector<ColumnSegment> columns(surface.size());
  for (std::int64_t n = 0; n < std::ssize(columns); ++n) {
    const Index3 position = surface.get_cell(n);
    if (const ColumnSegment* column = layout.find_column(position.x, position.y))
      columns[n] = *column;
  }
  return columns;
}

/// The same for an array with one value for each owned column.
std::vector<ColumnSegment> list_column_values(const WetCellLayout& layout) {
  const Box surface = get_surface(layout.local_box);
  std::vector<ColumnSegment> columns(surface.size());
  for (const ColumnSegment& column : layout.owned.segments)
    columns[exec::get_linear_index(surface.cells, Index3{column.i, column.j, 0} - surface.start)] =
        {.level_count = 1, .first_cell = column.column_index};
  return columns;
}

std::shared_ptr<const io::ActiveCells>
make_active_cells(const char* name, const DeviceMesh& device_mesh, Index3 global_shape,
                  const Box& local_box, const std::vector<ColumnSegment>& columns) {
  std::vector<io::ActiveCells::LevelRange> levels;
  levels.reserve(columns.size());
  for (const ColumnSegment& column : columns)
    levels.push_back({column.top_level, column.top_level + column.level_count});
  return std::make_shared<io::ActiveCells>(name, device_mesh.context.ranks, device_mesh.device,
                                           global_shape, local_box, levels);
}

} // namespace

void DenseFieldBuffer::allocate_buffers() {
  const WetCellLayout& layout = device_mesh_.layout;
  const Topology& topology = layout.mesh.topology;
  const Box surface = get_surface(layout.local_box);
  Lateral<std::vector<std::int8_t>> signs;
  for (std::int64_t n = 0; n < exec::volume(surface.cells); ++n) {
    const Index3 position = surface.get_cell(n);
    const auto east_face = topology.find_original_point(Point::u, position.x, position.y);
    const bool is_folded = east_face && east_face->sign < 0;
    signs.x.push_back(is_folded ? -1 : 1);
    signs.y.push_back(is_folded || (topology.is_mirrored && position.y == 0) ? -1 : 1);
  }
  columns_ = exec::Buffer(device_mesh_.device, list_dense_columns(layout));
  column_values_ = exec::Buffer(device_mesh_.device, list_column_values(layout));
  for (const Axis axis : lateral_axes)
    signs_[axis] = exec::Buffer(device_mesh_.device, signs[axis]);
  values_ = {device_mesh_.device, layout.local_box.size()};
}

std::shared_ptr<const io::ActiveCells> DenseFieldBuffer::get_wet_cells() {
  const WetCellLayout& layout = device_mesh_.layout;
  if (!wet_cells_)
    wet_cells_ = make_active_cells("wet_cell", device_mesh_, layout.mesh.get_shape(),
                                   layout.local_box, list_dense_columns(layout));
  return wet_cells_;
}

io::NamedField DenseFieldBuffer::make_column_field(Tracers<double> wet) {
  const WetCellLayout& layout = device_mesh_.layout;
  const Index3 global_shape = layout.mesh.get_horizontal_box().cells;
  if (!wet_columns_)
    wet_columns_ = make_active_cells("wet_column", device_mesh_, global_shape,
                                     get_surface(layout.local_box), list_column_values(layout));
  return {.field = get_surface_view<double>(),
          .cells = global_shape,
          .before_writing = [this, wet] { convert_columns(wet, false); },
          .after_reading = [this, wet] { convert_columns(wet, true); },
          .active_cells = wet_columns_};
}

} // namespace barocline::ocean
