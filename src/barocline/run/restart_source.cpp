#include <barocline/run/restart_source.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/file_glob.hpp>
#include <barocline/io/checkpoint/format_1.hpp>
#include <barocline/io/input/input_files.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <set>

namespace barocline::run {
namespace {

using HeaderNumbers = std::map<std::string, double>;

using io::run_id_name;

bool is_stop_condition(std::string_view key) {
  return key == "time.end" || key == "time.steps" || key == "time.wall_limit";
}

bool determines_time_step(std::string_view key) {
  return key.starts_with("time.") && !is_stop_condition(key);
}

/// Returns null also for a key that only another case declares.
const io::Value* find_declared_value(const io::Case& settings, const std::string& key) {
  return settings.is_declared(key) ? settings.find_value(key) : nullptr;
}

/// Omits paths, since input files may move.
std::string describe_value(const io::Case& settings, const io::Key& key) {
  const io::Value* value = find_declared_value(settings, key.name);
  if (value == nullptr) return "not set";
  if (const auto* field = std::get_if<io::FileVariable>(value))
    return field->variable + " from a file" + io::format_input_options(field->options);
  return key.type == io::Type::path || key.type == io::Type::paths ? "a file" : io::to_toml(*value);
}

/// The checksums of a file, by the prefix of their names in a header.
HeaderNumbers compute_file_checksums(const std::filesystem::path& path) {
  HeaderNumbers checksums{{"file.", io::compute_file_fingerprint(path)}};
  if (const auto tail = io::compute_tail_checksum(path)) checksums["file_tail."] = *tail;
  return checksums;
}

/// The files that a restart compares as a whole, by the name of their checksum.
std::multimap<std::string, std::filesystem::path> list_compared_files(const Plan& plan) {
  const io::Case& settings = plan.get_settings();
  std::multimap<std::string, std::filesystem::path> files(std::from_range,
                                                          settings.list_fixed_input_files());
  for (const io::Key& key : settings.get_keys()) {
    const auto* field = std::get_if<io::FileVariable>(settings.find_value(key.name));
    if (plan.get_description().time_series_keys.contains(key.name)) files.erase(key.name);
    else if (field != nullptr && io::is_glob_pattern(field->file))
      for (const std::filesystem::path& path : io::find_files({field->file}))
        files.emplace(key.name, path);
  }
  return files;
}

bool has_data_input(const io::Case& settings) {
  return std::ranges::any_of(settings.get_keys(), [&](const io::Key& key) {
    const io::Value* value = settings.find_value(key.name);
    return std::get_if<io::FileVariable>(value) != nullptr ||
           std::get_if<io::InlineTable>(value) != nullptr;
  });
}

/// Deterministic, so that repeating a case gives the same files. It covers all that determines the
/// records, except where the run stops.
double compute_run_id(const Plan& plan, const HeaderNumbers& checksums) {
  const io::Case& settings = plan.get_settings();
  std::string text = fmt::format("{}", checksums);
  for (const io::Key& key : settings.get_keys()) {
    const io::Value* value = settings.find_value(key.name);
    if (value == nullptr || is_stop_condition(key.name) || key.name.starts_with("parallel.") ||
        key.name.starts_with("checkpoint."))
      continue;
    // A time series has no checksum, so its path counts.
    const bool includes_path =
        key.may_change_on_restart || plan.get_description().time_series_keys.contains(key.name);
    text += key.name + (includes_path ? io::to_toml(*value) : describe_value(settings, key));
  }
  return io::compute_text_checksum(text);
}

/// "file of <key>" for a checksum, and the name of a derived number.
std::string describe_input(const std::string& name) {
  return (name.starts_with("file") ? "file of " : "") + name.substr(name.find('.') + 1);
}

/// Describes each input file, and each number derived from the input, that has changed.
std::set<std::string> list_changed_inputs(const io::Case& settings, const HeaderNumbers& stored,
                                          const HeaderNumbers& current) {
  std::set<std::string> changes;
  HeaderNumbers all_numbers = current;
  all_numbers.insert(stored.begin(), stored.end());
  all_numbers.erase(run_id_name);
  for (const auto& [name, number] : all_numbers) {
    const bool is_in_both = stored.contains(name) && current.contains(name);
    if (is_in_both ? stored.at(name) == number : !name.starts_with("file.")) continue;
    const auto* field = std::get_if<io::FileVariable>(
        find_declared_value(settings, name.substr(name.find('.') + 1)));
    const char* change = stored.contains(name) ? "was removed" : "was added";
    changes.insert(fmt::format("the {} {}{}", describe_input(name),
                               is_in_both || field != nullptr ? "has changed" : change,
                               field != nullptr ? " (" + field->file + ')' : ""));
  }
  return changes;
}

/// Whether `key` is the list of times of a stream, which only gains later times. The stored list
/// must reach `time`, since the stored run has taken no samples after its last time.
bool appends_output_times(const io::Case& stored, const io::Case& settings, const std::string& key,
                          double time) {
  if (!key.ends_with(".times") || !(key == "means.times" || key.starts_with("output.streams.")))
    return false;
  using Times = std::vector<double>;
  const auto* before = std::get_if<Times>(find_declared_value(stored, key));
  const auto* after = std::get_if<Times>(find_declared_value(settings, key));
  if (before == nullptr || after == nullptr || before->empty()) return false;
  const double last = std::ranges::max(*before);
  Times earlier = *after;
  std::erase_if(earlier, [&](double listed) { return listed > last; });
  return earlier == *before && (time < last || Clock::is_same_time(time, last));
}

std::optional<double> find_final_time(const io::Case& stored, const Clock& clock) {
  if (stored.find<std::int64_t>("time.steps") == clock.get_step()) return clock.get_time();
  const auto end_time = stored.find<double>("time.end");
  return end_time && clock.count_steps_within(*end_time) == 0 ? end_time : std::nullopt;
}

} // namespace

io::RestartDeclarations list_restart_declarations(const Plan& plan) {
  io::RestartDeclarations declarations{.model = plan.get_config().model};
  for (const auto& field : plan.get_experiment().get_field_registry().get_external_fields())
    declarations.field_names.push_back(field.name);
  const std::vector<io::Coordinate> coordinates = plan.get_experiment().coordinates(1);
  for (const auto& statistic :
       plan.get_diagnostics().list_diagnostics(diagnostics::Kind::statistic)) {
    int length = 1;
    for (const io::Coordinate& coordinate : coordinates)
      if (std::ranges::contains(statistic.metadata.dimensions, coordinate.variable.name))
        length *= static_cast<int>(coordinate.values.size());
    declarations.statistics.emplace_back(statistic.metadata.name, length);
  }
  return declarations;
}

io::CheckpointHeader identify_run(const Plan& plan) {
  io::CheckpointHeader header{io::write_case(plan.get_settings())};
  std::map<std::filesystem::path, HeaderNumbers> checksums_by_path;
  for (const auto& [key, path] : list_compared_files(plan)) {
    HeaderNumbers& checksums = checksums_by_path[path];
    if (checksums.empty()) checksums = compute_file_checksums(path);
    for (const auto& [prefix, checksum] : checksums) {
      double& sum = header.numbers[prefix + key];
      sum = io::add_checksums(sum, checksum);
    }
  }
  for (const auto& [name, number] : plan.get_description().derived_constants)
    header.numbers["derived." + name] = number;
  // The start date only labels the output, unless it aligns dated input with the run.
  const io::Case& settings = plan.get_settings();
  if (const io::Value* date = find_declared_value(settings, "time.start");
      date != nullptr && has_data_input(settings))
    header.numbers["derived.time.start"] = io::compute_text_checksum(io::to_toml(*date));
  header.numbers[run_id_name] = compute_run_id(plan, header.numbers);
  return header;
}

std::string format_run_id(const io::CheckpointHeader& header) {
  const auto id = header.numbers.find(run_id_name);
  return id == header.numbers.end() ? "" : fmt::format("{:.0f}", id->second);
}

io::StoredCase extract_stored_case(const io::CheckpointHeader& header,
                                   const std::filesystem::path& checkpoint_path) {
  return {.text = {checkpoint_path.string(), header.case_toml, checkpoint_path.parent_path(), true},
          .has_format_1_defaults = header.has_format_1_defaults};
}

std::vector<std::string> list_forbidden_changes(const io::Case& stored, const io::Case& settings,
                                                double time) {
  std::set<std::string> changes;
  for (const io::Case* source : {&stored, &settings})
    for (const io::Key& key : source->get_keys()) {
      const std::string stored_value = describe_value(stored, key),
                        new_value = describe_value(settings, key);
      const bool is_added = key.may_be_added_on_restart && !stored.is_declared(key.name);
      if (!key.may_change_on_restart && !is_added && stored_value != new_value &&
          !appends_output_times(stored, settings, key.name, time))
        changes.insert(fmt::format("{} was {} and is now {}", key.name, stored_value, new_value));
    }
  return {changes.begin(), changes.end()};
}

RestartSource::RestartSource(const Plan& plan, parallel::Communicator& ranks,
                             const std::filesystem::path& path, io::CheckpointHeader& identity) {
  ranks.together([&] {
    checkpoint_ = std::make_unique<io::CheckpointReader>(path, list_restart_declarations(plan));
  });
  const io::CheckpointHeader& header = checkpoint_->get_header();
  const io::Case& settings = plan.get_settings();
  const io::Case stored = plan.read_stored_case(extract_stored_case(header, path));
  clock_ = Clock::from_attributes(header.numbers);
  ranks.run_on_root([&] {
    std::vector<std::string> changes = list_forbidden_changes(stored, settings, clock_.get_time());
    HeaderNumbers stored_numbers = header.numbers;
    if (checkpoint_->get_format() == 1)
      io::migrate_format_1_input_checksums(settings, identity.numbers, stored_numbers);
    changes.append_range(list_changed_inputs(settings, stored_numbers, identity.numbers));
    if (!changes.empty())
      throw InputError(fmt::format("--restart: the case differs from the one in {}: {}\n{}",
                                   path.string(), fmt::join(changes, "; "),
                                   explain_restart_from_checkpoint(path)));
    identity.numbers.erase(run_id_name);
    if (const auto id = header.numbers.find(run_id_name); id != header.numbers.end())
      identity.numbers.insert(*id);
  });
  changes_time_step_ = std::ranges::any_of(settings.get_keys(), [&](const io::Key& key) {
    return determines_time_step(key.name) &&
           describe_value(stored, key) != describe_value(settings, key);
  });
  final_time_ = find_final_time(stored, clock_);
  check_end_time(plan);
}

/// The final record of a finished run may be up to one step later than its checkpoint.
void RestartSource::check_end_time(const Plan& plan) const {
  const RunConfig& config = plan.get_config();
  const double end_time =
      config.last_step == clock_.get_step() ? clock_.get_time() : config.end_time;
  if (final_time_ && end_time < *final_time_ && !Clock::is_same_time(end_time, *final_time_))
    throw InputError(fmt::format("--restart: expected time.end and time.steps at or after the end "
                                 "of the stored run, t = {}, got t = {}",
                                 plan.get_description().epoch.format_time(*final_time_),
                                 plan.get_description().epoch.format_time(end_time)));
}

} // namespace barocline::run
