#include <barocline/exec/host_array.hpp>
#include <barocline/models/ocean/circulation/circulation_reader.hpp>

#include <numeric>

namespace barocline::ocean {

CirculationReader::CirculationReader(const Forcing& forcing, const Geometry& geometry,
                                     const BarotropicCorrection& barotropic,
                                     parallel::Communicator& communicator, int thread_count)
    : forcing_(forcing), geometry_(geometry), layout_(geometry.layout), barotropic_(barotropic),
      communicator_(communicator), thread_count_(thread_count),
      top_cells_(layout_.all.select_top_cells()) {
  const bool conserves_basin_volumes = forcing.is_corrected && forcing.has_varying_volumes();
  Values first_volume;
  communicator.together([&] {
    prepare_faces();
    track_inputs();
    if (forcing.damping)
      damping_ = forcing.damping->sample_values(top_cells_, MissingValuePolicy::reject);
    if (conserves_basin_volumes) read_volume({0, forcing.flow_timeline.get_time(0)}, first_volume);
  });
  if (conserves_basin_volumes) basin_volumes_ = sum_closed_basin_volumes(first_volume);
}

void CirculationReader::prepare_faces() {
  for (const Axis axis : lateral_axes) {
    faces_[axis] = layout_.all;
    const auto is_expression = [](const std::unique_ptr<const MeshInput>& input) {
      return input && input->get_records().empty();
    };
    if (!is_expression(forcing_.u) && !is_expression(forcing_.v) && !is_expression(forcing_.e3u) &&
        !is_expression(forcing_.e3v))
      continue;
    Values& depths = face_depths_[axis] = geometry_.depth;
    for (const ColumnSegment& column : layout_.all.segments) {
      const ColumnSegment* next = layout_.find_neighbour(column, axis, 1);
      for (int n = 0; n < column.level_count; ++n)
        if (const int other = WetCellLayout::find_cell(next, column.top_level + n); other != 0)
          depths[column.first_cell + n] =
              std::min(depths[column.first_cell + n], geometry_.depth[other]);
    }
    faces_[axis].depths = depths;
  }
}

void CirculationReader::track_inputs() {
  const auto track_input = [&](const std::unique_ptr<const MeshInput>& input,
                               const CellSubset& subset, MissingValuePolicy missing_value_policy,
                               std::span<const double> mask = {}) {
    if (input)
      inputs_.try_emplace(input.get(), *input, layout_, subset, missing_value_policy, thread_count_,
                          mask);
  };
  track_input(forcing_.u, faces_.x, forcing_.missing_value_policy, geometry_.face_area.x);
  track_input(forcing_.v, faces_.y, forcing_.missing_value_policy, geometry_.face_area.y);
  track_input(forcing_.w, layout_.owned, forcing_.missing_value_policy, geometry_.spacing_above);
  track_input(forcing_.e3t, layout_.all, MissingValuePolicy::reject);
  track_input(forcing_.ssh, top_cells_, MissingValuePolicy::reject);
  // Files often mask a face that the mesh has open; its area then follows from the adjacent cells.
  track_input(forcing_.e3u, faces_.x, MissingValuePolicy::zero, geometry_.face_area.x);
  track_input(forcing_.e3v, faces_.y, MissingValuePolicy::zero, geometry_.face_area.y);
}

TrackedInputs CirculationReader::list_inputs() const {
  TrackedInputs inputs;
  for (const auto& [input, tracked] : inputs_) inputs.push_back(&tracked);
  return inputs;
}

void CirculationReader::read_volume(MeshInput::RecordPosition position, Values& volume) const {
  const MeshInput& input = forcing_.e3t ? *forcing_.e3t : *forcing_.ssh;
  Values heights;
  inputs_.at(&input).read_into(forcing_.e3t ? volume : heights, position);
  exec::resize_in_parallel(volume, layout_.all.size, thread_count_);
#pragma omp parallel for schedule(dynamic, 256) num_threads(thread_count_)
  for (const ColumnSegment& column : layout_.all.segments) {
    const double area = geometry_.area[column.column_index];
    const double* reference_values = &geometry_.volume[column.first_cell];
    double* column_volume = &volume[column.first_cell];
    const double factor =
        heights.empty()
            ? area
            : 1 + heights[column.column_index] * area /
                      std::accumulate(reference_values, reference_values + column.level_count, 0.0);
    for (int n = 0; n < column.level_count; ++n)
      column_volume[n] = factor * (heights.empty() ? column_volume[n] : reference_values[n]);
  }
  input.check_values(
      layout_.all, volume, [](double value) { return value > 0; }, "gives a cell volume <= 0",
      position, thread_count_);
}

void CirculationReader::read_face_area(Axis axis, MeshInput::RecordPosition position,
                                       CirculationRecord& record) const {
  const Values& reference_values = geometry_.face_area[axis];
  const std::unique_ptr<const MeshInput>& input = axis == Axis::x ? forcing_.e3u : forcing_.e3v;
  Values& area = record.face_area[axis];
  if (input) inputs_.at(input.get()).read_into(area, position);
  exec::resize_in_parallel(area, reference_values.size(), thread_count_);
  const auto get_volume_change = [&](int cell) {
    return record.volume.empty() ? 0 : record.volume[cell] - geometry_.volume[cell];
  };
#pragma omp parallel for schedule(dynamic, 256) num_threads(thread_count_)
  for (const ColumnSegment& column : layout_.all.segments) {
    const ColumnSegment* next = layout_.find_neighbour(column, axis, 1);
    const double weight = 0.5 / geometry_.spacing[axis][column.column_index];
    for (int n = 0, cell = column.first_cell; n < column.level_count; ++n, ++cell)
      if (input && area[cell] > 0) area[cell] *= geometry_.face_width[axis][column.column_index];
      else if (reference_values[cell] > 0)
        area[cell] = std::max(
            0.0, reference_values[cell] +
                     weight * (get_volume_change(cell) + get_volume_change(WetCellLayout::find_cell(
                                                             next, column.top_level + n))));
  }
}

auto CirculationReader::sum_closed_basin_volumes(const Values& volume) const -> Values {
  Values sums(layout_.owned.segments.size());
#pragma omp parallel for schedule(dynamic, 256) num_threads(thread_count_)
  for (const ColumnSegment& column : layout_.owned.segments)
    sums[column.column_index] = std::accumulate(
        &volume[column.first_cell], &volume[column.first_cell] + column.level_count, 0.0);
  return barotropic_.sum_over_basins(sums);
}

void CirculationReader::apply_damping(Values& field) const {
  if (field.empty() || damping_.empty()) return;
#pragma omp parallel for schedule(dynamic, 256) num_threads(thread_count_)
  for (const ColumnSegment& column : layout_.all.segments)
    for (int n = 0; n < column.level_count && damping_[column.column_index] != 1; ++n)
      field[column.first_cell + n] *= damping_[column.column_index];
}

void CirculationReader::read_record(std::int64_t number, CirculationRecord& record) const {
  const MeshInput::RecordPosition position{number, forcing_.flow_timeline.get_time(number)};
  record.number.reset();
  communicator_.together([&] {
    if (forcing_.has_varying_volumes()) read_volume(position, record.volume);
    for (const Axis axis : lateral_axes) {
      if (const std::unique_ptr<const MeshInput>& input = axis == Axis::x ? forcing_.u : forcing_.v)
        inputs_.at(input.get()).read_into(record.velocity[axis], position);
      record.velocity[axis].resize(layout_.all.size);
      if (forcing_.has_varying_faces()) read_face_area(axis, position, record);
    }
    if (forcing_.w) inputs_.at(forcing_.w.get()).read_into(record.w, position);
  });
  record.number = number;
  if (!forcing_.is_corrected) return;
  for (Values* field : {&record.velocity.x, &record.velocity.y, &record.w}) apply_damping(*field);
  if (!forcing_.has_varying_volumes()) return;
  const Values totals = sum_closed_basin_volumes(record.volume);
#pragma omp parallel for schedule(dynamic, 256) num_threads(thread_count_)
  for (const ColumnSegment& column : layout_.all.segments)
    for (int n = 0; n < column.level_count && totals[column.column_index] > 0; ++n)
      record.volume[column.first_cell + n] *=
          basin_volumes_[column.column_index] / totals[column.column_index];
}

} // namespace barocline::ocean
