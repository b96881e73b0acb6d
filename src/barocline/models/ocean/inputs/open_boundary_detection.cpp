#include <barocline/models/ocean/inputs/open_boundary_detection.hpp>
#include <barocline/parallel/list_exchange.hpp>

#include <ranges>

namespace barocline::ocean {
namespace {

/// Of one column, summed over records, in m3/s.
struct ColumnBudget {
  double imbalance = 0;  ///< the magnitude of its net lateral outflow
  double throughput = 0; ///< the magnitudes of the transports through all its lateral faces
};

std::vector<double> sample_transports(const Geometry& geometry, Axis axis, const MeshInput* input,
                                      std::int64_t record) {
  const std::vector<double>& areas = geometry.face_area[axis];
  if (input == nullptr) return std::vector<double>(areas.size());
  std::vector<double> values =
      input->sample_values(geometry.layout.all, MissingValuePolicy::zero,
                           {record, input->get_timeline().get_time(record)},
                           geometry.layout.mesh.get_thread_count(), areas);
  if (!input->is_transport())
    std::ranges::transform(values, areas, values.begin(), std::multiplies{});
  return values;
}

/// By column of the geometry.
std::vector<ColumnBudget> compute_budgets(const Geometry& geometry,
                                          const Lateral<const MeshInput*>& flow) {
  const WetCellLayout& layout = geometry.layout;
  std::vector<ColumnBudget> budgets(layout.all.segments.size());
  // The first record of a spin-up may be at rest.
  for (const std::int64_t record : {0, 1}) {
    const Lateral<std::vector<double>> transports{
        sample_transports(geometry, Axis::x, flow.x, record),
        sample_transports(geometry, Axis::y, flow.y, record)};
    for (const ColumnSegment& column : layout.owned.segments) {
      double outflow = 0;
      for (const Axis axis : lateral_axes)
        for (int k = column.top_level; k < column.top_level + column.level_count; ++k) {
          const double outgoing_transport = transports[axis][WetCellLayout::find_cell(&column, k)];
          const double incoming_transport =
              transports[axis]
                        [WetCellLayout::find_cell(layout.find_neighbour(column, axis, -1), k)];
          outflow += outgoing_transport - incoming_transport;
          budgets[column.column_index].throughput +=
              std::abs(outgoing_transport) + std::abs(incoming_transport);
        }
      budgets[column.column_index].imbalance += std::abs(outflow);
    }
  }
  return budgets;
}

/// Adds the columns along one edge that are open to `opened`. `inward` is 1 at the west or south
/// edge, and -1 at the east or north edge.
void detect_open_edge(const Mesh& mesh, const Lateral<const MeshInput*>& flow, Axis normal,
                      int inward, std::vector<Index3>& opened) {
  const Axis tangent = normal == Axis::x ? Axis::y : Axis::x;
  const Index3 cells = mesh.get_shape();
  // The column `distance` columns from the edge, at `position` along it.
  const auto get_index = [&](int position, int distance) {
    return exec::make_unit_offset(tangent) * position +
           exec::make_unit_offset(normal) * (inward > 0 ? distance : cells[normal] - 1 - distance);
  };
  const Index3 middle = get_index(cells[tangent] / 2, 0);
  if (cells[normal] < 5 || !mesh.topology.is_at_edge(middle.x, middle.y)) return;

  Box strip{get_index(0, inward > 0 ? 1 : 2), cells};
  strip.cells[normal] = 2;
  const std::shared_ptr region = mesh.load_subdomain(strip);
  const auto is_wet = [&](Index3 index) {
    return region->get_column(index.x, index.y).is_wet() &&
           mesh.topology.is_original(index.x, index.y);
  };
  const auto is_boundary_column = [&](int position) {
    return position < cells[tangent] && !is_wet(get_index(position, 0)) &&
           is_wet(get_index(position, 1));
  };
  if (std::ranges::none_of(std::views::iota(0, cells[tangent]), is_boundary_column)) return;

  const Geometry geometry(mesh, {{strip}}, {1, 1}, mesh.get_thread_count());
  const std::vector<ColumnBudget> budgets = compute_budgets(geometry, flow);
  const auto get_budget = [&](Index3 index) {
    return is_wet(index) ? budgets[geometry.layout.find_column(index.x, index.y)->column_index]
                         : ColumnBudget{};
  };
  // A moving surface and averaging leave an imbalance in all columns, so the adjacent column sets
  // the scale.
  const auto has_cross_flow = [&](int position) {
    const ColumnBudget boundary = get_budget(get_index(position, 1));
    return boundary.imbalance > 0.01 * boundary.throughput &&
           boundary.imbalance > 5 * get_budget(get_index(position, 2)).imbalance;
  };
  for (int begin = 0, end = 0; begin < cells[tangent]; begin = ++end) {
    while (is_boundary_column(end)) ++end;
    const auto positions = std::views::iota(begin, end);
    if (2 * std::ranges::count_if(positions, has_cross_flow) <= end - begin) continue;
    for (const int position : positions)
      if (const Index3 index = get_index(position, 1);
          !region->get_column(index.x, index.y).is_open)
        opened.push_back(index);
  }
}

} // namespace

void detect_open_boundaries(Mesh& mesh, const Lateral<const MeshInput*>& flow) {
  // An expression ignores coasts, so its divergence does not indicate an open boundary.
  const auto is_expression = [](const MeshInput* input) {
    return input && input->get_records().empty();
  };
  if ((!flow.x && !flow.y) || is_expression(flow.x) || is_expression(flow.y)) return;
  // The edges are distributed over the ranks.
  parallel::Communicator& ranks = mesh.get_ranks();
  std::vector<Index3> local_columns;
  ranks.together([&] {
    for (int edge = 0; const Axis normal : lateral_axes)
      for (const int inward : {1, -1})
        if (edge++ % ranks.size() == ranks.get_rank())
          detect_open_edge(mesh, flow, normal, inward, local_columns);
  });
  std::set<std::pair<int, int>> opened;
  for (const Index3 column : parallel::gather_lists(ranks, local_columns) | std::views::join)
    opened.emplace(column.x, column.y);
  mesh.open_columns(std::move(opened));
}

} // namespace barocline::ocean
