#pragma once

#include <barocline/diagnostics/field_sampler.hpp>
#include <barocline/diagnostics/time_mean.hpp>

#include <deque>

namespace barocline::diagnostics {

/// Receives the values of one record, before scaling. A field's view is valid only during the call.
struct RecordConsumer {
  std::function<void(const StreamVariable&, const numerics::AnyFieldView&)> consume_field;
  std::function<void(const StreamVariable&, const std::vector<double>&)> consume_statistic;
};

/// Computes the variables of a stream and keeps their time means. Each source is computed once for
/// a sample, however many variables use it. All ranks call each function.
class StreamSampler {
public:
  /// Allocates device memory and does not communicate. All arguments must outlive the sampler.
  StreamSampler(const OutputStream& stream, const DiagnosticRegistry& registry,
                DiagnosticSource& source, const parallel::Context& context);

  /// Passes a record to `consumer`: the time means if the stream is averaged, or else the current
  /// values. Throws NonFiniteStatistic, as `add_sample` does.
  void visit_record(const RecordConsumer& consumer);

  bool has_compact_means() const { return compact_means_ != nullptr; }
  /// Precedes the step after which `add_sample` is called with the same arguments.
  void prepare_sample(double weight, double weight_sum);
  /// Adds the current values to the means. `weight` is in seconds. `weight_sum` includes it, and
  /// equals it for the first sample after `reset_means`.
  void add_sample(double weight, double weight_sum);
  void reset_means();

  /// The checkpoint entries of the means, `<prefix>.<variable>`, and of their sums of weights,
  /// `<prefix>.<variable>.weight`, for statistics and for fields with a varying mask.
  /// `weight_sum` is that of the current window, in seconds; if it is 0, compact means are omitted.
  std::vector<io::NamedField> list_mean_entries(const std::string& prefix, double weight_sum);
  /// Reads those entries. The mean of a
  /// statistic that the checkpoint lacks starts with the next sample.
  void restore_means(const io::CheckpointReader& checkpoint, const std::string& prefix,
                     double weight_sum);

private:
  /// In an averaged stream, a variable without a mean here has one in `compact_means_`.
  struct VariableState {
    const StreamVariable* variable;
    std::optional<FieldSampler> sampler{};
    std::optional<FieldMean> field_mean{};
    std::optional<StatisticMean> statistic_mean{};
  };

  void visit_means(const RecordConsumer& consumer);
  void evaluate_variables(
      const std::function<void(VariableState&, const numerics::AnyFieldView&)>& consume_field,
      const std::function<void(VariableState&, const std::vector<double>&)>& consume_statistic);

  bool is_averaged_;
  DiagnosticSource& source_;
  const parallel::Context& context_;
  std::unique_ptr<exec::Device> host_; ///< the device of the checkpoint entries of statistics
  exec::Buffer<double> strided_buffer_;
  std::unique_ptr<RunningMeans> compact_means_;
  std::deque<VariableState> states_;
  DiagnosticPlan plan_; ///< omits the fields that have a compact mean
};

/// The device memory that the means and the stride of `stream` need on all ranks together, in
/// bytes. `active_cell_count` is the number of cells that the model stores for a volume.
double estimate_stream_bytes(const OutputStream& stream, exec::Index3 grid_shape,
                             double active_cell_count);

} // namespace barocline::diagnostics
