#include <barocline/exec/host_array.hpp>
#include <barocline/exec/ragged_columns.hpp>
#include <barocline/models/ocean/mesh/device_mesh.hpp>

namespace barocline::ocean {

DeviceMesh::DeviceMesh(const parallel::Context& rank_context, const Geometry& cell_geometry,
                       int tracer_count, int value_bytes)
    : context(rank_context), device(rank_context.device), geometry(cell_geometry),
      layout(cell_geometry.layout),
      uploader_(device, layout.all.size * sizeof(double), get_reader_thread_count()) {
  // Each thread has its own current GPU, which this call selects.
  reader_.submit_job([this] { device.synchronise(); });
  const int slot = layout.packing.slot;
  std::vector<exec::NeighbourLinks> links;
  std::vector<int> column_indices;
  exec::resize_in_parallel(links, layout.all.size / slot, device.threads());
  exec::resize_in_parallel(column_indices, links.size(), device.threads());
#pragma omp parallel for schedule(dynamic, 256) num_threads(device.threads())
  for (const ColumnSegment& column : layout.all.segments) {
    const std::array neighbours{
        layout.find_neighbour(column, Axis::x, -1), layout.find_neighbour(column, Axis::x, 1),
        layout.find_neighbour(column, Axis::y, -1), layout.find_neighbour(column, Axis::y, 1)};
    for (int level = column.top_level / slot * slot; level < column.top_level + column.level_count;
         level += slot) {
      const auto find_slot = [&](const ColumnSegment* other) {
        return other != nullptr && level + slot > other->top_level &&
                       level < other->top_level + other->level_count
                   ? other->first_cell + level - other->top_level
                   : 0;
      };
      links[find_slot(&column) / slot] = {find_slot(neighbours[0]), find_slot(neighbours[1]),
                                          find_slot(neighbours[2]), find_slot(neighbours[3])};
      column_indices[find_slot(&column) / slot] = column.column_index;
    }
  }

  const auto tiling = exec::Tiling::choose_tiling(layout.mesh.nz, layout.owned_cells.count,
                                                  tracer_count, value_bytes);
  std::vector<exec::IndexRange> columns;
  std::vector<int> tiles;
  for (const ColumnSegment& column : layout.owned.segments) {
    if (tiles.empty() ||
        column.first_cell + column.level_count - columns[tiles.back()].first > tiling.cells)
      tiles.push_back(column.column_index);
    columns.push_back({column.first_cell, column.level_count});
  }
  tiles.push_back(static_cast<int>(columns.size()));

  links_ = uploader_.make_buffer<exec::NeighbourLinks>(links);
  column_indices_ = uploader_.make_buffer<int>(column_indices);
  columns_ = exec::Buffer(device, columns);
  tiles_ = exec::Buffer(device, tiles);
  owned_cells_ = {layout.owned_cells,     links_.data(),
                  column_indices_.data(), columns_.data(),
                  tiles.back(),           tiling,
                  tiles_.data(),          static_cast<int>(tiles.size()) - 1};
}

exec::RaggedColumns DeviceMesh::get_all_cells() const {
  exec::RaggedColumns all = owned_cells_;
  all.cells = layout.all_cells;
  return all;
}

} // namespace barocline::ocean
