#pragma once
// Computes the diagnostics that diagnostics/registry.hpp declares.

#include <barocline/diagnostics/registry.hpp>
#include <barocline/io/checkpoint/checkpoint.hpp>

#include <functional>
#include <memory>
#include <set>
#include <stdexcept>

namespace barocline::diagnostics {

/// By name: one value for a scalar, or the values of a profile.
using Statistics = std::map<std::string, std::vector<double>>;

/// Receives this rank's part of a field. The view is valid only during the call.
using FieldConsumer =
    std::function<void(const std::string& name, const numerics::AnyFieldView& field)>;

/// Receives the values of a statistic from `DiagnosticSink::set_array`.
using ArrayConsumer =
    std::function<void(const std::string& name, const std::vector<double>& values)>;

class DiagnosticSource;

/// Tells a model which groups are requested, and receives their values. All ranks make the same
/// calls in the same order. Values that are not requested are discarded.
class DiagnosticSink {
public:
  /// False also for a group that is not declared.
  bool is_requested(std::string_view group) const;
  /// The names of the requested fields of a group, for fields that are computed one at a time.
  std::vector<std::string> list_requested_fields(std::string_view group) const {
    return list_requested_names(Kind::field, group);
  }
  std::vector<std::string> list_requested_statistics(std::string_view group) const {
    return list_requested_names(Kind::statistic, group);
  }

  void set_scalar(const std::string& name, double value) { statistics_[name] = {value}; }
  void set_profile(const std::string& name, std::vector<double> values) {
    statistics_[name] = std::move(values);
  }
  /// For a requested statistic that may be large. A stream consumes it before the call returns, so
  /// that a record is never in memory as a whole. Its values are not checked for being finite.
  void set_array(const std::string& name, std::vector<double> values);
  /// Sets `<name>_min` and `<name>_max`.
  void set_extremes(const std::string& name, double minimum, double maximum);
  /// Those set so far in this evaluation. A group reads its dependencies here, and may store
  /// intermediate results under undeclared names.
  Statistics& get_statistics() { return statistics_; }

  /// `field` is this rank's part at full resolution; the engine applies strides, sections and time
  /// means. It is consumed before the call returns, so its memory can be reused at once. A surface
  /// has one level, and is taken from the ranks at the start of the z axis.
  void set_field(const std::string& name, const numerics::AnyFieldView& field);

private:
  friend Statistics evaluate_plan(const DiagnosticPlan&, DiagnosticSource&, const FieldConsumer&,
                                  const ArrayConsumer&);
  DiagnosticSink(const DiagnosticPlan& plan, const FieldConsumer& consume_field,
                 const ArrayConsumer& consume_array);

  std::vector<std::string> list_requested_names(Kind kind, std::string_view group) const;

  const DiagnosticPlan& plan_;
  const FieldConsumer& consume_field_;
  const ArrayConsumer& consume_array_;
  std::set<std::string> consumed_arrays_;
  std::set<std::string> pending_fields_; ///< requested and not yet set
  Statistics statistics_;
};

/// The time means of some fields, in a model's own storage format. A sample sets
/// mean += fraction * (value - mean), and `fraction` is 1 for the first. All ranks call each
/// function.
class RunningMeans {
public:
  virtual ~RunningMeans() = default;

  /// Announces that `add_sample(fraction)` follows the next step, so that the step can do some of
  /// its work. Every sample is announced.
  virtual void prepare_sample(double fraction) = 0;
  virtual void add_sample(double fraction) = 0;
  /// The mean of a field as a dense field, with an empty name.
  virtual io::NamedField get_mean(const std::string& name) = 0;
};

/// Computes diagnostics from the current state. All ranks call each function.
class DiagnosticSource {
public:
  virtual ~DiagnosticSource() = default;

  /// Sets every member of each requested group, or at least the requested members. It must not
  /// change the results of later steps.
  virtual void compute_diagnostics(DiagnosticSink& /*sink*/) {}

  /// For a model that stores its fields more compactly than `DiagnosticSink::set_field` receives
  /// them. If the result is null, the engine keeps dense means.
  virtual std::unique_ptr<RunningMeans>
  make_running_means(const std::vector<std::string>& /*fields*/) {
    return {};
  }
};

/// Passes each requested field to `consume_field` once, and returns the requested statistics,
/// except those passed to `consume_array`.
/// Throws std::logic_error if `source` does not set a requested diagnostic. Collective.
Statistics evaluate_plan(const DiagnosticPlan& plan, DiagnosticSource& source,
                         const FieldConsumer& consume_field = {},
                         const ArrayConsumer& consume_array = {});

/// A statistic is infinite, or is NaN and does not allow missing values.
class NonFiniteStatistic : public std::runtime_error {
public:
  explicit NonFiniteStatistic(const std::string& name) : runtime_error(name + " is not finite") {}
};

/// Throws NonFiniteStatistic for the first such statistic. `statistics` is the result of
/// `evaluate_plan` for `plan`.
void check_statistics_finite(const DiagnosticPlan& plan, const Statistics& statistics);

} // namespace barocline::diagnostics
