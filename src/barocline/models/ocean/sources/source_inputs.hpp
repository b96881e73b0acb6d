#pragma once

#include <barocline/models/ocean/inputs/step_input.hpp>
#include <barocline/models/ocean/model_setup.hpp>

#include <deque>

namespace barocline::ocean {

/// Owns the device copies of the inputs of all source terms. Each input is read once, and is shared
/// by the copies of a tracer.
template <class Real> class SourceInputs {
public:
  /// The arguments, and those of the other functions, must outlive this object.
  SourceInputs(const ModelSetup& setup, const DeviceMesh& device_mesh)
      : setup_(setup), device_mesh_(device_mesh) {}

  /// Returns the records of `input` in the cells of `subset`.
  TimeDependentField<Real>& get_records(const MeshInput& input, const CellSubset& subset,
                                        MissingValuePolicy policy) {
    const std::pair key{&input, &subset};
    if (const auto found = records_.find(key); found != records_.end()) return found->second;
    const TrackedInput& tracked = tracked_inputs_.emplace_back(
        input, device_mesh_.layout, subset, policy, device_mesh_.get_reader_thread_count());
    return records_.try_emplace(key, device_mesh_, tracked, setup_.forcing.uses_next_record)
        .first->second;
  }

  /// Returns the step mean of `field` times `factor`. `input` is `field` on the mesh, or null if
  /// that is an expression in t.
  StepInput<Real>& get_step_input(const io::FieldInput& field, const io::FieldInput& factor,
                                  const MeshInput* input, const CellSubset& subset,
                                  MissingValuePolicy policy) {
    TimeDependentField<Real>* records =
        input != nullptr ? &get_records(*input, subset, policy) : nullptr;
    return step_inputs_.try_emplace(field.key, device_mesh_, subset, records, field, factor)
        .first->second;
  }

  /// Loads the records around `time`, in s. Collective.
  void load_records(double time) {
    for (auto& [key, records] : records_) records.interpolate_to(time);
  }

  /// Returns the inputs whose files contain time series.
  TrackedInputs list_time_series() const {
    TrackedInputs inputs;
    for (const TrackedInput& tracked : tracked_inputs_)
      if (setup_.time_series_keys.contains(tracked.get_input().get_key()))
        inputs.push_back(&tracked);
    return inputs;
  }

private:
  const ModelSetup& setup_;
  const DeviceMesh& device_mesh_;
  std::deque<TrackedInput> tracked_inputs_;
  std::map<std::pair<const MeshInput*, const CellSubset*>, TimeDependentField<Real>> records_;
  std::map<std::string, StepInput<Real>> step_inputs_; ///< by key
};

} // namespace barocline::ocean
