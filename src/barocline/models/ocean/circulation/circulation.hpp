#pragma once

#include <barocline/models/ocean/circulation/face_coefficients.hpp>
#include <barocline/models/ocean/circulation/transport_calculator.hpp>
#include <barocline/models/ocean/circulation/vertical_diffusivity.hpp>
#include <barocline/models/ocean/inputs/time_dependent_field.hpp>

namespace barocline::ocean {

/// Holds the current record interval of the circulation on the device, and the face coefficients
/// that all tracers use in a step. The next interval is read, corrected and uploaded in the
/// background. All functions are collective.
template <class Real> class Circulation {
public:
  /// The arguments must outlive this object.
  Circulation(const ModelSetup& setup, const DeviceMesh& device_mesh);

  /// Returns the number of per-cell device arrays that the constructor allocates.
  static int count_fields(const ModelSetup& setup);

  /// Loads the record interval that contains `time`, in s, unless it is the current one.
  const RecordInterval& load_interval(double time);
  /// Starts to compute the interval at time 0 in the background. It must be called on all ranks.
  void prefetch_first_interval();
  /// Computes the cell volumes at time 0.
  void initialize_volumes();
  /// Computes the face coefficients and new cell volumes for the step from `time` to `time + dt`,
  /// in s. The step must lie within the current record interval.
  void compute_coefficients(double time, double dt);

  /// Returns only the transports and face areas at `time`, in s, within the current record
  /// interval.
  StepForcing<Real> interpolate_flow(double time) const;
  /// Returns the vertical diffusivity at the top face of each cell, in m2/s.
  TimeInterpolant<Real> interpolate_diffusivity(double time) {
    return diffusivity_.interpolate_to(time);
  }

  const exec::Triple<FaceCoefficients<Real>>& get_faces() const { return faces_; }
  /// The cell volumes after and before the last step, in m3.
  Real* get_volume() const { return volume_; }
  Real* get_old_volume() const { return old_volume_; }
  /// The horizontal area of each column, in m2.
  const Real* get_area() const { return area_.data(); }
  /// The lateral mixing coefficient of each column, in m2/s or m4/s.
  const Real* get_mixing_coefficient() const { return mixing_.data(); }
  const CellSubset& get_open_cells() const { return calculator_.get_open_cells(); }
  /// The volume flux through the open boundary into each open cell, in m3/s.
  const TimeInterpolant<Real>& get_inflow() const { return inflow_; }
  /// The loans of the current record interval, in device memory, and two saved volumes for each.
  std::span<const VolumeLoan> get_loans() const {
    return {loans_.data(), interval_.stability.loans.size()};
  }
  Real* get_saved_volumes() const { return saved_volumes_.data(); }
  TrackedInputs list_inputs() const;

private:
  using Field = exec::Buffer<Real>;
  /// A field at both endpoints of an interval. A steady field has only `first`.
  struct EndpointFields {
    Field first, second;
    std::array<Field, 2> staged; ///< receive the endpoints of the prefetched interval

    TimeInterpolant<Real> interpolate(double weight) const {
      if (second.data() == nullptr) return {first.data(), first.data(), 0};
      return {first.data(), second.data(), static_cast<Real>(weight)};
    }
  };

  /// Computes an interval, and uploads its endpoints to the staged arrays.
  RecordInterval stage_interval(const io::Timeline::Interval& span);
  /// Returns the weight of the second endpoint at `time`.
  double compute_weight(double time) const {
    return setup_.forcing.uses_next_record ? 1 : interval_.span.compute_weight(time);
  }

  const ModelSetup& setup_;
  const DeviceMesh& device_mesh_;
  std::unique_ptr<parallel::Communicator> reader_communicator_;
  TransportCalculator calculator_;
  VerticalDiffusivity diffusivity_records_;
  RecordInterval interval_{{.end = -HUGE_VAL}};

  Lateral<EndpointFields> flow_, face_area_;
  EndpointFields downward_, input_volume_, boundary_inflow_;
  Field area_, mixing_, spacing_volume_excess_;
  Lateral<Field> spacing_, mixing_face_factor_;
  std::vector<Field> coefficients_;
  exec::Triple<FaceCoefficients<Real>> faces_;
  std::array<Field, 2> volumes_;
  Real *volume_, *old_volume_;
  TimeInterpolant<Real> inflow_;
  exec::Buffer<VolumeLoan> loans_;
  Field saved_volumes_;
  /// The inputs and diffusivity version of the last step. If they repeat, its coefficients are
  /// reused.
  std::optional<std::pair<StepForcing<Real>, std::int64_t>> last_forcing_;

  // Declared last, because their prefetch tasks use the members above.
  TimeDependentField<Real> diffusivity_;
  io::Prefetcher<io::Timeline::Interval, RecordInterval> prefetcher_;
};

} // namespace barocline::ocean
