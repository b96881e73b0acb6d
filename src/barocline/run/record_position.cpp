#include <barocline/run/record_position.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>
#include <barocline/io/netcdf/stored_records.hpp>
#include <barocline/run/file_ownership.hpp>

#include <fmt/format.h>

namespace barocline::run {
namespace {

std::string get_count_name(const std::string& name) { return name + "_records"; }

std::string get_last_time_name(const std::string& name) { return name + "_last_time"; }

void check_last_time(double time, const io::CheckpointHeader& header, const std::string& name) {
  // Version 0.5.0 does not store the time, and counts no record later than the checkpoint.
  const auto stored = header.numbers.find(get_last_time_name(name));
  const bool is_bound = stored == header.numbers.end();
  const double expected =
      is_bound ? Clock::from_attributes(header.numbers).get_time() : stored->second;
  if (Clock::is_same_time(time, expected) || (is_bound && time < expected)) return;
  throw InputError(
      fmt::format("time: expected {}{:g} in the last record before the checkpoint, got {:g}",
                  is_bound ? "at most " : "", expected, time));
}

/// False also for a record that a crash has truncated.
bool has_record_at(const io::StoredRecords& file, std::size_t index, double time) try {
  return index < file.count_records() && Clock::is_same_time(file.read_time(index), time);
} catch (const InputError&) {
  return false;
}

/// A later version may declare more default variables than the stored file has, but not fewer.
void retain_stored_variables(const io::StoredRecords& file, diagnostics::OutputStream& stream) {
  const std::vector<std::string> stored_names = file.list_record_variables();
  const auto get_name = [](const auto& variable) { return variable.metadata.name; };
  for (const std::string& name : stored_names)
    if (!std::ranges::contains(stream.variables, name, get_name))
      throw InputError(fmt::format("expected only variables that this run writes, got {}", name));
  if (!stream.has_default_variables || stored_names.empty()) return;
  std::erase_if(stream.variables, [&](const diagnostics::StreamVariable& variable) {
    return !std::ranges::contains(stored_names, get_name(variable));
  });
  stream.remove_unused_coordinates();
}

RecordPosition inspect_record_file(const std::filesystem::path& path, const RestartSource& restart,
                                   diagnostics::OutputStream& stream) {
  const io::CheckpointHeader& header = restart.get_checkpoint().get_header();
  const std::string name = stream.get_checkpoint_name();
  // A stream that the restart adds has no count.
  const auto stored_count = header.numbers.find(get_count_name(name));
  const auto total_count =
      static_cast<std::size_t>(stored_count == header.numbers.end() ? 0 : stored_count->second);
  if (!std::filesystem::exists(path)) return {.first_index = total_count};

  const auto library_lock = io::NetcdfFile::lock_library();
  const io::StoredRecords file(path);
  if (!is_record_file(path))
    throw InputError("expected a file that Barocline wrote, got one with another source attribute");
  const bool is_same_run = file.get_attribute("run_id") == format_run_id(header);
  if (is_same_run) retain_stored_variables(file, stream);
  file.check_layout(stream.describe_file());
  if (!is_same_run)
    throw InputError(fmt::format(R"(run_id: expected "{}", got "{}" of another run)",
                                 format_run_id(header), file.get_attribute("run_id")));
  RecordPosition position{
      .first_index = io::parse_number<std::size_t>(file.get_attribute("first_record")).value_or(0),
      .stored_count = file.count_records()};
  if (position.first_index > total_count)
    throw InputError(
        fmt::format("first_record: expected at most {}, the record count at the checkpoint, got {}",
                    total_count, position.first_index));
  position.count = total_count - position.first_index;
  if (file.count_records() < position.count)
    throw InputError(fmt::format("expected at least {} records, as at the checkpoint, got {}",
                                 position.count, file.count_records()));
  if (position.count > 0) {
    position.last_time = file.read_time(position.count - 1);
    check_last_time(position.last_time, header, name);
  }
  if (const auto final_time = restart.get_final_time();
      final_time && has_record_at(file, position.count, *final_time))
    position.last_time = file.read_time(position.count++);
  return position;
}

} // namespace

RecordPosition adopt_stored_file(parallel::Communicator& ranks, const std::filesystem::path& path,
                                 const RestartSource& restart, diagnostics::OutputStream& stream) {
  RecordPosition position;
  ranks.together([&] {
    try {
      position = inspect_record_file(path, restart, stream);
    } catch (const InputError& error) {
      throw InputError(fmt::format("--restart: cannot append to {}: {}. Move the file away to "
                                   "continue in a new one",
                                   path.string(), error.what()));
    }
  });
  return position;
}

void store_record_position(const RecordPosition& position, const std::string& name,
                           io::CheckpointHeader& header) {
  header.numbers[get_count_name(name)] = static_cast<double>(position.first_index + position.count);
  if (position.count > 0) header.numbers[get_last_time_name(name)] = position.last_time;
}

std::map<std::string, std::string> make_position_attributes(const RecordPosition& position,
                                                            const std::string& run_id) {
  return {{"run_id", run_id},
          {"first_record", position.first_index > 0 ? std::to_string(position.first_index) : ""}};
}

} // namespace barocline::run
