#pragma once
// Running time means, in double precision. A sample's weight is the time that it represents.

#include <barocline/diagnostics/sink.hpp>

#include <span>

namespace barocline::diagnostics {

/// The mean of this rank's part of a field, on the device.
class FieldMean {
public:
  /// With `has_varying_mask`, each cell has its own sum of weights, and NaN samples are omitted.
  FieldMean(exec::Device& device, const exec::Box& local_box, bool has_varying_mask);

  /// `weight_sum` includes `weight`; the two are equal for the first sample of a window.
  void add_sample(const numerics::AnyFieldView& field, double weight, double weight_sum) const;

  const numerics::FieldView<double>& get_mean() const { return mean_.view(); }
  /// Both require a varying mask.
  const numerics::FieldView<double>& get_weight_sums() const { return weight_sums_.view(); }
  void set_weight_sums(double weight_sum);

private:
  numerics::Field<double> mean_, weight_sums_;
  bool has_varying_mask_;
};

/// The mean of a scalar or a profile, on the host. NaN samples are omitted for each value.
class StatisticMean {
public:
  explicit StatisticMean(std::size_t value_count)
      : means_(value_count), weight_sums_(value_count) {}

  void add_sample(std::span<const double> values, double weight);
  /// Returns the means, with NaN for a value that has had no sample.
  std::vector<double> compute_result() const;

  /// The state that a checkpoint stores.
  std::vector<double>& get_means() { return means_; }
  std::vector<double>& get_weight_sums() { return weight_sums_; }

private:
  std::vector<double> means_, weight_sums_;
};

} // namespace barocline::diagnostics
