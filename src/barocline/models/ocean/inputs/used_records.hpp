#pragma once

#include <barocline/models/ocean/inputs/tracked_input.hpp>
#include <barocline/parallel/communicator.hpp>

namespace barocline::ocean {

/// The file records that a run has used, with their times and fingerprints. A checkpoint stores
/// them, so that a restart can reject forcing that has changed. All functions are collective.
class UsedRecords {
public:
  /// The inputs and the communicator must outlive it. The order of inputs with the same key
  /// must depend only on the case.
  UsedRecords(const TrackedInputs& inputs, const io::TimeReference& time_reference,
              parallel::Communicator& ranks);

  /// Adds the records that have been used up to `time`, and returns all of them as text.
  std::string serialise_records(double time);

  /// Continues from the text that `serialise_records(time)` returned; if it is empty, tracking
  /// starts at `time`. Only records whose files have been modified are read again. Throws
  /// InputError.
  void verify_records(const std::string& text, double time);

private:
  struct Entry {
    double time;
    RecordFingerprint fingerprint;
  };
  struct Series {
    const TrackedInput* input;
    std::vector<Entry> entries{}; ///< of consecutive records, from the one in use at `start_time_`
  };

  std::int64_t get_first_record(const Series& series) const;
  std::int64_t count_used_records(const Series& series, double time) const;
  /// Returns the fingerprints of some records, with `value_hash` summed over the ranks.
  std::vector<RecordFingerprint> collect_fingerprints(const Series& series,
                                                      const std::vector<std::int64_t>& records);
  void parse_entries(const std::string& text);
  void verify_times(const Series& series, double time) const;
  void verify_values(Series& series);

  std::map<std::string, Series> series_; ///< by the input's key, '#', and an index
  io::TimeReference time_reference_;
  parallel::Communicator& ranks_;
  double start_time_ = 0;
};

} // namespace barocline::ocean
