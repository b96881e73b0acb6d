#include <barocline/exec/host_array.hpp>
#include <barocline/exec/ragged_columns.hpp>
#include <barocline/models/ocean/circulation/transport_calculator.hpp>

namespace barocline::ocean {

TransportCalculator::TransportCalculator(const ModelSetup& setup, const Geometry& geometry,
                                         parallel::Communicator& communicator, int thread_count)
    : setup_(setup), forcing_(setup.forcing), geometry_(geometry), layout_(geometry.layout),
      communicator_(communicator), thread_count_(thread_count),
      barotropic_(geometry, communicator, thread_count),
      reader_(setup.forcing, geometry, barotropic_, communicator, thread_count),
      open_cells_(layout_.owned.make_empty()) {
  for (const ColumnSegment& column : layout_.owned.segments) {
    open_cell_offsets_.push_back(open_cells_.size);
    const MeshColumn& mesh_column = layout_.get_mesh_column(column);
    if (mesh_column.is_open) open_cells_.add_segment(column);
    else if (mesh_column.is_open_below)
      open_cells_.add_segment(column, column.top_level + column.level_count - 1, 1);
  }
  communicator.together([&] { mixing_ = std::make_unique<LateralMixing>(setup, geometry); });
}

int TransportCalculator::count_fields(const ModelSetup& setup) {
  const Forcing& forcing = setup.forcing;
  const int fields_per_endpoint = 5 + (forcing.w ? 1 : 0) +
                                  (forcing.has_varying_volumes() ? 1 : 0) +
                                  (forcing.has_varying_faces() ? 2 : 0);
  return 8 + (forcing.flow_timeline.is_steady() ? 1 : 2) * fields_per_endpoint;
}

double TransportCalculator::compute_volume_deficit(const Endpoint& endpoint, int cell, int west,
                                                   int south) const {
  const double outflow = (endpoint.flow.x[cell] - endpoint.flow.x[west]) +
                         (endpoint.flow.y[cell] - endpoint.flow.y[south]);
  return inverse_interval_ == 0 ? outflow
                                : outflow + inverse_interval_ * (endpoints_[1].input.volume[cell] -
                                                                 endpoints_[0].input.volume[cell]);
}

void TransportCalculator::balance_columns(Endpoint& endpoint, CorrectionNorms& norms) {
  Values outflow(layout_.owned.segments.size());
#pragma omp parallel for schedule(dynamic, 256) num_threads(thread_count_)
  for (const ColumnSegment& column : layout_.owned.segments)
    for_each_cell(layout_, column, [&](int cell, int west, int south) {
      outflow[column.column_index] += compute_volume_deficit(endpoint, cell, west, south);
    });
  const Lateral<Values> potential_differences =
      barotropic_.compute_potential_differences(std::move(outflow));
#pragma omp parallel for schedule(dynamic, 256) num_threads(thread_count_)
  for (const ColumnSegment& column : layout_.all.segments)
    for (const Axis axis : lateral_axes) {
      const double velocity = potential_differences[axis][column.column_index] /
                              geometry_.spacing[axis][column.column_index];
      for (int cell = column.first_cell; cell < column.first_cell + column.level_count; ++cell) {
        const double change = velocity * geometry_.face_area[axis][cell];
        const double transport = endpoint.flow[axis][cell];
        endpoint.flow[axis][cell] += change;
        norms.change[column.column_index] += change * change;
        norms.lateral[column.column_index] += transport * transport;
      }
    }
}

void TransportCalculator::diagnose_vertical_transport(Endpoint& endpoint,
                                                      CorrectionNorms& norms) const {
  const Values& w = endpoint.input.w;
  exec::resize_in_parallel(endpoint.downward, layout_.all.size, thread_count_);
  endpoint.inflow.resize(open_cells_.size);
#pragma omp parallel for schedule(dynamic, 256) num_threads(thread_count_)
  for (const ColumnSegment& column : layout_.owned.segments) {
    std::array<double, exec::Tiling::max_levels> deficit; // in m3/s, for each cell
    for_each_cell(layout_, column, [&](int cell, int west, int south) {
      deficit[cell - column.first_cell] = compute_volume_deficit(endpoint, cell, west, south);
    });
    const auto get_input_transport = [&](int n) {
      return w.empty() ? 0 : -w[column.first_cell + n + 1] * geometry_.area[column.column_index];
    };
    const MeshColumn& mesh_column = layout_.get_mesh_column(column);
    const int last = column.level_count - 1;
    double* downward = &endpoint.downward[column.first_cell];
    double* inflow = endpoint.inflow.data() + open_cell_offsets_[column.column_index];
    if (mesh_column.is_open || (!forcing_.is_corrected && !w.empty())) {
      for (int n = 0; n < last; ++n) downward[n] = get_input_transport(n);
      for (int n = 0; n <= last && mesh_column.is_open; ++n)
        inflow[n] = deficit[n] + downward[n] - (n > 0 ? downward[n - 1] : 0);
    } else if (mesh_column.is_open_below) {
      for (int n = 0; n < last; ++n) downward[n] = (n > 0 ? downward[n - 1] : 0) - deficit[n];
      *inflow = deficit[last] - (last > 0 ? downward[last - 1] : 0);
    } else {
      for (int n = last; n > 0; --n) downward[n - 1] = downward[n] + deficit[n];
    }
    for (int n = 0; n < last && !w.empty(); ++n) {
      norms.w_change[column.column_index] +=
          (downward[n] - get_input_transport(n)) * (downward[n] - get_input_transport(n));
      norms.w[column.column_index] += get_input_transport(n) * get_input_transport(n);
    }
  }
}

void TransportCalculator::read_record(std::int64_t number, CirculationRecord& record) const {
  reader_.read_record(number, record);
  for (const Axis axis : lateral_axes) {
    const MeshInput* input = (axis == Axis::x ? forcing_.u : forcing_.v).get();
    if (input == nullptr || !input->is_transport()) continue;
    const std::span area = select_non_empty(record.face_area[axis], geometry_.face_area[axis]);
    Values& values = record.velocity[axis];
#pragma omp parallel for schedule(dynamic, 1 << 14) num_threads(thread_count_)
    for (std::size_t cell = 0; cell < area.size(); ++cell)
      values[cell] = area[cell] > 0 ? values[cell] / area[cell] : 0;
  }
  if (!forcing_.w || !forcing_.w->is_transport()) return;
#pragma omp parallel for schedule(dynamic, 256) num_threads(thread_count_)
  for (const ColumnSegment& column : layout_.owned.segments)
    for (double& value : std::span(record.w).subspan(column.first_cell, column.level_count))
      value /= geometry_.area[column.column_index];
}

void TransportCalculator::compute_endpoint(Endpoint& endpoint, CorrectionNorms& norms) {
  for (const Axis axis : lateral_axes) {
    const std::span area =
        select_non_empty(endpoint.input.face_area[axis], geometry_.face_area[axis]);
    exec::resize_in_parallel(endpoint.flow[axis], area.size(), thread_count_);
#pragma omp parallel for schedule(dynamic, 1 << 14) num_threads(thread_count_)
    for (std::size_t cell = 0; cell < area.size(); ++cell)
      endpoint.flow[axis][cell] = endpoint.input.velocity[axis][cell] * area[cell];
  }
  if (forcing_.is_corrected) balance_columns(endpoint, norms);
  diagnose_vertical_transport(endpoint, norms);
  if (forcing_.is_corrected) return;
  // As in OGSTM, damping is applied after w has been diagnosed.
  endpoint.flow = endpoint.input.velocity;
  for (Values* field : {&endpoint.flow.x, &endpoint.flow.y, &endpoint.downward})
    reader_.apply_damping(*field);
}

RecordInterval TransportCalculator::compute_interval(const io::Timeline::Interval& span) {
  is_steady_ = span.second == span.first;
  if (endpoints_[1].input.number == span.first) std::swap(endpoints_[0], endpoints_[1]);
  if (endpoints_[0].input.number != span.first) read_record(span.first, endpoints_[0].input);
  if (!is_steady_) read_record(span.second, endpoints_[1].input);
  inverse_interval_ = forcing_.is_corrected && forcing_.has_varying_volumes() && !is_steady_
                          ? 1 / (span.end - span.begin)
                          : 0;

  const Values zeros(layout_.all.segments.size());
  CorrectionNorms norms{zeros, zeros, zeros, zeros};
  const std::span endpoints = std::span(endpoints_).first(is_steady_ ? 1 : 2);
  for (Endpoint& endpoint : endpoints) compute_endpoint(endpoint, norms);
  const StabilityAnalysis analysis{setup_, geometry_, *mixing_, open_cell_offsets_, endpoints};
  const auto compute_relative_rms = [&](const Values& change, const Values& reference) {
    const double change_norm = barotropic_.sum_over_mesh(change);
    const double reference_norm = barotropic_.sum_over_mesh(reference);
    return change_norm > 0
               ? std::sqrt(change_norm / (reference_norm > 0 ? reference_norm : change_norm))
               : 0;
  };
  return {span, analysis.compute_limit(communicator_, thread_count_),
          compute_relative_rms(norms.change, norms.lateral),
          compute_relative_rms(norms.w_change, norms.w)};
}

} // namespace barocline::ocean
