#pragma once

#include <barocline/models/ocean/circulation/circulation_reader.hpp>

namespace barocline::ocean {

/// The flow at one endpoint of a record interval, on the host.
struct TransportEndpoint {
  CirculationRecord input;
  Lateral<std::vector<double>> flow; ///< in m3/s; velocities in m/s if `forcing.correct` is false
  std::vector<double> downward;      ///< through the bottom face of each cell, in m3/s
  std::vector<double> inflow;        ///< through the open boundary into each open cell, in m3/s
};

inline std::span<const double> select_non_empty(std::span<const double> values,
                                                std::span<const double> fallback) {
  return values.empty() ? fallback : values;
}

/// Calls `visit(cell, west, south)` with the storage indices of each cell of `column` and of its
/// neighbours, from top to bottom.
void for_each_cell(const WetCellLayout& layout, const ColumnSegment& column, const auto& visit) {
  const ColumnSegment* west = layout.find_neighbour(column, Axis::x, -1);
  const ColumnSegment* south = layout.find_neighbour(column, Axis::y, -1);
  for (int n = 0; n < column.level_count; ++n)
    visit(column.first_cell + n, WetCellLayout::find_cell(west, column.top_level + n),
          WetCellLayout::find_cell(south, column.top_level + n));
}

} // namespace barocline::ocean
