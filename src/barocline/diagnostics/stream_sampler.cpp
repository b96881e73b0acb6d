#include <barocline/diagnostics/stream_sampler.hpp>

#include <barocline/exec/devices.hpp>
#include <barocline/numerics/sampling.hpp>

#include <fmt/format.h>

namespace barocline::diagnostics {
namespace {

/// Whether a model's `RunningMeans`, which cover the full grid, can hold the variable's mean.
bool allows_compact_mean(const OutputStream& stream, const StreamVariable& variable) {
  return stream.average && variable.is_field() && stream.stride == 1 && !variable.section &&
         !variable.has_varying_mask();
}

std::size_t count_strided_cells(const OutputStream& stream, const exec::Box& box) {
  return stream.stride > 1
             ? exec::volume(numerics::Coarse::from_local_box(box, stream.stride).cells)
             : 0;
}

} // namespace

StreamSampler::StreamSampler(const OutputStream& stream, const DiagnosticRegistry& registry,
                             DiagnosticSource& source, const parallel::Context& context)
    : is_averaged_(stream.average.has_value()), source_(source), context_(context),
      host_(exec::open_cpu(1)) {
  if (const std::size_t cell_count = count_strided_cells(stream, context.grid.part());
      cell_count > 0)
    strided_buffer_ = exec::Buffer<double>(context.device, cell_count);
  std::vector<std::string> compact_fields;
  for (const StreamVariable& variable : stream.variables)
    if (const std::string& name = variable.source.metadata.name;
        allows_compact_mean(stream, variable) && !std::ranges::contains(compact_fields, name))
      compact_fields.push_back(name);
  if (!compact_fields.empty()) compact_means_ = source.make_running_means(compact_fields);
  std::vector<DiagnosticSpec> requested;
  for (const StreamVariable& variable : stream.variables) {
    VariableState& state = states_.emplace_back(&variable);
    if (compact_means_ && allows_compact_mean(stream, variable)) continue;
    requested.push_back(variable.source);
    if (variable.is_field()) {
      const FieldSampler& sampler =
          state.sampler.emplace(context, variable, stream.stride, strided_buffer_.data());
      if (stream.average)
        state.field_mean.emplace(context.device, sampler.get_local_box(),
                                 variable.has_varying_mask());
    } else if (stream.average) {
      state.statistic_mean.emplace(exec::volume(variable.shape));
    }
  }
  plan_ = registry.plan_evaluation(std::move(requested));
}

void StreamSampler::evaluate_variables(
    const std::function<void(VariableState&, const numerics::AnyFieldView&)>& consume_field,
    const std::function<void(VariableState&, const std::vector<double>&)>& consume_statistic) {
  const auto consume_checked = [&](VariableState& state, const std::vector<double>& values) {
    if (std::ssize(values) != exec::volume(state.variable->shape))
      throw std::logic_error(fmt::format("statistic {}: expected {} values, got {}",
                                         state.variable->source.metadata.name,
                                         exec::volume(state.variable->shape), values.size()));
    consume_statistic(state, values);
  };
  const Statistics statistics = evaluate_plan(
      plan_, source_,
      [&](const std::string& name, const numerics::AnyFieldView& field) {
        for (VariableState& state : states_)
          if (state.sampler && state.variable->source.metadata.name == name)
            consume_field(state, state.sampler->sample_field(field));
      },
      [&](const std::string& name, const std::vector<double>& values) {
        for (VariableState& state : states_)
          if (!state.variable->is_field() && state.variable->source.metadata.name == name)
            consume_checked(state, values);
      });
  check_statistics_finite(plan_, statistics);
  for (VariableState& state : states_)
    if (const auto found = statistics.find(state.variable->source.metadata.name);
        !state.variable->is_field() && found != statistics.end())
      consume_checked(state, found->second);
}

void StreamSampler::visit_record(const RecordConsumer& consumer) {
  if (is_averaged_) return visit_means(consumer);
  evaluate_variables(
      [&](VariableState& state, const numerics::AnyFieldView& field) {
        consumer.consume_field(*state.variable, field);
      },
      [&](VariableState& state, const std::vector<double>& values) {
        consumer.consume_statistic(*state.variable, values);
      });
}

void StreamSampler::prepare_sample(double weight, double weight_sum) {
  if (compact_means_) compact_means_->prepare_sample(weight / weight_sum);
}

void StreamSampler::add_sample(double weight, double weight_sum) {
  if (compact_means_) compact_means_->add_sample(weight / weight_sum);
  evaluate_variables(
      [&](VariableState& state, const numerics::AnyFieldView& field) {
        state.field_mean.value().add_sample(field, weight, weight_sum);
      },
      [&](VariableState& state, const std::vector<double>& values) {
        state.statistic_mean.value().add_sample(values, weight);
      });
}

void StreamSampler::reset_means() {
  // The first sample overwrites the mean of a field.
  for (VariableState& state : states_)
    if (state.statistic_mean) std::ranges::fill(state.statistic_mean->get_weight_sums(), 0);
}

void StreamSampler::visit_means(const RecordConsumer& consumer) {
  for (VariableState& state : states_) {
    if (state.statistic_mean) {
      consumer.consume_statistic(*state.variable, state.statistic_mean->compute_result());
    } else if (state.field_mean) {
      consumer.consume_field(*state.variable, state.field_mean->get_mean());
    } else {
      const io::NamedField mean = compact_means_->get_mean(state.variable->source.metadata.name);
      if (mean.before_writing) mean.before_writing();
      consumer.consume_field(*state.variable, mean.field);
    }
  }
}

std::vector<io::NamedField> StreamSampler::list_mean_entries(const std::string& prefix,
                                                             double weight_sum) {
  std::vector<io::NamedField> entries;
  for (VariableState& state : states_) {
    const std::string name = prefix + '.' + state.variable->metadata.name;
    const exec::Index3 shape = state.variable->shape;
    if (state.statistic_mean) {
      const exec::Index3 row{static_cast<int>(exec::volume(shape)), 1, 1};
      const auto add_entry = [&](const std::string& entry_name, std::vector<double>& values) {
        const numerics::FieldView<double> view{
            host_.get(), values.data(), exec::Layout::make_dense(row), {}};
        io::NamedField& entry = entries.emplace_back(entry_name, view, row);
        entry.is_optional = true;
        entry.is_replica = !context_.ranks.is_root();
      };
      add_entry(name, state.statistic_mean->get_means());
      add_entry(name + ".weight", state.statistic_mean->get_weight_sums());
    } else if (state.field_mean) {
      entries.push_back({name, state.field_mean->get_mean(), shape});
      if (state.variable->has_varying_mask())
        entries.emplace_back(name + ".weight", state.field_mean->get_weight_sums(), shape)
            .is_optional = true;
    } else if (weight_sum > 0) {
      io::NamedField& entry =
          entries.emplace_back(compact_means_->get_mean(state.variable->source.metadata.name));
      entry.name = name;
      entry.cells = shape;
    }
  }
  return entries;
}

void StreamSampler::restore_means(const io::CheckpointReader& checkpoint, const std::string& prefix,
                                  double weight_sum) {
  // A mean that is stored without weights has omitted no sample.
  for (VariableState& state : states_) {
    const std::string name = prefix + '.' + state.variable->metadata.name;
    if (!checkpoint.has_field(name) || checkpoint.has_field(name + ".weight")) continue;
    if (state.statistic_mean)
      std::ranges::fill(state.statistic_mean->get_weight_sums(), weight_sum);
    else if (auto& mean = state.field_mean; mean && state.variable->has_varying_mask())
      mean->set_weight_sums(weight_sum);
  }
  checkpoint.read_fields(context_.ranks, context_.grid.get_global_shape(),
                         list_mean_entries(prefix, weight_sum));
}

double estimate_stream_bytes(const OutputStream& stream, exec::Index3 grid_shape,
                             double active_cell_count) {
  auto value_count = static_cast<double>(count_strided_cells(stream, {{}, grid_shape}));
  for (const StreamVariable& variable : stream.variables)
    if (stream.average && variable.is_field())
      value_count += allows_compact_mean(stream, variable) && variable.axes.size() == 3
                         ? active_cell_count
                         : static_cast<double>(exec::volume(variable.shape)) *
                               (variable.has_varying_mask() ? 2 : 1);
  return value_count * sizeof(double);
}

} // namespace barocline::diagnostics
