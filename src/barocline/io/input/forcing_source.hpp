#pragma once

#include <barocline/io/field_source.hpp>

namespace barocline::io {

/// A forcing on a Cartesian grid: a field, sampled once, times a function of time. If the field's
/// key is a time series, the field is 1 and the series joins the factor.
class ForcingSource {
public:
  /// Data that vary in both space and time are rejected, unless the model `can_resample` them with
  /// `sample_time_mean`. Throws InputError.
  ForcingSource(const ForcingInput& input, const numerics::BoxGrid& grid,
                bool can_resample = false);

  /// With `needs_resampling`, it gives the values at t = 0.
  const FieldSource& get_field() const { return field_; }
  /// The exact mean over `start` <= t <= `end`, in seconds, or the value if both are equal.
  double compute_mean_factor(double start, double end) const;
  /// Whether the forcing changes with time.
  bool is_time_dependent() const;

  /// Whether the field varies in both space and time, as a time-height table does. The model then
  /// applies `sample_time_mean` in place of `get_field` and `compute_mean_factor`.
  bool needs_resampling() const;
  /// Sets `values` to the exact time mean of the field times the factor, at the cell centres of a
  /// slab. It requires `needs_resampling`, and allocates nothing if `values` has the capacity.
  void sample_time_mean(const exec::Box& slab, double start, double end,
                        std::vector<double>& values) const;

private:
  FieldSource field_;
  FieldInput factor_;
  std::shared_ptr<const InputTable> series_; ///< the field's data, if they depend on time
};

} // namespace barocline::io
