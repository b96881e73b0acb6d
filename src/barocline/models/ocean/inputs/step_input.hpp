#pragma once

#include <barocline/io/input/field_input.hpp>
#include <barocline/models/ocean/inputs/expression_mean.hpp>
#include <barocline/models/ocean/inputs/time_dependent_field.hpp>

namespace barocline::ocean {

/// A tracer's input times its factor in t, averaged over one step.
template <class Real> class StepInput {
public:
  struct Mean {
    /// The input's mean, weighted by the factor.
    TimeInterpolant<Real> field;
    /// The factor's mean.
    double factor = 1;
    /// `scale` times `field` is the mean of the product. It equals `factor`, unless that is 0.
    double scale = 1;
  };

  /// `records` is null if `input` is an expression in t, which is then integrated in each cell of
  /// `subset`. The first three arguments must outlive this object.
  StepInput(const DeviceMesh& mesh, const CellSubset& subset, TimeDependentField<Real>* records,
            const io::FieldInput& input, io::FieldInput factor);

  /// The step must lie between two consecutive records. They are interpolated to `record_time`,
  /// plus the offset of the factor's centroid from the centre of the step. Times are in seconds.
  /// Collective.
  Mean compute_mean(double start, double dt, double record_time);

private:
  /// The mean of the expression times a tabulated factor, divided by `scale`, in each cell.
  const std::vector<double>& compute_tabulated_means(double start, double end, double scale);
  void integrate_expression(double start, double end, double scale);

  const DeviceMesh& mesh_;
  const CellSubset& subset_;
  TimeDependentField<Real>* records_;
  io::KeyOrigin origin_;
  io::FieldInput factor_;
  bool has_factor_;
  /// Whether both the factor and the records vary in time.
  bool needs_moment_ = false;
  /// Of the input expression, times the factor if that is an expression too.
  std::unique_ptr<ExpressionMean> expression_mean_;
  /// Of the input expression times t, and the result of `compute_tabulated_means`.
  std::unique_ptr<ExpressionMean> expression_moment_;
  std::vector<double> tabulated_means_;
  exec::Buffer<Real> device_values_;
  /// The start and length of the last step, whose mean the copies of a tracer share.
  std::optional<std::pair<double, double>> cached_step_;
  Mean cached_mean_;
};

} // namespace barocline::ocean
