#include <barocline/models/ocean/inputs/used_records.hpp>

#include <barocline/core/errors.hpp>

#include <fmt/format.h>
#include <iomanip>
#include <ranges>
#include <sstream>

namespace barocline::ocean {
namespace {

/// The stored time of a steady field's only record, whose time stamp is not used.
constexpr double steady_record_time = 1e300;

std::string get_record_label(const MeshInput& input, std::int64_t record_number) {
  return input.get_records()[input.get_timeline().get_record_index(record_number)].data.get_label();
}

[[noreturn]] void reject_changed_forcing(std::string_view key, std::string_view expected,
                                         std::string_view actual) {
  throw InputError(fmt::format("--restart: forcing that the run has used has changed. {}: expected "
                               "{}, got {}",
                               key, expected, actual));
}

} // namespace

UsedRecords::UsedRecords(const TrackedInputs& inputs, const io::TimeReference& time_reference,
                         parallel::Communicator& ranks)
    : time_reference_(time_reference), ranks_(ranks) {
  std::map<std::string, int> counts;
  for (const TrackedInput* tracked : inputs)
    if (const MeshInput& input = tracked->get_input(); !input.get_records().empty())
      series_.emplace(fmt::format("{}#{}", input.get_key(), counts[input.get_key()]++),
                      Series{tracked});
}

std::int64_t UsedRecords::get_first_record(const Series& series) const {
  return series.input->get_input().get_timeline().find_interval(start_time_).first;
}

/// A climatology counts its first record twice at most, which fixes its period.
std::int64_t UsedRecords::count_used_records(const Series& series, double time) const {
  const io::Timeline& timeline = series.input->get_input().get_timeline();
  const io::Timeline::Interval interval = timeline.find_interval(time);
  const std::int64_t last =
      time > interval.begin + io::time_tolerance ? interval.second : interval.first;
  return std::min(last - get_first_record(series),
                  static_cast<std::int64_t>(timeline.get_record_count())) +
         1;
}

std::vector<RecordFingerprint>
UsedRecords::collect_fingerprints(const Series& series, const std::vector<std::int64_t>& records) {
  std::vector<RecordFingerprint> fingerprints;
  if (records.empty()) return fingerprints;
  std::vector<std::uint64_t> hashes;
  ranks_.together([&] {
    for (const std::int64_t record : records)
      hashes.push_back(fingerprints.emplace_back(series.input->get_fingerprint(record)).value_hash);
  });
  ranks_.all_reduce(hashes, parallel::ReduceOp::sum);
  for (std::size_t index = 0; index < hashes.size(); ++index)
    fingerprints[index].value_hash = hashes[index];
  return fingerprints;
}

std::string UsedRecords::serialise_records(double time) {
  std::string text = fmt::format("{}\n", start_time_);
  for (auto& [name, series] : series_) {
    const io::Timeline& timeline = series.input->get_input().get_timeline();
    std::vector<std::int64_t> records;
    for (auto index = std::ssize(series.entries); index < count_used_records(series, time); ++index)
      records.push_back(get_first_record(series) + index);
    const std::vector<RecordFingerprint> fingerprints = collect_fingerprints(series, records);
    for (std::size_t index = 0; index < records.size(); ++index)
      series.entries.push_back(
          {timeline.is_steady() ? steady_record_time : timeline.get_time(records[index]),
           fingerprints[index]});

    text += fmt::format("{:?} {}\n", name, series.entries.size());
    for (const auto& [record_time, fingerprint] : series.entries)
      text += fmt::format("{} {} {}\n", record_time, fingerprint.value_hash,
                          fingerprint.file_signature);
  }
  return text;
}

void UsedRecords::parse_entries(const std::string& text) {
  std::istringstream stream(text);
  stream.imbue(std::locale::classic());
  stream >> start_time_;
  std::string name;
  for (std::size_t count = 0; stream >> std::quoted(name) >> count;) {
    const auto series = series_.find(name);
    if (series == series_.end())
      reject_changed_forcing(name.substr(0, name.rfind('#')), "records in files, as before",
                             "none");
    for (Entry entry{}; count > 0 && stream >> entry.time >> entry.fingerprint.value_hash >>
                                         entry.fingerprint.file_signature;
         --count)
      series->second.entries.push_back(entry);
  }
}

void UsedRecords::verify_times(const Series& series, double time) const {
  const MeshInput& input = series.input->get_input();
  const std::int64_t first = get_first_record(series);
  const std::int64_t count = count_used_records(series, time);
  const std::int64_t stored_count = std::ssize(series.entries);
  const auto describe_record = [&](std::int64_t index) {
    return fmt::format("{} for {}", get_record_label(input, first + index),
                       time_reference_.format_time(input.get_timeline().get_time(first + index)));
  };
  for (std::int64_t index = 0; index < stored_count; ++index)
    if (const double expected = series.entries[index].time;
        expected != steady_record_time &&
        (index >= count ||
         std::abs(input.get_timeline().get_time(first + index) - expected) > io::time_tolerance))
      reject_changed_forcing(
          input.get_key(), "a record for " + time_reference_.format_time(expected),
          index < count ? describe_record(index) : "none after " + describe_record(count - 1));
  // The last record applies until the series is extended, so a record after `time` may be new.
  if (count > stored_count &&
      (stored_count == 0 ||
       input.get_timeline().get_time(first + stored_count) < time - io::time_tolerance))
    reject_changed_forcing(input.get_key(),
                           "no new record up to " + time_reference_.format_time(time),
                           describe_record(stored_count));
}

void UsedRecords::verify_values(Series& series) {
  const MeshInput& input = series.input->get_input();
  const std::int64_t first = get_first_record(series);
  std::vector<std::uint64_t> is_modified(series.entries.size());
  ranks_.run_on_root([&] {
    for (std::int64_t index = 0; index < std::ssize(is_modified); ++index)
      if (series.input->compute_file_signature(first + index) !=
          series.entries[index].fingerprint.file_signature)
        is_modified[index] = 1;
  });
  ranks_.all_reduce(is_modified, parallel::ReduceOp::sum);
  std::vector<std::int64_t> records;
  for (std::int64_t index = 0; index < std::ssize(is_modified); ++index)
    if (is_modified[index] > 0) records.push_back(first + index);

  const std::vector<RecordFingerprint> fingerprints = collect_fingerprints(series, records);
  for (std::size_t index = 0; index < records.size(); ++index) {
    RecordFingerprint& stored = series.entries[records[index] - first].fingerprint;
    if (fingerprints[index].value_hash != stored.value_hash)
      reject_changed_forcing(
          input.get_key(),
          "the same values for " +
              time_reference_.format_time(input.get_timeline().get_time(records[index])),
          "different values of " + get_record_label(input, records[index]));
    stored = fingerprints[index];
  }
}

void UsedRecords::verify_records(const std::string& text, double time) {
  if (text.empty()) {
    start_time_ = time;
    return;
  }
  ranks_.together([&] {
    parse_entries(text);
    for (const Series& series : series_ | std::views::values) verify_times(series, time);
  });
  for (Series& series : series_ | std::views::values) verify_values(series);
}

} // namespace barocline::ocean
