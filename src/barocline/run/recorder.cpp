#include <barocline/run/recorder.hpp>

#include <barocline/io/netcdf/repack.hpp>
#include <barocline/io/temporary_file.hpp>

#include <utility>

namespace barocline::run {
namespace {

/// Writes the `box` of `variable` into the current record, after applying its scale.
template <class Real>
void write_scaled_values(io::RecordFile& file, const diagnostics::StreamVariable& variable,
                         const exec::Box& box, const Real* values) {
  if (variable.scale == 1) return file.write(variable.metadata.name, variable.axes, box, values);
  std::vector<double> scaled(values, values + box.size());
  for (double& value : scaled) value *= variable.scale;
  file.write(variable.metadata.name, variable.axes, box, std::as_const(scaled).data());
}

} // namespace

Recorder::Recorder(diagnostics::OutputStream stream, const Plan& plan, Simulation& simulation,
                   io::Writer& writer, std::filesystem::path path, const RestartSource* restart)
    : stream_(std::move(stream)), plan_(plan), simulation_(simulation), writer_(writer),
      path_(std::move(path)), timer_(simulation.get_clock(), stream_.schedule) {
  const parallel::Context& context = simulation.get_context();
  select_stored_cells();
  if (restart != nullptr) position_ = adopt_stored_file(context.ranks, path_, *restart, stream_);
  context.ranks.together([&] {
    sampler_ = std::make_unique<diagnostics::StreamSampler>(stream_, plan.get_diagnostics(),
                                                            simulation, context);
  });
  schedule_sample();
  if (restart == nullptr || !stream_.average) return;
  const io::CheckpointReader& checkpoint = restart->get_checkpoint();
  const std::string name = stream_.get_checkpoint_name();
  last_sample_time_ = simulation.get_clock().get_time();
  if (!checkpoint.get_header().numbers.contains(name + "_last_sample")) return; // an added stream
  last_sample_time_ = checkpoint.get_header().numbers.at(name + "_last_sample");
  averaged_duration_ = checkpoint.get_header().numbers.at(name + "_time_averaged");
  sampler_->restore_means(checkpoint, name, averaged_duration_);
}

void Recorder::select_stored_cells() {
  const auto volume = std::ranges::find_if(stream_.variables, [](const auto& variable) {
    return variable.is_field() && variable.axes.size() == 3 && !variable.section;
  });
  if (volume == stream_.variables.end() || stream_.stride > 1) return;
  stored_cells_ = simulation_.get_model().find_output_cells();
  if (stored_cells_)
    stream_.gathered = stored_cells_->describe_dimension(volume->metadata.dimensions);
}

bool Recorder::is_complete(double time) const {
  return position_.stored_count == position_.count &&
         (stream_.average || Clock::is_same_time(position_.last_time, time));
}

void Recorder::prepare_file(const std::string& run_id) const {
  if (position_.stored_count) {
    io::convert_file_format(path_, io::FileFormat::cdf5);
    return;
  }
  const OutputConfig& config = plan_.get_output_config();
  io::RecordFile::Contents contents = stream_.describe_file();
  contents.epoch = plan_.get_description().epoch;
  contents.attributes = {{"title", config.description.value_or("A run of " + config.model)},
                         {"history", "Made by the run that case.toml describes"},
                         {"source", "Barocline " BAROCLINE_VERSION},
                         {"model", config.model},
                         {"stream", stream_.is_user_defined ? stream_.name : ""}};
  contents.attributes.merge(make_position_attributes(position_, run_id));
  // A file without its header, as a killed process could leave, would look like a user's file.
  const io::TemporaryFile file(path_);
  io::RecordFile::create(file.get_path(), contents);
  file.commit();
}

void Recorder::open_file() {
  writer_.submit_job([this, record_count = position_.count] {
    if (stream_.has_fields()) file_.emplace(path_, record_count, writer_.get_job_ranks());
    else if (writer_.get_job_ranks().is_root()) file_.emplace(path_, record_count, *serial_ranks_);
  });
  // The root rank, which has created the file, does not have the whole list.
  if (stored_cells_ && position_.count == 0)
    writer_.submit_cell_indices(stored_cells_, [this](auto ranges, io::AnyValues indices) {
      file_->write_ranges(stored_cells_->get_name(), ranges, indices);
    });
}

double Recorder::get_next_due_time() const {
  return std::min(timer_.get_next_time(), next_sample_time_);
}

void Recorder::prepare_sample(const Clock& after_step) {
  if (!stream_.average || !after_step.has_reached(get_next_due_time())) return;
  if (const double weight = compute_sample_weight(*stream_.average, after_step.get_time());
      weight > 0)
    sampler_->prepare_sample(weight, averaged_duration_ + weight);
}

void Recorder::write_due_output() {
  if (!simulation_.get_clock().has_reached(get_next_due_time())) return;
  if (stream_.average) add_sample(*stream_.average);
  if (const auto due_time = timer_.consume_due_time()) {
    write_record(simulation_.get_time(*due_time));
    sampler_->reset_means();
    averaged_duration_ = 0;
  }
  schedule_sample();
}

void Recorder::write_current_state() {
  if (stream_.average) write_due_output();
  else write_record(simulation_.get_time());
}

double Recorder::compute_window_start(const diagnostics::TimeAverage& average) const {
  if (timer_.get_next_time() == Simulation::infinite_time) return Simulation::infinite_time;
  const double start = timer_.get_next_time() - average.window;
  return stream_.schedule.times.empty() ? start : std::max(start, timer_.get_previous_time());
}

void Recorder::schedule_sample() {
  if (!stream_.average) return;
  const Clock& clock = simulation_.get_clock();
  const double window_start = compute_window_start(*stream_.average);
  const std::optional<double> interval = stream_.average->sample_interval;
  next_sample_time_ = interval ? clock.compute_next_multiple(*interval, window_start)
                               : std::max(window_start, clock.get_time());
}

/// The weight of a sample is the time since the previous sample or the start of the window.
double Recorder::compute_sample_weight(const diagnostics::TimeAverage& average, double time) const {
  return time - std::max(last_sample_time_, compute_window_start(average));
}

void Recorder::add_sample(const diagnostics::TimeAverage& average) {
  const double time = simulation_.get_clock().get_time();
  const double weight = compute_sample_weight(average, time);
  if (weight <= 0) return;
  last_sample_time_ = time;
  averaged_duration_ += weight;
  sampler_->add_sample(weight, averaged_duration_);
}

void Recorder::write_record(double time) {
  // The final record of an extended run may be later than the first steps after its checkpoint.
  if (time < position_.last_time || Clock::is_same_time(position_.last_time, time)) return;
  ++position_.count;
  position_.last_time = time;
  if (stream_.has_fields()) writer_.submit_job([this] { file_->begin_record(); });
  std::vector<StatisticValues> statistics;
  bool has_begun = stream_.has_fields();
  sampler_->visit_record(
      {[&](const diagnostics::StreamVariable& variable, const numerics::AnyFieldView& field) {
         submit_field(variable, field);
       },
       [&](const diagnostics::StreamVariable& variable, const std::vector<double>& values) {
         constexpr std::size_t max_batched_count = 1 << 12;
         statistics.emplace_back(&variable, values);
         if (values.size() > max_batched_count)
           submit_statistics(std::exchange(statistics, {}), !std::exchange(has_begun, true), {});
       }});
  submit_statistics(std::move(statistics), !has_begun, time);
}

void Recorder::submit_field(const diagnostics::StreamVariable& variable,
                            const numerics::AnyFieldView& field) {
  if (stream_.gathered && stream_.gathered->grid_dimensions == variable.metadata.dimensions)
    return writer_.submit_gathered_field(stored_cells_, field, variable.scale, stream_.precision,
                                         [this, &variable](auto ranges, io::AnyValues values) {
                                           file_->write_ranges(variable.metadata.name, ranges,
                                                               values);
                                         });
  writer_.submit_field(field, [this, &variable](const exec::Box& slab, auto any_values) {
    std::visit([&](const auto* values) { write_scaled_values(*file_, variable, slab, values); },
               any_values);
  });
}

void Recorder::submit_statistics(std::vector<StatisticValues> statistics, bool begins_record,
                                 std::optional<double> end_time) {
  constexpr std::size_t max_queued_bytes = 1 << 20, job_overhead_bytes = 256,
                        allocation_overhead_bytes = 32;
  std::size_t bytes = job_overhead_bytes + statistics.capacity() * sizeof(StatisticValues);
  for (const auto& [variable, values] : statistics)
    bytes += values.size() * sizeof(double) + allocation_overhead_bytes;
  if (queued_statistics_bytes_ > max_queued_bytes) writer_.wait();
  queued_statistics_bytes_ += bytes;
  writer_.submit_job([this, bytes, begins_record, end_time, record = std::move(statistics)] {
    queued_statistics_bytes_ -= bytes;
    if (!file_) return;
    if (begins_record) file_->begin_record();
    const bool is_root = writer_.get_job_ranks().is_root();
    for (const auto& [variable, values] : record)
      write_scaled_values(*file_, *variable, {{}, is_root ? variable->shape : exec::Index3{}},
                          values.data());
    if (end_time) file_->end_record(*end_time);
  });
}

void Recorder::prepare_checkpoint(io::CheckpointHeader& header,
                                  std::vector<io::NamedField>& entries) {
  // A checkpoint stores the record count, so those records must be on disk before it.
  writer_.submit_job([this] {
    if (file_) file_->flush_to_disk();
  });
  const std::string name = stream_.get_checkpoint_name();
  store_record_position(position_, name, header);
  if (!stream_.average) return;
  header.numbers[name + "_last_sample"] = last_sample_time_;
  header.numbers[name + "_time_averaged"] = averaged_duration_;
  std::ranges::copy(sampler_->list_mean_entries(name, averaged_duration_),
                    std::back_inserter(entries));
}

} // namespace barocline::run
