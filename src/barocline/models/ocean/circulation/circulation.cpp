#include <barocline/exec/host_array.hpp>
#include <barocline/models/ocean/circulation/circulation.hpp>

namespace barocline::ocean {
namespace {

std::vector<double> compute_spacing_volume_excess(const Geometry& geometry, int thread_count) {
  std::vector<double> excess;
  exec::resize_in_parallel(excess, geometry.volume.size(), thread_count);
#pragma omp parallel for schedule(dynamic, 256) num_threads(thread_count)
  for (const ColumnSegment& column : geometry.layout.owned.segments)
    for (int cell = column.first_cell + 1; cell < column.first_cell + column.level_count; ++cell)
      excess[cell] = geometry.spacing_above[cell] * geometry.area[column.column_index] -
                     (geometry.volume[cell - 1] + geometry.volume[cell]) / 2;
  return excess;
}

} // namespace

template <class Real> int Circulation<Real>::count_fields(const ModelSetup& setup) {
  const Forcing& forcing = setup.forcing;
  const int time_dependent_count =
      3 + (forcing.has_varying_volumes() ? 1 : 0) + (forcing.has_varying_faces() ? 2 : 0);
  return 6 + (forcing.flow_timeline.is_steady() ? 0 : 3 * time_dependent_count) +
         TimeDependentField<Real>::count_buffers(
             (forcing.mixed_layer_depth ? forcing.mixed_layer_depth : forcing.diffusivity)
                 ->get_timeline()) +
         (setup.config.advection.is_monotone() ? 6 : 9) + 3;
}

template <class Real>
Circulation<Real>::Circulation(const ModelSetup& setup, const DeviceMesh& device_mesh)
    : setup_(setup), device_mesh_(device_mesh),
      reader_communicator_(device_mesh.context.ranks.duplicate()),
      calculator_(setup, device_mesh.geometry, *reader_communicator_,
                  device_mesh.get_reader_thread_count()),
      diffusivity_records_(setup, device_mesh, calculator_.get_reader()),
      volumes_{device_mesh.allocate_field<Real>(), device_mesh.allocate_field<Real>()},
      volume_(volumes_[0].data()), old_volume_(volume_),
      diffusivity_(device_mesh, diffusivity_records_.get_timeline(), device_mesh.layout.all.size,
                   std::bind_front(&VerticalDiffusivity::compute_record, &diffusivity_records_),
                   setup.forcing.uses_next_record),
      prefetcher_([this](const io::Timeline::Interval& span) { return stage_interval(span); },
                  device_mesh.context.ranks.supports_threads() ? &device_mesh.get_reader()
                                                               : nullptr) {
  exec::Device& device = device_mesh.device;
  const Geometry& geometry = device_mesh.geometry;
  exec::Uploader& uploader = device_mesh.get_uploader();
  const auto allocate_endpoints = [&](std::size_t size) {
    const auto allocate_array = [&] { return Field(device, size, exec::InitialContents::zero); };
    if (setup.forcing.flow_timeline.is_steady()) return EndpointFields{allocate_array(), {}, {}};
    return EndpointFields{allocate_array(), allocate_array(), {allocate_array(), allocate_array()}};
  };
  const std::size_t cell_count = device_mesh.layout.all.size;
  const auto allocate_metric = [&](const std::vector<double>& reference_values, bool is_input) {
    return is_input ? allocate_endpoints(cell_count)
                    : EndpointFields{uploader.make_buffer<Real>(reference_values), {}, {}};
  };
  for (const Axis axis : lateral_axes) {
    flow_[axis] = allocate_endpoints(cell_count);
    face_area_[axis] = allocate_metric(geometry.face_area[axis], setup.forcing.has_varying_faces());
    spacing_[axis] = exec::Buffer<Real>(device, geometry.spacing[axis]);
    mixing_face_factor_[axis] =
        exec::Buffer<Real>(device, calculator_.get_lateral_mixing().face_factor[axis]);
  }
  downward_ = allocate_endpoints(cell_count);
  input_volume_ = allocate_metric(geometry.volume, setup.forcing.has_varying_volumes());
  boundary_inflow_ = allocate_endpoints(get_open_cells().size);
  area_ = exec::Buffer<Real>(device, geometry.area);
  mixing_ = exec::Buffer<Real>(device, calculator_.get_lateral_mixing().coefficient);
  spacing_volume_excess_ =
      uploader.make_buffer<Real>(compute_spacing_volume_excess(geometry, device.threads()));
  const auto allocate_coefficient = [&] {
    return coefficients_.emplace_back(device_mesh.allocate_field<Real>()).data();
  };
  for (const Axis axis : exec::all_axes)
    faces_[axis] = {allocate_coefficient(), allocate_coefficient(),
                    setup.config.advection.is_monotone() ? nullptr : allocate_coefficient()};
  device.get_default_stream().synchronise(); // the uploader has its own stream
}

template <class Real> TrackedInputs Circulation<Real>::list_inputs() const {
  TrackedInputs inputs = calculator_.get_reader().list_inputs();
  std::ranges::copy(diffusivity_records_.list_inputs(), std::back_inserter(inputs));
  return inputs;
}

template <class Real>
RecordInterval Circulation<Real>::stage_interval(const io::Timeline::Interval& span) {
  RecordInterval interval = calculator_.compute_interval(span);
  for (const bool is_second : {false, true}) {
    const TransportCalculator::Endpoint& endpoint = calculator_.get_endpoint(is_second);
    const auto upload_field = [&](const EndpointFields& endpoint_fields,
                                  const std::vector<double>& values) {
      const bool is_steady = endpoint_fields.second.data() == nullptr;
      if (is_steady && is_second) return;
      const Field& destination =
          is_steady ? endpoint_fields.first : endpoint_fields.staged.at(is_second ? 1 : 0);
      device_mesh_.get_uploader().upload(destination.data(), values);
    };
    for (const Axis axis : lateral_axes) {
      upload_field(flow_[axis], endpoint.flow[axis]);
      upload_field(face_area_[axis], endpoint.input.face_area[axis]);
    }
    upload_field(downward_, endpoint.downward);
    upload_field(input_volume_, endpoint.input.volume);
    upload_field(boundary_inflow_, endpoint.inflow);
  }
  return interval;
}

template <class Real> const RecordInterval& Circulation<Real>::load_interval(double time) {
  const io::Timeline& timeline = setup_.forcing.flow_timeline;
  if (time + io::time_tolerance < interval_.span.end) return interval_;
  interval_ = prefetcher_.take_value(timeline.find_interval(time));
  // Kernels may still be reading the arrays that receive the next interval.
  device_mesh_.device.get_default_stream().synchronise();
  for (EndpointFields* fields : {&flow_.x, &flow_.y, &face_area_.x, &face_area_.y, &downward_,
                                 &input_volume_, &boundary_inflow_}) {
    if (fields->second.data() == nullptr) continue;
    std::swap(fields->first, fields->staged[0]);
    std::swap(fields->second, fields->staged[1]);
  }
  if (const std::vector<VolumeLoan>& loans = interval_.stability.loans; !loans.empty()) {
    loans_ = exec::Buffer(device_mesh_.device, loans);
    saved_volumes_ = Field(device_mesh_.device, 2 * loans.size());
  }
  if (std::isinf(interval_.span.end)) calculator_.release_endpoints();
  last_forcing_.reset();
  if (const double end = interval_.span.end;
      std::isfinite(end) && end <= setup_.config.time.end->value_or(end))
    prefetcher_.prefetch_value(timeline.find_interval(end));
  return interval_;
}

template <class Real> void Circulation<Real>::prefetch_first_interval() {
  prefetcher_.prefetch_value(setup_.forcing.flow_timeline.find_interval(0));
}

template <class Real> void Circulation<Real>::initialize_volumes() {
  diffusivity_.interpolate_to(0); // while the first interval is still being computed
  load_interval(0);
  compute_coefficients(0, 0);
}

template <class Real> StepForcing<Real> Circulation<Real>::interpolate_flow(double time) const {
  const double weight = compute_weight(time);
  const auto get_lateral_flow = [&](Axis axis) {
    return LateralFlow<Real>{flow_[axis].interpolate(weight), face_area_[axis].interpolate(weight),
                             spacing_[axis].data(), mixing_face_factor_[axis].data()};
  };
  return {.x = get_lateral_flow(Axis::x),
          .y = get_lateral_flow(Axis::y),
          .downward = downward_.interpolate(weight),
          .flows_are_velocities = !setup_.forcing.is_corrected};
}

template <class Real> void Circulation<Real>::compute_coefficients(double time, double dt) {
  const double evaluation_time = setup_.forcing.get_evaluation_time(time, dt);
  const double weight = compute_weight(evaluation_time);
  StepForcing<Real> forcing = interpolate_flow(evaluation_time);
  forcing.volume = input_volume_.interpolate(
      setup_.forcing.is_corrected ? interval_.span.compute_weight(time + dt) : weight);
  forcing.diffusivity = diffusivity_.interpolate_to(evaluation_time);
  forcing.dt = static_cast<Real>(dt);
  forcing.mixing_time =
      static_cast<Real>(setup_.config.mixing.scheme == LateralMixingScheme::laplacian ? dt : 1);
  forcing.antidiffusion_strength = static_cast<Real>(*setup_.config.advection.strength);
  inflow_ = boundary_inflow_.interpolate(weight);
  old_volume_ = volume_;
  if (const std::pair current_forcing{forcing, diffusivity_.get_version()};
      std::exchange(last_forcing_, current_forcing) == current_forcing)
    return;
  volume_ = volumes_[volume_ == volumes_[0].data() ? 1 : 0].data();
  device_mesh_.device.run(ComputeFaceCoefficients<Real>{device_mesh_.get_all_cells(), forcing,
                                                        area_.data(), spacing_volume_excess_.data(),
                                                        faces_, volume_});
}

template class Circulation<float>;
template class Circulation<double>;

} // namespace barocline::ocean
