#include <barocline/models/ocean/inputs/tracked_input.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/exec/ragged_columns.hpp>
#include <barocline/io/checkpoint/checksum.hpp>

#include <array>
#include <bit>
#include <cerrno>
#include <fmt/format.h>
#include <sys/stat.h>
#include <system_error>

namespace barocline::ocean {
namespace {

/// All NaNs have the same hash, as do +0 and -0.
std::uint64_t hash_cell(const ColumnSegment& segment, int index, double value) {
  const std::int64_t position =
      ((std::int64_t{segment.j} << 21) + segment.i) * exec::Tiling::max_levels + segment.top_level +
      index;
  return io::hash_word(position, std::isnan(value) ? ~std::uint64_t{0}
                                                   : std::bit_cast<std::uint64_t>(value + 0.0));
}

} // namespace

std::uint64_t TrackedInput::hash_values(const std::vector<double>& values) const {
  std::uint64_t sum = 0;
#pragma omp parallel for schedule(dynamic, 256) num_threads(threads_) reduction(+ : sum)
  for (const ColumnSegment& segment : subset_.segments)
    for (int level = 0; level < segment.level_count && segment.column_index < own_column_count_;
         ++level)
      sum += hash_cell(segment, level, values[segment.first_value + level]);
  return sum;
}

std::uint64_t TrackedInput::compute_file_signature(std::int64_t record_number) const {
  const io::RecordData& data =
      input_.get_records()[input_.get_timeline().get_record_index(record_number)].data;
  std::uint64_t signature = data.record;
  for (const io::RecordData::Piece& piece : data.pieces) {
    // Unlike the modification time, the status change time cannot be set back.
    struct stat status{};
    if (::stat(piece.path.c_str(), &status) != 0)
      throw InputError(fmt::format("{}: cannot read {}: {}", input_.get_key(), piece.path.string(),
                                   std::generic_category().message(errno)));
    for (const std::int64_t word :
         std::array<std::int64_t, 4>{static_cast<std::int64_t>(status.st_ino), status.st_size,
                                     status.st_ctim.tv_sec, status.st_ctim.tv_nsec})
      signature = io::hash_word(signature, word);
  }
  return signature;
}

std::optional<RecordFingerprint> TrackedInput::find_fingerprint(std::int64_t record_number) const {
  const std::scoped_lock lock(mutex_);
  const auto found = fingerprints_.find(input_.get_timeline().get_record_index(record_number));
  return found != fingerprints_.end() ? std::optional(found->second) : std::nullopt;
}

void TrackedInput::read_into(std::vector<double>& values,
                             MeshInput::RecordPosition record_position) const {
  input_.sample_into(values, subset_, missing_value_policy_, record_position, threads_, mask_);
  // At any other time than the record's own, the values may be interpolated between records.
  if (input_.get_records().empty() ||
      record_position.time != input_.get_timeline().get_time(record_position.record) ||
      find_fingerprint(record_position.record))
    return;
  const RecordFingerprint fingerprint{hash_values(values),
                                      compute_file_signature(record_position.record)};
  const std::scoped_lock lock(mutex_);
  fingerprints_.emplace(input_.get_timeline().get_record_index(record_position.record),
                        fingerprint);
}

std::vector<double> TrackedInput::read_values(MeshInput::RecordPosition record_position) const {
  std::vector<double> values;
  read_into(values, record_position);
  return values;
}

RecordFingerprint TrackedInput::get_fingerprint(std::int64_t record_number) const {
  if (const auto fingerprint = find_fingerprint(record_number)) return *fingerprint;
  read_values({record_number, input_.get_timeline().get_time(record_number)});
  return get_fingerprint(record_number);
}

} // namespace barocline::ocean
