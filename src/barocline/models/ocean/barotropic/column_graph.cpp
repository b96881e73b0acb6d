#include <barocline/models/ocean/barotropic/column_graph.hpp>

#include <numeric>

namespace barocline::ocean {

ColumnGraph::ColumnGraph(const Geometry& geometry, parallel::Communicator& communicator,
                         int thread_count)
    : layout(geometry.layout), ranks(communicator),
      ghost_plan_(plan_ghost_exchange(layout, communicator, GhostRole::any)) {
  faces.resize(layout.owned.segments.size());
#pragma omp parallel for schedule(dynamic, 256) num_threads(thread_count)
  for (const ColumnSegment& column : layout.owned.segments) {
    const auto make_face = [&](Axis axis, int offset) -> Face {
      const ColumnSegment* neighbour = layout.find_neighbour(column, axis, offset);
      if (neighbour == nullptr) return {column.column_index, 0};
      const ColumnSegment& lower = offset < 0 ? *neighbour : column;
      const double* areas = &geometry.face_area[axis][lower.first_cell];
      return {neighbour->column_index, std::accumulate(areas, areas + lower.level_count, 0.0) /
                                           geometry.spacing[axis][lower.column_index]};
    };
    faces[column.column_index] = {make_face(Axis::x, -1), make_face(Axis::x, 1),
                                  make_face(Axis::y, -1), make_face(Axis::y, 1)};
  }
}

} // namespace barocline::ocean
