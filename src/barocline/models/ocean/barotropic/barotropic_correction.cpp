#include <barocline/models/ocean/barotropic/barotropic_correction.hpp>

namespace barocline::ocean {

/// The potential is fixed at 0 in open columns and in the first column of each closed basin.
void BarotropicCorrection::factorise_matrix() {
  const WetCellLayout& layout = graph_.layout;
  std::vector<EliminationKey> keys(layout.owned.segments.size()); // 0 for a fixed potential
  for (const ColumnSegment& segment : layout.owned.segments) {
    const int index = segment.column_index;
    basin_fractions_.push_back(segment.level_count);
    const MeshColumn& column = layout.get_mesh_column(segment);
    if (column.is_open || column.is_open_below || basins_.is_first_column(index)) continue;
    std::array<Index3, 4> neighbours;
    std::ranges::transform(graph_.faces[index], neighbours.begin(), [&](ColumnGraph::Face face) {
      return layout.get_original(face.neighbour);
    });
    keys[index] =
        compute_elimination_key(layout.mesh.get_shape(), {segment.i, segment.j, 0}, neighbours);
    unknown_columns_.push_back(index);
  }
  graph_.fill_ghosts(keys);

  const Values cell_counts = basins_.sum_over_basins(basin_fractions_);
  std::ranges::transform(basin_fractions_, cell_counts, basin_fractions_.begin(),
                         [](double count, double total) { return total > 0 ? count / total : 0; });

  std::vector<MatrixRow> rows;
  rows.reserve(unknown_columns_.size());
  for (const int index : unknown_columns_) {
    MatrixRow& row = rows.emplace_back(keys[index]);
    for (auto* entry = row.entries.data();
         const auto& [neighbour, conductance] : graph_.faces[index]) {
      // A periodic axis of length 1 couples a column to itself.
      if (conductance == 0 || keys[neighbour] == row.key) continue;
      row.diagonal += conductance;
      *entry++ = {keys[neighbour], -conductance};
    }
  }
  factorisation_ =
      std::make_unique<DistributedCholesky>(graph_.ranks, std::move(rows), thread_count_);
}

auto BarotropicCorrection::solve_for_potential(Values& outflow) -> Values {
  // The net outflow of a closed basin is rounding error. It is distributed over the basin's wet
  // cells; otherwise it would accumulate in the first column.
  const Values net_outflow = basins_.sum_over_basins(outflow);
  for (std::size_t column = 0; column < outflow.size(); ++column)
    outflow[column] -= net_outflow[column] * basin_fractions_[column];

  Values unknowns(unknown_columns_.size());
  for (std::size_t n = 0; n < unknowns.size(); ++n) unknowns[n] = -outflow[unknown_columns_[n]];
  factorisation_->solve_in_place(unknowns);
  Values potential(graph_.layout.all.segments.size());
  for (std::size_t n = 0; n < unknowns.size(); ++n) potential[unknown_columns_[n]] = unknowns[n];
  graph_.fill_ghosts(potential);
#pragma omp parallel for num_threads(thread_count_)
  for (std::size_t column = 0; column < outflow.size(); ++column)
    for (const auto& [neighbour, conductance] : graph_.faces[column])
      outflow[column] += conductance * (potential[column] - potential[neighbour]);
  return potential;
}

auto BarotropicCorrection::sum_over_basins(const Values& values) const -> Values {
  Values totals = basins_.sum_over_basins(values);
  graph_.fill_ghosts(totals);
  return totals;
}

auto BarotropicCorrection::compute_potential_differences(Values outflow) -> Lateral<Values> {
  const WetCellLayout& layout = graph_.layout;
  Lateral<Values> differences{Values(layout.all.segments.size()),
                              Values(layout.all.segments.size())};
  const bool is_balanced = std::ranges::count(outflow, 0.0) == std::ssize(outflow);
  if (graph_.ranks.all_reduce_value(is_balanced ? 1.0 : 0.0, parallel::ReduceOp::min) == 1)
    return differences;
  if (!factorisation_) factorise_matrix();
  // The potential is much larger than its differences, so one step of iterative refinement follows.
  const Values potential = solve_for_potential(outflow);
  const Values refinement = solve_for_potential(outflow);
#pragma omp parallel for num_threads(thread_count_)
  for (const ColumnSegment& column : layout.all.segments)
    for (const Axis axis : lateral_axes)
      if (const ColumnSegment* next = layout.find_neighbour(column, axis, 1))
        differences[axis][column.column_index] =
            (potential[column.column_index] - potential[next->column_index]) +
            (refinement[column.column_index] - refinement[next->column_index]) + 0.0;
  return differences;
}

} // namespace barocline::ocean
