#include <barocline/models/ocean/sources/dirichlet_boundaries.hpp>

namespace barocline::ocean {
namespace {

/// OGSTM's criterion for a cell of an open boundary.
bool is_boundary_value(double value) { return value > 1e-6; }

} // namespace

template <class Real>
auto DirichletBoundaries<Real>::select_boundary_columns(const DirichletBoundary& boundary,
                                                        const CellSubset& candidates)
    -> const MaskedColumns& {
  const MeshInput& input = boundary.values.at(boundary.mask_tracer_index);
  auto [subset, mask] = select_columns(
      candidates, input.sample_values(candidates, MissingValuePolicy::keep), is_boundary_value);
  for (double& value : mask) value = is_boundary_value(value) ? 1 : 0;
  exec::Device& device = device_mesh_.device;
  return columns_.emplace_back(
      MaskedColumns{{device, subset}, mask, exec::Buffer<Real>(device, mask)});
}

template <class Real>
auto DirichletBoundaries<Real>::find_interior_cells(const DirichletBoundary& boundary,
                                                    const MaskedColumns& edge)
    -> const InteriorCells& {
  std::vector<int> indices;
  std::vector<double> rates;
  for (const ColumnSegment& column : edge.cells.subset.segments) {
    const ColumnSegment* neighbour = device_mesh_.layout.find_column(
        column.i + boundary.inward_offset.x, column.j + boundary.inward_offset.y);
    reads_ghosts_ = reads_ghosts_ ||
                    (neighbour != nullptr &&
                     neighbour->column_index >= std::ssize(device_mesh_.layout.owned.segments));
    for (int n = 0; n < column.level_count; ++n) {
      indices.push_back(WetCellLayout::find_cell(neighbour, column.top_level + n));
      rates.push_back(indices.back() != 0 && edge.mask[column.first_value + n] > 0
                          ? 1 / boundary.config->relaxation_time
                          : 0);
    }
  }
  exec::Device& device = device_mesh_.device;
  return interior_cells_.emplace_back(
      InteriorCells{exec::Buffer(device, indices),
                    edge.cells.subset.size,
                    {device, indices.size() * setup_.tracers.size()},
                    exec::Buffer<Real>(device, rates)});
}

template <class Real>
void DirichletBoundaries<Real>::add_boundary(const DirichletBoundary& boundary,
                                             SourceInputs<Real>& inputs) {
  const WetCellLayout& layout = device_mesh_.layout;
  const int tracer_count = setup_.get_tracer_count();

  // An interior neighbour reads the file at the position of its boundary cell.
  CellSubset shifted_outward = layout.owned;
  for (ColumnSegment& column : shifted_outward.segments) {
    column.i -= boundary.inward_offset.x;
    column.j -= boundary.inward_offset.y;
  }
  std::erase_if(shifted_outward.segments, [&](const ColumnSegment& column) {
    return layout.find_column(column.i, column.j) == nullptr;
  });
  const MaskedColumns& edge = select_boundary_columns(boundary, layout.owned);
  const MaskedColumns& neighbours = select_boundary_columns(boundary, shifted_outward);
  const InteriorCells& interior = find_interior_cells(boundary, edge);

  for (int tracer = 0; tracer < tracer_count; ++tracer) {
    if (!boundary.values.contains(tracer)) {
      relaxations_.add_term(tracer, BudgetTerm::boundary, edge.cells,
                            [&interior, tracer, tracer_count](const SourceStep<Real>& step) {
                              const Real* values = interior.values.data() + tracer;
                              return RelaxToTarget<Real>{{values, values},
                                                         tracer_count,
                                                         interior.relaxation_rates.data(),
                                                         static_cast<Real>(step.dt)};
                            });
      continue;
    }
    for (const MaskedColumns* columns : {&edge, &neighbours}) {
      auto& records = inputs.get_records(boundary.values.at(tracer), columns->cells.subset,
                                         MissingValuePolicy::keep);
      prescribed_values_.add_term(tracer, BudgetTerm::boundary, columns->cells,
                                  [columns, &records](const SourceStep<Real>& step) {
                                    return RelaxToTarget<Real>{
                                        records.interpolate_to(step.evaluation_time), 1,
                                        columns->device_mask.data(), INFINITY};
                                  });
    }
  }
}

template <class Real>
void DirichletBoundaries<Real>::apply_boundaries(const SourceStep<Real>& step) {
  if (interior_cells_.empty()) return;
  const int tracer_count = setup_.get_tracer_count();
  if (!needs_exchange_)
    needs_exchange_ = device_mesh_.context.ranks.all_reduce_value(reads_ghosts_ ? 1.0 : 0.0,
                                                                  parallel::ReduceOp::max) > 0;
  if (*needs_exchange_) ghost_exchange_.fill_ghosts<Real>(GhostRole::adjacent, {step.state.values});
  for (const InteriorCells& interior : interior_cells_)
    device_mesh_.device.run(CopyCells<Real>{std::int64_t{interior.cell_count} * tracer_count,
                                            step.state.values,
                                            interior.indices.data(),
                                            {interior.values.data(), tracer_count},
                                            nullptr});
  relaxations_.apply_terms(step);
  prescribed_values_.apply_terms(step);
}

template class DirichletBoundaries<float>;
template class DirichletBoundaries<double>;

} // namespace barocline::ocean
