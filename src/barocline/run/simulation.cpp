#include <barocline/run/simulation.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/exec/timers.hpp>
#include <barocline/run/stored_diagnostics.hpp>

#include <fmt/format.h>

namespace barocline::run {
namespace {

// Steps are issued in batches, and the host synchronises with the device once after each. Batches
// grow until they take this long, so that progress and instabilities are still reported promptly.
constexpr double target_batch_seconds = 0.25;
constexpr int max_batch_size = 512;

} // namespace

Simulation::Simulation(const Plan& plan, const parallel::Context& context,
                       const io::CheckpointReader* checkpoint)
    : plan_(plan), config_(plan.get_config()), context_(context),
      clock_({.base_time = plan.get_description().start_time}) {
  context.ranks.together([&] { model_ = plan.get_experiment().build(context); });
  try {
    model_->initialize_collectively();
    if (checkpoint != nullptr) read_checkpoint(*checkpoint);
    else context.ranks.together([&] { model_->set_initial_state(); });
    model_->update_derived_state(clock_);
    if (checkpoint == nullptr) clock_.set_dt(model_->time_step());
  } catch (const InstabilityError& instability) {
    report_instability(instability);
  }
}

void Simulation::read_checkpoint(const io::CheckpointReader& checkpoint) {
  clock_ = Clock::from_attributes(checkpoint.get_header().numbers);
  if (clock_.get_step() > config_.last_step || get_time() > config_.end_time)
    throw InputError(fmt::format("--restart: expected time.end and time.steps at or after the "
                                 "checkpoint, at step {} and t = {}, got an earlier end",
                                 clock_.get_step(),
                                 plan_.get_description().epoch.format_time(get_time())));
  model_->get_field_store().read_checkpoint(checkpoint);
  model_->verify_used_records(checkpoint.get_header().used_records, clock_);
}

std::int64_t Simulation::count_full_steps_left() const {
  return std::min(clock_.count_steps_within(config_.end_time),
                  config_.last_step - clock_.get_step());
}

void Simulation::advance(StopPoint stop_point) {
  const exec::Stopwatch stopwatch;
  const int interval = plan_.get_description().time_step_interval;
  std::int64_t step_count =
      std::min({count_full_steps_left(), std::int64_t{batch_size_},
                std::max<std::int64_t>(1, std::min(clock_.count_steps_to_reach(stop_point.time),
                                                   stop_point.step - clock_.get_step()))});
  if (interval > 0) step_count = std::min(step_count, interval - clock_.get_step() % interval);
  take_steps(static_cast<int>(step_count));
  if (interval > 0 && clock_.get_step() % interval == 0) update_time_step();
  if (step_count == batch_size_ && batch_size_ < max_batch_size &&
      context_.ranks.all_reduce_value(stopwatch.get_elapsed_seconds(), parallel::ReduceOp::max) <
          target_batch_seconds)
    batch_size_ *= 2;
}

void Simulation::take_shortened_step() {
  if (clock_.get_step() == config_.last_step || clock_.has_reached(config_.end_time)) return;
  clock_.set_dt(config_.end_time - clock_.get_time());
  take_steps(1);
}

bool Simulation::ends_at(double time) const {
  return Clock::is_same_time(
      clock_.get_step() == config_.last_step ? clock_.get_time() : config_.end_time, time);
}

void Simulation::update_time_step() try {
  clock_.set_dt(model_->time_step());
} catch (const InstabilityError& instability) {
  report_instability(instability);
}

std::vector<fields::EditableField> Simulation::list_editable_fields() {
  return model_->get_field_store().list_editable_fields();
}

void Simulation::apply_edits(const fields::FieldEdits& edits) try {
  model_->apply_edits(edits, clock_);
  ++edit_count_;
  update_time_step();
} catch (const InstabilityError& instability) {
  report_instability(instability);
}

void Simulation::compute_diagnostics(diagnostics::DiagnosticSink& sink) {
  compute_stored_diagnostics(plan_.get_experiment(), model_->get_field_store(), sink);
  model_->compute_diagnostics(sink);
}

std::unique_ptr<diagnostics::RunningMeans>
Simulation::make_running_means(const std::vector<std::string>& fields) {
  return model_->make_running_means(fields);
}

diagnostics::Statistics Simulation::compute_statistics() {
  const diagnostics::DiagnosticRegistry& registry = plan_.get_diagnostics();
  return diagnostics::evaluate_plan(
      registry.plan_evaluation(registry.list_diagnostics(diagnostics::Kind::statistic)), *this);
}

void Simulation::compute_field(const std::string& name,
                               const diagnostics::FieldConsumer& consume_field) {
  const diagnostics::DiagnosticRegistry& registry = plan_.get_diagnostics();
  const diagnostics::DiagnosticSpec* spec =
      registry.find_diagnostic(diagnostics::Kind::field, name);
  if (spec == nullptr)
    throw InputError(fmt::format("field: expected the name of an output field, got {}", name));
  diagnostics::evaluate_plan(registry.plan_evaluation({*spec}), *this, consume_field);
}

std::vector<io::CheckpointEntry> Simulation::list_checkpoint_entries() {
  return model_->get_field_store().list_checkpoint_entries();
}

void Simulation::write_checkpoint(io::Writer& writer, const std::filesystem::path& path,
                                  io::CheckpointHeader header,
                                  const std::vector<io::NamedField>& extra_fields) {
  header.numbers.merge(clock_.to_attributes());
  header.used_records = model_->describe_used_records(clock_);
  std::vector<io::CheckpointEntry> entries = list_checkpoint_entries();
  std::ranges::transform(extra_fields, std::back_inserter(entries), io::to_checkpoint_entry);
  io::write_checkpoint(writer, context_.ranks, path, header, context_.grid.get_global_shape(),
                       entries);
}

void Simulation::take_steps(int step_count) {
  if (!last_step_callback_) return advance_model(step_count);
  if (step_count > 1) advance_model(step_count - 1);
  Clock after_step = clock_;
  after_step.advance(1);
  last_step_callback_(after_step);
  advance_model(1);
}

void Simulation::advance_model(int step_count) {
  try {
    model_->advance(clock_, step_count);
  } catch (const InstabilityError& instability) {
    report_instability(instability);
  }
  clock_.advance(step_count);
}

void Simulation::report_instability(const InstabilityError& instability) const {
  throw std::runtime_error(fmt::format(
      "the run became unstable at step {}, t = {}: {}",
      clock_.get_step() + instability.get_completed_steps(),
      plan_.get_description().epoch.format_time(clock_.get_time(instability.get_completed_steps())),
      instability.what()));
}

double Simulation::compute_progress() const {
  if (clock_.get_step() == config_.last_step || clock_.has_reached(config_.end_time)) return 1;
  const double start_time = plan_.get_description().start_time;
  return std::max((clock_.get_time() - start_time) / (config_.end_time - start_time),
                  static_cast<double>(clock_.get_step()) / static_cast<double>(config_.last_step));
}

double Simulation::get_time(double nominal_time) const {
  return nominal_time != infinite_time && Clock::is_same_time(clock_.get_time(), nominal_time)
             ? nominal_time
             : clock_.get_time();
}

} // namespace barocline::run
